//! Bad input gets one line with a remedy, and leaves files as they were.

use std::fs;

use crate::support::server::{Reply, Server};
use crate::support::{SAMPLE_SITE, Scratch};

#[test]
fn a_crawl_that_cannot_start_says_why_and_leaves_no_database() {
    let server = Server::new(&[]);
    server.set("/a.pdf", Reply::file("application/pdf", "%PDF"));
    let scratch = Scratch::new();
    scratch.write("empty/notes.txt", "");
    for (args, expected) in [
        (&["no-such-folder"][..], "no-such-folder: no such file"),
        (&["example.org/docs"], "write https://example.org/docs"),
        (&["http://"], "write an address like"),
        (&["ftp://h/"], "only http and https"),
        (&["empty"], "no .html"),
        (&["empty/notes.txt"], "not a folder"),
        (&[], "name a folder or a URL"),
        (&[SAMPLE_SITE, "empty"], "one folder"),
        (&[SAMPLE_SITE, "--exclude", "*.html"], "not a regular expression"),
        (&[SAMPLE_SITE, "--exclude", "html"], "no page was read"),
        (&[SAMPLE_SITE, "--content", "p >"], "not a CSS selector"),
        (&[SAMPLE_SITE, "--extract", "a[href=x]"], "NAME=SELECTOR"),
        (&[SAMPLE_SITE, "--base-url", "docs"], "--base-url"),
        (&[SAMPLE_SITE, "--db", "absent/web.db"], "cannot write there"),
        (&[&server.url], "404"),
        (&[&server.at("/a.pdf")], "application/pdf"),
        (&[&server.url, "--ca-cert", "empty/notes.txt"], "PEM"),
    ] {
        let printed = scratch.error(&[&["crawl", "-q"], args].concat());
        assert!(printed.contains(expected) && printed.lines().count() == 1, "{args:?}: {printed}");
        assert_eq!(scratch.files(), ["empty"], "{args:?}");
    }
}

#[test]
fn foreign_and_newer_files_are_left_untouched() {
    let scratch = Scratch::sample();
    scratch.sql("PRAGMA user_version = 9999");
    scratch.write("notes.txt", "not a database ".repeat(20));
    scratch.write("tiny.txt", "x");
    scratch.write("foreign.db", "");
    scratch.sql_in("foreign.db", "CREATE TABLE Customers (Name)");
    for name in ["web.db", "notes.txt", "tiny.txt", "foreign.db"] {
        let before = fs::read(scratch.dir().join(name)).unwrap();
        for command in [
            &["crawl", SAMPLE_SITE, "--replace"][..],
            &["search", "x"],
            &["sql", "--write", "SELECT 1"],
        ] {
            assert!(scratch.error(&[command, &["--db", name]].concat()).contains(name));
        }
        assert_eq!(fs::read(scratch.dir().join(name)).unwrap(), before, "{name}");
    }
    assert_eq!(scratch.files().len(), 4);
}

#[test]
fn another_site_needs_replace_which_keeps_the_users_tables() {
    let scratch = Scratch::sample();
    scratch.sql("CREATE TABLE Notes AS SELECT 'mine'");
    scratch.write("other/index.html", "second");
    let before = scratch.snapshot("web.db");
    assert!(scratch.error(&["crawl", "other"]).contains("--replace"));
    scratch.error(&["crawl", "other", "--replace", "--max-body", "1"]);
    assert_eq!(scratch.snapshot("web.db"), before);

    scratch.ok(&["crawl", "other", "--replace"]);
    scratch.ok(&["crawl", "other", "--db", "fresh.db"]);
    assert_eq!(scratch.snapshot("web.db"), scratch.snapshot("fresh.db"));
    assert_eq!(scratch.sql("SELECT * FROM Notes"), ["mine"]);
}
