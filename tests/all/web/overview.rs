//! The totals, findings, charts, word cloud and link graph.

use std::time::{Duration, SystemTime};

use super::Served;
use crate::support::Scratch;
use crate::support::server::{Server, links};

#[test]
fn the_sample_site_has_its_totals_words_and_links() {
    let scratch = Scratch::sample();
    let page = Served::new(&scratch).get("/");
    assert_eq!(page.texts(".tile strong"), ["5", "8", "47", "0"]);
    assert_eq!(page.texts(".cloud a"), ["paris", "beijing", "nairobi", "chicago", "bogota"]);
    for drawing in [".ring", ".column"] {
        assert_eq!(page.hrefs(&format!("{drawing} .node")).len(), 5);
        assert_eq!(page.texts(&format!("{drawing} .edges path")).len(), 8);
    }
}

#[test]
fn findings_are_grouped_and_each_bar_leads_to_its_rows() {
    let scratch = Scratch::new();
    let files = [
        ("index.html", "<title>Home</title><a href=a.html>A</a><a href=A.html>Big</a>"),
        ("a.html", "<title>A</title><a href=A.html>Again</a><a href=index.html#no>Up</a>"),
        ("lone.html", "<title>Lone</title><a href=a.html>A</a>"),
    ];
    scratch.crawl_folder(&files, &[]);
    let served = Served::new(&scratch);
    let page = served.get("/");
    let audits = [
        "Broken links",
        "Broken anchors",
        "Orphans",
        "Unreachable",
        "Description problems",
        "Heading problems",
    ];
    assert_eq!(page.texts(".audit strong"), audits);
    assert_eq!(
        page.texts(".audit li")[0],
        "A.html 404 Not Found Likely fix: a.html \
         from a.html Again A.html line 1:17 from index.html Big A.html line 1:40"
    );
    let bars = page.texts(".bars a");
    assert_eq!(bars, ["200 OK 3", "404 Not Found 1", "Start 1", "1 click 1", "Unreachable 1"]);
    for (bar, href) in bars.iter().zip(page.hrefs(".bars a")) {
        assert!(bar.ends_with(&format!(" {}", served.get(&href).texts("tbody tr").len())), "{bar}");
    }
}

#[test]
fn the_cloud_has_no_stop_words_whatever_language_the_page_claims() {
    for (lang, text, wanted) in [
        ("", "The die is in a box and it was not on the table, as of 1999", "box die table"),
        ("en", "Der Tee ist in der Kanne und die Tasse auf dem Tisch", "kanne tasse tee tisch"),
        ("de-AT", "Tee und Kaffee", "kaffee tee"),
        ("ja", "これは東京の図書館です。私は本を読んでいます。", "図書館 東京"),
        (
            "",
            "The tea is in a pot and it was on. Der Tee ist auf dem Herd und nicht hier",
            "herd pot tea tee",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.crawl_folder(&[("index.html", &format!("<html lang='{lang}'>{text}"))], &[]);
        let mut words = Served::new(&scratch).get("/").texts(".cloud a");
        words.sort();
        assert_eq!(words.join(" "), wanted);
    }
}

#[test]
fn a_large_site_is_drawn_by_its_leading_pages_without_what_all_repeat() {
    let scratch = Scratch::new();
    for number in 0..60 {
        let links = links(["hub.html".to_owned(), format!("{}.html", number % 19)]);
        let topic = if number % 2 == 0 { "oolong" } else { "" };
        let page = format!("<title>{number} | Acme</title>{topic} copyright {links}");
        scratch.write(&format!("site/{number}.html"), page);
    }
    scratch.crawl_folder(&[("hub.html", "<title>Hub | Acme</title>")], &[]);
    let page = Served::new(&scratch).get("/");
    let labels = page.texts(".ring text");
    assert_eq!((labels.len(), labels[0].as_str()), (20, "0 0.html"));
    assert_eq!(page.texts(".ring .hub text"), ["Hub hub.html"]);
    assert!(page.text(".graph .caption").starts_with("The 20 leading pages of 61."));
    assert_eq!(page.texts(".cloud a"), ["hub", "oolong"]);
}

#[test]
fn a_kept_overview_gives_way_to_a_change() {
    let scratch = Scratch::sample();
    let file = std::fs::File::options().write(true).open(scratch.dir().join("web.db")).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    let served = Served::new(&scratch);
    assert_eq!(served.get("/").texts(".tile strong")[1], "8");
    scratch.ok(&["sql", "--write", "DELETE FROM Hyperlinks WHERE Url = 'one.html'"]);
    assert_eq!(served.get("/").texts(".tile strong")[1], "6");
}

#[test]
fn a_file_with_tables_and_no_crawl_says_how_to_make_one() {
    let scratch = Scratch::new();
    scratch.write("prices.csv", "Tea,Price\noolong,3\n");
    scratch.ok(&["import", "prices.csv"]);
    let served = Served::new(&scratch);
    assert!(served.get("/").text(".empty").contains("crawlite crawl SOURCE"));
    assert_eq!(served.get("/search?q=oolong").hrefs(".empty a"), ["/sql"]);
    let table = served.get("/sql").hrefs(".tables a").pop().unwrap();
    assert_eq!(served.get(&table).texts("td"), ["oolong", "3"]);
}

#[test]
fn imported_pages_pass_no_audit_that_needs_a_request_and_are_named_by_address() {
    let scratch = Scratch::new();
    let tables = "CREATE TABLE Hyperlinks (Url, Link); CREATE TABLE Keywords (Url, Word, Freq);
                  INSERT INTO Hyperlinks VALUES ('a', 'b'), ('b', 'a'), ('a', 'nowhere');";
    let plain = rusqlite::Connection::open(scratch.dir().join("plain.db")).unwrap();
    plain.execute_batch(tables).unwrap();
    scratch.ok(&["import", "plain.db"]);
    let page = Served::new(&scratch).get("/");
    assert_eq!(page.text(".passed"), "Passed: orphans, dead ends");
    assert!(page.texts(".unchecked li")[0].starts_with("Its pages were imported, not requested"));
    assert_eq!(page.texts(".tile")[3], "Errors – not checked");
    assert_eq!(page.texts(".ring text"), ["a", "b"]);
}

#[test]
fn a_refused_body_is_not_charted_as_a_success() {
    let server = Server::new(&[("/", &links(["big"])), ("/big", &"x".repeat(2000))]);
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url, "--max-body", "1kB"]);
    let served = Served::new(&scratch);
    let page = served.get("/");
    assert_eq!(page.texts(".bars a"), ["200 OK 1", "Too large 1", "Start 1"]);
    for href in page.hrefs(".bars a") {
        assert_eq!(served.get(&href).texts("tbody tr").len(), 1, "{href}");
    }
}

#[test]
fn a_site_of_one_page_is_told_so_and_not_drawn() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "tea")], &[]);
    let page = Served::new(&scratch).get("/");
    assert_eq!(page.texts(".tile")[0], "Pages 1 of 1 address");
    assert!(
        page.texts(".node").is_empty() && page.text("main").contains("One page makes no graph")
    );
}

#[test]
fn right_to_left_text_sets_its_own_direction() {
    let (scratch, hello) = (Scratch::new(), "שלום עולם!");
    let home = format!("<title>{hello}</title>tea <a href=gone.html>{hello}</a>");
    scratch.crawl_folder(&[("index.html", &home)], &[]);
    let served = Served::new(&scratch);
    for (path, element) in [
        ("/", "q[dir=auto]"),
        ("/page?url=index.html", ".links q[dir=auto]"),
        ("/search?q=tea", ".hits h2 bdi"),
        ("/reports/broken-links", "td:last-child bdi"),
    ] {
        assert_eq!(served.get(path).texts(element), [hello], "{path}");
    }
}
