//! A link opens the very address that it names, and that view has what the link promised.

use std::collections::{BTreeMap, BTreeSet};

use scraper::{Html, Selector};

use super::{Answer, Served, attributes, exported, texts, with_query};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

const LOG: &str = "\
192.0.2.1 - - [01/Jan/2030:00:00:00 +0000] \"GET /two HTTP/1.1\" 404 0
192.0.2.1 - - [01/Jan/2030:00:00:01 +0000] \"GET /two HTTP/1.1\" 404 0
192.0.2.1 - - [01/Jan/2030:00:00:02 +0000] \"GET /wp-login.php HTTP/1.1\" 404 0
";

fn view(served: &Served, url: &str) -> Answer {
    served.get(&with_query("/page", "url", url))
}

/// A refreshed folder, in which each fault has a healthy neighbour.
fn folder(flags: &[&str]) -> Scratch {
    let home = "<title>Home</title><a href=about.html>About</a> <a href=/about>Us</a>
        <a href='%20about.html'>Spaced</a> <a href=about.html#téam>Team</a> <a href=about/>Folder</a>
        <a href=C%23.html#no>Sharp</a> <a href=two.html>Two</a> <a href='http://['>Junk</a>
        <img src=caf%C3%A9.png>";
    let files = [
        ("index.html", home),
        ("about.html", "<title>About</title>tea <a href=/>Home</a><a href=#x>Self</a>"),
        ("C#.html", "<title>Sharp</title><a href=/about>Us too</a>"),
        ("two.html", "<title>Two</title><link rel=canonical href=nowhere.html>"),
        (
            "shop/tea.html",
            "<h1>Not found</h1><a href=/about>Us</a><a href=http://localhost/>Dev</a>",
        ),
        (
            "shop/pot.html",
            "<link rel=alternate hreflang=en-UK href=tea.html><script type=application/ld+json>{</script>",
        ),
        ("lone.html", "<title>Two</title>"),
        (
            "two/index.html",
            "<title>Removed</title><a href=/two.html#old>Old</a><a href=/old.html>Old</a>",
        ),
        ("lone.html.html", "<title>Removed too</title>"),
    ];
    let scratch = Scratch::new();
    scratch.crawl_folder(&files, flags);
    std::fs::remove_dir_all(scratch.dir().join("site/two")).unwrap();
    std::fs::remove_file(scratch.dir().join("site/lone.html.html")).unwrap();
    scratch.ok(&["crawl"]);
    scratch.write("access.log", LOG);
    scratch.ok(&["import", "access.log"]);
    scratch
}

/// Likewise, on a server.
fn site() -> (Server, Scratch) {
    let home = links([
        "/about",
        "/about/",
        "/list",
        "/list?page=2",
        "/old",
        "/lost",
        "/loop",
        "/caf%C3%A9",
        "/old#no",
    ]);
    let server = Server::new(&[("/", &home), ("/about", "<a href=/>Home</a>"), ("/list", "tea")]);
    server.set("/list?page=2", Reply::status(404));
    for (from, to) in
        [("/old", "/older"), ("/older", "/about"), ("/lost", "/gone"), ("/loop", "/loop")]
    {
        server.set(from, Reply::redirect(to));
    }
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    scratch.write("access.log", LOG);
    scratch.ok(&["import", "access.log"]);
    (server, scratch)
}

/// Every view that links lead to from the overview, by its address. Each has to answer.
fn every_view(served: &Served) -> BTreeMap<String, Answer> {
    let (mut views, mut waiting) = (BTreeMap::new(), vec!["/".to_owned()]);
    while let Some(path) = waiting.pop() {
        if views.contains_key(&path) {
            continue;
        }
        let answer = served.get(&path);
        let hrefs = answer.hrefs("a").into_iter().filter(|it| it.starts_with('/'));
        // Another rank lists the same hits, and each word of the site has four.
        let hrefs = hrefs.filter(|it| !it.contains("&rank=") || it.contains("q=tea&"));
        waiting.extend(hrefs.map(|it| it.split('#').next().unwrap().to_owned()));
        views.insert(path, answer);
    }
    views
}

/// Each finding of an overview: its audit, its target's link and text, and its problem.
fn findings(overview: &str) -> Vec<[String; 4]> {
    let select = |selector| Selector::parse(selector).unwrap();
    let mut findings = Vec::new();
    for audit in Html::parse_document(overview).select(&select(".audit")) {
        let name = texts(&audit.html(), "summary strong")[0].to_lowercase();
        for item in audit.select(&select("li")).map(|it| it.html()) {
            let href = attributes(&item, "li > a", "href").pop().unwrap_or_default();
            let [target, problem] = ["li > a", "li > span"].map(|it| texts(&item, it).remove(0));
            findings.push([name.clone(), href, target, problem]);
        }
    }
    findings
}

#[test]
fn every_link_opens_the_address_that_it_names_with_its_findings() {
    let (_server, on_the_web) = site();
    for scratch in [folder(&[]), on_the_web] {
        let served = Served::new(&scratch);
        let views = every_view(&served);
        let mut named = BTreeSet::new();
        for (path, answer) in &views {
            assert!(!answer.body.contains("reached as"), "{path}");
            // The narrow list of pages to fix leaves out what all addresses begin with.
            let selector = ":is(a.address, td a)[href^='/page']:not(#pages a)";
            named.extend(answer.hrefs(selector).into_iter().zip(answer.texts(selector)));
        }
        assert!(named.len() > 12, "{named:?}");
        for (href, text) in named {
            let page = &views[&href];
            let mut names = page.texts("h1, .subtitle span.address");
            names.extend(page.text("h1").rsplit_once('#').map(|(_, it)| it.to_owned()));
            assert!(names.contains(&text), "{text} opens {names:?}");
        }

        let listed: Vec<_> = views.values().flat_map(|it| findings(&it.body)).collect();
        assert!(listed.len() > 8, "{listed:?}");
        for [audit, href, _, problem] in listed {
            let problems = views[&href].texts("#problems li");
            let wanted = format!("{audit} {problem}");
            assert!(problems.iter().any(|it| it.starts_with(&wanted)), "{href}: {problems:?}");
        }
        for id in attributes(&views["/"].body, ".audit", "id") {
            // Columns such as `Target` and `SameAs` name what is healthy.
            let (report, name) = (&views[&format!("/reports/{id}")], id.replace('-', " "));
            let faulty =
                if report.texts("th").get(1).is_some_and(|it| it == "Link") { 2 } else { 1 };
            for href in report.hrefs(&format!("td:nth-child(-n+{faulty}) a")) {
                assert!(views[&href].texts("#problems li .count").contains(&name), "{id}: {href}");
            }
        }
        for (change, selector) in
            [("new", "#problems li:has(.new)"), ("fixed", "#problems .passed")]
        {
            let list = format!(".changes.{change}");
            let audits = views["/"].texts(&format!("{list} small"));
            for (href, audits) in views["/"].hrefs(&format!("{list} a")).iter().zip(audits) {
                for audit in audits.split(", ") {
                    assert!(views[href].text(selector).contains(audit), "{change} {audit}: {href}");
                }
            }
        }
    }
}

#[test]
fn every_link_of_the_export_is_the_published_address_of_a_finding_or_a_page() {
    let base = "https://example.org/my%20docs/";
    let scratch = folder(&["--base-url", base]);
    let (html, served) = (exported(&scratch, "site.html"), Served::new(&scratch));
    let view_of = |href: &str| {
        // A suspect link is one that leaves the folder.
        let Some(name) = href.strip_prefix(base) else { return view(&served, href) };
        let (path, fragment) = name.split_at(name.find('#').unwrap_or(name.len()));
        let path = percent_encoding::percent_decode_str(path).decode_utf8().unwrap();
        view(&served, &format!("{path}{fragment}"))
    };
    let mut hrefs = BTreeSet::from_iter(attributes(&html, "a", "href"));
    hrefs.retain(|it| !it.starts_with('#') && !it.ends_with("%5B"));
    assert!(hrefs.contains(&format!("{base}C%23.html#no")), "{hrefs:?}");
    for href in hrefs {
        assert!(!view_of(&href).body.contains("reached as"), "{href}");
    }
    for [audit, href, target, problem] in findings(&html) {
        if target == "http://[" {
            assert_eq!(href, "");
        } else {
            assert!(
                view_of(&href).text("#problems").contains(&format!("{audit} {problem}")),
                "{href}"
            );
        }
    }
}

#[test]
fn a_broken_address_is_not_taken_for_its_healthy_neighbour() {
    let scratch = folder(&[]);
    let served = Served::new(&scratch);
    for (url, shown, from) in [
        ("about", "about", &["C#.html", "index.html", "shop/tea.html"][..]),
        (" about.html", "%20about.html", &["index.html"]),
    ] {
        let page = view(&served, url);
        assert_eq!(
            (page.text("h1"), page.text(".subtitle")),
            (shown.into(), "404 Not Found".into())
        );
        assert_eq!(page.texts("#in li > :first-child"), from);
    }
    assert_eq!(
        view(&served, "/about.html").text(".subtitle"),
        "about.html · reached as /about.html"
    );
}

#[test]
fn a_redirecting_address_shows_where_it_leads_and_what_links_to_it() {
    let (server, scratch) = site();
    let served = Served::new(&scratch);
    let old = view(&served, &server.at("/old"));
    assert!(server.local(old.texts(".subtitle"))[0].contains("Redirects to /older"));
    assert_eq!(server.local(old.texts("#in li > :first-child")), ["/"]);
    assert!(
        server.local(view(&served, &server.at("/older")).texts(".facts"))[0].ends_with("from /old")
    );
    let gone = view(&served, &server.at("/gone"));
    assert_eq!(server.local(gone.texts("#in .written a")), ["/lost"]);
}

#[test]
fn a_broken_anchor_shows_the_links_that_use_it() {
    let scratch = folder(&[]);
    let served = Served::new(&scratch);
    let rows = served.get("/reports/broken-anchors");
    let anchor = served.get(&rows.hrefs("tr:last-child td:last-child a")[0]);
    assert_eq!(anchor.text("h1"), "about.html#téam");
    assert_eq!(anchor.texts("#in .address"), ["index.html"]);
    assert_eq!(
        view(&served, "about.html").texts("#problems .address"),
        ["about.html#téam", "about.html#x"]
    );
}

#[test]
fn what_only_the_logs_or_the_last_refresh_know_has_a_view() {
    let scratch = folder(&[]);
    let served = Served::new(&scratch);
    let missed = served.get(&served.get("/reports/missing-hits").hrefs("td a")[0]);
    assert_eq!(missed.text("h1"), "two");
    assert!(missed.text(".subtitle").ends_with("Visitors asked for it 2 times and got 404."));
    assert!(!missed.body.contains("No audit finds fault"));
    assert!(view(&served, "two/index.html").text(".subtitle").contains("was removed"));
}

#[test]
fn addresses_are_shown_decoded_and_stay_exact() {
    let (server, scratch) = site();
    let served = Served::new(&scratch);
    let rows = served.get("/reports/broken-links");
    assert!(rows.texts("td a").contains(&server.at("/café")));
    assert_eq!(attributes(&rows.body, "td", "title"), [server.at("/caf%C3%A9")]);
    let page = view(&served, &server.at("/caf%C3%A9"));
    assert_eq!(server.local(page.texts("h1, .facts code")), ["/café", "/caf%C3%A9"]);
}

#[test]
fn a_link_is_nofollow_only_if_every_link_to_that_page_is() {
    let home = "<a href=/a rel=nofollow>A</a> <a href=/old>A</a>
                <a href=/b rel=nofollow>B</a> <a href=/b.png rel=nofollow><img src=/b.png></a>";
    let server = Server::new(&[("/", home), ("/a", "a"), ("/b", "b")]);
    server.set("/old", Reply::redirect("/a"));
    server.set("/b.png", Reply::file("image/png", "png"));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    let served = Served::new(&scratch);
    let ends = |path, list| {
        server.local(view(&served, &server.at(path)).texts(&format!("{list} li > :first-child")))
    };
    assert_eq!(ends("/", "#out"), ["/a", "/b nofollow", "/b.png nofollow"]);
    assert_eq!([ends("/a", "#in"), ends("/b.png", "#in")], [["/"], ["/ nofollow"]]);
}

#[test]
fn every_linking_page_is_a_click_or_two_away() {
    let scratch = Scratch::new();
    for number in 100..950 {
        scratch.write(&format!("site/{number}.html"), "<a href=gone.html>Gone</a>");
    }
    scratch.crawl_folder(&[], &[]);
    let html = exported(&scratch, "site.html");
    assert_eq!(texts(&html, ".audit[open] small .address").len(), 850);

    let served = Served::new(&scratch);
    let first = served.get(&served.get("/").hrefs(".audit small a[href$='#from-broken-links']")[0]);
    assert_eq!(first.texts("#from-broken-links .address").len(), 850);
    assert_eq!(first.texts("#in .paging li"), ["1", "2", "3", "9"]);
    let last = served.get(&first.hrefs("#in .paging li a")[3]);
    assert_eq!(last.text("#in .paging span"), "801–850 of 850");
    assert_eq!(last.texts("#in .address").last().unwrap(), "949.html");
}

#[test]
fn a_long_text_is_shown_to_its_end() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &format!("{} last", "thé ".repeat(30_000)))], &[]);
    let served = Served::new(&scratch);
    let rest = served.get(&view(&served, "index.html").hrefs("#text [rel=next]")[0]);
    assert!(rest.text("[open] .fulltext").ends_with("thé last"));
}

#[test]
fn a_link_is_listed_with_its_place_and_its_address_as_written() {
    let home = "<link rel=stylesheet href=site.css><a href=a.html>Menu</a>\n\
                <p><a href='./a.html#no'>Section</a>\n<a href='x/../gone.html'>Gone</a>";
    let files =
        [("index.html", home), ("a.html", "tea"), ("site.css", "\np { background: url(no.png) }")];
    let scratch = Scratch::new();
    scratch.crawl_folder(&files, &[]);
    let (served, html) = (Served::new(&scratch), exported(&scratch, "site.html"));
    for (url, link) in [
        ("gone.html", "index.html Gone x/../gone.html line 3:1"),
        ("a.html#no", "index.html Section ./a.html#no line 2:4"),
    ] {
        assert_eq!(view(&served, url).texts("#in li"), [link]);
        assert!(texts(&html, ".audit small").contains(&format!("from {link}")), "{url}");
    }
    assert_eq!(view(&served, "no.png").texts("#in li"), ["site.css asset no.png line 2:17"]);
    assert_eq!(view(&served, "site.css").texts("#out li > :first-child"), ["no.png broken"]);
}

#[test]
fn a_link_is_listed_with_its_different_texts() {
    let home =
        ["One", "Two", "One", "Three", "Four", "Five"].map(|it| format!("<a href=a.html>{it}</a>"));
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &home.concat()), ("a.html", "tea")], &[]);
    let page = view(&Served::new(&scratch), "a.html");
    assert!(page.text("#in .written").starts_with("One Two Three and 2 more"));
}
