//! `crawlite diff`.

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

/// The rows of `diff old.db`, which must find a difference.
fn differences(scratch: &Scratch) -> Vec<String> {
    let tsv = scratch.exits(1, &["diff", "old.db", "-f", "tsv", "--raw"]).stdout;
    tsv.lines().skip(1).map(|line| line.replace('\t', "|")).collect()
}

#[test]
fn staging_in_another_folder_is_compared_field_by_field() {
    let home = |last| links(["same", "edited", "hidden", "moved", "/about", last]);
    let live = Server::new(&[
        ("/docs/", &home("gone")),
        ("/docs/edited", "<title>Old</title><meta name=description content=Tea>Costs 3 euros"),
        ("*", "A page"),
    ]);
    let same = format!("<link rel=canonical href={}>{}", live.at("/docs/same"), links(["./"]));
    live.set("/docs/same", Reply::html(&same));
    let staging = Server::new(&[
        ("/v2/", &home("new")),
        ("/v2/same", &same),
        ("/v2/edited", "<title>New</title>Costs 4 euros"),
        ("/v2/hidden", "<link rel=canonical href=same>A page"),
        ("*", "A page"),
    ]);
    staging.set("/v2/moved", Reply::redirect("/v2/new"));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &live.at("/docs/"), "--db", "old.db"]);
    scratch.ok(&["crawl", &staging.at("/v2/")]);
    assert_eq!(
        live.local(staging.local(differences(&scratch))),
        [
            "/v2/|changed|Links|/docs/gone|/v2/new",
            "/v2/edited|changed|Title|Old|New",
            "/v2/edited|changed|Description|Tea|",
            "/v2/edited|changed|Text|Costs 3 euros|Costs 4 euros",
            "/docs/gone|removed|||",
            "/v2/hidden|changed|Canonical||/v2/same",
            "/v2/hidden|changed|Indexable|1|0",
            "/docs/moved|changed|Status|200|302",
            "/v2/new|added|||",
        ]
    );
    let run = scratch.exits(1, &["diff", "old.db", "-n", "0"]);
    assert_eq!(run.stderr, "1 page added, 1 page removed, 4 pages changed\n");
}

#[test]
fn a_folder_equals_the_site_that_serves_it() {
    let home = links(["guide", "caf%C3%A9.html?from=home", "index.html", "https://other.example/"]);
    let live =
        Server::new(&[("/", &home), ("/index.html", &home), ("/guide/", "Guide"), ("*", "Tea")]);
    live.set("/guide", Reply::redirect("/guide/"));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &live.url, "--db", "old.db"]);
    let files = [("index.html", &*home), ("guide/index.html", "Guide"), ("café.html", "Tea")];
    scratch.crawl_folder(&files, &[]);
    assert_eq!(scratch.ok(&["diff", "old.db"]).stderr, "No page differs.\n");
    scratch.crawl_folder(&[("café.html", "Coffee")], &[]);
    assert_eq!(differences(&scratch), ["café.html|changed|Text|Tea|Coffee"]);
}

#[test]
fn a_folder_equals_a_preview_whose_canonicals_name_the_published_site() {
    let home =
        "<link rel=canonical href=https://example.org/docs/><a href=https://example.org/docs/a/>";
    let home = home.to_owned() + &links(["a/"]);
    let preview = Server::new(&[("/", &home), ("/a/", "A page")]);
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &preview.url, "--db", "old.db"]);
    let files = [("index.html", &*home), ("a/index.html", "A page")];
    scratch.crawl_folder(&files, &["--base-url", "https://example.org/docs/"]);
    assert_eq!(scratch.ok(&["diff", "old.db"]).stderr, "No page differs.\n");
}

#[test]
fn the_summary_counts_linked_files_apart_from_pages() {
    let scratch = Scratch::new();
    scratch.write("site/index.html", links(["a.pdf"]));
    scratch.write("site/a.pdf", "1");
    scratch.ok(&["crawl", "site", "--db", "old.db"]);
    scratch.write("site/index.html", links(["a.pdf", "b.pdf"]));
    scratch.write("site/a.pdf", "12");
    scratch.write("site/b.pdf", "1");
    scratch.ok(&["crawl", "site"]);
    assert_eq!(
        scratch.exits(1, &["diff", "old.db"]).stderr,
        "0 pages added, 0 pages removed, 1 page changed; \
         linked files and listed addresses: 1 added, 0 removed, 1 changed\n"
    );
}

#[test]
fn a_partial_crawl_is_named() {
    let scratch = Scratch::sample();
    scratch.ok(&["crawl", crate::support::SAMPLE_SITE, "--max-pages", "2", "--db", "old.db"]);
    let stderr = scratch.exits(1, &["diff", "old.db"]).stderr;
    assert!(
        stderr.contains("Not checked: in old.db, the crawl stopped at --max-pages"),
        "{stderr}"
    );
}

#[test]
fn a_file_without_a_crawl_is_an_error() {
    let scratch = Scratch::sample();
    scratch.write("notes.db", "These are not the bytes of a database.");
    scratch.write("t.csv", "n\n1\n");
    scratch.ok(&["import", "t.csv", "--db", "tables.db"]);
    for (file, cause) in [
        ("absent.db", "does not exist"),
        ("notes.db", "is not a crawlite database"),
        ("tables.db", "holds no crawl"),
        (".", "is a folder"),
    ] {
        assert!(scratch.error(&["diff", file]).contains(&format!("{file} {cause}")), "{file}");
        assert!(scratch.error(&["diff", "web.db", "--db", file]).contains(cause), "{file}");
    }
    assert!(!scratch.dir().join("absent.db").exists());
}
