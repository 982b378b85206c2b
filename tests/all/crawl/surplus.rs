//! The `--exclude` that a crawl suggests when most of it is not the site's own pages.

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

/// Crawls a site whose pages are made by `page`. If the summary suggests a pattern, it refreshes with
/// that, and returns it with the pages that are left.
fn follow_hint(page: fn(&str) -> String) -> Option<(String, Vec<String>)> {
    let server = Server::new(&[]);
    server.on("*", move |request| match request.path.as_str() {
        "/robots.txt" | "/sitemap.xml" => Reply::status(404),
        path => Reply::html(page(path) + path),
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
    let posts =
        |path: &str| format!("<title>{path}</title>") + &links(["/about"]) + &numbered("/?p=N");
    assert_eq!(follow_hint(posts), None);
    assert_eq!(
        follow_hint(|_| "<meta name=robots content=nofollow>".to_owned() + &numbered("/docs/N")),
        None
    );
    assert_eq!(follow_hint(|_| numbered("/post/N")), None);
}

#[test]
fn the_only_way_to_a_page_stays_open() {
    let found = follow_hint(|path| match path {
        "/" => links(["/list"]),
        "/list" => numbered("/list?view=index&amp;sort=N") + &links(["/list?view=index"]),
        "/list?view=index" => links(["/post"]),
        _ => String::new(),
    });
    assert_eq!(found.unwrap().1, ["/", "/list", "/list?view=index", "/post"]);
    let found = follow_hint(|path| match path {
        "/" => {
            numbered("/go?to=N").replace("<a ", "<a rel=nofollow ") + &links(["/index?a=1&amp;b=2"])
        }
        "/index?a=1&b=2" => {
            "<meta name=robots content=noindex>".to_owned()
                + &links(["/post", "/index?a=1&amp;b=3"])
        }
        "/index?a=1&b=3" => "<meta name=robots content=noindex>".to_owned(),
        _ => String::new(),
    });
    assert!(found.unwrap().1.contains(&"/post".to_owned()));
}
