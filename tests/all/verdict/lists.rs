//! A list's fragments and expected addresses are judged, and `diff` sees its redirects.

use crate::support::Scratch;
use crate::support::server::{Reply, Server};

fn moved(to: &str) -> Reply {
    Reply::status(301).with("Location", to)
}

/// The `Url` and `Problem` of each row of `listed`.
#[track_caller]
fn problems(server: &Server, list: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("list.csv", list);
    scratch.ok(&["crawl", "--list", "list.csv", "--base-url", &server.url]);
    let ends = |row: &String| {
        format!("{} {}", row.split('|').next().unwrap(), row.rsplit('|').next().unwrap())
    };
    server.local(scratch.rows(&["report", "listed"]).iter().map(ends).collect())
}

#[test]
fn a_fragment_is_judged_where_a_browser_ends_up() {
    let server = Server::new(&[("/a", "<h2 id=setup>Setup</h2>")]);
    server.set("/old", moved("/a"));
    server.set("/to-setup", moved("/a#setup"));
    server.set("/to-nothing", moved("/a#nothing"));
    let list = "/a#setup\n/a#install\n/a#top\n/old#install\n/to-setup#install\n/to-nothing\n/old,/a#setup\n/to-setup,/a#setup\n";
    let expected = [
        "/a#setup ",
        "/a#install no such anchor",
        "/a ",
        "/old#install no such anchor",
        "/to-setup#install ",
        "/to-nothing no such anchor",
        "/old wrong target",
        "/to-setup ",
    ];
    assert_eq!(problems(&server, list), expected);
}

#[test]
fn the_expected_column_is_found_by_its_name_or_its_place() {
    let server = Server::new(&[("/", "Home"), ("/new", "New")]);
    server.set("/old", moved("/"));
    for list in [
        "Old,Code,New\n/old,301,/new",
        "/old,301,/new",
        "Alt,Status,Neu\n/old,301,/new",
        "New URL,Old URL\n/new,/old",
        "Target,Url\n/new,/old",
        "Redirect From,Redirect To\n/old,/new",
        "From,Note,Referrer,To\n/old,soon,/,/new",
    ] {
        assert_eq!(problems(&server, list), ["/old wrong target"], "{list}");
    }
    assert_eq!(problems(&server, "Page,Hits,Referrer\n/old,17,/new"), ["/old "]);
    assert_eq!(problems(&server, "URL,Source\n/old,/new"), ["/old "]);
}

#[test]
fn diff_sees_where_listed_addresses_land() {
    let server = Server::new(&[("/new", "New"), ("/other", "Other")]);
    server.set("/file", Reply::file("application/zip", "zip"));
    for (path, to) in
        [("/a", "/new"), ("/b", "/new"), ("/c", "/file"), ("/d", "/new"), ("/e", "/new")]
    {
        server.set(path, moved(to));
    }
    let scratch = Scratch::new();
    scratch.write("list.txt", "/a\n/b\n/c\n/d\n/e\n/other\n");
    let crawl =
        |db| scratch.ok(&["crawl", "--list", "list.txt", "--base-url", &server.url, "--db", db]);
    crawl("old.db");
    crawl("web.db");
    scratch.ok(&["diff", "old.db"]);

    server.set("/a", Reply::status(404));
    server.set("/b", moved("/other"));
    server.set("/file", Reply::status(404));
    server.set("/d", moved("/hop"));
    server.set("/hop", Reply::redirect("/new"));
    server.set("/e", moved("/e"));
    crawl("web.db");
    let shown = scratch.exits(1, &["diff", "old.db", "-f", "csv"]).stdout.replace(&server.url, "");
    let expected = [
        "/a,changed,Status,301,404",
        "/b,changed,Status,301 to /new (200),301 to /other (200)",
        "/c,changed,Status,301 to /file (200),301 to /file (404)",
        "/d,changed,Status,301 to /new (200),301 then 302 to /new (200)",
        "/e,changed,Status,301,redirects in a loop",
    ];
    assert_eq!(shown.lines().skip(1).collect::<Vec<_>>(), expected);
}
