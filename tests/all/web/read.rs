//! `/read`, and the folder's own files under `/file`.

use super::{Served, attributes};
use crate::support::Scratch;
use crate::support::server::{Reply, Server};

const GUIDE: &str = "<title>Guide</title><main><h1>Tea</h1><h2 id=green>Oolong is not green</h2>\
    <h2>Brewing</h2><p>Warm the <b>pot</b>, then add the oo<i>long</i> leaves.\
    <table><tr><th colspan=2>Cups<tr><td><ol start=3><li>a</ol><td>&lt;b></table>\
    <p><a href=/>Home</a> <a href=#green>Up</a> <a href=../notes.txt>Notes</a> <a href=../.env>Settings</a>\
    <object type=image/svg+xml data=../pot.svg></object><img src=https://example.org/cup.png alt=Cup>";

fn folder(flags: &[&str]) -> Scratch {
    let files = [
        ("index.html", "<a href='a b/'>Guide</a>"),
        ("a b/index.html", GUIDE),
        ("pot.svg", "<svg/>"),
        ("notes.txt", "notes"),
        (".env", "secret"),
        ("unlinked.txt", "secret"),
    ];
    let scratch = Scratch::new();
    scratch.write("outside.txt", "secret");
    scratch.crawl_folder(&files, flags);
    scratch
}

#[test]
fn a_hit_opens_the_stored_page_at_its_marked_match() {
    let scratch = folder(&["--base-url", "https://example.org/docs"]);
    std::fs::remove_dir_all(scratch.dir().join("site")).unwrap();
    let served = Served::new(&scratch);
    let hit = served.get("/search?q=add+oolong+leaves").hrefs(".hits h2 a").remove(0);
    assert!(hit.starts_with("/read?url=a+b%2Findex.html&") && hit.ends_with("#crawlite-match"));
    let page = served.get(&hit);
    assert_eq!(page.texts(".prose mark"), ["Oolong", "add", "oo", "long", "leaves"]);
    assert_eq!(page.text("mark:has(#crawlite-match)"), "add");
    assert_eq!(
        page.hrefs(".actions a"),
        ["/search?q=add+oolong+leaves&rank=best", "https://example.org/docs/a%20b/index.html"]
    );
}

#[test]
fn structure_links_and_the_folders_images_are_kept() {
    let scratch = folder(&[]);
    let served = Served::new(&scratch);
    let page = served.get("/read?url=a+b/");
    assert_eq!([page.text("th[colspan='2']"), page.text("td")], ["Cups", "a | <b>"]);
    assert_eq!(attributes(&page.body, "td li", "value"), ["3"]);
    assert_eq!(
        page.hrefs(".prose a"),
        [
            "/read?url=index.html",
            "#green",
            "/file?url=notes.txt",
            "/page?url=.env",
            "https://example.org/cup.png"
        ]
    );
    assert_eq!(page.hrefs(".contents a"), ["#:1", "#green", "#:3"]);
    assert_eq!(attributes(&page.body, ".prose :is(h1, h2) [id]", "id"), [":1", "green", ":3"]);

    let image = served.get(&attributes(&page.body, ".prose img", "src").concat());
    assert_eq!(image.headers["content-type"], "image/svg+xml");
    assert!(
        image.headers["content-security-policy"]
            .as_bytes()
            .starts_with(b"sandbox; default-src 'none'")
    );
    for name in ["notes.txt", "index.html"] {
        let download = served.get(&format!("/file?url={name}"));
        assert!(download.headers["content-disposition"].as_bytes().starts_with(b"attachment"));
    }
}

#[test]
fn a_redirect_leads_to_its_page_and_an_unknown_fragment_to_the_nearest() {
    let server = Server::new(&[("/", "<a href=/old#a>Old</a>"), ("/new", "<h2 id=alpha>New</h2>")]);
    server.set("/old", Reply::redirect("/new"));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    let served = Served::new(&scratch);
    let link = served.get("/read?url=/").hrefs(".prose a").remove(0);
    assert!(link.ends_with("%2Fnew#a"), "{link}");
    assert_eq!(served.get("/read?url=/old%23alpha").text(".prose"), "New");
    assert!(served.gives(404, "/read?url=/old%23alpa").body.contains("did you mean #alpha?"));
}

#[test]
fn a_search_without_hits_keeps_the_rank_switch_and_offers_best() {
    let scratch = folder(&[]);
    let page = Served::new(&scratch).get("/search?q=oolong+zebra&rank=freq");
    assert_eq!(page.text(".segments [aria-current]"), "Frequency");
    assert_eq!(page.hrefs(".empty a"), ["/search?q=oolong+zebra&rank=best"]);
}

#[test]
fn nothing_but_the_files_of_the_crawl_can_be_read() {
    let scratch = folder(&[]);
    let served = Served::new(&scratch);
    let outside = scratch.dir().join("outside.txt").display().to_string();
    for name in ["unlinked.txt", ".env", "..%2Foutside.txt", "..%2Fweb.db", &outside, "%00", "%FF"]
    {
        assert!(!served.gives(404, &format!("/file?url={name}")).body.contains("secret"), "{name}");
    }
    let embedded = [("sec-fetch-site", "cross-site"), ("sec-fetch-dest", "image")];
    assert_eq!(served.get_with("/file?url=pot.svg", &embedded).status, 403);
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_does_not_lead_out_of_the_folder() {
    let scratch = folder(&[]);
    let image = scratch.dir().join("site/pot.svg");
    std::fs::remove_file(&image).unwrap();
    std::os::unix::fs::symlink("../outside.txt", image).unwrap();
    Served::new(&scratch).gives(404, "/file?url=pot.svg");
}
