//! Search, the view of a page and the reports, and how the server starts and stops.

use std::process::Stdio;
use std::sync::{Arc, Barrier};
use std::time::Duration;

use super::{Running, Served, hostile_site};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

#[test]
fn search_ranks_by_best_unless_told_otherwise() {
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    for (parameter, rank) in
        [("", "best"), ("relevance", "relevance"), ("freq", "freq"), ("links", "links")]
    {
        let rows = scratch.rows(&["search", "beijing", "--rank", rank]);
        let urls: Vec<&str> = rows.iter().filter_map(|row| row.split('|').next()).collect();
        let page = served.get(&format!("/search?q=Beijing&rank={parameter}"));
        assert_eq!(page.texts(".hits .address"), urls, "{rank}");
        assert!(page.hrefs(".segments [aria-current]")[0].ends_with(rank));
    }
    let marks = served.get("/search?q=beij*&rank=relevance").texts(".snippet mark");
    assert!(!marks.is_empty() && marks.iter().all(|it| it == "Beijing"), "{marks:?}");
}

#[test]
fn a_hit_opens_its_page_at_the_section_and_a_mended_word_is_named() {
    let scratch = Scratch::new();
    let page =
        "<title>Tea</title><h2 id=a>History</h2><p>Old.<h2 id='b c'>Brewing</h2><p>Use water.";
    scratch.crawl_folder(&[("tea.html", page)], &["--base-url", "https://example.org/"]);
    let served = Served::new(&scratch);
    let page = served.get("/search?q=how+much+watter");
    let opened = served.get(&page.hrefs(".hits h2 a").concat());
    assert_eq!(opened.text("mark:has(#crawlite-match)"), "water");
    assert_eq!(opened.hrefs(".actions a")[1], "https://example.org/tea.html#b%20c");
    assert_eq!(page.text(".hits h2"), "Tea › Brewing");
    assert_eq!(page.texts(".snippet mark"), ["water"]);
    assert_eq!(page.text(".remark"), "Searched for 'water' instead of 'watter'.");
}

#[test]
fn a_search_without_results_says_what_to_try() {
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    let near = served.get("/search?rank=freq&q=Chicago+Bejing").hrefs(".empty a");
    assert_eq!(near, ["/search?rank=freq&q=Chicago+beijing", "/search?q=Chicago+Bejing&rank=best"]);
    assert!(served.get("/search?q=zzzzzz&rank=freq").text(".empty").contains("Try fewer words"));
    assert!(served.get("/search?q=zzzzzz").text(".empty").contains("Try other words"));
    assert!(
        served
            .gives(400, "/search?q=NOT+a&rank=freq")
            .text("[role=alert]")
            .contains("only narrows")
    );
    assert!(served.gives(400, "/search?q=a&rank=x").text("[role=alert]").contains("relevance"));
}

#[test]
fn following_next_shows_every_row_once() {
    let names: Vec<String> = (100..230).map(|number| format!("{number}.html")).collect();
    let files: Vec<_> = names.iter().map(|it| (it.as_str(), "tea <a href=hub.html></a>")).collect();
    let scratch = Scratch::new();
    scratch.write("site/hub.html", links(&names));
    scratch.crawl_folder(&files, &[]);
    let served = Served::new(&scratch);
    for (first, list, item) in [
        ("/search?q=tea&rank=freq", "main", ".hits .address"),
        ("/reports/pages-with?arg=Tea", "main", "td"),
        ("/sql?q=SELECT+Url+FROM+Keywords+ORDER+BY+1", "main", "td"),
        ("/page?url=hub.html", "#in", ".links li > :first-child"),
        ("/page?url=hub.html", "#out", ".links li > :first-child"),
    ] {
        let (mut seen, mut next, mut pages) = (Vec::new(), Some(first.to_owned()), 0);
        while let Some(path) = next {
            let page = served.get(&path);
            seen.extend(page.texts(&format!("{list} {item}")));
            next = page.hrefs(&format!("{list} [rel=next]")).pop();
            pages += 1;
        }
        assert!(seen == names && pages > 1, "{first}: {pages} pages of {seen:?}");
    }
    let beyond = served.get("/reports/pagerank?p=18446744073709551615");
    assert_eq!(beyond.hrefs("[rel=prev]"), ["/reports/pagerank?p=2"]);
    assert_eq!(served.get("/reports/pagerank?p=-1").text(".paging span"), "1–100 of 131");
}

#[test]
fn a_page_shows_its_links_key_terms_and_problems() {
    let server = Server::new(&[
        ("/", "<title>Home</title>tea <a href=/old>Brewing guide</a>"),
        ("/guide", "<title>Guide</title>tea oolong oolong <a href=/>Home</a><img src=/gone.png>"),
    ]);
    server.set("/old", Reply::redirect("/guide"));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    let served = Served::new(&scratch);

    let page = served.get("/page?url=/old");
    assert_eq!(page.text("h1"), "Guide");
    assert_eq!(
        page.hrefs(".heading .button"),
        [super::with_query("/read", "url", &server.at("/guide")), server.at("/guide")]
    );
    assert_eq!(server.local(page.texts("#in :is(a, q)")), ["/", "Brewing guide", "/old"]);
    assert_eq!(server.local(page.texts("#out :is(a, q)")), ["/", "Home"]);
    assert_eq!(page.texts(".chips a"), ["oolong"]);
    assert_eq!(
        server.local(page.texts(".found li")),
        [
            "broken links /gone.png 404 Not Found Linked as /gone.png line 1:57",
            "image problems /gone.png no alt Linked as /gone.png line 1:57",
            "description problems its description is missing",
            "heading problems no h1",
        ]
    );

    let image = served.get(&page.hrefs("#problems .address")[0]);
    assert_eq!(server.local(image.texts("#in a")), ["/guide"]);
    assert!(image.text(".facts").starts_with("Status 404 Not Found"));
    assert!(served.gives(404, "/page?url=nowhere").text("main").contains("no page 'nowhere'"));
}

#[test]
fn every_report_shows_its_sql_and_the_rows_of_the_command_line() {
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    let listed = served.get("/reports").hrefs(".catalogue a");
    for report in crawlite::Report::all() {
        let path = format!("/reports/{}", report.name());
        let argument = match report.argument() {
            Some("WORD") => "Paris",
            Some("PAGE") => "one.html",
            _ => "",
        };
        let mut command = vec!["report", report.name(), "-f", "csv", argument];
        command.retain(|it| !it.is_empty());
        let csv = scratch.ok(&command).stdout;
        let page = served.get(&format!("{path}?arg={argument}"));
        assert!(listed.contains(&path));
        assert_eq!(page.text("pre"), report.sql().split_whitespace().collect::<Vec<_>>().join(" "));
        assert_eq!(served.get(&format!("{path}.csv?arg={argument}")).body, csv);
        assert_eq!(page.texts("tbody tr").len(), csv.lines().count() - 1, "{path}");
        match &page.hrefs(".source a")[..] {
            [sql_box] => assert_eq!(served.get(sql_box).texts("td"), page.texts("td"), "{path}"),
            // Its SQL needs the findings that only a report is given.
            _ => assert!(["finding-changes", "lost-addresses", "trends"].contains(&report.name())),
        }
    }
}

#[test]
fn a_report_asks_for_what_it_lacks() {
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    assert!(served.get("/reports/freq-rank").text(".empty").starts_with("Type a word"));
    assert!(served.get("/reports/words?arg=on.html").text(".notice").contains("mean one.html?"));
    assert!(served.gives(400, "/reports/deep-pages?arg=x").text(".notice").contains("number"));
    assert!(served.gives(400, "/reports/words.csv").text("main").contains("needs a page"));
    assert!(served.gives(404, "/reports/orphan").text("main").contains("mean orphans?"));
    assert_eq!(served.gives(404, "/reports/%FF/x").text("h1"), "Not found");
}

#[test]
fn a_download_is_safe_to_open_in_a_spreadsheet() {
    let scratch = hostile_site();
    let file = Served::new(&scratch).get("/sql.csv?q=SELECT+Title+FROM+Pages+WHERE+Url+GLOB+'f*'");
    assert_eq!(file.body, "Title\n'=1+1\n");
    assert_eq!(file.headers["content-disposition"], "attachment; filename=\"query.csv\"");
}

#[test]
fn it_follows_a_running_crawl_and_lets_it_end_as_one_file() {
    let server = Server::new(&[("/", &links(["/a", "/b"])), ("/a", "alpha")]);
    let gate = Arc::new(Barrier::new(2));
    let waiting = gate.clone();
    server.on("/b", move |_| {
        waiting.wait();
        Reply::html("beta")
    });
    let scratch = Scratch::new();
    let mut command = scratch.command(&["crawl", &server.url, "--timeout", "600"]);
    let mut crawl = Running(command.stderr(Stdio::null()).spawn().unwrap());
    while !scratch.run_with_input(&["search", "alpha"], "").stdout.contains("/a") {
        assert!(crawl.0.try_wait().unwrap().is_none(), "the crawl ended early");
        std::thread::sleep(Duration::from_millis(100));
    }

    let served = Served::new(&scratch);
    let during = served.get("/");
    assert!(during.text(".notice").contains("partial"));
    assert_eq!(during.texts(".tile strong")[0], "2");
    assert_eq!(server.local(served.get("/page?url=/a").texts("#in a")), ["/"]);

    gate.wait();
    assert!(crawl.0.wait().unwrap().success());
    let after = served.get("/");
    assert_eq!(
        (after.text(".notice").as_str(), after.texts(".tile strong")[0].as_str()),
        ("", "3")
    );
    assert_eq!(scratch.files(), ["web.db"]);
    assert_eq!(scratch.sql("PRAGMA journal_mode"), ["delete"]);
}

#[test]
fn it_says_why_it_cannot_start_or_answer() {
    assert!(
        Scratch::new().error(&["serve", "--port", "0"]).contains("there is no crawl in web.db")
    );
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    let port = served.url.rsplit(':').next().unwrap();
    assert!(scratch.error(&["serve", "--port", port]).contains("choose another with --port"));
    std::fs::remove_file(scratch.dir().join("web.db")).unwrap();
    assert!(served.gives(503, "/").text("main").contains("no crawl in web.db"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_it() {
    let scratch = Scratch::sample();
    let mut served = Served::new(&scratch);
    crate::support::interrupt(&served.process.0);
    assert_eq!(served.process.0.wait().unwrap().code(), Some(130));
}
