//! Searching several crawls at once, and part of one with `--in`.

use super::{found, site};
use crate::support::Scratch;

const RANKS: [&str; 5] = ["freq", "links", "pagerank", "relevance", "best"];
const BOTH: [&str; 4] = ["--db", "python.db", "--db", "postgres.db"];
const PYTHON: [(&str, &str); 3] = [
    ("a.html", "<title>Options</title>options and more options for a parser, crème"),
    ("b.html", "dump the options to a file"),
    ("c.html", "nothing"),
];
const POSTGRES: [(&str, &str); 1] = [("d.html", "<title>pg_dump</title>It has options, creme.")];

/// `python.db` and `postgres.db`, and `web.db` with the pages of both.
fn manuals() -> Scratch {
    let scratch = site(&[&PYTHON[..], &POSTGRES].concat());
    for (name, pages) in [("python", &PYTHON[..]), ("postgres", &POSTGRES)] {
        pages.iter().for_each(|(file, page)| drop(scratch.write(&format!("{name}/{file}"), page)));
        scratch.ok(&["crawl", name, "--db", &format!("{name}.db")]);
    }
    scratch
}

#[test]
fn several_crawls_rank_as_one_site_with_all_their_pages_would() {
    let scratch = manuals();
    for rank in RANKS {
        for query in ["pg_dump options", "options", "parsre", "creme", "op* NOT file"] {
            let search = ["search", query, "--rank", rank, "--snippets", "-f", "csv"];
            let (one, two) = (scratch.ok(&search), scratch.ok(&[&search[..], &BOTH].concat()));
            let without_site: Vec<&str> =
                two.stdout.lines().map(|row| row.rsplit_once(',').unwrap().0).collect();
            assert_eq!(two.stderr, one.stderr, "{rank}: {query}");
            // PageRanks differ in their last digits.
            if rank != "pagerank" {
                assert_eq!(without_site, Vec::from_iter(one.stdout.lines()), "{rank}: {query}");
            }
        }
    }
}

#[test]
fn a_small_site_does_not_win_by_pagerank() {
    let rows = manuals().rows(&[&["search", "options", "--rank", "pagerank"][..], &BOTH].concat());
    let scores = rows.iter().map(|row| row.split('|').nth(1).unwrap().parse::<f64>().unwrap());
    assert!(
        rows.len() == 3 && scores.into_iter().all(|score| (score - 0.25).abs() < 1e-6),
        "{rows:?}"
    );
}

#[test]
fn hits_of_several_crawls_name_their_site_last() {
    let scratch = manuals();
    let search = [&["search", "-f", "csv", "-n", "1"][..], &BOTH].concat();
    let csv = scratch.run_with_input(&search, "pg_dump options\n").stdout;
    let lines: Vec<&str> = csv.lines().collect();
    assert!(lines[0].ends_with(",Section,Site") && lines[1].ends_with(",postgres"), "{csv}");
}

#[test]
fn in_keeps_part_of_a_folder_in_every_rank() {
    let scratch = Scratch::new();
    let pages = [
        ("guide/a b.html", "tea one"),
        ("sql-x.html", "tea two"),
        ("old/guide/c.html", "tea three"),
    ];
    scratch.crawl_folder(&pages, &["--base-url", "https://example.org/docs/"]);
    let guide = [
        "guide/",
        "/guide",
        "./guide/",
        "guide/a%20b",
        "/docs/guide/",
        "https://example.org/docs/g",
        "example.org/docs/g",
    ];
    for rank in RANKS {
        for (prefix, expected) in
            guide.map(|prefix| (prefix, "g")).into_iter().chain([("sql-", "s")])
        {
            assert_eq!(
                found(&scratch, &["tea", "--rank", rank, "--in", prefix]),
                expected,
                "{prefix}"
            );
        }
    }
}

#[test]
fn a_prefix_without_pages_is_an_error_that_says_what_there_is() {
    let scratch = site(&[("docs/guide/a.html", "tea"), ("b.html", "coffee")]);
    for (prefix, remedy) in [
        ("guide", "did you mean docs/guide/?"),
        ("dcos/", "did you mean docs/?"),
        ("*.html", "like docs/, b.html"),
    ] {
        let message = scratch.error(&["search", "tea", "--in", prefix]);
        assert!(message.contains(remedy), "{message}");
    }
    assert_eq!(scratch.run_with_input(&["search", "--in", "guide"], "").code, 2);
    assert!(scratch.ok(&["search", "tea", "--in", "b"]).stderr.contains("No page in b matches"));
}

#[test]
fn in_applies_before_the_reading_budget_and_needs_pages_in_one_crawl_only() {
    let scratch = site(&[("a.html", "tea tea"), ("b.html", "tea, tea"), ("z.html", "a tea")]);
    // Lengths decide how much is read, so these pages need not really be long.
    scratch.sql("UPDATE _pages SET words = 1000000");
    assert_eq!(found(&scratch, &["tea", "--rank", "best"]), "a");
    assert_eq!(found(&scratch, &["tea", "--rank", "best", "--in", "z"]), "z");
    assert_eq!(found(&manuals(), &[&["options", "--in", "d"][..], &BOTH].concat()), "d");
}
