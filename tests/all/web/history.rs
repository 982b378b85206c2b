//! The site over time in the browser and the exported page.

use super::{Served, attributes, exported, texts};
use crate::support::Scratch;
use crate::support::server::links;

#[test]
fn the_chart_has_a_bar_for_each_crawl_and_ends_at_the_overviews_count() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &links(["a", "b"])), ("x.html", &links(["c"]))], &[]);
    let served = Served::new(&scratch);
    assert_eq!(served.get("/").texts("#trend"), [""; 0]);
    scratch.crawl_folder(&[], &["--exclude", "^x"]);
    scratch.crawl_folder(&[("index.html", &links(["a"]))], &["--exclude", "^x"]);
    let overview = served.get("/");
    for html in [&overview.body, &exported(&scratch, "site.html")] {
        let labels = attributes(html, "#trend svg", "aria-label");
        assert_eq!(labels[0], "Errors, oldest first: 3; not checked in full; 1");
        assert_eq!(labels[3], "Pages, oldest first: 2; 1; 1");
        assert_eq!(texts(html, "#trend li:first-child :is(b, small)"), ["1", "from 3"]);
    }
    assert!(overview.texts(".tile")[3].starts_with("Errors 1 "));
}

#[test]
fn the_last_bar_counts_what_the_baseline_knows_and_not_what_a_rule_drops() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &links(["known"]))], &[]);
    scratch.ok(&["check", "--baseline", "baseline.tsv", "--update-baseline"]);
    scratch.crawl_folder(&[("index.html", &links(["known", "ignored", "new"]))], &[]);
    scratch.write("crawlite.toml", "[check]\nbaseline = 'baseline.tsv'\nignore-target = 'ignored'");
    let labels = attributes(&exported(&scratch, "site.html"), "#trend svg", "aria-label");
    assert_eq!(labels[0], "Errors, oldest first: 1; 2");
}

#[test]
fn a_page_shows_its_history_even_when_it_is_gone() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "Home"), ("a.html", "Costs 3 euros")], &[]);
    scratch.crawl_folder(&[("a.html", "Costs &lt;4> euros")], &[]);
    let served = Served::new(&scratch);
    assert_eq!(served.get("/").text("#changes > p:first-of-type"), "Pages: 1 changed .");
    std::fs::remove_file(scratch.dir().join("site/a.html")).unwrap();
    scratch.crawl_folder(&[], &[]);
    scratch.crawl_folder(&[], &[]);
    let page = served.get("/page?url=a.html");
    assert_eq!(
        page.texts("#history :is(dt, del, ins)"),
        ["Removed", "Text", "Costs 3 euros", "Costs <4> euros"]
    );
    assert_eq!(served.get(&page.hrefs("#history a")[0]).texts("tbody tr").len(), 2);
}

#[test]
fn one_more_link_to_a_broken_address_is_marked_new() {
    let scratch = Scratch::new();
    scratch.crawl_folder(
        &[("index.html", &links(["a.html", "gone.html"])), ("a.html", &links(["index.html"]))],
        &[],
    );
    scratch.crawl_folder(&[("a.html", &links(["index.html", "gone.html"]))], &[]);
    let served = Served::new(&scratch);
    let overview = served.get("/");
    assert_eq!(overview.texts(".changes.linked li"), ["gone.html broken links, from a.html"]);
    assert!(!overview.body.contains("No finding is new"));
    assert_eq!(overview.texts("#broken-links small:has(.new) a"), ["a.html"]);
    assert_eq!(served.get("/page?url=a.html").texts("#problems .new"), ["new"]);
    assert!(scratch.ok(&["report", "finding-changes"]).stderr.contains("1 new link"));
}
