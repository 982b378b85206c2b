//! The `--exclude` that a crawl suggests when most of it is not the site's own pages.

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

/// Crawls a site whose pages are made by `page`. If the summary suggests a pattern, it refreshes with
/// that, and returns it with the pages that are left.
fn follow_hint(page: fn(&str) -> String) -> Option<(String, Vec<String>)> {
    let server = Server::new(&[]);
    server.on("*", move |request| match request.path.as_str() {
        "/robots.txt" | "/sitemap.xml" => Reply::status(404),
        path => Reply::html(format!("{path} {}", page(path))),
    });
    let scratch = Scratch::new();
    let summary = scratch.ok(&["crawl", &server.url]).stderr;
    let pattern = summary.split("add --exclude '").nth(1)?.split('\'').next()?.to_owned();
    assert!(!scratch.ok(&["crawl", "--exclude", &pattern]).stderr.contains("--exclude"));
    Some((pattern, server.local(scratch.pages())))
}

fn numbered(href: &str) -> String {
    links((0..30).map(|number| href.replace('N', &number.to_string())))
}

#[test]
fn a_wikis_actions_go_and_its_pages_stay() {
    let found = follow_hint(|path| match path {
        "/" => links(["/wiki?id=a", "/wiki?id=b"]),
        _ if path.contains('&') => String::new(),
        _ => numbered(&format!("{path}&amp;rev=N")),
    });
    assert_eq!(
        found.unwrap(),
        ("[?&]rev=".into(), vec!["/".into(), "/wiki?id=a".into(), "/wiki?id=b".into()])
    );
}

#[test]
fn a_calendars_months_go() {
    let found = follow_hint(|_| links(["/about", "/calendar"]) + &numbered("/calendar?month=N"));
    assert_eq!(found.unwrap().1, ["/", "/about", "/calendar"]);
}

#[test]
fn pages_behind_nofollow_go() {
    let found = follow_hint(|_| {
        links(["/about"]) + &numbered("/print/N").replace("<a ", "<a rel=nofollow ")
    });
    assert_eq!(found.unwrap().1, ["/", "/about"]);
}

#[test]
fn a_site_whose_pages_all_have_queries_gets_no_hint() {
    assert_eq!(follow_hint(|_| numbered("/?p=N")), None);
    assert_eq!(follow_hint(|_| numbered("/post/N")), None);
}
