//! Findings by severity, folder and change, and what is said not to have been checked.

use super::{Served, exported, texts};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

/// A page that no audit faults, but for what `body` adds.
fn page(name: &str, body: &str) -> String {
    format!("<title>{name}</title><meta name=description content={name}><h1>{name}</h1>{body}")
}

#[test]
fn every_audit_is_said_to_pass_only_if_nothing_was_left_out() {
    let server =
        Server::new(&[("/", &page("Home", &links(["/a"]))), ("/a", &page("A", &links(["/"])))]);
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    let served = Served::new(&scratch);
    let overview = served.get("/");
    assert!(overview.text(".passed:not(.partly)").starts_with("Passed: broken links"));
    assert!(overview.text(".partly").contains("sitemap problems"));
    assert!(overview.text(".unchecked").contains("No sitemap was found"));
    assert!(!overview.body.contains("Every audit passed"));

    let listed = ["/", "/a"].map(|path| format!("<url><loc>{}</loc></url>", server.at(path)));
    let sitemap = format!("<urlset>{}</urlset>", listed.concat());
    server.set("/sitemap.xml", Reply::file("application/xml", sitemap));
    scratch.ok(&["crawl", "--probe-404"]);
    // A busy machine could make a page slow.
    scratch.sql("UPDATE _resources SET millis = 1");
    assert!(
        served.get("/").text("#findings").starts_with("Findings Every audit passed: broken links")
    );
}

#[test]
fn every_view_that_finds_nothing_says_what_was_not_checked_and_how_to_check_it() {
    let scratch = Scratch::new();
    let (a, b) =
        (page("A", &links(["b.html", "https://example.org/"])), page("B", &links(["a.html"])));
    scratch.crawl_folder(&[("a.html", &a), ("b.html", &b), ("sitemap.xml", "<urlset/>")], &[]);
    let served = Served::new(&scratch);
    let views = ["/", "/findings", "/page?url=b.html", "/reports/summary"];
    let views = views.map(|path| served.get(path).body);
    for html in views.iter().chain([&exported(&scratch, "site.html")]) {
        let gaps = texts(html, "div.unchecked").concat();
        for remedy in ["--base-url", "--check-external"] {
            assert!(gaps.contains(remedy), "{remedy}: {gaps}");
        }
        assert_eq!(texts(html, ".passed:not(.partly)"), [""; 0]);
    }
    let overview = served.get("/");
    assert_eq!(overview.texts(".tile")[3], "Errors 0 in what was checked");
    assert!(
        overview
            .text(".unchecked")
            .contains("index.html that no filter drops. Not run: unreachable, deep pages.")
    );
    assert_eq!(served.get("/page?url=b.html").texts(".tile")[1], "Clicks – not checked");

    for path in ["/reports/unreachable", "/findings?audit=unreachable"] {
        let view = served.get(path);
        assert!(view.text(".unchecked").contains("no start page"), "{path}");
        assert_eq!(view.texts("td, .empty, .passed"), [""; 0], "{path}");
    }
    assert_eq!(served.get("/reports/unreachable.csv").body, "Url\n");
    let report = served.get("/reports/broken-links");
    assert!(report.text(".empty").contains("in what was checked"));
    assert!(report.text(".unchecked").contains("--check-external"));
    assert!(!report.text(".unchecked").contains("start page"));

    let elsewhere = served.get("/page?url=https://example.org/").text("#problems");
    assert!(elsewhere.starts_with("Problems Whether this address works was not checked."));
    assert!(elsewhere.contains("--check-external"));
}

#[test]
fn audits_are_grouped_by_severity_with_errors_open_and_say_why_and_how() {
    let scratch = Scratch::new();
    let home = page("Home", &links((0..120).map(|number| format!("{number}.html"))));
    scratch
        .crawl_folder(&[("index.html", &home), ("lone.html", &page("Lone", &links(["/"])))], &[]);
    let served = Served::new(&scratch);
    for html in [served.get("/").body, exported(&scratch, "site.html")] {
        assert_eq!(
            texts(&html, "#findings > h3, .audit strong"),
            [
                "Errors",
                "Broken links",
                "Warnings",
                "Orphans",
                "Unreachable",
                "Notices",
                "Dead ends"
            ]
        );
        assert_eq!(texts(&html, ".audit[open] strong"), ["Broken links"]);
        assert_eq!(
            texts(&html, "#orphans .advice"),
            ["Why Visitors cannot get here by clicking. Mend Link to the page, or delete it."]
        );
    }
    assert_eq!(texts(&exported(&scratch, "site.html"), "#broken-links li").len(), 120);
    let all = served.get(&served.get("/").hrefs("#broken-links .caption a")[0]);
    assert_eq!(served.get(&all.hrefs("[rel=next]")[0]).texts(".found li").len(), 20);
    assert!(served.get("/reports/orphans").text(".advice").starts_with("Why Visitors"));
    assert!(served.gives(404, "/findings?audit=orphan").text("main").contains("mean orphans?"));
}

#[test]
fn a_finding_counts_in_each_folder_where_it_has_to_be_mended() {
    let pages = [
        ("", page("Home", &links(["blog/a.html", "shop/a.html", "shop/deep/b.html"]))),
        ("blog/a.html", page("Blog", &links(["../", "../gone.html"]))),
        ("shop/a.html", page("Shop", &links(["../", "../gone.html"]))),
        ("shop/deep/b.html", page("Deep", &links(["../../lost.html"]))),
    ];
    let (server, folder, site) = (Server::new(&[]), Scratch::new(), Scratch::new());
    for (path, html) in &pages {
        server.set(&format!("/docs/{path}"), Reply::html(html));
        folder.write(&format!("site/{}", if path.is_empty() { "index.html" } else { path }), html);
    }
    folder.crawl_folder(&[], &[]);
    site.ok(&["crawl", &server.at("/docs/")]);
    for (scratch, slash) in [(folder, ""), (site, "/")] {
        let rows =
            [format!("{slash}shop/ 2 2 – 1"), format!("{slash}blog/ 1 1 – –"), "/ 1 – – –".into()];
        assert_eq!(texts(&exported(&scratch, "site.html"), ".folders tbody tr"), rows);
        let served = Served::new(&scratch);
        let hrefs = served.get("/").hrefs(".folders a");
        assert_eq!(served.get(&hrefs[0]).texts(".audit summary .count"), ["2", "1"]);
        let blog = served.get(&hrefs[1]);
        assert!(blog.text(".found li > .address").ends_with("gone.html"));
        assert_eq!(blog.texts(".found li").len(), 1);
        assert!(served.get("/reports/folders").hrefs("td a").contains(&hrefs[1]));
        assert!(served.gives(404, "/findings?folder=x/").text("main").contains("top folders"));
    }
}

#[test]
fn what_a_refresh_brought_and_mended_is_shown_and_has_a_view() {
    let (scratch, other) = (Scratch::new(), page("A", &links(["/"])));
    let crawl = |targets: &[&str]| {
        scratch.crawl_folder(
            &[("index.html", &page("Home", &links(targets))), ("a.html", &other)],
            &[],
        )
    };
    crawl(&["a.html#no", "kept.html", "old.html"]);
    let served = Served::new(&scratch);
    assert_eq!(served.get("/").texts("#changes"), [""; 0]);

    crawl(&["a.html", "kept.html", "new.html"]);
    for html in [served.get("/").body, exported(&scratch, "site.html")] {
        assert_eq!(
            texts(&html, "#changes :is(h3, li)"),
            [
                "1 new",
                "new.html broken links",
                "2 fixed",
                "old.html broken links",
                "a.html#no broken anchors"
            ]
        );
        assert_eq!(texts(&html, "#broken-links summary .count"), ["1 new", "2"]);
        assert!(texts(&html, "#broken-links li")[0].starts_with("new.html 404 Not Found new"));
    }
    let fixed = served.get("/").hrefs(".changes.fixed a");
    for (href, audit) in fixed.iter().zip(["broken links", "broken anchors"]) {
        assert_eq!(
            served.get(href).text(".passed"),
            format!("Fixed since the last crawl: {audit}")
        );
    }

    scratch.ok(&["crawl"]);
    assert!(served.get("/").text("#changes").contains("No finding is new"));
}

#[test]
fn more_pages_leads_to_each_page_at_fault_once() {
    let scratch = Scratch::new();
    for number in 1..=5 {
        let body = links(["mailto:", "gone.html", "/old"]) + "<img src=a.png>";
        scratch.write(&format!("site/{number}.html"), body);
    }
    let files =
        [("6.html", "<img src=a.png alt=a>"), ("a.png", ""), ("_redirects", "/old /gone.html")];
    scratch.crawl_folder(&files, &["--base-url", "https://example.org/"]);
    let served = Served::new(&scratch);
    for audit in ["broken-links", "suspect-links", "image-problems"] {
        let (overview, more) = (served.get("/"), format!("#{audit} a[href$='#from-{audit}']"));
        assert_eq!(overview.text(&more), "and 3 more pages");
        let pages = served
            .get(&overview.hrefs(&more)[0])
            .texts(&format!("#from-{audit} small > :first-child"));
        assert_eq!(pages, ["1.html", "2.html", "3.html", "4.html", "5.html"], "{audit}");
    }
    assert!(!exported(&scratch, "site.html").contains("example.org/mailto"));
}

#[test]
fn every_finding_is_in_a_row_of_the_folders() {
    let scratch = Scratch::new();
    let styled = page("A", "<link rel=stylesheet href=/css/s.css>");
    let files = [
        ("a/a.html", &*styled),
        ("what?/b.html", &links(["gone"])),
        ("css/s.css", "p { top: url(no) }"),
    ];
    scratch.crawl_folder(&files, &[]);
    let served = Served::new(&scratch);
    let overview = served.get("/");
    assert_eq!(overview.texts(".folders td:first-child"), ["what?/", "Elsewhere", "a/"]);
    assert_eq!(overview.texts(".folders td:nth-child(3)"), ["1", "1", "–"]);
    assert_eq!(served.get(&overview.hrefs(".folders a")[1]).text(".found li > .address"), "css/no");
}

#[test]
fn a_list_without_one_page_still_shows_its_findings() {
    let (server, scratch) = (Server::new(&[]), Scratch::new());
    scratch.write("old.txt", server.at("/gone"));
    scratch.ok(&["crawl", "--list", "old.txt"]);
    let html = exported(&scratch, "site.html");
    assert_eq!(server.local(texts(&html, "#listed li > .address")), ["/gone"]);
    assert!(!html.contains("NaN"));
}
