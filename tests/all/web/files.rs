//! A search hit opens the page itself: where it is published, or else its file in a sandbox.

use super::{Served, attributes};
use crate::support::Scratch;

const GUIDE: &str = "<title>Guide</title><link rel=stylesheet href=/site.css>\
    <p>Warm the pot, then add the oolong leaves.</p><a href=/>Home</a> <a href=../.env>Settings</a>";

fn folder(flags: &[&str]) -> Scratch {
    let files = [
        ("index.html", "<a href='a b/'>Guide</a>"),
        ("a b/index.html", GUIDE),
        ("site.css", "p { color: red }"),
        (".env", "secret"),
        ("unlinked.txt", "secret"),
    ];
    let scratch = Scratch::new();
    scratch.write("outside.txt", "secret");
    scratch.crawl_folder(&files, flags);
    scratch
}

fn hit(served: &Served) -> String {
    served.get("/search?q=oolong").hrefs(".hits h2 a").remove(0)
}

/// `/files/KEY/`.
fn root(served: &Served) -> String {
    hit(served).split_inclusive('/').take(3).collect()
}

#[test]
fn a_hit_leads_to_the_match_on_the_published_page() {
    let scratch = folder(&["--base-url", "https://example.org/docs"]);
    let served = Served::new(&scratch);
    assert_eq!(
        hit(&served),
        "https://example.org/docs/a%20b/index.html\
         #:~:text=pot%2C%20then%20add%20the-,oolong,-leaves%2E&text=oolong"
    );
    served.gives(404, "/files/key/index.html");
}

#[test]
fn without_a_published_address_the_file_is_served_in_a_sandbox() {
    let scratch = folder(&[]);
    let served = Served::new(&scratch);
    let page = served.get(&hit(&served));
    assert_eq!(page.text("p"), "Warm the pot, then add the oolong leaves.");
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("sandbox; default-src 'none';") && !policy.contains("script"));

    let style = served.get(&attributes(&page.body, "link", "href")[0]);
    assert_eq!(style.headers["content-type"], "text/css; charset=utf-8");
    assert_eq!(served.get(&page.hrefs("a")[0]).text("a"), "Guide");
    assert_eq!(served.get("/files/old-key/a%20b").body, page.body);
}

#[test]
fn only_a_page_that_knows_the_key_can_embed_a_file() {
    let scratch = folder(&[]);
    let served = Served::new(&scratch);
    let embedded = [("sec-fetch-site", "cross-site"), ("sec-fetch-dest", "style")];
    for (root, status) in [(root(&served), 200), (root(&Served::new(&scratch)), 403)] {
        assert_eq!(served.get_with(&format!("{root}site.css"), &embedded).status, status);
    }
}

#[test]
fn nothing_but_the_files_of_the_crawl_can_be_read() {
    let scratch = folder(&[]);
    let served = Served::new(&scratch);
    let outside = scratch.dir().join("outside.txt").display().to_string();
    for name in ["unlinked.txt", ".env", "..%2Foutside.txt", "..%2Fweb.db", &outside, "%00", "%FF"]
    {
        let answer = served.gives(404, &format!("{}{name}", root(&served)));
        assert!(!answer.body.contains("secret"), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_does_not_lead_out_of_the_folder() {
    let scratch = folder(&[]);
    let style = scratch.dir().join("site/site.css");
    std::fs::remove_file(&style).unwrap();
    std::os::unix::fs::symlink("../outside.txt", style).unwrap();
    let served = Served::new(&scratch);
    served.gives(404, &format!("{}site.css", root(&served)));
}

#[test]
fn a_hit_whose_folder_is_gone_leads_to_what_the_crawl_kept() {
    let scratch = folder(&[]);
    std::fs::remove_dir_all(scratch.dir().join("site")).unwrap();
    let served = Served::new(&scratch);
    assert!(served.get(&hit(&served)).text(".fulltext").contains("oolong"));
}
