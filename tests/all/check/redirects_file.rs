//! A folder's `_redirects`.

use super::{site, targets};
use crate::support::Scratch;
use crate::support::server::{Server, links};

fn statuses(scratch: &Scratch) -> Vec<String> {
    scratch.sql("SELECT Url, Status, Redirect FROM Resources WHERE Url <> 'index.html' ORDER BY 1")
}

#[test]
fn a_file_wins_over_a_rule_unless_the_rule_is_forced() {
    let rules = "/kept.html /new/\n/old.html /new/ 302!\n/gone.html / 410!\n/v1/* /:splat\n\
                 /new/index.html /new/ 301!\n/loop /back\n/back /loop\n/* /404.html 404";
    let index = links(["kept.html", "old.html", "gone.html", "/v1/new/", "/loop", "/Kept.html"]);
    let pages = ["kept.html", "old.html", "gone.html", "new/index.html"].map(|name| (name, "a"));
    let scratch = site(&pages);
    scratch.crawl_folder(&[("index.html", &index), ("_redirects", rules)], &[]);
    assert_eq!(scratch.pages(), ["index.html", "kept.html", "new/index.html"]);
    assert_eq!(
        scratch.rows(&["report", "redirects"]),
        ["index.html|old.html|new/index.html|1", "index.html|v1/new/index.html|new/index.html|1"]
    );
    assert_eq!(targets(&scratch, &[]), ["Kept.html", "gone.html", "loop"]);
}

#[test]
fn a_fragment_is_judged_where_the_rule_leads() {
    let index = links(["/a#there", "/a#lost", "/b#replaced", "/c", "/?p=guide#also-lost"]);
    let rules = "/a /guide.html\n/b /guide.html#there\n/c /guide.html#wrong\n/ p=:p /:p.html 301!";
    let scratch =
        site(&[("index.html", &index), ("guide.html", "<p id=there>"), ("_redirects", rules)]);
    assert_eq!(
        targets(&scratch, &["site"]),
        ["guide.html#also-lost", "guide.html#lost", "guide.html#wrong"]
    );
}

#[test]
fn a_200_rule_answers_with_its_target_and_makes_no_page() {
    let rules = "/app/* /index.html 200\n/lost /nowhere.html 200\n/api /.netlify/functions/a 200";
    let scratch = Scratch::new();
    let index = links(["/app/a.html#here", "/app/a.html#gone", "/lost", "/api"]) + "<p id=here>";
    scratch.crawl_folder(&[("index.html", &index), ("_redirects", rules)], &[]);
    assert_eq!(statuses(&scratch), ["api||", "app/a.html|200|", "lost|404|"]);
    assert_eq!(scratch.pages(), ["index.html"]);
    assert_eq!(targets(&scratch, &[]), ["lost", "app/a.html#gone"]);
    let said = scratch.exits(1, &["check"]).stderr;
    assert!(said.contains("one answer for any path, and so for 1 link target;"), "{said}");
}

#[test]
fn every_rule_that_answers_any_path_alike_is_said_to_hide_dead_links() {
    for rule in ["/* /index.html?path=:splat 200", "/* /index.html 302"] {
        let scratch = site(&[("index.html", &links(["/gone", "/lost"])), ("_redirects", rule)]);
        let said = scratch.ok(&["check", "site"]).stderr;
        assert!(said.contains("and so for 2 link targets"), "{rule}: {said}");
    }
}

#[test]
fn a_rule_that_matches_its_own_targets_hides_no_dead_link() {
    let index = links(["/docs/here.html", "/docs/latest/gone.html"]);
    let rule = ("_redirects", "/docs/* /docs/latest/:splat");
    let scratch = site(&[("index.html", &index), ("docs/latest/here.html", "a"), rule]);
    assert_eq!(targets(&scratch, &["site"]), ["docs/latest/gone.html"]);
}

#[test]
fn a_placeholder_does_not_match_the_index_of_a_folder() {
    let index = links(["/blog/", "/blog/a.html", "/news/"]);
    let rules = ("_redirects", "/blog/:name /posts/:name 301!\n/news/:name /:name");
    let scratch =
        site(&[("index.html", &index), ("blog/index.html", "a"), ("posts/a.html", "a"), rules]);
    assert_eq!(targets(&scratch, &["site"]), ["news/index.html"]);
}

#[test]
fn what_some_visitors_get_to_see_is_read_and_not_broken() {
    let rules = "/admin/* 200! Role=admin\n/admin/* /index.html 401!\n\
                 /start /de.html 302 Language=de\n/other /lost.html 302 Language=de";
    let scratch = site(&[
        ("index.html", &links(["/admin/", "/start", "/other", "/.netlify/functions/a"])),
        ("admin/index.html", &links(["/gone.html"])),
        ("de.html", "a"),
        ("_redirects", rules),
    ]);
    assert_eq!(targets(&scratch, &["site"]), ["gone.html", "other"]);
}

#[test]
fn rules_that_leave_no_page_are_named_as_the_cause() {
    let rule = ("_redirects", "https://example.org/* https://www.example.org/:splat 301!");
    let said = site(&[("index.html", "a"), rule]).error(&[
        "check",
        "site",
        "--base-url",
        "https://example.org/",
    ]);
    assert!(said.contains("_redirects") && said.contains("--base-url"), "{said}");
}

#[test]
fn another_host_behind_a_rule_is_asked_only_with_check_external() {
    let other = Server::new(&[("/up", "a")]);
    let rules = format!("/go/* {0}/:splat 302\n/via/* {0}/:splat 200", other.url);
    let index = links(["/go/up", "/go/down", "/via/up", "/via/down"]);
    let scratch = site(&[("index.html", &index), ("_redirects", &rules)]);
    let said = scratch.ok(&["check", "site"]).stderr;
    assert!(said.contains("4 link targets on other hosts") && other.log().is_empty(), "{said}");
    let found = targets(&scratch, &["site", "--check-external", "--allow-private"]);
    assert_eq!(other.local(found), ["/down", "via/down"]);
}

#[test]
fn a_refresh_after_the_rules_changed_equals_a_fresh_crawl() {
    let index = links(["/a#x", "b.html", "/?p=1", "/en/"]);
    let scratch = site(&[("index.html", &index), ("b.html", "b"), ("en/index.html", &index)]);
    scratch.ok(&["crawl", "site"]);
    for rules in [
        "/a /b.html",
        "/a /en/#y\n/b.html /en/ 301!",
        "/ /en/ 302!\n/a /b.html 200",
        "/ p=1 /b.html 301!",
        "/ /en/ 200!",
        "",
    ] {
        scratch.write("site/_redirects", rules);
        scratch.ok(&["crawl"]);
        scratch.ok(&["crawl", "site", "--db", "fresh.db", "--replace"]);
        assert_eq!(scratch.snapshot("web.db"), scratch.snapshot("fresh.db"), "{rules}");
    }
}

#[test]
fn the_start_page_is_where_the_root_leads() {
    let scratch = Scratch::new();
    let files =
        [("en/index.html", "<a href=a.html>"), ("en/a.html", "a"), ("_redirects", "/ /en/")];
    scratch.crawl_folder(&files, &[]);
    let depths = scratch.sql("SELECT Url, Depth FROM Pages ORDER BY 2");
    assert_eq!(depths, ["en/index.html|0", "en/a.html|1"]);
}

#[test]
fn the_file_is_read_however_it_was_saved_and_another_kind_of_file_changes_nothing() {
    let scratch = site(&[("index.html", &links(["/a", "/b"]))]);
    let text = "\u{feff}/a\t/ \r\n\r\n  /b\u{a0}/  301\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), text.replace('\n', "").as_bytes(), &utf16] {
        scratch.write("site/_redirects", bytes);
        scratch.ok(&["check", "site", "--db", "web.db"]);
    }
    let stored = scratch.snapshot("web.db");
    scratch.write("site/_redirects", "/a /\n".to_owned() + &"junk\n".repeat(1001));
    let error = scratch.error(&["crawl"]);
    assert!(error.contains("_redirects: over 1,000 lines are no rules, from line 2 on"), "{error}");
    assert_eq!(scratch.snapshot("web.db"), stored);
}

#[test]
fn every_rule_without_a_wildcard_is_tried_and_a_malformed_line_costs_only_itself() {
    let rules = "/fine /about\n/old /gone\n/x y.html\n/linked /lost\n/dropped / 410\n/via /dropped\n\
                 /blog/ /blog 301!\n/index.html / 301!\n/part /about#nope\n/ /de/ 302! Language=de\n/any/* /unseen";
    let scratch = site(&[
        ("index.html", &links(["/linked/"])),
        ("about.html", "a"),
        ("blog/index.html", "b"),
        ("_redirects", rules),
    ]);
    let run = scratch.exits(1, &["check", "site", "--db", "web.db"]);
    let links: Vec<&str> =
        run.stdout.lines().filter_map(|line| line.trim().strip_prefix("from ")).collect();
    let expected = [
        "_redirects:3",
        "_redirects:7",
        "_redirects:10",
        "_redirects:2 via old",
        "index.html:1:1 -> /linked/ via linked/index.html",
        "_redirects:9",
    ];
    assert_eq!(links, expected, "{}", run.stdout);
    assert!(run.stdout.contains("/x: not a valid rule: the target 'y.html'"), "{}", run.stdout);
    let annotations = scratch.exits(1, &["check", "-f", "github"]).stdout;
    assert!(annotations.contains("file=site/_redirects,line=3"), "{annotations}");

    let update =
        || scratch.ok(&["check", "site", "--baseline", "known", "--update-baseline"]).stderr;
    assert!(update().contains("6 added"));
    scratch.write("site/_redirects", "/linked /lost");
    assert!(update().contains("0 added, 5 removed"));
}
