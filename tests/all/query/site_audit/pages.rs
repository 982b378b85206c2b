//! The audits of what a page says about itself, and `folders`.

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

const NOINDEX: &str = "<meta name=robots content=noindex>";

fn report(name: &str, files: &[(&str, &str)], flags: &[&str]) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.crawl_folder(files, flags);
    scratch.rows(&["report", name])
}

#[test]
fn descriptions_are_judged_among_indexable_pages() {
    let page = |text: &str| format!("<meta name=description content='{text}'>");
    let (fits, long) = ("é".repeat(160), "x".repeat(161));
    let files = [
        ("a.html", &*page("Tea")),
        ("b.html", &page("Tea")),
        ("blank.html", &page(" ")),
        ("fits.html", &page(&fits)),
        ("hidden.html", &(page(&fits) + NOINDEX)),
        ("long.html", &page(&long)),
    ];
    assert_eq!(
        report("description-problems", &files, &[]),
        [
            "a.html|repeated|Tea",
            "b.html|repeated|Tea",
            "blank.html|missing|",
            &format!("long.html|too long|{long}")
        ]
    );
}

#[test]
fn an_h1_in_the_sites_header_is_neither_missing_nor_one_too_many() {
    let files = [
        (
            "logo.html",
            "<header><h1>Logo</h1></header><main><h1>A</h1></main><footer><h5>x</h5></footer>",
        ),
        ("hidden.html", NOINDEX),
        ("none.html", "<h2>A</h2>"),
        ("skip.html", "<h1>A</h1><h2>B</h2><h4>C</h4><h6>D</h6><h2>E</h2>"),
        ("two.html", "<h1>A</h1><h1>B</h1>"),
    ];
    assert_eq!(
        report("heading-problems", &files, &[]),
        [
            "none.html|no h1|",
            "skip.html|skipped level|h2 to h4 at \"C\"",
            "two.html|several h1|A | B"
        ]
    );
}

#[test]
fn images_need_an_alt_attribute_and_a_modest_size() {
    let (fits, large) = ("x".repeat(500_000), "x".repeat(500_001));
    let files = [
        ("a.html", "<img src=fits.png alt=''><a href=large.png>Full size</a>"),
        ("b.html", "<img src=fits.png><img src=large.png alt=Big>"),
        ("c.html", "<p style='background: url(large.png)'><link rel=preload href=font.woff>"),
        ("fits.png", &fits),
        ("large.png", &large),
        ("font.woff", &large),
    ];
    assert_eq!(
        report("image-problems", &files, &[]),
        ["b.html|no alt|fits.png", "b.html|over 500 kB|large.png", "c.html|over 500 kB|large.png"]
    );
}

#[test]
fn a_canonical_must_lead_straight_to_an_indexable_page() {
    let canonical = |to: &str| format!("<link rel=canonical href={to}>");
    let server = Server::new(&[
        ("/", &links(["/a", "/b", "/c", "/d", "/e", "/good", "/hidden"])),
        ("/good", &canonical("/")),
        ("/hidden", &(canonical("/hidden") + NOINDEX)),
        ("/a", &canonical("/gone")),
        ("/b", &canonical("/moved")),
        ("/c", &canonical("/hidden")),
        ("/d", &canonical("/good")),
    ]);
    server.set("/moved", Reply::redirect("/"));
    server.set("/e", Reply::html(canonical("/e")).with("Link", "</>; rel=canonical"));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    assert_eq!(
        server.local(scratch.rows(&["report", "canonical-problems"])),
        [
            "/a|broken|/gone",
            "/b|redirected|/moved",
            "/c|noindex|/hidden",
            "/d|names yet another|/good",
            "/e|several that differ|/",
            "/e|several that differ|/e"
        ]
    );
}

#[test]
fn each_item_of_json_ld_needs_a_type() {
    let block = |json: &str| format!("<script type=application/ld+json>{json}</script>");
    let good = [
        "\n {\"@type\":[\"A\"],\"author\":{\"name\":\"n\"}} ",
        r#"[{"@type":"A"},{"@type":"B"}]"#,
        r##"{"@context":"c","@graph":[{"@type":"A"},{"@id":"#b"}]}"##,
    ];
    let files = [
        ("good.html", &*good.map(block).concat()),
        ("comma.html", &block(r#"{"@type":"A",}"#)),
        ("empty.html", &block("")),
        ("graph.html", &block(r#"[{"@graph":[{"@type":"A"},{"name":"n"}]}]"#)),
        ("text.html", &block(r#""quoted twice""#)),
    ];
    assert_eq!(
        report("structured-data-problems", &files, &[]),
        [
            r#"comma.html|does not parse|{"@type":"A",}"#,
            "empty.html|does not parse|",
            r#"graph.html|has no @type|{"name":"n"}"#,
            r#"text.html|has no @type|"quoted twice""#
        ]
    );
}

#[test]
fn http_is_a_fault_for_assets_and_own_pages_of_an_https_site_only() {
    let page = "<script src=http://cdn.example/a.js></script><img src=//cdn.example/b.png>\
                <a href=http://other.example/>x</a><a href=http://example.org/b.html>x</a>\
                <a href=http://www.example.org/>x</a>";
    let files = [("a.html", page), ("b.html", "<a href=https://example.org/a.html>x</a>")];
    assert_eq!(
        report("insecure-links", &files, &["--base-url", "https://example.org/"]),
        [
            "a.html|http asset|http://cdn.example/a.js",
            "a.html|http link to the site|http://example.org/b.html",
            "a.html|http link to the site|http://www.example.org/"
        ]
    );
    assert!(report("insecure-links", &files, &["--base-url", "http://example.org/"]).is_empty());
    let (server, scratch) = (Server::new(&[("/", page)]), Scratch::new());
    scratch.ok(&["crawl", &server.url]);
    assert!(scratch.rows(&["report", "insecure-links"]).is_empty());
}

#[test]
fn an_http_link_counts_after_another_to_the_same_page_and_needs_the_base_url() {
    let page = "<a href=a.html>Menu</a>\n<a href=http://example.org/a.html>Old</a>";
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", page), ("a.html", "a")], &[]);
    for audit in ["insecure-links", "suspect-links"] {
        assert!(scratch.ok(&["check", audit]).stderr.contains("as --base-url"), "{audit}");
    }
    scratch.crawl_folder(&[], &["--base-url", "https://example.org/"]);
    let run = scratch.exits(1, &["check", "insecure-links"]);
    assert!(run.stdout.contains("index.html:2:1 \"Old\""), "{}", run.stdout);
    assert!(!run.stderr.contains("--base-url"), "{}", run.stderr);
}

#[test]
fn titles_and_duplicates_leave_out_what_is_not_indexable() {
    let copy = "<title>Tea</title><link rel=canonical href=tea.html>Green";
    let files = [("tea.html", "<title>Tea</title>Green"), ("a.html", copy), ("b.html", NOINDEX)];
    for audit in ["title-problems", "duplicates"] {
        assert_eq!(report(audit, &files, &[]), [""; 0], "{audit}");
    }
}

#[test]
fn a_root_404_page_need_not_be_linked_or_listed() {
    let sitemap = "<urlset><url><loc>https://example.org/</loc></url></urlset>";
    let files = [
        ("index.html", "Home"),
        ("404.html", "<title>Not found</title>"),
        ("a/404.html", "A"),
        ("sitemap.xml", sitemap),
    ];
    let scratch = Scratch::new();
    scratch.crawl_folder(&files, &["--base-url", "https://example.org/"]);
    for audit in ["orphans", "unreachable", "sitemap-problems"] {
        let rows = scratch.rows(&["report", audit]);
        assert!(rows.len() == 1 && rows[0].starts_with("a/404.html"), "{audit}: {rows:?}");
    }
    assert!(scratch.rows(&["report", "soft-404s"]).is_empty());
}

#[test]
fn folders_sum_the_site_below_its_top() {
    let without_rank = |rows: Vec<String>| -> Vec<String> {
        let cells = rows.iter().map(|row| row.split('|').collect::<Vec<_>>());
        cells.map(|it| [it[0], it[1], it[2], it[4]].join("|")).collect()
    };
    let files = [
        ("index.html", "one"),
        ("a/x.html", "two words<img src=gone.png>"),
        ("a/b/y.html", "<img src=http://[>"),
    ];
    assert_eq!(without_rank(report("folders", &files, &[])), ["a/|2|2|2", "/|1|1|0"]);

    let start = "<a href=a/></a><a href=a/b/c></a><a href='x?to=/y/z'></a><a href=gone></a>";
    let server = Server::new(&[
        ("/docs/", start),
        ("/docs/a/", ""),
        ("/docs/a/b/c", "one"),
        ("/docs/x?to=/y/z", ""),
    ]);
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.at("/docs/")]);
    let rows = server.local(scratch.rows(&["report", "folders"]));
    assert_eq!(without_rank(rows), ["/docs/|2|0|1", "/docs/a/|2|1|0"]);
}

#[test]
fn check_shows_both_faults_of_an_image_and_its_page_once() {
    let scratch = Scratch::new();
    scratch
        .crawl_folder(&[("index.html", "<img src=a.png>"), ("a.png", &"x".repeat(500_001))], &[]);
    let stdout = scratch.exits(1, &["check", "image-problems"]).stdout;
    assert!(stdout.contains("a.png: no alt; over 500 kB"), "{stdout}");
    assert_eq!(stdout.matches("from ").count(), 1, "{stdout}");
}

#[test]
fn a_translation_that_was_not_read_is_not_passed_in_silence() {
    let server = Server::new(&[("/de", "Tee")]);
    server.set(
        "/",
        Reply::html(format!("<link rel=alternate hreflang=de href={}>", server.at("/de"))),
    );
    let run = Scratch::new().ok(&["check", &server.url, "hreflang-problems"]);
    assert!(run.stderr.contains("hreflang links name 1 page that the crawl did not read"));
}

#[test]
fn an_h1_outside_the_main_text_is_enough() {
    let files = [
        ("index.html", "<header><h1>Shop</h1></header><main><h2>News</h2></main>"),
        ("logo.html", "<h1><img src=logo.png alt=Shop></h1><p>Tea"),
        ("none.html", "<template><h1>Unused</h1></template><main><h2>News</h2></main>"),
    ];
    for flags in [&[][..], &["--content", "main"]] {
        let scratch = Scratch::new();
        scratch.crawl_folder(&files, flags);
        assert_eq!(scratch.rows(&["report", "heading-problems"]), ["none.html|no h1|"]);
    }
}
