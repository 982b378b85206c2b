//! Where clicks are counted from in an archive, and where they lead.

use super::{crawl, local, page, record, response};
use crate::support::Scratch;
use crate::support::server::links;

fn site(host: &str) -> Vec<u8> {
    let at = |path: &str| format!("http://{host}/{path}");
    [
        record("warcinfo", "urn:x", "", b"software: none"),
        page(&at(""), &links(["next", "locked"])),
        page(&at("next"), ""),
        response(&at("locked"), 403, "", ""),
    ]
    .concat()
}

fn depths(scratch: &Scratch) -> Vec<String> {
    scratch.sql("SELECT Url, Depth FROM Pages ORDER BY 1")
}

#[test]
fn archives_joined_into_one_file_keep_their_start_pages() {
    let scratch = crawl(&[site("a"), site("b")], &[]);
    let expected = ["http://a/|0", "http://a/next|1", "http://b/|0", "http://b/next|1"];
    assert_eq!(depths(&scratch), expected);
    assert_eq!(scratch.rows(&["report", "broken-links"]).len(), 2);
}

#[test]
fn the_start_is_the_first_page_that_the_filters_keep_even_when_they_change() {
    let records = [page("http://a/", ""), page("http://b/", &links(["x"])), page("http://b/x", "")];
    let expected = ["http://b/|0", "http://b/x|1"];
    for flags in [["--scope", "http://b/"], ["--include", "//b/"], ["--exclude", "//a/"]] {
        let scratch = crawl(&records, &[&flags[..], &["--depth", "1"]].concat());
        assert_eq!(depths(&scratch), expected, "{flags:?}");
    }
    let scratch = crawl(&records, &[]);
    let whole = depths(&scratch);
    scratch.ok(&["crawl", "a.warc", "--scope", "http://b/"]);
    assert_eq!(depths(&scratch), expected);
    scratch.ok(&["crawl", "a.warc", "--scope", "/"]);
    assert_eq!(depths(&scratch), whole);
}

#[test]
fn an_archive_that_lost_its_start_page_changes_nothing() {
    let scratch = crawl(&[site("a")], &[]);
    let before = scratch.snapshot("web.db");
    for bytes in [site("b"), [site("a"), response("http://a/", 404, "", "")].concat()] {
        scratch.write("a.warc", bytes);
        assert!(scratch.error(&["crawl"]).contains("The stored crawl is unchanged"));
        assert_eq!(scratch.snapshot("web.db"), before);
    }
}

#[test]
fn links_reach_the_addresses_that_wget_escaped() {
    let home = page("/", &links(["50%.html", "a%20|b", r"q?a\b"]));
    let scratch =
        crawl(&[home, page("/50%25.html", ""), page("/a%20%7Cb", ""), page("/q?a%5Cb", "")], &[]);
    let clicked = local(&scratch, "SELECT Url FROM Pages WHERE Depth = 1 ORDER BY 1");
    assert_eq!(clicked, ["/50%25.html", "/a%20%7Cb", "/q?a%5Cb"]);
}
