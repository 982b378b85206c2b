//! Fragments on other hosts, and the reuse of their answers.

use super::{site, targets};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

const ANCHORS: [&str; 3] = ["site", "--check-external-anchors", "--allow-private"];

fn site_with_links_to(other: &Server, paths: &[&str]) -> Scratch {
    site(&[("index.html", &links(paths.iter().map(|path| other.at(path))))])
}

fn methods(server: &Server, path: &str) -> Vec<String> {
    server.asked(path).into_iter().map(|request| request.method).collect()
}

#[test]
fn only_a_page_that_a_fragment_points_into_is_downloaded_and_none_is_indexed() {
    let other = Server::new(&[
        ("/spec", "<h2 id=install>a</h2><a href=/further>b</a>"),
        ("/plain", "a"),
        ("/readme", "<h2 id=user-content-usage>a</h2>"),
        ("/landing", "<h2 id=here>a</h2>"),
        ("/app", "<div id=app></div><script src=a.js></script>"),
    ]);
    other.set("/moved", Reply::redirect("/landing#lost"));
    other.set("/paper", Reply::file("application/pdf", ""));
    other.set("/closed", Reply::status(403));
    let paths = [
        "/spec#install",
        "/spec#instal",
        "/plain#top",
        "/readme#usage",
        "/moved",
        "/app#later",
        "/paper#page=2",
        "/closed#a",
    ];
    let scratch = site_with_links_to(&other, &paths);
    let found = targets(&scratch, &[&ANCHORS[..], &["--db", "web.db"]].concat());
    assert_eq!(other.local(found), ["/landing#lost", "/spec#instal"]);
    assert_eq!([methods(&other, "/spec"), methods(&other, "/plain")], [["GET"], ["HEAD"]]);
    assert!(other.asked("/further").is_empty());
    assert_eq!(scratch.pages(), ["index.html"]);
    let run = scratch.exits(1, &["check"]);
    assert!(run.stdout.contains(&format!("likely fix: {}", other.at("/spec#install"))));
    assert!(run.stderr.contains("links to 1 page outside the crawl depend on"), "{}", run.stderr);
}

#[test]
fn a_refresh_follows_the_other_page_and_the_flag() {
    let other = Server::new(&[("/spec", "<h2 id=one>a</h2>")]);
    let scratch = site_with_links_to(&other, &["/spec#one", "/spec#two"]);
    scratch.ok(&[&["crawl", "--check-external"], &ANCHORS[..]].concat());
    other.set("/spec", Reply::html("<h2 id=two>a</h2>"));
    scratch.ok(&["crawl", "--allow-private"]);
    assert_eq!(other.local(targets(&scratch, &[])), ["/spec#one"]);
    scratch.ok(&["check", "--baseline", "known", "--update-baseline"]);

    scratch.ok(&[
        "crawl",
        "--no-check-external-anchors",
        "--recheck-after",
        "1d",
        "--allow-private",
    ]);
    assert!(scratch.ok(&["check"]).stderr.contains("add --check-external-anchors"));
    assert!(!scratch.ok(&["check", "--baseline", "known"]).stderr.contains("no longer"));
}

#[test]
fn no_check_external_keeps_a_settings_file_from_asking_for_anchors() {
    let other = Server::new(&[]);
    let scratch = site_with_links_to(&other, &["/spec#one"]);
    scratch.write("crawlite.toml", "[crawl]\ncheck-external-anchors = true");
    scratch.ok(&["check", "site", "--allow-private", "--no-check-external"]);
    assert!(other.log().is_empty());
    scratch.exits(1, &["check", "site", "--allow-private"]);
}

#[test]
fn good_answers_of_other_hosts_are_reused_until_they_are_too_old() {
    let other = Server::new(&[("/good", "a"), ("/spec", "<h2 id=one>a</h2>")]);
    other.set("/moved", Reply::redirect("/good"));
    other.set("/astray", Reply::redirect("/gone"));
    let paths = ["/good", "/moved", "/spec#one", "/astray"].map(|path| other.at(path));
    let own = Server::new(&[("/", &(links(paths) + "<img src=a.png>"))]);
    own.set("/a.png", Reply::file("image/png", ""));
    let scratch = Scratch::new();
    let flags = [&own.url, "--db", "web.db", "--check-external-anchors", "--recheck-after", "1d"];
    let asked = || ["/good", "/moved", "/spec", "/astray"].map(|path| other.asked(path).len());
    let check = || assert_eq!(other.local(targets(&scratch, &flags)), ["/gone"]);

    check();
    let first = scratch.snapshot("web.db");
    check();
    assert_eq!((asked(), own.asked("/a.png").len()), ([1, 1, 1, 2], 2));
    assert_eq!(scratch.snapshot("web.db"), first);
    assert!(scratch.exits(1, &["check"]).stderr.contains("add --recheck-after 0"));

    scratch.sql("UPDATE _resources SET fetched_at = fetched_at - 86400");
    check();
    assert_eq!(asked(), [2, 2, 2, 3]);
    scratch.ok(&["crawl", "--recheck-after", "0"]);
    assert_eq!(asked(), [3, 3, 3, 4]);
}

#[test]
fn reused_anchors_never_make_a_link_broken() {
    let other = Server::new(&[("/spec", "<h2 id=one>a</h2>")]);
    let scratch = Scratch::new();
    let flags = [&["--db", "web.db", "--recheck-after", "1d"], &ANCHORS[..]].concat();
    let found = |path: &str| {
        scratch.write("site/index.html", links([other.at(path)]));
        (other.local(targets(&scratch, &flags)), other.asked("/spec").len())
    };
    assert_eq!(found("/spec#one"), (vec![], 1));
    assert_eq!(found("/spec#one"), (vec![], 1));
    assert_eq!(found("/spec#two"), (vec!["/spec#two".to_owned()], 2));
    other.set("/spec", Reply::html("<h2 id=two>a</h2>"));
    assert_eq!(found("/spec#two"), (vec![], 3));
}

#[test]
fn a_proxys_answer_is_not_reused_once_its_rule_leads_elsewhere() {
    let other = Server::new(&[("/up", "a")]);
    let scratch = site(&[("index.html", "<a href=/api>a</a>")]);
    let flags = [&["--db", "web.db", "--recheck-after", "1d"], &ANCHORS[..]].concat();
    for (path, expected) in [("/up", &[][..]), ("/down", &["api"])] {
        scratch.write("site/_redirects", format!("/api {} 200", other.at(path)));
        assert_eq!(targets(&scratch, &flags), expected);
    }
}

#[test]
fn recheck_after_needs_a_unit_and_a_file() {
    let scratch = site(&[("index.html", "a")]);
    assert!(scratch.error(&["check", "site", "--recheck-after", "7"]).contains("like 30m"));
    assert!(scratch.ok(&["check", "site", "--recheck-after", "7d"]).stderr.contains("add --db"));
}
