//! The history through refreshes that are cut short, replaced or old.

use std::process::Stdio;
use std::time::Duration;

use super::{history, page, trend};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

#[test]
fn a_killed_refresh_adds_nothing_until_it_ends_and_then_what_an_unbroken_one_does() {
    for finish in
        [&["crawl"][..], &["check", "--db", "web.db", "--warn", "broken-links", "--retries", "0"]]
    {
        let server =
            Server::new(&[("/", &links(["/a", "/b", "/gone"])), ("/a", "old"), ("/b", "b")]);
        let scratch = Scratch::new();
        for db in ["web.db", "whole.db"] {
            scratch.ok(&["crawl", &server.url, "--db", db]);
        }
        server.set("/", Reply::html(links(["/a", "/b"])));
        server.set("/a", Reply::html("new"));
        server.set("/b", Reply::html("b").hanging());
        let mut child = scratch.command(&["crawl"]).stderr(Stdio::null()).spawn().unwrap();
        while !scratch.run_with_input(&["report", "pages-with", "new"], "").stdout.contains("/a") {
            std::thread::sleep(Duration::from_millis(50));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!((history(&scratch), trend(&scratch, "broken-links")), (vec![], "1".to_owned()));

        server.set("/b", Reply::html("b"));
        // `check` does not resume, and takes a source in a stored crawl for a stranger's.
        let source = Some(server.url.as_str()).filter(|_| finish[0] == "check");
        scratch.ok(&finish.iter().copied().chain(source).collect::<Vec<_>>());
        scratch.ok(&["crawl", "--db", "whole.db"]);
        let query = "SELECT Url, Change, Field, Before, After FROM PageHistory";
        assert!(scratch.sql(query).iter().any(|row| row.ends_with("/a|changed|Text|old|new")));
        assert_eq!(scratch.sql(query), scratch.sql_in("whole.db", query));
        assert_eq!(trend(&scratch, "broken-links"), "1 0");
    }
}

#[test]
fn a_refused_refresh_adds_nothing_and_replace_keeps_the_history_of_the_same_source() {
    let scratch = Scratch::new();
    let names = Vec::from_iter((0..12).map(|number| format!("many/{number}.html")));
    let files = names.iter().map(|name| (name.as_str(), name.as_str()));
    scratch.crawl_folder(&files.chain([("index.html", "One")]).collect::<Vec<_>>(), &[]);
    scratch.crawl_folder(&[("index.html", "Two")], &[]);
    let before = history(&scratch);
    std::fs::remove_dir_all(scratch.dir().join("site/many")).unwrap();
    scratch.write("site/index.html", "Three");
    assert!(scratch.error(&["crawl"]).contains("--replace"));
    assert_eq!((history(&scratch), trend(&scratch, "pages")), (before.clone(), "13 13".to_owned()));

    scratch.ok(&["crawl", "--replace"]);
    let after = history(&scratch);
    assert_eq!((after.len(), &after[13..]), (14, &before[..]));
    assert_eq!(after[..2], ["3|index.html|changed|Text|Two|Three", "3|many/0.html|removed|||"]);
    assert_eq!(
        (trend(&scratch, "pages"), trend(&scratch, "orphans")),
        ("13 13 1".into(), "12 12 0".into())
    );

    scratch.write("other/index.html", "Another site");
    scratch.ok(&["crawl", "other", "--replace"]);
    assert_eq!((history(&scratch), trend(&scratch, "pages")), (vec![], "1".to_owned()));
}

#[test]
fn a_refresh_that_goes_on_past_its_page_limit_is_one_refresh() {
    let scratch = Scratch::new();
    let index = links(["a.html", "b.html"]);
    scratch.crawl_folder(&[("index.html", &index), ("a.html", "A"), ("b.html", "B")], &[]);
    scratch.crawl_folder(&[("b.html", "Bee")], &["--max-pages", "2"]);
    assert_eq!(trend(&scratch, "broken-links"), "0 -");
    scratch.crawl_folder(&[], &[]);
    assert_eq!(history(&scratch), ["2|b.html|changed|Text|B|Bee"]);
    assert_eq!(scratch.rows(&["report", "changes"]), ["b.html|changed"]);
}

#[test]
fn history_is_kept_for_a_year_or_as_long_as_was_last_asked() {
    let scratch = Scratch::new();
    let crawl = |text: &str, flags| scratch.crawl_folder(&[("index.html", text)], flags);
    let age = |id, days| {
        scratch.sql(&format!(
            "UPDATE _crawls SET finished_at = strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-{days} days') WHERE id <= {id}"
        ))
    };
    let crawls = || scratch.sql("SELECT DISTINCT Crawl FROM PageHistory ORDER BY 1").join(" ");
    crawl(&links(["x.html", "y.html"]), &[]);
    crawl(&links(["x.html"]), &[]);
    age(2, 400);
    crawl("three", &["--keep-history", "2y"]);
    crawl("four", &[]);
    assert_eq!((crawls(), trend(&scratch, "broken-links")), ("2 3 4".into(), "2 1 0 0".into()));
    crawl("five", &["--keep-history", "1y"]);
    assert_eq!((crawls(), trend(&scratch, "broken-links")), ("3 4 5".into(), "0 0 0".into()));
    assert_eq!(scratch.sql("SELECT since FROM _earlier_findings WHERE target = 'y.html'"), [""; 0]);
}

#[test]
fn a_new_menu_or_none_adds_next_to_nothing_to_the_file() {
    let scratch = Scratch::new();
    let crawl = |menu: &str| {
        for number in 0..100 {
            let words: String =
                (0..300).map(|word| format!("w{} ", word * 7919 % (number + 503))).collect();
            scratch.write(&format!("site/{number}.html"), page(&number.to_string(), &words, menu));
        }
        scratch.crawl_folder(&[("index.html", "Home")], &[]);
        std::fs::metadata(scratch.dir().join("web.db")).unwrap().len()
    };
    let first = crawl("one");
    assert_eq!(crawl("one"), first);
    let with_snapshot = crawl("two");
    assert!(crawl("six") <= with_snapshot + first / 50);
    assert_eq!(history(&scratch), [""; 0]);
}

#[test]
fn a_page_that_was_not_looked_at_is_neither_removed_nor_added() {
    let server = Server::new(&[
        ("/", &links(["/hub", "/z", "/f.pdf"])),
        ("/hub", &links(["/deep"])),
        ("*", "Tea"),
    ]);
    server.set("/f.pdf", Reply::file("application/pdf", "x"));
    let scratch = Scratch::new();
    let crawl =
        |flags: &[&str]| scratch.ok(&[&["crawl", &server.url, "--retries", "0"], flags].concat());
    for narrower in [&[][..], &["--exclude", "hub"], &["--depth", "0"], &["--max-pages", "1"]] {
        crawl(narrower);
        crawl(narrower);
        crawl(&[]);
    }
    for path in ["/z", "/f.pdf"] {
        server.set(path, Reply::status(403).with("cf-mitigated", "challenge"));
    }
    crawl(&[]);
    crawl(&["--replace"]);
    server.set("/z", Reply::html("Tea"));
    server.set("/f.pdf", Reply::file("application/pdf", "x"));
    crawl(&[]);
    assert_eq!(history(&scratch), [""; 0]);

    server.set("/hub", Reply::status(403));
    crawl(&[]);
    assert_eq!(
        server.local(scratch.rows(&["report", "changes"])),
        ["/deep|removed", "/hub|removed"]
    );
    server.set("/hub", Reply::html(links(["/deep"])));
    crawl(&[]);
    let rows = server.local(scratch.sql("SELECT Url, Before, After FROM PageHistory"));
    assert_eq!(rows, ["/hub|200|403", "/hub|403|200"]);
}

#[test]
fn a_time_that_could_be_minutes_or_months_is_refused() {
    let scratch = Scratch::sample();
    assert!(scratch.error(&["crawl", "--keep-history", "6m"]).contains("6months"));
    scratch.ok(&["crawl", "--keep-history", "6months"]);
}

#[test]
fn a_page_of_a_sitemap_that_was_not_read_is_neither_removed_nor_added() {
    let server = Server::new(&[("/", "Home"), ("/listed", "Tea"), ("/new", "Cake")]);
    let robots = format!("Sitemap: {}", server.at("/map.txt"));
    let scratch = Scratch::new();
    let crawl = |failures: &[(&str, u16)]| {
        server.set("/robots.txt", Reply::file("text/plain", robots.clone()));
        server.set("/map.txt", Reply::file("text/plain", server.at("/listed")));
        for &(path, status) in failures {
            server.set(path, Reply::status(status));
        }
        scratch.ok(&["crawl", &server.url, "--retries", "0"]);
    };
    for statuses in [&[503][..], &[403], &[503, 401], &[403, 503]] {
        statuses.iter().for_each(|&status| crawl(&[("/map.txt", status)]));
        crawl(&[]);
    }
    crawl(&[("/robots.txt", 403)]);
    crawl(&[]);
    crawl(&[("/map.txt", 403)]);
    assert_eq!(history(&scratch), [""; 0]);

    // A sitemap that is always refused does not keep other changes out of the history.
    server.set("/", Reply::html(links(["/new"])));
    crawl(&[("/map.txt", 403)]);
    assert!(server.local(history(&scratch)).contains(&"14|/new|added|||".to_owned()));
}

#[test]
fn sitemaps_that_fail_by_turns_add_no_page() {
    let server = Server::new(&[("*", "Tea")]);
    let robots = format!("Sitemap: {}\nSitemap: {}", server.at("/a.txt"), server.at("/b.txt"));
    server.set("/robots.txt", Reply::file("text/plain", robots));
    let scratch = Scratch::new();
    for (failing, working, page) in [("/a.txt", "/b.txt", "/b"), ("/b.txt", "/a.txt", "/a")] {
        server.set(failing, Reply::status(503));
        server.set(working, Reply::file("text/plain", server.at(page)));
        scratch.ok(&["crawl", &server.url, "--retries", "0"]);
    }
    assert_eq!((scratch.pages().len(), history(&scratch)), (3, vec![]));
}

#[test]
fn a_damaged_sitemap_that_is_repaired_adds_no_page() {
    let server = Server::new(&[("/", "Home"), ("/listed", "Tea")]);
    let whole = format!("<urlset><url><loc>{}</loc></url></urlset>", server.at("/listed"));
    let scratch = Scratch::new();
    for sitemap in ["<urlset><url><lo".to_owned(), whole] {
        server.set("/sitemap.xml", Reply::file("text/xml", sitemap));
        scratch.ok(&["crawl", &server.url]);
    }
    assert_eq!((scratch.pages().len(), history(&scratch)), (2, vec![]));
}
