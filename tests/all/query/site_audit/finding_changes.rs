//! `report finding-changes`.

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

fn changes(scratch: &Scratch, audit: &str) -> Vec<String> {
    let rows = scratch.rows(&["report", "finding-changes"]);
    rows.iter().filter_map(|row| Some(row.strip_prefix(audit)?[1..].to_owned())).collect()
}

#[test]
fn each_refresh_is_compared_with_the_crawl_just_before_it() {
    let scratch = Scratch::new();
    let crawl =
        |hrefs: &[&str], flags| scratch.crawl_folder(&[("index.html", &links(hrefs))], flags);
    let hint = || scratch.ok(&["report", "finding-changes"]).stderr;
    crawl(&["old.html", "stays.html"], &[]);
    assert!(hint().contains("not checked: there is no earlier crawl"));

    crawl(&["new.html", "stays.html"], &[]);
    assert_eq!(
        scratch.rows(&["report", "finding-changes"]),
        ["broken-links|new.html|new", "broken-links|old.html|fixed"]
    );
    assert_eq!(hint(), "");

    crawl(&["new.html", "stays.html"], &[]);
    assert_eq!((changes(&scratch, "broken-links"), hint()), (vec![], String::new()));
    assert_eq!(
        scratch.sql("SELECT crawl FROM _comparison WHERE audits NOT NULL"),
        ["2"],
        "no audit ran"
    );

    crawl(&["other.html"], &["--replace"]);
    assert_eq!(
        changes(&scratch, "broken-links"),
        ["new.html|fixed", "other.html|new", "stays.html|fixed"]
    );
    crawl(&[], &[]);
    assert_eq!(changes(&scratch, "broken-links"), ["other.html|fixed"]);
}

#[test]
fn a_finding_that_was_not_checked_again_is_not_fixed() {
    let other = Server::new(&[]);
    let server =
        Server::new(&[("/", &links([other.at("/gone"), "/a".into()])), ("/a", &links(["/lost"]))]);
    let scratch = Scratch::new();
    let all = ["crawl", &server.url, "--check-external", "--retries", "0"];
    let refresh = |args: &[&str]| {
        scratch.ok(args);
        assert_eq!(changes(&scratch, "broken-links"), [""; 0]);
        scratch.ok(&["report", "finding-changes"]).stderr
    };
    for narrower in [&all[..2], &[&all[..], &["--depth", "0"]].concat()] {
        scratch.ok(&all);
        assert!(refresh(narrower).contains("flags check less"));
    }
    scratch.ok(&all);
    other.set("/gone", Reply::status(429));
    assert!(refresh(&all).contains("not checked again: 1 earlier finding,"));
}

#[test]
fn a_difference_that_is_in_no_page_counts_too() {
    let server = Server::new(&[("/", "<img src=a.png alt=a><link rel=stylesheet href=s.css>")]);
    let sitemap = |path| format!("<urlset><url><loc>{}</loc></url></urlset>", server.at(path));
    server.set("/a.png", Reply::file("image/png", "x"));
    server.set("/s.css", Reply::file("text/css", "p { background: url(b.png) }"));
    let scratch = Scratch::new();
    let refresh = |audit| {
        scratch.ok(&["crawl", &server.url]);
        server.local(changes(&scratch, audit))
    };
    refresh("broken-links");
    server.set("/a.png", Reply::status(404));
    assert_eq!(refresh("broken-links"), ["/a.png|new"]);
    server.set("/s.css", Reply::file("text/css", "p { background: url(a.png) }"));
    assert_eq!(refresh("broken-links"), ["/b.png|fixed"]);
    server.set("/sitemap.xml", Reply::file("text/xml", sitemap("/a.png")));
    assert_eq!(refresh("sitemap-problems"), ["/|new", "/a.png|new"]);
}

#[cfg(unix)]
#[test]
fn an_interrupted_refresh_says_so_and_is_compared_as_a_whole_once_resumed() {
    let server = Server::new(&[("/", &links(["/a", "/old"])), ("/a", "a")]);
    let scratch = Scratch::new();
    // The refresh keeps this timeout, so only the interrupt can end its wait for `/a`.
    scratch.ok(&["crawl", &server.url, "--timeout", "600"]);
    server.set("/", Reply::html(links(["/a", "/new"])));
    server.set("/a", Reply::html("a").hanging());
    let mut child = scratch.command(&["crawl", "-q"]).spawn().unwrap();
    server.wait_for("/a", 2);
    crate::support::interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(scratch.ok(&["report", "finding-changes"]).stderr.contains("not checked: the refresh"));

    server.set("/a", Reply::html("a"));
    scratch.ok(&["crawl"]);
    assert_eq!(server.local(changes(&scratch, "broken-links")), ["/new|new", "/old|fixed"]);
}
