//! A refresh tells a site that has changed from one that is hidden from it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crawlite::{CrawlOptions, Ending, Observer, Progress};

use super::{broken, crawl, sitemap, skipped};
use crate::support::Scratch;
use crate::support::server::{Reply, Request, Server, links};

const LOGIN: &str = "<title>Log in</title><form><input type=password></form>";

fn paths() -> impl Iterator<Item = String> {
    (10..50).map(|n| format!("/p{n}"))
}

/// A crawl of a start page and the 40 pages that it links to.
fn crawled_site() -> (Server, Scratch) {
    let server = Server::new(&[("/", &links(paths()))]);
    paths().for_each(|path| server.set(&path, Reply::html(&path)));
    let scratch = crawl(&server, "/", &[]);
    (server, scratch)
}

/// Runs a refresh that must be refused and change nothing. Returns its message.
#[track_caller]
fn refused(scratch: &Scratch, flags: &[&str]) -> String {
    let state = || (scratch.snapshot("web.db"), scratch.sql("SELECT * FROM Crawls"));
    let before = state();
    let message = scratch.error(&[&["crawl"], flags].concat());
    assert!(message.contains("unchanged") && message.contains("--replace"), "{message}");
    assert_eq!(state(), before);
    message
}

#[test]
fn a_login_form_in_place_of_the_start_page_costs_no_page() {
    let (server, scratch) = crawled_site();
    server.set("/", Reply::html(LOGIN));
    assert!(refused(&scratch, &[]).contains("shows only a login form"));
    server.set("/", Reply::html("Members only"));
    assert!(refused(&scratch, &[]).contains("of its 41 stored pages, 40 would be deleted"));

    server.set("/", Reply::html(LOGIN));
    scratch.ok(&["crawl", "--replace"]);
    assert_eq!(server.local(scratch.pages()), ["/"]);
}

#[test]
fn a_login_form_in_front_of_most_pages_overwrites_none_though_others_are_unchanged() {
    let (server, scratch) = crawled_site();
    for (_, path) in paths().enumerate().filter(|(number, _)| number % 4 != 3) {
        server.set(&path, Reply::html(LOGIN));
    }
    // Slow enough to pass the time for a commit.
    let message = refused(&scratch, &["--rate", "20"]);
    assert!(message.contains("30 would be overwritten with one same text"), "{message}");
}

#[test]
fn a_notice_that_names_each_page_is_one_text_too() {
    let server = Server::new(&[("/", &links(paths()))]);
    server.on("*", |request| Reply::html(format!("{} {}", request.path, "article ".repeat(50))));
    let scratch = crawl(&server, "/", &["--no-sitemaps"]);
    server.on("*", |request| {
        Reply::html(format!(
            "<title>About {0}</title><main>Subscribe to read {0}</main>",
            request.path
        ))
    });
    assert!(refused(&scratch, &[]).contains("40 would be overwritten"));
}

#[test]
fn pages_behind_a_firewall_stay_and_are_asked_for_again() {
    let (server, scratch) = crawled_site();
    let before = scratch.snapshot("web.db");
    paths().skip(15).for_each(|path| server.set(&path, Reply::status(403)));
    assert!(refused(&scratch, &["--rate", "25"]).contains("answers with status 403"));

    paths().for_each(|path| server.set(&path, Reply::html(&path)));
    scratch.ok(&["crawl", &server.url]);
    assert_eq!(scratch.snapshot("web.db"), before);
    assert_eq!(scratch.rows(&["report", "changes"]), [""; 0]);
}

#[test]
fn a_maintenance_page_does_not_delete_a_small_site() {
    let server = Server::new(&[("/", &links(paths().take(15))), ("*", "precious")]);
    let scratch = crawl(&server, "/", &[]);
    server.set("/", Reply::html("Back soon"));
    assert!(refused(&scratch, &[]).contains("15 would be deleted"));
}

#[test]
fn a_half_built_folder_costs_no_page() {
    let scratch = Scratch::new();
    let files: Vec<_> = paths().map(|it| scratch.write(&format!("site{it}.html"), &it)).collect();
    scratch.crawl_folder(&[("index.html", "home")], &[]);
    files.iter().for_each(|file| std::fs::write(file, "").unwrap());
    assert!(refused(&scratch, &[]).contains("40 would be overwritten"));
    files.iter().for_each(|file| std::fs::remove_file(file).unwrap());
    assert!(refused(&scratch, &[]).contains("40 would be deleted"));
}

#[test]
fn a_login_form_with_endless_links_does_not_hide_behind_the_page_limit() {
    let (server, scratch) = crawled_site();
    scratch.ok(&["crawl", "--max-pages", "50"]);
    let wall = |request: &Request| {
        Reply::html(format!("Log in {}", links([format!("/login?next={}", request.path)])))
    };
    ["/", "*"].into_iter().for_each(|path| server.on(path, wall));
    assert!(refused(&scratch, &["--no-sitemaps"]).contains("40 would be deleted"));
}

#[test]
fn a_new_footer_on_pages_that_were_alike_is_stored() {
    let server = Server::new(&[("/", &links(paths())), ("*", "Next photo. Copyright 2026")]);
    let scratch = crawl(&server, "/", &[]);
    server.set("*", Reply::html("Next photo. Copyright 2027"));
    assert!(scratch.ok(&["crawl"]).stderr.contains("40 changed"));
}

#[test]
fn an_edit_of_every_page_is_stored() {
    let (server, scratch) = crawled_site();
    paths().for_each(|path| server.set(&path, Reply::html(format!("edited {path}"))));
    assert!(scratch.ok(&["crawl"]).stderr.contains("40 changed"));
}

#[test]
fn a_new_flag_excuses_only_the_pages_that_it_leaves_out() {
    let server =
        Server::new(&[("/", &links(["/old", "/a"])), ("/old", &links(paths())), ("*", "a")]);
    let scratch = crawl(&server, "/", &[]);
    server.set("/", Reply::html("Back soon"));
    assert!(refused(&scratch, &["--exclude", "/p10$"]).contains("41 would be deleted"));

    // The pages behind the one that is left out go with it.
    server.set("/", Reply::html(links(["/old", "/a"])));
    scratch.ok(&["crawl", "--exclude", "/old$"]);
    assert_eq!(server.local(scratch.pages()), ["/", "/a"]);
}

/// Stops a crawl once it has been held up for longer than the time between commits.
struct StopWhenStalled {
    is_stalled: Arc<AtomicBool>,
    since: Option<Instant>,
    has_waited: bool,
    has_one_left: bool,
    is_kill: bool,
}

impl Observer for StopWhenStalled {
    fn progress(&mut self, progress: &Progress) {
        self.has_one_left = progress.queued == 1;
    }

    fn should_stop(&mut self) -> bool {
        // The crawl asks this just before it commits, so it is stopped only at the call after the wait.
        let is_due = self.has_waited;
        self.has_waited = self.has_one_left
            && self.is_stalled.load(SeqCst)
            && self.since.get_or_insert_with(Instant::now).elapsed() > Duration::from_millis(1200);
        if is_due && self.is_kill {
            std::panic::resume_unwind(Box::new("killed"));
        }
        is_due
    }
}

#[test]
fn an_interrupted_refresh_overwrites_nothing_that_it_has_not_decided_on() {
    for is_kill in [false, true] {
        let (server, scratch) = crawled_site();
        let before = scratch.snapshot("web.db");
        paths().skip(10).for_each(|path| server.set(&path, Reply::html(LOGIN)));
        let is_stalled = Arc::new(AtomicBool::new(false));
        let flag = is_stalled.clone();
        server.on("/p49", move |_| {
            flag.store(true, SeqCst);
            sleep(Duration::from_secs(600));
            Reply::status(500)
        });
        let mut observer = StopWhenStalled {
            is_stalled,
            since: None,
            has_waited: false,
            has_one_left: false,
            is_kill,
        };
        let (db, options) = (scratch.dir().join("web.db"), CrawlOptions::default());
        let run =
            || crawlite::crawl_with(db, &[&server.url], &options, &mut observer).unwrap().ending;
        let ending = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).ok();
        assert_eq!(ending, (!is_kill).then_some(Ending::Interrupted));
        assert_eq!(scratch.snapshot("web.db"), before);

        server.set("/p49", Reply::html(LOGIN));
        assert!(refused(&scratch, &[]).contains("30 would be overwritten"));
        // After Ctrl-C, a page that was unchanged is not requested again.
        assert_eq!(server.asked("/p10").len(), if is_kill { 3 } else { 2 });
    }
}

#[test]
fn a_challenge_and_the_sites_own_429_are_blocked_and_keep_their_pages() {
    let server = Server::new(&[("/", &links(["/aws", "/cf", "/slow"])), ("*", "precious")]);
    let scratch = crawl(&server, "/", &["--retries", "0"]);
    server.set("/aws", Reply::html("Verifying").with("x-amzn-waf-action", "challenge"));
    server.set("/cf", Reply::status(403).with("cf-mitigated", "challenge"));
    server.set("/slow", Reply::status(429));
    scratch.ok(&["crawl"]);
    assert_eq!(server.local(skipped(&scratch)), ["/aws blocked", "/cf blocked", "/slow blocked"]);
    assert_eq!(scratch.sql("SELECT * FROM Wordcounts"), ["precious|3|3"]);
    assert!(broken(&scratch).is_empty());
    let said = scratch.ok(&["check"]).stderr;
    assert!(said.contains("blocked 2 link targets") && said.contains("lower --rate"), "{said}");
}

#[test]
fn a_sitemap_that_is_cut_off_keeps_the_pages_that_it_listed() {
    let server = Server::new(&[("*", "a")]);
    let whole = sitemap(["/1", "/2"].map(|path| server.at(path)));
    server.set("/sitemap.xml", Reply::file("text/xml", &whole));
    let scratch = crawl(&server, "/", &[]);
    server.set("/sitemap.xml", Reply::file("text/xml", &whole[..whole.rfind("<url>").unwrap()]));
    scratch.ok(&["crawl"]);
    assert_eq!(server.local(scratch.pages()), ["/", "/1", "/2"]);
}

#[test]
fn a_304_with_another_content_type_has_the_page_read_again() {
    let server = Server::new(&[]);
    let serve = |content_type: &'static str| {
        server.on("/", move |request| match request.header("if-none-match") {
            None => Reply::file(content_type, b"caf\xe9").with("ETag", "\"1\""),
            Some(_) => Reply::status(304).with("Content-Type", content_type),
        })
    };
    serve("text/html; charset=windows-1251");
    let scratch = crawl(&server, "/", &[]);
    serve("text/html;charset=Windows-1251");
    scratch.ok(&["crawl"]);
    assert_eq!(server.asked("/").len(), 2);
    serve("text/html; charset=windows-1252");
    scratch.ok(&["crawl"]);
    assert_eq!(scratch.words(), "café");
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
             <script nonce={token}></script><input type=hidden value={token}><a href=/>home</a>
             <img src=/count?id=1&179858742{}>",
            token.len()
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
