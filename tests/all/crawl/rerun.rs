//! Resuming and refreshing.

use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::sleep;
use std::time::Duration;

use super::{broken, crawl, sitemap};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

/// Serves a page with an `ETag`, and answers 304 to whoever has it.
fn tagged(server: &Server, path: &str, body: &str) {
    let (tag, body) = (format!("\"{}\"", body.len()), body.to_owned());
    server.on(path, move |request| {
        let is_known = request.header("if-none-match") == Some(&tag);
        if is_known { Reply::status(304) } else { Reply::html(&body).with("ETag", &tag) }
    });
}

#[test]
fn a_refresh_asks_conditionally_and_reports_the_changes() {
    let server =
        Server::new(&[("/cut", "cut"), ("/drop", "drop"), ("/move", "move"), ("/add", "add")]);
    tagged(&server, "/", &links(["/same", "/edit", "/drop", "/move"]));
    tagged(&server, "/edit", &format!("old {}", links(["/cut"])));
    server.set("/same", Reply::html("same").with("Last-Modified", "Sat, 01 Jan 2000 00:00:00 GMT"));
    let scratch = crawl(&server, "/", &[]);
    assert!(scratch.rows(&["report", "changes"]).is_empty());

    tagged(&server, "/edit", &format!("newer {}", links(["/add"])));
    server.set("/drop", Reply::status(410));
    server.set("/move", Reply::redirect("/same"));
    scratch.ok(&["crawl"]);
    let changes = ["/add|added", "/cut|removed", "/drop|removed", "/edit|changed", "/move|removed"];
    assert_eq!(server.local(scratch.rows(&["report", "changes"])), changes);
    assert!(server.asked("/")[1].header("if-none-match").is_some());
    assert!(server.asked("/same")[1].header("if-modified-since").is_some());
    scratch.ok(&["crawl", &server.url, "--db", "fresh.db"]);
    assert_eq!(scratch.snapshot("web.db"), scratch.snapshot("fresh.db"));
}

#[test]
fn changed_options_and_edited_rows_have_a_page_read_again() {
    let server = Server::new(&[]);
    tagged(&server, "/", "<nav>menu</nav>home");
    let scratch = crawl(&server, "/", &[]);
    scratch.ok(&["crawl", &server.url, "--ignore-text", "nav"]);
    assert_eq!(scratch.words(), "home");
    scratch.sql("UPDATE Keywords SET Word = 'edited'");
    scratch.sql("INSERT INTO Keywords VALUES ('invented', 'word', 1)");
    scratch.ok(&["crawl"]);
    assert_eq!((scratch.words().as_str(), scratch.pages().len()), ("home", 1));
}

#[test]
fn what_fails_for_now_keeps_its_words_and_what_lies_behind_it() {
    let server = Server::new(&[
        ("/", &links(["/a", "/go"])),
        ("/a", &format!("alpha{}", links(["/b"]))),
        ("/b", "beta"),
        ("/c", "gamma"),
        ("/d", "delta"),
    ]);
    server.set("/go", Reply::redirect("/c"));
    server.set("/sitemap.xml", Reply::file("text/xml", sitemap([server.at("/d")])));
    let scratch = crawl(&server, "/", &["--retries", "0"]);
    ["/a", "/go", "/sitemap.xml"].into_iter().for_each(|path| server.set(path, Reply::status(502)));
    scratch.ok(&["crawl"]);
    assert_eq!(scratch.words(), "alpha beta delta gamma");
    assert_eq!(server.local(broken(&scratch)), ["/a"]);
}

#[test]
fn a_start_page_that_fails_or_leads_elsewhere_changes_nothing() {
    let server = Server::new(&[("/", &links(["/a"])), ("/a", "alpha"), ("/login", "password")]);
    let scratch = crawl(&server, "/", &["--retries", "0"]);
    let before = (scratch.snapshot("web.db"), scratch.sql("SELECT * FROM Crawls"));
    for reply in [
        Reply::status(503),
        Reply::status(401),
        Reply::redirect("/login"),
        Reply::html("<span>".repeat(6000)),
    ] {
        server.set("/", reply);
        assert!(scratch.error(&["crawl"]).contains("unchanged"));
        assert_eq!((scratch.snapshot("web.db"), scratch.sql("SELECT * FROM Crawls")), before);
    }
}

/// A crawl that has committed `/` and `/a`, and waits for `/b` until the flag is set.
fn stalled_crawl() -> (Server, Scratch, Child, Arc<AtomicBool>) {
    let server = Server::new(&[("/", &links(["/a", "/b"])), ("/a", "alpha"), ("/c", "gamma")]);
    let released = Arc::new(AtomicBool::new(false));
    let flag = released.clone();
    server.on("/b", move |_| {
        while !flag.load(SeqCst) {
            sleep(Duration::from_millis(20));
        }
        Reply::html(links(["/c"]))
    });
    let scratch = Scratch::new();
    let mut child = scratch.command(&["crawl", &server.url]).stderr(Stdio::null()).spawn().unwrap();
    while !scratch.run_with_input(&["search", "alpha"], "").stdout.contains("/a") {
        assert!(child.try_wait().unwrap().is_none(), "the crawl ended early");
        sleep(Duration::from_millis(100));
    }
    (server, scratch, child, released)
}

#[test]
fn readers_work_during_a_crawl_a_second_writer_does_not_and_a_kill_loses_nothing() {
    let (server, scratch, mut child, released) = stalled_crawl();
    assert!(scratch.error(&["crawl", &server.url]).contains("another program is writing"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(scratch.error(&["check"]).contains("interrupted"));
    for report in ["summary", "pagerank"] {
        assert!(scratch.ok(&["report", report]).stderr.contains("was interrupted"), "{report}");
    }

    released.store(true, SeqCst);
    scratch.ok(&["crawl"]);
    assert_eq!((scratch.words().as_str(), server.asked("/a").len()), ("alpha gamma", 1));
    assert_eq!(
        (scratch.files(), scratch.sql("SELECT COUNT(*) FROM Crawls")),
        (vec!["web.db".into()], vec!["1".into()])
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_one_ranked_file_and_exits_130() {
    let (_server, scratch, mut child, _released) = stalled_crawl();
    crate::support::interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(scratch.files(), ["web.db"]);
    assert_eq!(
        scratch.sql("SELECT COUNT(PageRank), (SELECT COUNT(FinishedAt) FROM Crawls) FROM Pages"),
        ["2|0"]
    );
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_an_error_that_loses_nothing() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "first")], &[]);
    scratch.write("site/big.html", (0..60_000).map(|n| format!("w{n} ")).collect::<String>());
    // A limit on file size makes writes fail as a full disk does.
    let script = format!(
        "trap '' XFSZ; ulimit -f 1000; exec '{}' crawl site --db web.db",
        env!("CARGO_BIN_EXE_crawlite")
    );
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .current_dir(scratch.dir())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("free some disk space"));
    assert_eq!(scratch.words(), "first");
    scratch.ok(&["crawl"]);
    assert_eq!(scratch.sql("SELECT COUNT(*) FROM Wordcounts"), ["60001"]);
}

#[test]
fn a_refresh_with_a_login_gets_the_cookie_that_the_first_crawl_got() {
    let server = Server::new(&[]);
    server.on("/", |request| match request.header("if-none-match") {
        Some(_) => Reply::status(304),
        None => Reply::html(links(["/in"])).with("ETag", "\"1\"").with("Set-Cookie", "seen=1"),
    });
    server.on("/in", |request| match request.header("cookie") {
        Some(_) => Reply::html("inside"),
        None => Reply::status(403),
    });
    let scratch = crawl(&server, "/", &["-H", "X-Token: 1"]);
    scratch.ok(&["crawl", "-H", "X-Token: 1"]);
    assert_eq!(server.local(scratch.pages()), ["/", "/in"]);
}

#[test]
fn a_lower_body_limit_applies_to_pages_that_have_not_changed() {
    let server = Server::new(&[("/", &links(["/big"]))]);
    tagged(&server, "/big", &"word ".repeat(1000));
    let scratch = crawl(&server, "/", &[]);
    scratch.ok(&["crawl", "--max-body", "1KB"]);
    assert_eq!(server.local(scratch.pages()), ["/"]);
    assert!(scratch.ok(&["crawl", &server.url]).stderr.contains("options are dropped"));
}

#[cfg(unix)]
#[test]
fn a_refresh_follows_a_folders_link_to_where_it_points_by_then() {
    let scratch = Scratch::new();
    scratch.write("1/index.html", "old");
    scratch.write("2/index.html", "new");
    let link = scratch.dir().join("current");
    std::os::unix::fs::symlink("1", &link).unwrap();
    scratch.ok(&["crawl", "current/"]);
    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("2", &link).unwrap();
    for again in [&["crawl"][..], &["crawl", "./current"], &["crawl", "1/../2"]] {
        scratch.ok(again);
        assert_eq!(scratch.words(), "new");
    }
}

#[test]
fn options_that_an_older_release_did_not_store_are_not_said_to_be_dropped() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "a")], &[]);
    scratch.sql("UPDATE _crawls SET options = json_remove(options, '$.render')");
    assert!(!scratch.ok(&["crawl", "site"]).stderr.contains("dropped"));
}
