//! Addresses as people and other tools spell them: `page_of`, `--match-urls` and a report's page.

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

const CONSOLE: &str = "Page,Clicks\nhttps://example.org/docs/,9\n/docs/guide/#linux,5\n\
                       https://example.org/docs/old.html,2\n";

fn published_folder() -> Scratch {
    let scratch = Scratch::new();
    let index = links(["guide/", "café.html", "about.html", "%20space.html", "space.html"]);
    let guide = links(["../about"]);
    let pages = ["café.html", "about.html", " space.html", "space.html"].map(|name| (name, "x"));
    let files = [&[("index.html", &*index), ("guide/index.html", &guide)], &pages[..]].concat();
    scratch.crawl_folder(&files, &["--base-url", "https://example.org/docs/"]);
    scratch.write("console.csv", CONSOLE);
    scratch
}

fn page_of(scratch: &Scratch, address: &str) -> String {
    scratch.rows(&["sql", "SELECT coalesce(page_of(?), 'NULL')", address]).concat()
}

#[test]
fn page_of_finds_the_file_of_a_published_folder() {
    let scratch = published_folder();
    for (address, expected) in [
        ("https://example.org/docs", "index.html"),
        ("https://EXAMPLE.org:443/docs/guide/?utm_source=x#linux", "guide/index.html"),
        ("http://www.example.org/docs/guide", "guide/index.html"),
        ("example.org/docs/caf%C3%A9.html", "café.html"),
        ("/docs/about", "about"),
        (" space.html", " space.html"),
        ("/", "NULL"),
        ("/docsabout.html", "NULL"),
        ("https://other.example/docs/", "NULL"),
        ("(not set)", "NULL"),
        ("", "NULL"),
    ] {
        assert_eq!(page_of(&scratch, address), expected, "{address}");
    }
}

#[test]
fn page_of_follows_redirects_and_keeps_a_broken_address_apart_from_its_neighbour() {
    let index = links(["/about", "/about/", "/list", "/list?page=2", "/old", "/caf%c3%a9/"]);
    let pages = [("/", &*index), ("/about", "a"), ("/list", "b"), ("/caf%c3%a9/", "c")];
    let (server, scratch) = (Server::new(&pages), Scratch::new());
    server.set("/old", Reply::redirect("/about"));
    scratch.ok(&["crawl", &server.at("/")]);
    for (address, expected) in [
        ("/about/", "/about/"),
        ("/list?page=2", "/list?page=2"),
        ("/list/?msclkid=1", "/list"),
        ("/old?utm_medium=mail", "/about"),
        ("/café", "/caf%c3%a9/"),
        ("/index.html", "/"),
    ] {
        assert_eq!(page_of(&scratch, address), server.at(expected), "{address}");
        assert_eq!(page_of(&scratch, &server.at(address)), server.at(expected), "{address}");
    }
    assert_eq!(page_of(&scratch, &server.at("/list?page=3")), "NULL");
}

#[test]
fn page_of_can_fill_a_table_and_leaves_one_file() {
    let scratch = published_folder();
    scratch.ok(&["sql", "--write", "CREATE TABLE t AS SELECT page_of('/docs/guide') AS Url"]);
    assert_eq!(scratch.sql("SELECT * FROM t"), ["guide/index.html"]);
    assert_eq!(scratch.sql("PRAGMA journal_mode"), ["delete"]);
}

#[test]
fn a_report_never_respells_an_address_that_the_crawl_knows() {
    let scratch = published_folder();
    for (typed, linked_from) in [
        ("about", "guide/index.html"),
        ("/docs/about", "guide/index.html"),
        ("about.html", "index.html"),
        ("/guide", "index.html"),
        ("site/about.html", "index.html"),
    ] {
        assert_eq!(scratch.rows(&["report", "links-to", typed]), [linked_from], "{typed}");
    }
}

#[test]
fn match_urls_shows_both_spellings_and_keeps_the_unknown() {
    let scratch = published_folder();
    let join = ["join", "console.csv", "SELECT Url FROM Pages", "--on", "Page=Url", "--match-urls"];
    for algo in ["hash", "sqlite"] {
        assert_eq!(
            scratch.rows(&[&join[..], &["--kind", "left", "--algo", algo]].concat()),
            [
                "https://example.org/docs/|9|index.html",
                "/docs/guide/#linux|5|guide/index.html",
                "https://example.org/docs/old.html|2|"
            ]
        );
    }
    assert!(scratch.ok(&join).stderr.contains("in 1 row: \"https://example.org/docs/old.html\""));
}

#[test]
fn a_join_that_misses_addresses_names_the_flag() {
    let scratch = published_folder();
    let hint = |kind| {
        scratch.ok(&["join", "console.csv", "Pages", "--on", "Page=Url", "--kind", kind]).stderr
    };
    for kind in ["inner", "left", "anti"] {
        assert!(hint(kind).contains("--match-urls"), "{kind}");
    }
    scratch.write("console.csv", "Page\nindex.html\n/docs/guide/\n");
    assert!(hint("inner").contains("\"/docs/guide/\" for \"guide/index.html\""));
    scratch.write("console.csv", "Page\nindex.html\ngone.html\n");
    assert_eq!(hint("inner"), "");
}

#[test]
fn importing_other_spellings_names_page_of() {
    let notes = published_folder().ok(&["import", "console.csv"]).stderr;
    assert!(notes.contains("join on page_of(\"Page\")"), "{notes}");
}

#[test]
fn whole_addresses_against_an_unpublished_folder_name_base_url() {
    let scratch = Scratch::sample();
    scratch.write("t.csv", "Url\nhttps://example.org/one.html\n");
    let run = scratch.ok(&["join", "t.csv", "Pages", "--on", "Url", "--match-urls"]);
    assert!(run.stderr.contains("--base-url"), "{}", run.stderr);
}
