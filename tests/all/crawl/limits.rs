//! One bad page, or an endless site, spares the rest of the crawl.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use super::{broken, crawl, gzip, skipped};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

#[test]
fn each_refusal_is_stored_with_its_cause_and_counted() {
    let long = format!("/{}", "x".repeat(2048));
    let index = links(["/ok", "/stuck", "/bomb", "/big", "/nested", "/a/a/a/a/a/a/", &long]);
    let server =
        Server::new(&[("/", &index), ("/ok", "fine"), ("/nested", &"<span>".repeat(6000))]);
    server.set("/stuck", Reply::html("half").hanging());
    server.set("/bomb", Reply::html(gzip("big ".repeat(100_000))).with("Content-Encoding", "gzip"));
    server.set("/big", Reply::html("big ".repeat(100_000)).hanging());
    let scratch = Scratch::new();
    let run = scratch.ok(&[
        "crawl",
        &server.url,
        "--timeout",
        "2",
        "--retries",
        "0",
        "--max-body",
        "100KB",
    ]);

    let expected = [
        "/a/a/a/a/a/a/ trap",
        "/big too-large",
        "/bomb too-large",
        "/nested too-complex",
        "/stuck timeout",
        &format!("{long} trap"),
    ];
    assert_eq!(server.local(skipped(&scratch)), expected);
    assert_eq!(
        (scratch.words(), server.local(broken(&scratch))),
        ("fine".into(), vec!["/stuck".into()])
    );
    assert!(
        run.stderr.contains("Skipped: 2 too-large, 2 trap, 1 timeout, 1 too-complex"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_large_file_in_a_folder_is_refused_too() {
    let scratch = Scratch::new();
    scratch.crawl_folder(
        &[("a.html", "small"), ("b.html", &"big ".repeat(300))],
        &["--max-body", "1KB"],
    );
    assert_eq!(
        (scratch.words(), skipped(&scratch)),
        ("small".into(), vec!["b.html too-large".into()])
    );
}

#[test]
fn a_server_that_answers_every_path_alike_is_a_trap() {
    let server = Server::new(&[("/", &links(["/t/"])), ("*", &links(["a/", "b/"]))]);
    let scratch = crawl(&server, "/", &[]);
    assert_eq!(server.local(scratch.pages()), ["/", "/t/", "/t/a/", "/t/b/"]);
    assert_eq!(
        server.local(skipped(&scratch)),
        ["/t/a/a/ trap", "/t/a/b/ trap", "/t/b/a/ trap", "/t/b/b/ trap"]
    );
}

#[test]
fn an_endless_calendar_ends_at_the_variant_limit() {
    let server = Server::new(&[("/", &links(["/day?n=1"]))]);
    server.on("*", |request| {
        let day = request.path.strip_prefix("/day?n=").and_then(|n| n.parse::<u32>().ok());
        day.map_or(Reply::status(404), |n| Reply::html(links([format!("/day?n={}", n + 1)])))
    });
    assert_eq!(
        server.local(skipped(&crawl(&server, "/", &["--max-variants", "5"]))),
        ["/day?n=6 variants"]
    );
}

#[test]
fn a_page_limit_takes_the_nearest_pages_and_can_be_raised() {
    let server = Server::new(&[
        ("/", &links(["/gone", "/c", "/b", "/a"])),
        ("/a", &links(["/0"])),
        ("/b", ""),
        ("/c", ""),
        ("/0", ""),
    ]);
    let scratch = crawl(&server, "/", &["--max-pages", "3"]);
    assert_eq!(server.local(scratch.pages()), ["/", "/a", "/b"]);
    assert_eq!(
        server.local(skipped(&scratch)),
        ["/0 max-pages", "/c max-pages", "/gone max-pages"]
    );
    assert!(scratch.ok(&["check"]).stderr.contains("--max-pages"));
    assert_eq!(scratch.sql("SELECT COUNT(*), COUNT(FinishedAt) FROM Crawls"), ["1|0"]);

    scratch.ok(&["crawl", "--max-pages", "5"]);
    assert_eq!((scratch.pages().len(), server.asked("/a").len()), (5, 1));
    assert_eq!(scratch.sql("SELECT COUNT(*), COUNT(FinishedAt) FROM Crawls"), ["1|1"]);
}

#[test]
fn a_catch_all_page_with_relative_links_is_a_trap_whatever_token_or_post_it_shows() {
    let server = Server::new(&[]);
    let requests = AtomicU64::new(0);
    server.on("*", move |_| {
        let token = 0x1000_0000_0000 + requests.fetch_add(1, SeqCst);
        let post = format!("blog/{}.html", token % 7);
        let body = links(["docs/intro.html", &post, "shop/cart.html", "about/team.html"]);
        Reply::html(format!("<meta name=csrf content={token:x}>Request {token:x} {body}"))
    });
    let scratch = crawl(&server, "/", &[]);
    assert_eq!(scratch.pages().len(), 5);
    assert_eq!(skipped(&scratch).iter().filter(|row| row.ends_with(" trap")).count(), 16);
}

#[test]
fn a_menu_that_is_relative_to_a_base_makes_no_copies() {
    let menu = links((0..40).map(|n| format!("shop/{n}/")));
    let page = |text: &str| format!("<base href=/>{menu}{text}");
    let server = Server::new(&[
        ("/", &page("home")),
        ("/shop/1/", &page(&links(["shop/1/boots/"]))),
        ("/shop/1/boots/", &page(&links(["shop/1/boots/red/"]))),
        ("/shop/1/boots/red/", &page("red")),
    ]);
    let scratch = crawl(&server, "/", &[]);
    assert_eq!((scratch.pages().len(), skipped(&scratch)), (4, Vec::new()));
}

#[test]
fn a_stripped_parameter_goes_from_the_path_too() {
    let hrefs = ["/a;jsessionid=1A.node1", "/a;jsessionid=2B?q=1", "/b;v=2;jsessionid=3C/c"];
    let server = Server::new(&[("/", &links(hrefs)), ("*", "")]);
    let scratch = crawl(&server, "/", &["--strip-param", "jsessionid"]);
    assert_eq!(server.local(scratch.pages()), ["/", "/a", "/a?q=1", "/b;v=2/c"]);
}

#[test]
fn a_resumed_crawl_reads_again_what_a_lower_page_limit_had_dropped() {
    let start = format!("<link rel=canonical href=/b>{}", links(["/a"]));
    let server = Server::new(&[
        ("/", &start),
        ("/a", &links(["/b"])),
        ("/b", &links(["/c"])),
        ("/c", &links(["/d"])),
        ("/d", ""),
    ]);
    let scratch = crawl(&server, "/", &["--max-pages", "4"]);
    // As if it had been interrupted, so that the next run resumes it.
    scratch.sql("UPDATE _crawls SET state = 'running'");
    scratch.ok(&["crawl", "--max-pages", "1"]);
    scratch.ok(&["crawl", "--max-pages", "100"]);
    assert_eq!(server.local(scratch.pages()), ["/", "/a", "/b", "/c", "/d"]);
}
