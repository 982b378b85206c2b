//! `check`, `serve`, the exports and the library show the same findings under one settings file.

use std::collections::BTreeMap;

use crawlite::Database;
use crawlite::audit::Plan;

use super::{Served, attributes, exported, texts};
use crate::support::Scratch;
use crate::support::server::links;

const SETTINGS: &str = "[check]
audits = ['all', 'mine.sql']
warn = ['broken-anchors']
baseline = 'known'

[[check.ignore]]
target = 'excused'
reason = 'soon'
";

/// Each page has one broken anchor, and links to a dead, a known and an excused address.
fn site() -> Scratch {
    let scratch = Scratch::new();
    let page = links(["a.html#nope", "dead.html", "listed.html", "excused.html"]);
    scratch.crawl_folder(&[("index.html", &page), ("a.html", &page)], &[]);
    scratch.write("crawlite.toml", SETTINGS);
    scratch.write("mine.sql", "-- Audit: is mine\nSELECT Url FROM Pages");
    scratch.write(
        "known",
        "broken-links\tlisted.html\tindex.html\nbroken-links\tlisted.html\ta.html\n",
    );
    scratch
}

/// How many findings each audit has, for those that have any.
type Counts = BTreeMap<String, usize>;

fn counts_in_html(html: &str) -> Counts {
    let counts = texts(html, "details.audit > summary > .count")
        .into_iter()
        .map(|count| count.parse().unwrap());
    attributes(html, "details.audit", "id").into_iter().zip(counts).collect()
}

#[test]
fn every_front_end_counts_the_same_findings() {
    let scratch = site();
    let run = scratch.exits(1, &["check", "-f", "csv"]);
    let mut checked = Counts::new();
    for row in csv::Reader::from_reader(run.stdout.as_bytes()).records() {
        *checked.entry(row.unwrap()[0].to_owned()).or_default() += 1;
    }
    assert_eq!(
        ["broken-links", "broken-anchors", "mine.sql"].map(|audit| checked[audit]),
        [1, 1, 2]
    );

    let plan = Plan::from_settings(scratch.dir().join("crawlite.toml")).unwrap();
    let verdict = Database::open(scratch.dir().join("web.db")).unwrap().check(&plan).unwrap();
    let found = verdict.results.iter().filter(|result| !result.findings.is_empty());
    let name = |path: &str| path.rsplit('/').next().unwrap().to_owned();
    assert_eq!(
        found.map(|result| (name(result.audit.name()), result.findings.len())).collect::<Counts>(),
        checked
    );

    scratch.ok(&["export", "site.xlsx"]);
    let sheet = |name| scratch.rows(&["table", "site.xlsx", "--sheet", name]);
    let count = |row: &String| {
        let cells: Vec<&str> = row.split('|').collect();
        Some((cells[0].to_owned(), cells[1].parse().ok().filter(|&count| count > 0)?))
    };
    assert_eq!(sheet("Summary").iter().filter_map(count).collect::<Counts>(), checked);
    assert_eq!(sheet("broken-links"), ["a.html|dead.html|404||", "index.html|dead.html|404||"]);
    assert!(sheet("Summary").iter().any(|row| row.contains("(soon) dropped 1 finding")));

    for html in [exported(&scratch, "site.html"), Served::new(&scratch).get("/").body] {
        assert_eq!(counts_in_html(&html), checked);
        let exceptions = texts(&html, ".exception").join(" ");
        assert!(
            exceptions.contains("(soon) dropped 1 finding")
                && exceptions.contains("1 known finding with 2 entries")
        );
        assert!(texts(&html, "#broken-anchors > summary")[0].contains("not failing"));
        assert!(!html.contains("excused.html") && !html.contains("listed.html"));
    }
}

#[test]
fn the_browser_follows_an_edit_of_the_settings() {
    let scratch = site();
    let served = Served::new(&scratch);
    assert_eq!(served.get("/findings?audit=mine.sql").texts("ul.found li").len(), 2);
    assert_eq!(counts_in_html(&served.get("/").body)["broken-links"], 1);
    scratch.write("crawlite.toml", "[check]\nbaseline = 'not-written-yet'");
    assert_eq!(counts_in_html(&served.get("/").body)["broken-links"], 3);
}
