//! A built site as its host serves it and a browser shows it.

use super::{site, targets};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

fn canonical(address: &str) -> String {
    format!("<link rel=canonical href={address}>")
}

#[test]
fn the_start_pages_canonical_says_where_the_folder_is_published_on_each_run() {
    let home =
        |base: &str| canonical(base) + &links(["/docs/a.html", "https://example.org/docs/gone"]);
    let scratch =
        site(&[("index.html", &home("https://example.org/docs/index.html")), ("a.html", "a")]);
    assert_eq!(targets(&scratch, &["site", "--base-url", "none"]), ["docs/a.html"]);
    assert!(
        scratch.ok(&["crawl", "site"]).stderr.contains("published at https://example.org/docs/;")
    );
    assert_eq!(targets(&scratch, &[]), ["gone"]);
    // One that names no folder says nothing.
    scratch.write("site/index.html", home("https://example.org/docs"));
    scratch.ok(&["crawl"]);
    assert_eq!(targets(&scratch, &[]), ["docs/a.html"]);
}

#[test]
fn a_start_page_may_stand_for_a_subfolder() {
    let english = canonical("https://example.org/docs/en/");
    let stub = format!("{english}<meta http-equiv=refresh content='0; url=en/'>");
    let scratch =
        site(&[("index.html", &stub), ("en/index.html", &(english + &links(["/docs/gone"])))]);
    assert_eq!(targets(&scratch, &["site"]), ["gone"]);
}

#[test]
fn links_to_the_published_site_are_checked_on_its_preview() {
    let published = Server::new(&[("/docs/removed", "old")]);
    let hrefs =
        ["/docs", "/docs/added#nope", "/docs/removed", "/blog"].map(|path| published.at(path));
    let home = canonical(&published.at("/docs/")) + &links(hrefs);
    let preview = Server::new(&[("/pr/", &home), ("/pr/added", "new")]);
    let (scratch, base) = (Scratch::new(), published.at("/docs/"));
    let found = targets(&scratch, &[&preview.at("/pr/"), "--base-url", &base, "--db", "web.db"]);
    assert_eq!(preview.local(found), ["/pr/removed", "/pr/added#nope"]);
    assert!(published.log().is_empty());
    scratch.ok(&["export", "sitemap.xml"]);
    let sitemap = std::fs::read_to_string(scratch.dir().join("sitemap.xml")).unwrap();
    assert!(sitemap.contains(&format!("<loc>{base}added</loc>")), "{sitemap}");
}

#[test]
fn index_htm_is_the_index_where_index_html_is_missing() {
    let scratch = Scratch::new();
    let files = [
        ("index.htm", &*links(["a", "b/", "a/index.html"])),
        ("a/index.htm", "a"),
        ("b/index.htm", "b"),
    ];
    scratch.crawl_folder(&files, &[]);
    assert_eq!(targets(&scratch, &[]), ["a/index.html"]);
    scratch.crawl_folder(&[("b/index.html", "new")], &[]);
    assert_eq!(scratch.rows(&["report", "orphans"]), ["b/index.htm"]);
}

#[test]
fn what_an_error_page_says_of_itself_is_no_link() {
    let head = canonical("/404.html/") + "<link rel=alternate hreflang=de href=/de/404/>";
    let scratch = site(&[
        ("index.html", &links(["/404/"])),
        ("404.html", &(head + &links(["/fr/404", "/gone"]))),
    ]);
    assert_eq!(
        targets(&scratch, &["site", "broken-links", "hreflang-problems"]),
        ["404/index.html", "gone"]
    );
}

#[test]
fn an_svg_symbol_must_be_on_the_page_unless_a_script_may_add_them_all() {
    let icon = |name: &str| format!("<svg><use href='#{name}'/></svg>");
    let defined = icon("here") + "<svg><symbol id=here /></svg>";
    let scratch = site(&[
        ("a.html", &format!("<base href=/x/><script></script>{defined}{}", icon("lost"))),
        ("b.html", &icon("lost")),
        ("c.html", &format!("<script></script>{}", icon("injected"))),
    ]);
    assert_eq!(targets(&scratch, &["site"]), ["a.html#lost", "b.html#lost"]);
}

#[test]
fn an_asset_that_is_a_page_is_broken_and_one_that_is_only_labelled_so_is_not() {
    let home = "<img src=/photo/1><img src=/pixel.php><img src='#'><script src=/app.js></script>\
                <link rel=stylesheet href=/a.css><link rel=prefetch href=/next><p style='background: url(/b.png)'>";
    let server = Server::new(&[("/", home), ("/pixel.php", "GIF89a")]);
    for path in ["/photo/1", "/app.js", "/a.css", "/next", "/b.png"] {
        server.set(path, Reply::html("<!doctype html><title>App</title>"));
    }
    let scratch = Scratch::new();
    assert!(scratch.ok(&["crawl", &server.url]).stderr.contains("Broken: 4 link targets"));
    assert_eq!(server.local(targets(&scratch, &[])), ["/a.css", "/app.js", "/b.png", "/photo/1"]);

    let scratch =
        site(&[("index.html", "<img src=lost.png>"), ("_redirects", "/* /index.html 200")]);
    assert_eq!(targets(&scratch, &["site"]), ["lost.png"]);
    scratch.write("site/index.html", "<a href=lost.png>Photo</a>\n<img src=lost.png>");
    assert!(scratch.exits(1, &["check", "site"]).stdout.contains("from index.html:2:1"));
}

#[test]
fn a_page_that_only_forwards_is_a_redirect() {
    let stub = |to: &str| format!("<meta http-equiv=refresh content='0; url={to}'>");
    let scratch = site(&[
        ("z.html", &links(["a.html", "/moved", "loop.html"])),
        ("a.html", &stub("b.html")),
        ("b.html", &stub("c.html")),
        ("c.html", "c"),
        ("loop.html", &stub("back.html")),
        ("back.html", &stub("loop.html")),
        ("_redirects", "/moved /b.html"),
    ]);
    assert_eq!(targets(&scratch, &["site", "redirects"]), ["a.html", "b.html", "moved"]);
    scratch.ok(&["crawl", "site"]);
    let rows = ["a.html|b.html|c.html|1", "z.html|a.html|c.html|2", "z.html|moved|c.html|2"];
    assert_eq!(scratch.rows(&["report", "redirects"]), rows);
}

#[test]
fn a_canonical_is_not_believed_against_other_pages_or_on_a_development_server() {
    let scratch = site(&[
        ("index.html", &(canonical("https://example.org/home/") + &links(["/a.html", "/gone"]))),
        ("a.html", &canonical("https://example.org/a.html")),
    ]);
    assert_eq!(targets(&scratch, &["site"]), ["gone", "home/index.html"]);
    scratch.write("site/index.html", canonical("http://localhost:4321/"));
    assert_eq!(targets(&scratch, &["site", "suspect-links"]), ["http://localhost:4321/"]);
}

#[test]
fn a_page_about_404s_a_template_and_a_feed_are_taken_for_what_they_are() {
    let home = "<link rel=alternate type=application/rss+xml hreflang=en href=feed.xml>\
                <script type=text/x-template src=status/404.html></script>";
    let scratch =
        site(&[("index.html", home), ("feed.xml", ""), ("status/404.html", &links(["/404/"]))]);
    assert_eq!(
        targets(&scratch, &["site", "broken-links", "hreflang-problems"]),
        ["404/index.html"]
    );
}
