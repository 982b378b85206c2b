//! robots.txt, sitemaps, pacing and retries.
//!
//! Times are only ever lower bounds. Each counts from the arrival of a request whose response the
//! crawler needs before it starts to wait, so a stall can only lengthen it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, SystemTime};

use super::{broken, crawl, gzip, sitemap, skipped};
use crate::support::server::{Reply, Server, links};
use crate::support::{Scratch, wait_until};

fn text(body: &str) -> Reply {
    Reply::file("text/plain", body)
}

#[test]
fn robots_rules_hold_for_links_and_redirects() {
    let server = Server::new(&[("/", &links(["/drafts/a", "/drafts/open", "/go"])), ("*", "page")]);
    let rules = "User-agent: *\nDisallow: /\n\nUser-agent: Crawlite\nDisallow: /drafts/\nAllow: /drafts/open\n";
    server.set("/robots.txt", Reply::redirect("/rules.txt"));
    server.set("/rules.txt", text(rules));
    server.set("/go", Reply::redirect("/drafts/b"));
    let scratch = crawl(&server, "/", &[]);
    assert_eq!(server.local(skipped(&scratch)), ["/drafts/a robots", "/drafts/b robots"]);
    assert!(
        broken(&scratch).is_empty()
            && server.asked("/drafts/a").is_empty()
            && server.asked("/drafts/b").is_empty()
    );
    assert_eq!(crawl(&server, "/", &["--ignore-robots"]).pages().len(), 4);
}

#[test]
fn a_failing_robots_file_forbids_the_crawl() {
    let server = Server::new(&[("/", "a")]);
    server.set("/robots.txt", Reply::status(500));
    assert!(
        Scratch::new().error(&["crawl", &server.url, "--retries", "0"]).contains("--ignore-robots")
    );
    assert!(server.asked("/").is_empty());
}

#[test]
fn sitemaps_come_as_indexes_gzip_and_text() {
    let server =
        Server::new(&[("/", "home"), ("/a?x=1&y=2", "a"), ("/b", "b"), ("/photo.png", "photo")]);
    let entry = |path| format!("<sitemap><loc>\n {} </loc></sitemap>", server.at(path));
    let index = format!(
        "\n<?xml version='1.0'?><sitemapindex>{}</sitemapindex>",
        ["/1.gz", "/2.txt", "/index.xml", "/3.xml"].map(entry).concat()
    );
    let with_image = sitemap([server.at("/a?x=1&y=2")])
        .replace("</url>", "<image:image><image:loc>/photo.png</image:loc></image:image></url>");
    server.set("/robots.txt", text("Sitemap: /index.xml"));
    server.set("/index.xml", text(&index));
    server.set("/1.gz", Reply::file("application/octet-stream", gzip(with_image)));
    server
        .set("/2.txt", text(&format!("\u{feff}{}\r\n{}\r\n", server.at("/b"), server.at("/gone"))));

    let scratch = crawl(&server, "/", &[]);
    assert_eq!(server.local(scratch.rows(&["report", "orphans"])), ["/a?x=1&y=2", "/b"]);
    let problems = [
        "/|not listed in a sitemap",
        "/3.xml|this sitemap answers with status 404",
        "/gone|in a sitemap, but broken: 404",
    ];
    assert_eq!(server.local(scratch.rows(&["report", "sitemap-problems"])), problems);
    assert_eq!(crawl(&server, "/", &["--no-sitemaps"]).words(), "home");
}

#[test]
fn the_usual_sitemap_is_tried_and_its_absence_is_no_problem() {
    let server = Server::new(&[("/", "home"), ("*", "<!doctype html><html><p>other")]);
    assert!(skipped(&crawl(&server, "/", &[])).is_empty());
    server.set("/sitemap.xml", text(&sitemap([server.at("/a")])));
    assert_eq!(crawl(&server, "/", &[]).words(), "home other");
}

#[test]
fn the_rate_and_the_crawl_delay_space_requests() {
    let site = || Server::new(&[("/", &links(0..5)), ("*", "a")]);
    let (limited, delayed) = (site(), site());
    crawl(&limited, "/", &["--rate", "10"]);
    delayed.set("/robots.txt", text("User-agent: *\nCrawl-delay: 0.1"));
    crawl(&delayed, "/", &[]);
    for server in [limited, delayed] {
        // Seven requests wait for robots.txt, and have six gaps between them.
        let log = server.log();
        assert_eq!((log[0].path.as_str(), log.len()), ("/robots.txt", 8));
        let last = log.iter().map(|request| request.at).max().unwrap();
        assert!(last - log[0].at >= Duration::from_millis(600));
    }
}

#[test]
fn as_many_requests_are_in_flight_as_allowed_and_no_more() {
    let (now, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let (server, seen) = (Server::new(&[("/", &links(0..12))]), most.clone());
    server.set("/robots.txt", text(""));
    server.on("*", move |_| {
        seen.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        wait_until(|| seen.load(SeqCst) >= 3);
        // This only gives a fourth request the time to show up.
        std::thread::sleep(Duration::from_millis(100));
        now.fetch_sub(1, SeqCst);
        Reply::html("a")
    });
    let scratch = crawl(&server, "/", &["-c", "3", "--retries", "0", "--no-sitemaps"]);
    assert_eq!((most.load(SeqCst), scratch.pages().len()), (3, 13));
}

#[test]
fn retry_after_is_honoured_as_seconds_and_as_a_date() {
    let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    let date = httpdate::fmt_http_date(now + Duration::from_secs(1));
    for value in ["1".to_owned(), date] {
        let (server, tries) = (Server::new(&[("/", &links(["/busy"]))]), AtomicUsize::new(0));
        let busy = Reply::status(429)
            .with("Retry-After", &value)
            .with("Date", &httpdate::fmt_http_date(now));
        server.on("/busy", move |_| {
            if tries.fetch_add(1, SeqCst) == 0 { busy.clone() } else { Reply::html("calm") }
        });
        assert_eq!(crawl(&server, "/", &[]).words(), "calm");
        let [first, second] = &server.asked("/busy")[..] else { panic!("not two requests") };
        assert!(second.at - first.at >= Duration::from_secs(1), "{value}");
    }
}

#[test]
fn a_503_slows_the_whole_host_down() {
    let (server, count) =
        (Server::new(&[("/", &links(0..4)), ("/robots.txt", "")]), AtomicUsize::new(0));
    // Whichever link is requested first is refused.
    server.on("*", move |_| {
        if count.fetch_add(1, SeqCst) == 0 { Reply::status(503) } else { Reply::html("a") }
    });
    crawl(&server, "/", &["-c", "1", "--retries", "0", "--no-sitemaps"]);
    let [_robots, _home, refused, _, _, last] = &server.log()[..] else {
        panic!("not six requests")
    };
    assert!(last.at - refused.at >= Duration::from_millis(200));
}

#[test]
fn a_host_that_asks_for_an_hour_is_left_alone() {
    let server = Server::new(&[("/", &links(0..20)), ("/robots.txt", ""), ("/sitemap.xml", "")]);
    server.set("*", Reply::status(429).with("Retry-After", "3600"));
    let scratch = crawl(&server, "/", &["-c", "1"]);
    assert_eq!(
        scratch.sql("SELECT COUNT(*) FROM Resources WHERE ErrorKind = 'rate-limited'"),
        ["17"]
    );
}

#[test]
fn server_errors_are_retried_and_missing_pages_are_not() {
    let server = Server::new(&[("/", &links(["/down", "/gone"]))]);
    server.set("/down", Reply::status(500));
    let scratch = crawl(&server, "/", &["--retries", "1"]);
    assert_eq!((server.asked("/down").len(), server.asked("/gone").len()), (2, 1));
    assert_eq!(server.local(broken(&scratch)), ["/down", "/gone"]);
}

#[test]
fn the_usual_sitemap_may_be_absent_but_not_faulty() {
    for (reply, is_listed) in [
        (Reply::status(404), false),
        (Reply::status(403), false),
        (Reply::html("<!doctype html><p>Nothing here"), false),
        (Reply::status(503), true),
        (Reply::file("text/xml", "<urlset><url></urlset>"), true),
    ] {
        let server = Server::new(&[("/", "home")]);
        server.set("/sitemap.xml", reply);
        let scratch = crawl(&server, "/", &["--retries", "0"]);
        let expected = Vec::from_iter(is_listed.then_some("/sitemap.xml sitemap"));
        assert_eq!(server.local(super::skipped(&scratch)), expected);
    }
}

#[test]
fn redirects_do_not_count_as_nested_sitemaps() {
    let server = Server::new(&[("/", "home"), ("/listed", "listed")]);
    for (from, to) in [("/sitemap.xml", "/1"), ("/1", "/2"), ("/2", "/3"), ("/3", "/4")] {
        server.set(from, Reply::redirect(to));
    }
    server.set("/4", Reply::file("text/xml", sitemap([server.at("/listed")])));
    assert_eq!(server.local(crawl(&server, "/", &[]).pages()), ["/", "/listed"]);
}

#[test]
fn the_crawled_folder_may_have_a_sitemap_of_its_own_and_a_feed_is_one() {
    let server = Server::new(&[("/guide/", "home"), ("/guide/a", "lone"), ("/guide/b", "post")]);
    server.set("/guide/sitemap.xml", text(&sitemap([server.at("/guide/a")])));
    server.set("/robots.txt", text("Sitemap: /feed"));
    server.set("/feed", text("<rss><channel><item><link>/guide/b</link></item></channel></rss>"));
    let scratch = crawl(&server, "/guide/", &[]);
    assert_eq!((scratch.words().as_str(), skipped(&scratch).len()), ("home lone post", 0));
}

#[test]
fn a_sitemap_that_cannot_be_reached_for_now_keeps_its_pages_and_is_listed() {
    for (path, reply) in [
        ("/robots.txt", Reply::status(503)),
        ("/robots.txt", Reply::redirect("/robots.txt")),
        ("/map.txt", Reply::redirect("/map.txt")),
    ] {
        let server = Server::new(&[("/", "home"), ("/lone", "lone")]);
        server.set("/robots.txt", text("Sitemap: /map.txt"));
        server.set("/map.txt", text(&server.at("/lone")));
        let scratch = crawl(&server, "/", &["--ignore-robots", "--retries", "0"]);
        server.set(path, reply);
        scratch.ok(&["crawl"]);
        assert_eq!(scratch.words(), "home lone");
        assert_eq!(server.local(skipped(&scratch)), [format!("{path} sitemap")]);
    }
}
