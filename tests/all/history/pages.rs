//! What counts as a change of a page, and the table of all pages.

use super::{history, page};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

/// The history's fields and values after `index.html` is edited. `diff` has to say the same.
fn changes(before: &str, after: &str, flags: &[&str]) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", before), ("a.html", "A"), ("b.html", "B")], flags);
    std::fs::copy(scratch.dir().join("web.db"), scratch.dir().join("old.db")).unwrap();
    scratch.crawl_folder(&[("index.html", after)], flags);
    let rows = history(&scratch);
    let diff = scratch.run_with_input(&["diff", "old.db", "-f", "tsv", "--raw"], "").stdout;
    let mut diff: Vec<_> =
        diff.lines().skip(1).map(|row| format!("2|{}", row.replace('\t', "|"))).collect();
    diff.sort();
    assert_eq!(rows, diff);
    let summary = scratch.rows(&["report", "changes"]);
    assert_eq!(summary, Vec::from_iter(rows.first().map(|_| "index.html|changed")));
    rows.iter().map(|row| row.replace("2|index.html|changed|", "")).collect()
}

#[test]
fn menus_tokens_and_the_order_of_links_are_no_change() {
    let version = |menu, token: &str, order: [&str; 2]| {
        let main = format!(
            "Tea <a href={}>More</a> <a href={}>More</a> <div id=box-{token}>x</div>\
             <a href='a.html?_wpnonce={token}'>Buy</a> <img src=cup-{token}.png alt=Cup>",
            order[0], order[1]
        );
        format!("<meta name=csrf-token content={token}><meta name=generator content='CMS {menu}'>")
            + &page("Tea", &main, &format!("<a id={menu} href={menu}.html>{menu}</a>"))
    };
    let old = version("a", "65a8f3c2b1e4d", ["a.html", "b.html"]);
    assert_eq!(changes(&old, &version("b", "65b01d77a09c2", ["b.html", "a.html"]), &[]), [""; 0]);
}

#[test]
fn each_field_of_the_main_text_has_a_row() {
    let text = |main| page("Tea", main, "");
    let heading = |id| format!("<h2 id={id}>Green <a href=#{id}>¶</a></h2>");
    for (before, after, expected) in [
        ("Costs 3 euros", "Costs 4 euros", "Text|Costs 3 euros|Costs 4 euros"),
        ("See <a href=a.html>it</a>", "See <a href=b.html>it</a>", "Links|a.html|b.html"),
        ("See <a href=a.html#x>it</a>", "See <a href=a.html#y>it</a>", "Links|a.html#x|a.html#y"),
        (&heading("green"), &heading("sencha"), "Anchors|green|sencha"),
        ("<p id=note>Hot", "<p>Hot", "Anchors|note|"),
    ] {
        assert_eq!(changes(&text(before), &text(after), &[]), [expected]);
    }
}

#[test]
fn metadata_and_extracted_fields_go_by_their_names() {
    let version = |lang, image, price| {
        format!("<html lang={lang}><meta property=og:image content={image}>")
            + &page("Tea", "Green", &format!("<b>{price}</b>"))
    };
    assert_eq!(
        changes(&version("en", "a.png", 3), &version("de", "b.png", 4), &["--extract", "price=b"]),
        ["Lang|en|de", "og:image|a.png|b.png", "price|3|4"]
    );
    let hidden = "<meta name=robots content=noindex>Green";
    assert_eq!(changes("Green", hidden, &[]), ["Indexable|1|0"]);
    let stub = |to| format!("<meta http-equiv=refresh content='0;url={to}'>");
    assert_eq!(changes(&stub("a.html"), &stub("b.html"), &[]), ["Links|a.html|b.html"]);
}

#[test]
fn what_other_options_make_of_a_page_is_no_change() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &page("Tea", "Green <b>3</b>", ""))], &[]);
    scratch.crawl_folder(&[], &["--extract", "price=b", "--ignore-text", "b"]);
    scratch.crawl_folder(&[], &["--replace"]);
    let with_footer = page("Tea", "Green <b>3</b>", "Today");
    scratch.crawl_folder(&[("index.html", &with_footer)], &["--ignore-text", "b"]);
    assert_eq!(history(&scratch), [""; 0]);
}

#[test]
fn statuses_and_linked_files_have_a_history() {
    let server =
        Server::new(&[("/", &links(["/a", "/b", "/menu.pdf", "/list.pdf"])), ("*", "Tea")]);
    server.set("/menu.pdf", Reply::file("application/pdf", "one"));
    server.set("/list.pdf", Reply::file("application/pdf", "one"));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url, "--retries", "0"]);
    server.set("/a", Reply::status(503));
    server.set("/b", Reply::status(403).with("cf-mitigated", "challenge"));
    server.set("/menu.pdf", Reply::file("application/pdf", "longer"));
    server.set("/list.pdf", Reply::status(404));
    scratch.ok(&["crawl"]);
    assert_eq!(
        server.local(history(&scratch)),
        [
            "2|/a|changed|Status|200|503",
            "2|/list.pdf|changed|Status|200|404",
            "2|/menu.pdf|changed|Bytes|3|6"
        ]
    );
    assert_eq!(server.local(scratch.rows(&["report", "changes"])), ["/a|changed"]);
}

#[test]
fn a_linked_file_of_an_unknown_type_changes_by_its_size() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "<a href=kit.xyz>Kit</a>"), ("kit.xyz", "1")], &[]);
    scratch.crawl_folder(&[("kit.xyz", "123")], &[]);
    assert_eq!(history(&scratch), ["2|kit.xyz|changed|Bytes|1|3"]);
}

#[test]
fn a_listed_address_that_lands_elsewhere_has_changed() {
    let server = Server::new(&[("*", "Tea")]);
    server.set("/old", Reply::redirect("/a"));
    let scratch = Scratch::new();
    scratch.write("list.txt", ["/old", "/a", "/b"].map(|path| server.at(path)).join("\n"));
    scratch.ok(&["crawl", "--list", "list.txt"]);
    server.set("/old", Reply::redirect("/b"));
    scratch.ok(&["crawl"]);
    assert_eq!(
        server.local(history(&scratch)),
        ["2|/old|changed|Status|302 to /a (200)|302 to /b (200)"]
    );
}

#[test]
fn a_page_that_is_gone_keeps_its_history_and_the_crawls_are_dated() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "Home")], &[]);
    scratch.crawl_folder(&[("tea/index.html", "Tea")], &[]);
    std::fs::remove_dir_all(scratch.dir().join("site/tea")).unwrap();
    scratch.crawl_folder(&[("index.html", "Welcome")], &[]);
    let rows = ["3|tea/index.html|removed|||", "2|tea/index.html|added|||"];
    assert_eq!(scratch.rows(&["report", "history", "/tea/"]), rows);
    let day = &scratch.sql("SELECT date(FinishedAt) FROM Crawls WHERE Id = 3")[0];
    assert!(
        scratch.ok(&["report", "history", "/tea/"]).stderr.contains(&format!("crawl 3 on {day}"))
    );
    let unknown = scratch.ok(&["report", "history", "coffee.html", "-f", "csv"]);
    assert!(
        unknown.stdout.lines().count() == 1 && unknown.stderr.contains("no page 'coffee.html'")
    );
}

#[test]
fn the_table_of_pages_tells_links_in_menus_from_those_in_text() {
    let scratch = Scratch::new();
    let home = "<header><h1>Shop</h1></header>".to_owned()
        + &page("Home", "<a href=tea.html>Green tea</a>", "");
    let tea = "<header><h1>Shop</h1></header>".to_owned() + &page("Tea", "<h1>Tea</h1>Hot", "");
    scratch.crawl_folder(&[("index.html", &home), ("tea.html", &tea)], &[]);
    assert_eq!(
        scratch.rows(&["report", "pages"]),
        ["index.html|Home|Shop|1|0|2|1|0|1|0.5", "tea.html|Tea|Tea|1|1|2|1|1|1|0.5"]
    );
}

#[test]
fn a_crawl_is_no_visitor() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "Home")], &[]);
    let line = |path, status, agent| {
        format!(
            "192.0.2.1 - - [16/Mar/2026:11:52:54 +0000] \"GET {path} HTTP/1.1\" {status} 1 \"-\" \"{agent}\"\n"
        )
    };
    let lines = ["Firefox/140.0", "crawlite/0.2.0"]
        .map(|agent| line("/", 200, agent) + &line("/x", 404, agent));
    scratch.write("access.log", lines.concat() + &line("/y", 404, "crawlite/0.2.0"));
    scratch.ok(&["import", "access.log"]);
    assert_eq!(scratch.rows(&["report", "hits"]), ["index.html|1|0"]);
    assert_eq!(scratch.rows(&["report", "missing-hits"]), ["x|1"]);
}

#[test]
fn an_address_with_a_new_nonce_is_the_same_address() {
    let server = Server::new(&[("*", "Done")]);
    let scratch = Scratch::new();
    for nonce in ["a1", "b2"] {
        server.set("/", Reply::html(links([format!("/act?x=1&amp;_wpnonce={nonce}")])));
        scratch.ok(&["crawl", &server.url]);
    }
    assert_eq!((history(&scratch), scratch.rows(&["report", "changes"])), (vec![], vec![]));
}
