//! The audits whose rules are Google's or ARIA's.

use crate::support::Scratch;
use crate::support::server::{Reply, Server};

const BASE: [&str; 2] = ["--base-url", "https://example.org/"];

fn crawl(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.crawl_folder(files, &BASE);
    scratch
}

/// An hreflang link for each `CODE=PATH`.
fn alternates(pairs: &str) -> String {
    let link = |(code, path)| {
        format!("<link rel='alternate' hreflang='{code}' href='https://example.org/{path}'/>")
    };
    pairs.split(' ').filter_map(|pair| pair.split_once('=')).map(link).collect()
}

#[test]
fn a_canonical_outside_the_head_is_ignored_unless_only_a_noscript_ends_the_head() {
    let page = |before: &str| {
        format!("<head>{before}\n<link rel=canonical href=other.html></head><body>Text")
    };
    let scratch = crawl(&[
        ("pushed.html", &page("<noscript><style></style></noscript><div></div>")),
        ("pixel.html", &page("<noscript><img src=other.html></noscript>")),
        ("other.html", "a"),
    ]);
    assert_eq!(scratch.sql("SELECT Url FROM Pages WHERE Canonical NOT NULL"), ["pixel.html"]);
    assert_eq!(
        scratch.rows(&["report", "canonical-problems"]),
        ["pushed.html|outside the head|other.html"]
    );
    assert!(scratch.exits(1, &["check", "canonical-problems"]).stdout.contains("pushed.html:2:1"));
}

#[test]
fn an_hreflang_code_must_be_a_real_one() {
    let codes = "x-default EN-gb cs zu zh-Hant zh-Hans-CN es-419 fil en-UK en_GB jp eng gb de-";
    let scratch = crawl(&[("a.html", &alternates(&(codes.replace(' ', "=a.html ") + "=a.html")))]);
    let invalid =
        ["de-", "en-UK", "en_GB", "eng", "gb", "jp"].map(|it| format!("a.html|invalid code|{it}"));
    assert_eq!(scratch.rows(&["report", "hreflang-problems"]), invalid);
}

#[test]
fn translations_must_name_themselves_and_each_other_in_full() {
    let relative = "<link rel=alternate hreflang=sv href='#sv'>";
    let scratch = crawl(&[
        ("de.html", &alternates("de=de.html en=en.html")),
        ("en.html", &alternates("en=en.html de=de.html fr=fr.html pl=pl.html")),
        ("it.html", &alternates("de=de.html")),
        ("pl.html", &(alternates("en=en.html") + "<meta name=robots content=noindex>")),
        ("copy.html", &(alternates("de=de.html") + "<link rel=canonical href=en.html>")),
        ("sv.html", relative),
        ("sv2.html", &format!("<p>{relative}")),
    ]);
    assert_eq!(
        scratch.rows(&["report", "hreflang-problems"]),
        [
            "en.html|broken target|fr.html",
            "en.html|noindex target|pl.html",
            "it.html|no link back|de.html",
            "it.html|no self-reference|it.html",
            "sv.html|relative address|#sv",
            "sv2.html|outside the head|#sv",
            "sv2.html|relative address|#sv",
        ]
    );
}

#[test]
fn a_link_back_may_be_in_a_header_or_in_a_sitemap() {
    let server = Server::new(&[("/fr", "Thé"), ("/it", "Tè")]);
    let here = |pairs| alternates(pairs).replace("https://example.org", &server.url);
    server.set("/", Reply::html(here("en= de=de fr=fr it=it") + "<a href=de></a><a href=it></a>"));
    let header = format!(
        "<{0}/>; rel=\"alternate\"; hreflang=\"en\", <{0}/de>; hreflang=de; rel=alternate",
        server.url
    );
    server.set("/de", Reply::html("Tee").with("Link", &header));
    let entry = here("en= fr=fr").replace("<link", "<xhtml:link");
    let sitemap = format!("<urlset><url>{entry}<loc>{}</loc></url></urlset>", server.at("/fr"));
    server.set("/sitemap.xml", Reply::file("application/xml", sitemap));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    assert_eq!(
        server.local(scratch.rows(&["report", "hreflang-problems"])),
        ["/|no link back|/it"]
    );
}

#[test]
fn only_an_image_that_a_screen_reader_announces_without_a_name_lacks_alt() {
    let fine = [
        "<img src=a.png aria-hidden=true>",
        "<p hidden><b><img src=a.png></b></p>",
        "<img src=a.png style='color: red; display : NONE !important'>",
        "<img src=a.png role=presentation>",
        "<img src=a.png aria-label=Tea><img src=a.png aria-labelledby=caption><img src=a.png title=Tea>",
        "<img src=a.png width=1 height=1><img src=a.png style='width:0;height:0px'>",
    ];
    let bare = "<p hidden></p><img src=a.png aria-hidden=false aria-label=' ' width=1 height=100>";
    let scratch = crawl(&[("fine.html", &fine.concat()), ("bare.html", bare), ("a.png", "")]);
    assert_eq!(scratch.rows(&["report", "image-problems"]), ["bare.html|no alt|a.png"]);
}

#[test]
fn an_image_for_social_networks_is_no_mixed_content_unless_the_page_loads_it() {
    let shared = "<meta property=og:image content=http://cdn.example/a.png>";
    let loaded = format!("{shared}<img src=http://cdn.example/a.png>");
    let scratch = crawl(&[("shared.html", shared), ("loaded.html", &loaded)]);
    assert_eq!(
        scratch.rows(&["report", "insecure-links"]),
        ["loaded.html|http asset|http://cdn.example/a.png"]
    );
}

#[test]
fn broken_json_ld_is_shown_where_it_stops_being_json() {
    let page = "<title>a</title>\r\n<script type=application/ld+json>\r\n{\"@type\": \"Thé\",\r\n \"é\": 1 \"b\": 2}</script>";
    let shown = crawl(&[("a.html", page)]).exits(1, &["check", "structured-data-problems"]).stdout;
    assert!(shown.contains("a.html:4:9: JSON-LD does not parse"), "{shown}");
}

#[test]
fn a_folders_robots_txt_counts_for_its_sitemap() {
    let scratch = crawl(&[
        ("index.html", "a"),
        ("private/index.html", "b"),
        ("private/listed.html", "c"),
        ("robots.txt", "User-agent: *\nDisallow: /private/\nSitemap: https://example.org/map.txt"),
        ("map.txt", "https://example.org/\nhttps://example.org/private/listed.html"),
    ]);
    let rows = scratch.rows(&["report", "sitemap-problems"]);
    assert_eq!(rows, ["private/listed.html|in a sitemap, but robots.txt forbids it"]);
    assert!(scratch.ok(&["export", "out.xml"]).stderr.contains("2 pages that robots.txt forbids"));
    assert!(!std::fs::read_to_string(scratch.dir().join("out.xml")).unwrap().contains("private"));
}
