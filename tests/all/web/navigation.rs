//! Going from one view to the next: counts agree, and there is a way back.

use super::{Served, with_query};
use crate::support::Scratch;
use crate::support::server::links;

/// Ten folders, whose pages all have one broken link. `f0/index.html` has three more.
fn site() -> Scratch {
    let scratch = Scratch::new();
    for folder in 0..10 {
        scratch.write(&format!("site/f{folder}/index.html"), links(["../gone"]));
    }
    scratch.crawl_folder(&[("f0/index.html", &links(["../gone", "a", "b", "c"]))], &[]);
    scratch
}

#[test]
fn a_word_of_the_cloud_leads_to_the_pages_that_it_counts() {
    let scratch = Scratch::new();
    let files = [
        ("a.html", "<nav>oolong</nav><main>Cups</main>"),
        ("b.html", "oolong"),
        ("c.html", "oolong"),
    ];
    scratch.crawl_folder(&files, &[]);
    let served = Served::new(&scratch);
    let link = &served.get("/").hrefs(".cloud a[title='3 times on 3 pages']")[0];
    assert_eq!(served.get(link).text(".toolbar p"), "3 pages");
}

#[test]
fn the_page_with_most_errors_is_named() {
    let overview = Served::new(&site()).get("/");
    assert!(overview.texts("#pages tbody tr")[0].starts_with("f0/index.html 4 "));
    assert_eq!(overview.text("#pages .caption"), "The first has 4 of the site's 4 errors.");
}

#[test]
fn an_audit_narrows_to_a_folder_and_widens_again() {
    let scratch = site();
    let served = Served::new(&scratch);
    let all = served.get("/findings?audit=broken-links");
    assert_eq!(all.text("header.top [aria-current]"), "Findings");
    assert_eq!(all.texts(".choices a")[..3], ["Whole site 4", "f0/ 4", "f1/ 1"]);
    let narrowed = served.get(&all.hrefs(".choices a")[2]);
    assert_eq!(
        (narrowed.text("h1"), narrowed.texts(".found > li").len()),
        ("Broken links in f1/".into(), 1)
    );
    assert_eq!(narrowed.hrefs(".choices a")[0], "/findings?audit=broken-links");
    assert_eq!(narrowed.hrefs(".crumbs a"), ["/", "/findings", "/findings?folder=f1%2F"]);
}

#[test]
fn a_report_and_the_whole_table_of_folders_agree_with_the_overview() {
    let scratch = site();
    let served = Served::new(&scratch);
    assert!(
        served
            .get("/reports/broken-links")
            .text(".toolbar p")
            .starts_with("13 rows, which make 4 findings")
    );
    let overview = served.get("/");
    let all = served.get(&overview.hrefs("#folders header a")[0]).texts("#folders tr");
    assert_eq!((all.len(), &all[..9]), (11, &overview.texts("#folders tr")[..]));
}

#[test]
fn a_download_that_fails_says_so_beside_its_query() {
    let scratch = Scratch::sample();
    let query = "SELECT zeroblob(9000000)";
    let page = Served::new(&scratch).gives(400, &with_query("/sql.csv", "q", query));
    assert_eq!(page.text("textarea"), query);
    assert!(page.text(".notice").contains("over 8 MB"));
}
