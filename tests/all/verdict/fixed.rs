//! A finding is fixed only if everything that it rested on was read again.

use super::{LOGIN, crawled};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

/// Refreshes the crawl, and returns the targets of an audit's fixed findings.
#[track_caller]
fn fixed(scratch: &Scratch, audit: &str) -> Vec<String> {
    scratch.ok(&["crawl"]);
    let target =
        |row: &String| Some(row.strip_prefix(audit)?.strip_suffix("|fixed")?[1..].to_owned());
    scratch.rows(&["report", "finding-changes"]).iter().filter_map(target).collect()
}

#[test]
fn a_broken_link_goes_with_its_page_only_if_that_was_deleted_or_moved() {
    let moved = Reply::status(301).with("Location", "/");
    for (reply, is_fixed) in [
        (Reply::html("Mended"), true),
        (Reply::status(404), true),
        (Reply::status(410), true),
        (moved, true),
        (Reply::status(403), false),
        (Reply::redirect("/"), false),
        (Reply::html(LOGIN), false),
        (Reply::status(301).with("Location", "/login"), false),
        (Reply::status(301).with("Location", "/forbidden"), false),
        (Reply::html("<div id=app></div><script src=/app.js></script>"), false),
        (Reply::file("application/json", "{}"), false),
    ] {
        let server = Server::new(&[("/", &links(["/faq"])), ("/faq", &links(["/lost"]))]);
        let scratch = crawled(&server);
        server.set("/login", Reply::html(LOGIN));
        server.set("/forbidden", Reply::status(403));
        server.set("/faq", reply);
        let expected = Vec::from_iter(is_fixed.then_some("/lost"));
        assert_eq!(server.local(fixed(&scratch, "broken-links")), expected);
        let said = scratch.ok(&["report", "finding-changes"]).stderr;
        assert_eq!(said.contains("not checked again"), !is_fixed, "{said}");
    }
}

#[test]
fn a_page_that_is_out_of_reach_fixes_nothing() {
    let server = Server::new(&[
        ("/", &links(["/hub"])),
        ("/hub", &links(["/deep"])),
        ("/deep", &links(["/lost"])),
    ]);
    let scratch = crawled(&server);
    server.set("/hub", Reply::html("No links"));
    assert_eq!(fixed(&scratch, "broken-links"), [""; 0]);
}

#[test]
fn a_deleted_file_takes_its_findings_with_it() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "Home"), ("old.html", &links(["lost.html"]))], &[]);
    std::fs::remove_file(scratch.dir().join("site/old.html")).unwrap();
    assert_eq!(fixed(&scratch, "broken-links"), ["lost.html"]);
}

#[test]
fn an_anchor_is_not_fixed_while_its_page_is_unreadable_and_still_linked() {
    let home = links(["/a#x", "/b#x"]);
    let server = Server::new(&[("/", &home), ("/a", "a"), ("/b", "b"), ("/c", &links(["/b"]))]);
    let scratch = crawled(&server);
    server.set("/", Reply::html(links(["/a#x", "/c"])));
    server.set("/a", Reply::status(403));
    server.set("/b", Reply::status(403));
    assert_eq!(server.local(fixed(&scratch, "broken-anchors")), ["/b#x"]);
}

#[test]
fn noindex_fixes_nothing_but_a_canonical_mends_a_duplicate() {
    let scratch = Scratch::new();
    let files = ["index.html", "a.html", "b.html", "c.html", "d.html"]
        .map(|name| (name, "<title>Tea</title>Same"));
    scratch.crawl_folder(&files, &[]);
    scratch.write("site/b.html", "<meta name=robots content=noindex><title>Tea</title>Same");
    scratch.write("site/c.html", "<link rel=canonical href=a.html><title>Tea</title>Same");
    assert_eq!(fixed(&scratch, "duplicates"), ["c.html"]);

    for (name, _) in files {
        scratch.write(
            &format!("site/{name}"),
            "<link rel=canonical href=a.html><title>Tea</title>Same",
        );
    }
    assert_eq!(fixed(&scratch, "description-problems"), [""; 0]);
}

#[test]
fn a_repeated_title_is_not_fixed_by_losing_its_twin() {
    let twin = "<title>Tea</title>";
    let server = Server::new(&[("/", &links(["/a", "/b"])), ("/a", twin), ("/b", twin)]);
    let scratch = crawled(&server);
    server.set("/b", Reply::status(403));
    assert_eq!(fixed(&scratch, "title-problems"), [""; 0]);
}

#[test]
fn a_sitemaps_broken_entry_is_fixed_by_taking_it_out() {
    let server = Server::new(&[("/", "Home")]);
    let sitemap = |paths: &[&str]| {
        let entries: String =
            paths.iter().map(|path| format!("<url><loc>{}</loc></url>", server.at(path))).collect();
        server.set(
            "/sitemap.xml",
            Reply::file("application/xml", format!("<urlset>{entries}</urlset>")),
        );
    };
    sitemap(&["/", "/gone"]);
    let scratch = crawled(&server);
    sitemap(&["/"]);
    assert_eq!(server.local(fixed(&scratch, "sitemap-problems")), ["/gone"]);
}

#[test]
fn a_finding_that_the_settings_ignore_is_neither_new_nor_fixed() {
    let scratch = Scratch::new();
    scratch.write("crawlite.toml", "[check]\nignore-target = 'excused'");
    scratch.crawl_folder(&[("index.html", &links(["excused1.html", "dead1.html"]))], &[]);
    scratch.crawl_folder(&[("index.html", &links(["excused2.html", "dead2.html"]))], &[]);
    let changes = scratch.rows(&["report", "finding-changes"]);
    assert_eq!(changes, ["broken-links|dead1.html|fixed", "broken-links|dead2.html|new"]);
}

#[test]
fn a_dead_target_is_not_fixed_by_a_page_that_stands_in_for_it() {
    for (reply, is_fixed) in [
        (Reply::html("Restored"), true),
        (Reply::redirect("/login"), false),
        (Reply::html("<h1>Page not found</h1>"), false),
    ] {
        let server = Server::new(&[("/", &links(["/lost"])), ("/login", LOGIN)]);
        let scratch = crawled(&server);
        server.set("/lost", reply);
        assert_eq!(fixed(&scratch, "broken-links").len(), usize::from(is_fixed));
    }
}

#[test]
fn one_text_on_most_pages_fixes_nothing() {
    let pages = ["/a", "/b", "/c"];
    let server = Server::new(&[("/", &links(pages))]);
    pages.iter().for_each(|page| server.set(page, Reply::html(links([format!("{page}-gone")]))));
    let scratch = crawled(&server);
    pages.iter().for_each(|page| server.set(page, Reply::html("Maintenance")));
    assert_eq!(fixed(&scratch, "broken-links"), [""; 0]);
}

#[test]
fn a_deep_page_is_fixed_by_a_shorter_way_and_not_by_none() {
    for (home, expected) in [(links(["1.html", "4.html"]), &["4.html"][..]), ("Home".into(), &[])] {
        let scratch = Scratch::new();
        for number in 1..=4 {
            scratch.write(&format!("site/{number}.html"), links([format!("{}.html", number + 1)]));
        }
        scratch.crawl_folder(&[("index.html", &links(["1.html"]))], &[]);
        scratch.write("site/index.html", home);
        assert_eq!(fixed(&scratch, "deep-pages"), expected);
    }
}

#[test]
fn an_anchor_of_another_site_is_fixed_by_dropping_the_fragment() {
    let other = Server::new(&[("/x", "No anchors")]);
    let server = Server::new(&[("/", &links([other.at("/x#no")]))]);
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url, "--check-external-anchors"]);
    server.set("/", Reply::html(links([other.at("/x")])));
    assert_eq!(fixed(&scratch, "broken-anchors"), [other.at("/x#no")]);
}

#[test]
fn a_link_on_an_ignored_page_does_not_hide_a_change_on_another() {
    let scratch = Scratch::new();
    scratch.write("crawlite.toml", "[check]\nignore-page = 'archive'");
    let archive = links(["dead1.html", "dead2.html"]);
    scratch
        .crawl_folder(&[("index.html", &links(["dead1.html"])), ("archive.html", &archive)], &[]);
    scratch.crawl_folder(&[("index.html", &links(["dead2.html"]))], &[]);
    let changes = scratch.rows(&["report", "finding-changes"]);
    assert_eq!(changes, ["broken-links|dead1.html|fixed", "broken-links|dead2.html|new"]);
}
