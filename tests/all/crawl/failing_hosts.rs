//! Other hosts that never answer, always refuse or are slow.

use std::sync::Arc;

use super::{broken, crawl};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

const LINKS: usize = 300;

/// Checks many links to one host.
fn check_links_to(other: &Server) -> Scratch {
    let server = Server::new(&[("/", &links((0..LINKS).map(|n| other.at(&format!("/{n}")))))]);
    crawl(&server, "/", &["--check-external", "--retries", "0"])
}

fn count(scratch: &Scratch, condition: &str) -> usize {
    scratch.sql(&format!("SELECT Url FROM Resources WHERE {condition}")).len()
}

#[test]
fn a_host_that_never_answers_is_given_up_and_its_links_are_broken() {
    let other = Server::new(&[]);
    other.set("*", Reply::raw(""));
    assert_eq!(broken(&check_links_to(&other)).len(), LINKS);
    assert!(other.log().len() < LINKS / 3);
}

#[test]
fn links_to_a_host_that_falls_silent_are_broken_only_if_they_were_tried() {
    let other = Server::new(&[("/robots.txt", "")]);
    other.set("*", Reply::raw(""));
    let scratch = check_links_to(&other);
    let untried = count(&scratch, "ErrorKind = 'given-up' AND NOT Broken");
    assert!(untried > LINKS * 2 / 3);
    assert_eq!(broken(&scratch).len(), LINKS - untried);
    let said = scratch.exits(1, &["check"]).stderr;
    assert!(said.contains(&format!("stopped answering, which left {untried} link")), "{said}");
}

#[test]
fn a_host_that_always_refuses_is_given_up_and_its_links_are_not_broken() {
    let other = Server::new(&[]);
    other.set("*", Reply::status(429).with("Retry-After", "0"));
    let scratch = check_links_to(&other);
    assert!(broken(&scratch).is_empty());
    assert!(count(&scratch, "ErrorKind = 'rate-limited'") > LINKS * 2 / 3);
    let said = scratch.ok(&["check"]).stderr;
    assert!(said.contains(&format!("the rate of requests for {LINKS} link targets")), "{said}");
}

#[test]
fn a_host_that_hangs_up_on_head_only_is_checked_with_get() {
    let other = Server::new(&[]);
    other.on("*", |it| if it.method == "HEAD" { Reply::raw("") } else { Reply::html("") });
    assert_eq!(count(&check_links_to(&other), "Status = 200"), LINKS + 1);
    assert!(other.log().iter().filter(|it| it.method == "HEAD").count() < LINKS / 3);
}

#[test]
fn thousands_of_links_to_a_stalled_host_do_not_hold_up_the_next() {
    let (slow, fast) = (Server::new(&[]), Arc::new(Server::new(&[("/last", "a")])));
    let watched = fast.clone();
    // It answers only after the other host was asked. Then it forbids everything, to end quickly.
    slow.on("/robots.txt", move |_| {
        watched.wait_for("/last", 1);
        Reply::file("text/plain", "User-agent: *\nDisallow: /")
    });
    let addresses = (0..5000).map(|n| slow.at(&format!("/{n}"))).chain([fast.at("/last")]);
    let server = Server::new(&[("/", &links(addresses))]);
    let scratch = crawl(&server, "/", &["--check-external", "--retries", "0"]);
    assert_eq!(count(&scratch, "ErrorKind = 'robots'"), 5000);
}

#[test]
fn the_pages_of_a_stalled_host_do_not_hold_up_those_of_another() {
    let fast = Arc::new(Server::new(&[("/", &links(["/1"])), ("/1", &links(["/last"]))]));
    let slow = Server::new(&[("/", &links((0..700).map(|n| format!("/{n}"))))]);
    let watched = fast.clone();
    slow.on("*", move |request| {
        let is_page = request.path[1..].parse::<u32>().is_ok();
        if is_page {
            watched.wait_for("/last", 1);
        }
        Reply::status(404)
    });
    let scratch = crawl(&slow, "/", &[&fast.url, "--retries", "0"]);
    assert_eq!(count(&scratch, "Status = 404"), 701);
}
