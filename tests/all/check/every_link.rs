//! A finding names every link at fault.

use serde_json::{Value, json};

use super::site;
use crate::support::Scratch;

/// Each finding of `check site`, as its target and the places of its links. A stored crawl, which
/// keeps more, must give the same.
#[track_caller]
fn places(scratch: &Scratch, flags: &[&str]) -> Vec<String> {
    let check =
        |more: &[&str]| scratch.exits(1, &[&["check", "-f", "json"], flags, more].concat()).stdout;
    let shown = check(&["site"]);
    assert_eq!(shown, check(&["site", "--db", "kept.db"]));
    let place = |link: &Value| format!(" {}:{}", link["Page"].as_str().unwrap(), link["Line"]);
    let line = |finding: &Value| {
        let links = finding["Links"].as_array().unwrap();
        assert_eq!(finding["Count"], links.len());
        finding["Target"].as_str().unwrap().to_owned()
            + &links.iter().map(place).collect::<String>()
    };
    serde_json::from_str::<Vec<Value>>(&shown).unwrap().iter().map(line).collect()
}

#[test]
fn each_link_has_its_own_place_text_and_spelling() {
    let scratch = site(&[(
        "d/a.html",
        "<a href=../gone>One</a>\n\n <a href='/gone#x'>Two</a><img src=../gone alt=3>",
    )]);
    let shown = scratch.exits(1, &["check", "site", "-f", "jsonl"]).stdout;
    let link = |line, col, href, text| json!({"Page": "d/a.html", "Line": line, "Col": col, "Href": href, "Text": text, "Edit": null});
    let expected =
        [link(1, 1, "../gone", "One"), link(3, 2, "/gone#x", "Two"), link(3, 27, "../gone", "3")];
    assert_eq!(serde_json::from_str::<Value>(&shown).unwrap()["Links"], json!(expected));
    let csv = scratch.exits(1, &["check", "site", "-f", "csv"]).stdout;
    assert!(
        csv.starts_with("Audit,Target,Problem,Fix,Count,Pages,Texts,Links")
            && csv.contains(r#""[{""Page"":"#)
    );
}

#[test]
fn anchors_stylesheets_and_redirects_name_every_link() {
    let index = "<a href=b.html#no></a>\n<a href=b.html#yes></a>\n<a href='old#no:~:text=x'></a>\n<a href=old></a>\n\
                 <a href=#own></a>\n<a href=#own></a><link rel=stylesheet href=s.css>";
    let scratch = site(&[
        ("a.html", index),
        ("b.html", "<p id=yes>"),
        ("s.css", "a{b:url(x.png)}\nb{b:url(x.png)}"),
        ("_redirects", "/old /b.html 301"),
    ]);
    let expected = [
        "x.png s.css:1 s.css:2",
        "a.html#own a.html:5 a.html:6",
        "b.html#no a.html:1 a.html:3",
        "old a.html:3 a.html:4",
    ];
    assert_eq!(places(&scratch, &["broken-links", "broken-anchors", "redirects"]), expected);
}

#[test]
fn only_the_links_that_have_the_fault_are_named() {
    let page = "<img src=i.png alt=A>\n<img src=i.png>\n<img src=i.png>\n\
                <a href=http://cdn.test/j.png>\n<img src=http://cdn.test/j.png alt>\n<img src=http://cdn.test/j.png alt>\n\
                <meta property=og:image content=http://cdn.test/j.png></a>\n\
                <a href=a.html></a>\n<a href=http://own.test/a.html></a>\n<a href=http://own.test/a.html></a>\n\
                <a href=mailto:></a>\n<a href=mailto:></a>";
    let scratch = site(&[("a.html", page), ("i.png", "")]);
    let flags =
        ["image-problems", "insecure-links", "suspect-links", "--base-url", "https://own.test/"];
    let expected = [
        "i.png a.html:2 a.html:3",
        "http://cdn.test/j.png a.html:5 a.html:6",
        "http://own.test/a.html a.html:9 a.html:10",
        "mailto: a.html:11 a.html:12",
    ];
    assert_eq!(places(&scratch, &flags), expected);
}

#[test]
fn an_image_at_the_sites_own_http_address_is_an_asset_each_time_and_one_tag_is_one_link() {
    let image = "<img src=http://own.test/i.png srcset='http://own.test/i.png 2x' alt=I>\n";
    let scratch = site(&[("a.html", &image.repeat(2)), ("i.png", "")]);
    let found = places(&scratch, &["insecure-links", "--base-url", "https://own.test/"]);
    assert_eq!(found, ["http://own.test/i.png a.html:1 a.html:2"]);
    let rows = scratch.rows(&["--db", "kept.db", "report", "insecure-links"]);
    assert_eq!(rows, ["a.html|http asset|http://own.test/i.png"]);
}

#[test]
fn a_line_of_an_included_file_is_one_links_only() {
    let link = "<a href=gone.html>notes</a>";
    let scratch = site(&[("a.html", &format!("<nav>{link}</nav>\n{link}"))]);
    scratch.write("docs/part.md", "[notes](gone.md)");
    let shown = scratch.exits(1, &["check", "site", "--source-dir", "docs"]).stdout;
    assert!(
        shown.matches("edit ").count() == 1
            && shown.contains("2:1 \"notes\" -> gone.html\n        edit"),
        "{shown}"
    );
}

#[test]
fn thousands_of_findings_keep_their_own_links() {
    let links = (0..2500).map(|n| format!("<a href={n:04}></a>\n<a href={n:04}></a>\n"));
    let scratch = site(&[("a.html", &links.collect::<String>())]);
    let expected = (0..2500).map(|n| format!("{n:04} a.html:{} a.html:{}", 2 * n + 1, 2 * n + 2));
    assert_eq!(places(&scratch, &[]), Vec::from_iter(expected));
}

#[test]
fn an_undefined_reference_is_named_each_time() {
    let scratch = site(&[("a.md", "[one][nope]\n\n[one][nope]\n")]);
    assert_eq!(
        places(&scratch, &["suspect-links", "--read", "markdown"]),
        ["[one][nope] a.md:1 a.md:3"]
    );
}

#[test]
fn each_link_gets_its_own_line_to_edit_and_the_menu_none() {
    let link = "<a href=gone.html>notes</a>";
    let scratch = site(&[(
        "a.html",
        &format!("<nav>{link}</nav><main>{link}<a href=gone.html>more</a>{link}</main>"),
    )]);
    scratch.write("docs/a.md", "[notes](gone.md)\n\n[more](gone.md)\n\n[notes](gone.md)\n");
    let shown = scratch.exits(1, &["check", "site", "--source-dir", "docs", "-f", "jsonl"]).stdout;
    let finding: Value = serde_json::from_str(&shown).unwrap();
    let edits = Value::from_iter(
        finding["Links"].as_array().unwrap().iter().map(|link| link["Edit"].clone()),
    );
    assert_eq!(edits, json!([null, "docs/a.md:1:1", "docs/a.md:3:1", "docs/a.md:5:1"]));
}

#[test]
fn where_output_is_cut_the_menus_come_last() {
    let menu = format!("<nav>{}</nav>", "<a href=gone.html></a>".repeat(6000));
    let scratch = site(&[
        ("a.html", &menu),
        ("y.html", "<a href=gone.html>text</a>"),
        ("z.html", "<a href=rare.html></a>"),
    ]);
    let shown = scratch.exits(1, &["check", "site"]).stdout;
    assert!(
        shown.contains("Found\n      from y.html:1:1") && shown.contains("and 5,991 more links"),
        "{shown}"
    );
    let sarif = scratch.exits(1, &["check", "site", "-f", "sarif"]).stdout;
    assert!(
        sarif.contains("from y.html")
            && sarif.contains("rare.html")
            && sarif.contains("1,002 more results")
    );
}

#[test]
fn link_details_count_a_pages_links_and_tell_its_main_text_from_its_menus() {
    let scratch = Scratch::new();
    let page = "<link rel=icon href=i><nav><a href=a>Shop</a><a href=b>Blog</a></nav>\
                <main>Try <a href=a>green tea</a> <a href=c>now</a><a href=c>!</a><script src=s></script></main>";
    scratch.crawl_folder(&[("index.html", page)], &[]);
    let rows = scratch.sql("SELECT Link, Text, Count, quote(MainText) FROM LinkDetails ORDER BY 1");
    assert_eq!(
        rows,
        ["a|Shop|2|'green tea'", "b|Blog|1|NULL", "c|now|2|'now'", "i||1|NULL", "s||1|NULL"]
    );
    assert_eq!(scratch.sql("SELECT Words, MainWords FROM Pages"), ["6|4"]);
}
