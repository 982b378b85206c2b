//! `report trends`.

use super::trend;
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

#[test]
fn each_crawl_has_the_findings_that_a_check_had_then() {
    let (scratch, mut expected) = (Scratch::new(), Vec::new());
    for hrefs in [&["a", "b"][..], &["a", "b"], &["b", "c", "d"], &["d"], &["d"], &["a"], &[]] {
        scratch.crawl_folder(&[("index.html", &links(hrefs))], &[]);
        expected.push(hrefs.len().to_string());
        assert_eq!(trend(&scratch, "broken-links"), expected.join(" "));
    }
    scratch.crawl_folder(&[("a.html", "<meta name=robots content=noindex>")], &[]);
    assert!(
        trend(&scratch, "pages").ends_with("1 2") && trend(&scratch, "indexable").ends_with("1 1")
    );
    for unchecked in ["sitemap-problems", "slow-pages", "listed"] {
        assert_eq!(trend(&scratch, unchecked), ["-"; 8].join(" "), "{unchecked}");
    }
}

#[test]
fn an_ignore_rule_holds_for_the_past_too() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &links(["a", "b"]))], &[]);
    scratch.crawl_folder(&[("index.html", &links(["a", "b", "c"]))], &[]);
    scratch.write("crawlite.toml", "[check]\nignore-target = ['^a']");
    assert_eq!(trend(&scratch, "broken-links"), "1 2");
    assert!(scratch.ok(&["report", "trends"]).stderr.contains("ignore rules"));
}

#[test]
fn a_finding_behind_an_outage_stays_until_it_is_checked_again() {
    let server = Server::new(&[("/", &links(["/a"])), ("/a", &links(["/gone"]))]);
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    server.set("/a", Reply::status(403));
    for text in ["one", "two"] {
        server.set("/", Reply::html(links(["/a"]) + text));
        scratch.ok(&["crawl"]);
    }
    assert!(scratch.ok(&["report", "trends"]).stderr.contains("from checking again"));
    server.set("/a", Reply::html(links(["/gone"])));
    scratch.ok(&["crawl"]);
    assert!(!scratch.rows(&["report", "finding-changes"]).iter().any(|row| row.contains("/gone")));
    server.set("/a", Reply::html("fixed"));
    scratch.ok(&["crawl"]);
    // The 403 is itself a broken link.
    assert_eq!(trend(&scratch, "broken-links"), "1 2 2 1 0");
}

#[test]
fn a_crawl_that_checks_less_breaks_the_line() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "Home"), ("a.html", &links(["gone"]))], &[]);
    let narrow = ["--exclude", "^a"];
    scratch.crawl_folder(&[], &narrow);
    assert_eq!(trend(&scratch, "broken-links"), "1 -");
    scratch.crawl_folder(&[], &narrow);
    scratch.crawl_folder(&[("index.html", &links(["lost"]))], &narrow);
    assert_eq!(trend(&scratch, "broken-links"), "1 - 0 1");
}

#[test]
fn a_fix_is_known_as_one_though_refreshes_without_changes_follow() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "Home"), ("a.html", &links(["gone"]))], &[]);
    std::fs::remove_file(scratch.dir().join("site/a.html")).unwrap();
    for text in ["Home", "Home", "Welcome"] {
        scratch.crawl_folder(&[("index.html", text)], &[]);
    }
    assert_eq!(trend(&scratch, "broken-links"), "1 0 0 0");
}
