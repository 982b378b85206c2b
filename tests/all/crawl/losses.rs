//! A refresh tells a site that has changed from one that is hidden from it.

use super::{crawl, sitemap};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

const LOGIN: &str = "<title>Log in</title><form><input type=password></form>";

fn paths() -> impl Iterator<Item = String> {
    (0..40).map(|n| format!("/p{n}"))
}

/// A crawl of a start page and the 40 pages that it links to.
fn crawled_site() -> (Server, Scratch) {
    let server = Server::new(&[("/", &links(paths()))]);
    paths().for_each(|path| server.set(&path, Reply::html(&path)));
    let scratch = crawl(&server, "/", &[]);
    (server, scratch)
}

#[test]
fn a_login_form_in_place_of_the_start_page_costs_no_page() {
    let (server, scratch) = crawled_site();
    let before = scratch.snapshot("web.db");
    server.set("/", Reply::html(LOGIN));
    let message = scratch.error(&["crawl"]);
    assert!(message.contains("only 1 of its 41 pages") && message.contains("--replace"));
    assert_eq!(scratch.snapshot("web.db"), before);

    scratch.ok(&["crawl", "--replace"]);
    assert_eq!(server.local(scratch.pages()), ["/"]);
}

#[test]
fn a_login_form_in_place_of_every_listed_page_is_a_loss_too() {
    let (server, scratch) = crawled_site();
    let listed = sitemap(paths().map(|path| server.at(&path)));
    server.set("/sitemap.xml", Reply::file("text/xml", listed));
    paths().for_each(|path| server.set(&path, Reply::html(LOGIN)));
    assert!(scratch.error(&["crawl"]).contains("only 2 of its 41 pages"));
    // The first of them is not yet suspect, and may have been committed.
    assert!(scratch.sql("SELECT Url FROM Pages WHERE Title = 'Log in'").len() <= 1);
}

#[test]
fn pages_behind_a_firewall_stay_and_are_asked_for_again() {
    let (server, scratch) = crawled_site();
    let before = scratch.snapshot("web.db");
    paths().skip(15).for_each(|path| server.set(&path, Reply::status(403)));
    // Slow enough for some of the refusals to be committed.
    assert!(scratch.error(&["crawl", "--rate", "25"]).contains("answers with status 403"));
    assert_eq!(scratch.pages().len(), 41);

    paths().for_each(|path| server.set(&path, Reply::html(&path)));
    scratch.ok(&["crawl", &server.url]);
    assert_eq!(scratch.snapshot("web.db"), before);
    assert_eq!(scratch.rows(&["report", "changes"]), [""; 0]);
}

#[test]
fn a_smaller_loss_and_one_that_the_flags_ask_for_are_accepted() {
    let (server, scratch) = crawled_site();
    paths().skip(30).for_each(|path| server.set(&path, Reply::status(403)));
    for (flags, pages) in [(["--retries", "0"], 31), (["--max-pages", "25"], 25), (["-d", "0"], 1)]
    {
        scratch.ok(&[&["crawl"], &flags[..]].concat());
        assert_eq!(scratch.pages().len(), pages);
    }
}

#[test]
fn a_new_token_is_no_change_and_a_new_description_is() {
    let page = |token: &str, description: &str| {
        Reply::html(format!(
            "<meta name=csrf-token content={token}><meta name=description content={description}>
             <script nonce={token}></script><input type=hidden value={token}><a href=/>home</a>"
        ))
    };
    let server = Server::new(&[]);
    server.set("/", page("abc", "tea"));
    let scratch = crawl(&server, "/", &[]);
    server.set("/", page("defgh", "tea"));
    assert!(scratch.ok(&["crawl"]).stderr.contains("No page has changed"));
    server.set("/", page("defgh", "coffee"));
    scratch.ok(&["crawl"]);
    assert_eq!(server.local(scratch.rows(&["report", "changes"])), ["/|changed"]);
}

#[test]
fn the_headers_of_a_304_count_and_those_that_it_leaves_out_stay() {
    let server = Server::new(&[]);
    let serve = |in_200: &'static str, in_304: Option<&'static str>| {
        server.on("/", move |request| match (request.header("if-none-match"), in_304) {
            (None, _) => Reply::html("a").with("ETag", "\"1\"").with("X-Robots-Tag", in_200),
            (Some(_), None) => Reply::status(304),
            (Some(_), Some(value)) => Reply::status(304).with("X-Robots-Tag", value),
        })
    };
    serve("all", None);
    let scratch = crawl(&server, "/", &[]);
    for (in_200, in_304, noindex) in
        [("noindex", Some("noindex"), "1"), ("noindex", None, "1"), ("all", None, "0")]
    {
        serve(in_200, in_304);
        scratch.ok(&["crawl"]);
        assert_eq!(scratch.sql("SELECT Noindex FROM Pages"), [noindex]);
    }
}
