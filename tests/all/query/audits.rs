//! Broken links and anchors, and `check`.

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

fn site_with_faults() -> Scratch {
    let scratch = Scratch::new();
    let files = [
        (
            "index.html",
            "<a href=About.html>About us</a><a href=about.html#instal>Setup</a><img src=Logo.png>",
        ),
        ("about.html", "<h2 id=install></h2><a href=About.html>&lt;Me&gt; \x1b[2J 100%</a>"),
        ("logo.png", ""),
    ];
    scratch.crawl_folder(&files, &[]);
    scratch
}

#[test]
fn links_and_assets_can_be_broken_and_so_can_an_address() {
    let scratch = Scratch::new();
    let index = links(["api/", "http://[your-server", "https://example.org/unchecked"])
        + "<script src=app.js></script><img srcset='a.png 1x, b.png 2x'>";
    scratch.crawl_folder(
        &[("index.html", &index), ("api/notes.txt", ""), ("a.png", ""), ("app.js", "")],
        &[],
    );
    let expected = [
        "index.html|api/index.html|404||",
        "index.html|b.png|404||",
        "index.html|http://[your-server||not a valid address|",
    ];
    assert_eq!(scratch.rows(&["report", "broken-links"]), expected);
}

#[test]
fn a_fragment_needs_its_anchor_on_the_indexed_page_where_a_browser_ends_up() {
    let scratch = Scratch::new();
    let valid = [
        "p.html#gr%C3%B6%C3%9Fe",
        "p.html#a%20b",
        "p.html#old",
        "p.html#",
        "p.html#TOP",
        "p.html#/route",
        "p.html#!x",
        "p.html#old:~:text=y",
        "moved.html#old",
        "a.pdf#page=2",
    ];
    let index = links(valid) + &links(["p.html#nope", "p.html#Old", "#self", "moved.html#x"]);
    let page = "<h2 id=größe></h2><i id=a%20b></i><a name=old></a><input name=nope>";
    scratch.crawl_folder(
        &[
            ("index.html", &index),
            ("p.html", page),
            ("moved.html", "<meta http-equiv=refresh content='0;url=p.html'>"),
            ("a.pdf", ""),
        ],
        &[],
    );
    let expected = [
        "index.html|index.html|self",
        "index.html|p.html|Old",
        "index.html|p.html|nope",
        "index.html|p.html|x",
    ];
    assert_eq!(scratch.rows(&["report", "broken-anchors"]), expected);
}

#[test]
fn check_gives_one_finding_per_target_with_its_sources_and_a_likely_fix() {
    let run = site_with_faults().exits(1, &["check"]);
    let lines: Vec<&str> =
        run.stdout.lines().map(str::trim).filter(|line| !line.starts_with("from about")).collect();
    let expected = [
        "broken-links (error)",
        "About.html: 404 Not Found",
        "likely fix: about.html",
        "from index.html:1:1 \"About us\" -> About.html",
        "Logo.png: 404 Not Found",
        "likely fix: logo.png",
        "from index.html:1:67 -> Logo.png",
        "Why: A visitor who follows the link gets an error, or the page lacks an image, a script or a style.",
        "Mend: Correct or remove the link, or restore the target.",
        "",
        "broken-anchors (error)",
        "about.html#instal: no such anchor",
        "likely fix: about.html#install",
        "from index.html:1:32 \"Setup\" -> about.html#instal",
        "Why: The link opens the top of the page, not the part that it means.",
        "Mend: Correct the fragment, or give the heading its old id as well.",
        "",
    ];
    assert_eq!(lines, expected);
    assert!(run.stdout.contains("from about.html") && !run.stdout.contains('\x1b'));
    assert!(run.stderr.contains("3 findings"));
}

#[test]
fn findings_can_be_ignored_and_audits_chosen() {
    let scratch = site_with_faults();
    scratch.ok(&["check", "--ignore-target", "^About|png", "--ignore-target", "html#instal"]);
    scratch.ok(&["check", "orphans", "large-pages", "slow-pages"]);
    assert!(scratch.exits(1, &["check", "title-problems"]).stdout.contains("missing"));
    assert_eq!(scratch.exits(1, &["check", "-n", "1", "-f", "jsonl"]).stdout.lines().count(), 1);
}

#[test]
fn junit_is_well_formed_and_github_has_one_line_per_finding() {
    let scratch = site_with_faults();
    scratch.exits(1, &["check", "broken-links", "orphans", "-o", "links.xml"]);
    let xml = std::fs::read_to_string(scratch.dir().join("links.xml")).unwrap();
    let mut reader = quick_xml::Reader::from_str(&xml);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    assert!(
        xml.contains(r#"<testsuites name="crawlite" tests="3" failures="2">"#)
            && xml.contains("&lt;Me&gt;"),
        "{xml}"
    );
    assert!(!xml.contains('\x1b'));

    let annotations = scratch.exits(1, &["check", "-f", "github"]).stdout;
    assert_eq!(annotations.lines().count(), 3);
    assert!(
        annotations.starts_with(
            "::error file=site/about.html,line=1,col=21,title=broken-links::About.html: 404 Not Found%0A"
        ),
        "{annotations}"
    );
    assert!(annotations.contains("100%25"));
}

#[test]
fn links_that_land_on_one_missing_page_are_one_finding() {
    let server = Server::new(&[("/", &links(["/old", "/gone"]))]);
    server.set("/old", Reply::redirect("/gone"));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    let run = scratch.exits(1, &["check"]);
    assert!(
        run.stderr.contains("1 finding:")
            && run.stdout.contains(&format!("via {}", server.at("/old"))),
        "{}",
        run.stdout
    );
    assert_eq!(
        server.local(scratch.rows(&["report", "slow-pages"]))[0].split('|').next(),
        Some("/")
    );
}

#[test]
fn a_finding_about_a_page_says_what_is_wrong_in_words() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "same"), ("a.html", "same")], &[]);
    let found = scratch.exits(1, &["check", "duplicates", "title-problems"]).stdout;
    assert!(found.contains("index.html: has the same text as a.html\n"), "{found}");
    assert!(found.contains("a.html: its title is missing\n"), "{found}");
}

#[test]
fn long_lists_of_anchors_are_judged_like_short_ones() {
    let scratch = Scratch::new();
    let ids: String = (0..300).map(|n| format!("<p id=section-{n}>")).collect();
    let fragments: String = (0..300).map(|n| format!("<a href=a.html#section-{n}></a>")).collect();
    let index = fragments + "<a href=a.html#sektion-7></a>";
    scratch.crawl_folder(&[("index.html", &index), ("a.html", &ids)], &[]);
    assert_eq!(scratch.rows(&["report", "broken-anchors"]), ["index.html|a.html|sektion-7"]);
    assert!(scratch.exits(1, &["check"]).stdout.contains("likely fix: a.html#section-7"));
}

#[test]
fn an_audit_that_has_nothing_to_go_on_neither_passes_nor_fails() {
    let scratch = Scratch::sample();
    for audit in ["unreachable", "deep-pages"] {
        assert!(scratch.error(&["check", audit]).contains("no start page"));
        assert!(scratch.ok(&["report", audit]).stderr.contains("no start page"));
    }
    let summary = scratch.rows(&["report", "summary"]);
    assert!(summary.contains(&"Unreachable pages|".to_owned()), "{summary:?}");

    let tables = "CREATE TABLE Hyperlinks AS SELECT 'a' AS Url, 'gone' AS Link;
                  CREATE TABLE Keywords AS SELECT 'a' AS Url, 'tea' AS Word, 1 AS Freq";
    let plain = rusqlite::Connection::open(scratch.dir().join("plain.db")).unwrap();
    plain.execute_batch(tables).unwrap();
    scratch.ok(&["import", "plain.db", "--db", "book.db"]);
    assert!(scratch.error(&["check", "--db", "book.db"]).contains("were imported"));
    scratch.exits(1, &["check", "orphans", "--db", "book.db"]);
}
