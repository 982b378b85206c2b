//! `export sitemap.xml` and `export site.xlsx`.

use calamine::{Reader, Xlsx, open_workbook};

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

fn locations(scratch: &Scratch, file: &str) -> Vec<String> {
    let text = std::fs::read_to_string(scratch.dir().join(file)).unwrap();
    text.split("<loc>").skip(1).map(|rest| rest.split('<').next().unwrap().to_owned()).collect()
}

#[test]
fn a_folders_sitemap_has_the_published_addresses_of_its_indexable_pages() {
    let files = [
        ("index.html", "Home"),
        ("a&b #1.html", "A"),
        ("guide/index.html", "Guide"),
        ("named.html", "<link rel=canonical href=https://example.org/docs/named/>"),
        ("copy.html", "<link rel=canonical href=guide/>"),
        ("hidden.html", "<meta name=robots content=noindex>"),
        ("404.html", "Sorry"),
    ];
    let scratch = Scratch::new();
    scratch.crawl_folder(&files, &[]);
    assert!(scratch.error(&["export", "sitemap.xml"]).contains("crawl --base-url"));
    scratch.ok(&["crawl", "--base-url", "https://example.org/docs", "--clean-urls"]);
    scratch.ok(&["export", "site/sitemap.xml"]);
    let expected = ["", "a&amp;b%20%231", "guide/", "named/"];
    assert_eq!(
        locations(&scratch, "site/sitemap.xml"),
        expected.map(|path| format!("https://example.org/docs/{path}"))
    );
    scratch.ok(&["crawl"]);
    scratch.ok(&["check", "sitemap-problems"]);
}

#[test]
fn a_servers_sitemap_leaves_out_redirects_and_errors() {
    let server = Server::new(&[("/", &links(["/old", "/gone"])), ("/new?a=1&b=2", "New")]);
    server.set("/old", Reply::redirect("/new?a=1&b=2"));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    scratch.ok(&["export", "sitemap.xml"]);
    assert_eq!(server.local(locations(&scratch, "sitemap.xml")), ["/", "/new?a=1&amp;b=2"]);
}

#[test]
fn copies_of_a_page_are_one_entry_of_the_sitemap() {
    let home = format!("Home {}", links(["/index.html", "/us", "/uk", "/photo1", "/photo2"]));
    let server = Server::new(&[
        ("/", &home),
        ("/index.html", &home),
        ("/us", "<html lang=en-US>Tea"),
        ("/uk", "<html lang=en-GB>Tea"),
        ("/photo1", ""),
        ("/photo2", ""),
    ]);
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    let notes = scratch.ok(&["export", "sitemap.xml"]).stderr;
    assert!(notes.contains("Left out 1 page with the same text as another"), "{notes}");
    let expected = ["/", "/photo1", "/photo2", "/uk", "/us"];
    assert_eq!(server.local(locations(&scratch, "sitemap.xml")), expected);
}

#[test]
fn the_audit_does_not_ask_for_a_copy_of_a_listed_page() {
    let home = format!("Home {}", links(["/index.html", "/us", "/uk", "/tea", "/hidden"]));
    let server = Server::new(&[
        ("/", &home),
        ("/index.html", &home),
        ("/us", "<html lang=en-US>Tea"),
        ("/uk", "<html lang=en-GB>Tea"),
        ("/tea", "Tea"),
        ("/hidden", "<meta name=robots content=noindex>Tea"),
    ]);
    let listed = ["/", "/us", "/hidden"].map(|path| server.at(path)).join("\n");
    server.set("/sitemap.xml", Reply::file("text/plain", listed));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    let expected = [
        "/hidden|in a sitemap, but marked noindex",
        "/tea|not listed in a sitemap",
        "/uk|not listed in a sitemap",
    ];
    assert_eq!(server.local(scratch.rows(&["report", "sitemap-problems"])), expected);
}

#[test]
fn past_50000_pages_the_sitemap_is_an_index() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "Home")], &["--base-url", "https://example.org/"]);
    let add_pages =
        "WITH RECURSIVE N (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM N WHERE n < 50000)
         INSERT INTO _edited SELECT 'page-' || n FROM N";
    scratch.ok(&["sql", "--write", add_pages]);
    scratch.ok(&["export", "map.xml"]);
    let parts = ["map-1.xml", "map-2.xml"];
    assert_eq!(locations(&scratch, "map.xml"), parts.map(|it| format!("https://example.org/{it}")));
    assert_eq!(parts.map(|it| locations(&scratch, it).len()), [50_000, 1]);
}

#[test]
fn the_workbook_has_a_summary_and_a_sheet_for_each_audit_with_findings() {
    let page = "<title>Tea</title><meta name=description content=Tea><h1>Tea</h1>\
                <a href=gone.html>=1+1</a><a href=https://other.example/></a>";
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("tea.html", page)], &[]);
    scratch.ok(&["export", "site.xlsx"]);
    let mut book: Xlsx<_> = open_workbook(scratch.dir().join("site.xlsx")).unwrap();
    assert_eq!(book.sheet_names(), ["Summary", "broken-links", "orphans", "dead-ends", "Pages"]);
    assert!(book.worksheet_formula("broken-links").unwrap().is_empty());

    let sheet = |name| scratch.rows(&["table", "site.xlsx", "--sheet", name]);
    assert_eq!(sheet("broken-links"), ["tea.html|gone.html|404||=1+1"]);
    let summary = sheet("Summary").join("\n");
    for line in [
        "broken-links|1|error|A visitor who",
        "\nlarge-pages|0|notice||0\n",
        "unreachable||warning|Not checked: there is no start page",
        "Not checked|||1 link target on other hosts",
        "\nPages|||1|\n",
    ] {
        assert!(summary.contains(line), "{line}: {summary}");
    }
}
