//! Stylesheets, places, and fragments behind redirects and stubs.

use super::{broken, crawl, skipped};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

const SHEET: &str = "<link rel=stylesheet href=/css/a.css>";

fn css(text: &str) -> Reply {
    Reply::file("text/css", text)
}

#[test]
fn an_address_is_given_back_as_it_was_written() {
    let hrefs = [
        "../../../../../a/b.html#x#y",
        "../../",
        "./é/ü.html",
        "c%20d.html?q=c d.html",
        "HTTP://h.example/a",
        "https://h.example/a://b",
        "//h.example/c",
        "http://[",
        "",
    ];
    let page: String = hrefs.iter().map(|href| format!("<a href='{href}'>x</a>\n")).collect();
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("x/y/z/page.html", &page)], &[]);
    assert_eq!(scratch.sql("SELECT Href FROM LinkDetails ORDER BY Line"), hrefs);
}

#[test]
fn a_stylesheet_is_the_url_of_its_own_links_and_no_page() {
    let scratch = Scratch::new();
    let files = [
        ("index.html", SHEET),
        ("css/a.css", "@import 'b.css';\n p { background: url(../gone.png) }"),
        ("css/b.css", "@import 'a.css'; @import 'b.css'; p { mask: url(here.svg) }"),
        ("css/here.svg", ""),
        ("css/unused.css", "p { mask: url(never.svg) }"),
    ];
    scratch.crawl_folder(&files, &[]);
    let query = "SELECT Url, Link, Kind, Line, Col, Href FROM LinkDetails WHERE Link GLOB '*.??g' ORDER BY 1";
    let expected =
        ["css/a.css|gone.png|asset|2|18|../gone.png", "css/b.css|css/here.svg|asset|1|45|here.svg"];
    assert_eq!(scratch.sql(query), expected);
    assert_eq!(
        (scratch.pages(), broken(&scratch)),
        (vec!["index.html".into()], vec!["gone.png".into()])
    );
    assert!(scratch.sql("SELECT * FROM Hyperlinks").is_empty());

    scratch.crawl_folder(&[("css/a.css", "p { background: url(other.png) }")], &[]);
    scratch.ok(&["crawl", "site", "--db", "fresh.db"]);
    assert_eq!(scratch.snapshot("web.db"), scratch.snapshot("fresh.db"));
    assert_eq!(broken(&scratch), ["css/other.png"]);
}

#[test]
fn a_stylesheet_is_read_once_and_only_on_the_sites_own_host() {
    let other = Server::new(&[]);
    other.set("/x.css", css("p { mask: url(theirs.svg) }"));
    let foreign = format!("<link rel=stylesheet href={}>", other.at("/x.css"));
    let server = Server::new(&[
        ("/docs/", &format!("{SHEET}{foreign}{}", links(["two"]))),
        ("/docs/two", &format!("{SHEET}<link rel=stylesheet href=/old.css>")),
    ]);
    server.set("/old.css", Reply::redirect("/css/b.css"));
    server.set("/css/b.css", css("p { mask: url(b.svg) }"));
    server.on("/css/a.css", |request| match request.header("if-none-match") {
        Some(_) => Reply::status(304),
        None => css("p { mask: url(a.svg) }").with("ETag", "\"1\""),
    });
    let scratch = crawl(&server, "/docs/", &["--check-external"]);
    assert_eq!(server.local(broken(&scratch)), ["/css/a.svg", "/css/b.svg"]);
    assert_eq!((server.asked("/css/a.css").len(), other.asked("/theirs.svg").len()), (1, 0));

    // Neither "not modified" nor an outage loses its links.
    server.set("/css/b.css", Reply::status(500));
    scratch.ok(&["crawl", "--retries", "0"]);
    assert!(server.asked("/css/a.css")[1].header("if-none-match").is_some());
    assert_eq!(server.local(broken(&scratch)), ["/css/a.svg", "/css/b.svg", "/old.css"]);
}

#[test]
fn a_huge_or_binary_stylesheet_costs_only_itself() {
    let page = format!("{SHEET}<link rel=stylesheet href=/b.css><img src=gone.png>tea");
    let server = Server::new(&[("/", &page)]);
    server.set("/css/a.css", css(&"p { mask: url(x.svg) }".repeat(1000)));
    server.set("/b.css", Reply::file("text/css", b"\x1f\x8b\0\xff{{((url(\"\n"));
    let scratch = crawl(&server, "/", &["--max-body", "10kB"]);
    assert_eq!(server.local(skipped(&scratch)), ["/css/a.css too-large"]);
    assert_eq!(
        (server.local(broken(&scratch)), scratch.words()),
        (vec!["/gone.png".into()], "tea".into())
    );
}

#[test]
fn a_broken_fragment_has_its_own_place_and_text_below_a_menu_link() {
    let scratch = Scratch::new();
    let index =
        "<nav><a href=guide.html>Guide</a></nav>\n<p>See <a href='./guide.html#instal'>setup</a>";
    scratch.crawl_folder(&[("index.html", index), ("guide.html", "<h2 id=install>")], &[]);
    assert_eq!(
        scratch.sql("SELECT Line, Col, Href, Text FROM LinkDetails"),
        ["1|6|guide.html|Guide"]
    );
    assert_eq!(
        scratch.rows(&["sql", "SELECT Line, Col, Href, Text FROM _BrokenAnchors"]),
        ["2|8|./guide.html#instal|setup"]
    );
}

#[test]
fn a_fragment_is_judged_where_a_browser_ends_up() {
    let stub = |to: &str| format!("<meta http-equiv=refresh content='0; url={to}'>");
    let hrefs = [
        "/plain#lost",
        "/own#intro",
        "/wrong",
        "/stub#setup",
        "/stub#nope",
        "/aimed#any",
        "/loop#any",
    ];
    let server = Server::new(&[
        ("/", &links(hrefs)),
        ("/new", "<h2 id=setup>"),
        ("/stub", &stub("/stub2")),
        ("/stub2", &stub("/plain")),
        ("/aimed", &stub("/new#setup")),
        ("/loop", &stub("/loop2")),
        ("/loop2", &stub("/loop")),
    ]);
    server.set("/plain", Reply::redirect("/new"));
    server.set("/own", Reply::redirect("/plain#setup"));
    server.set("/wrong", Reply::redirect("/new#gone"));
    let scratch = crawl(&server, "/", &[]);
    let query = "SELECT Link, Fragment, Href FROM _BrokenAnchors ORDER BY 2";
    let expected = ["/new|gone|/wrong", "/new|lost|/plain#lost", "/new|nope|/stub#nope"];
    assert_eq!(server.local(scratch.rows(&["sql", query])), expected);

    server.set("/wrong", Reply::redirect("/new#setup"));
    scratch.ok(&["crawl"]);
    assert_eq!(server.local(scratch.rows(&["sql", query])), expected[1..]);
}

#[test]
fn sections_metadata_and_headers_reach_their_tables() {
    let server = Server::new(&[]);
    let page =
        "<meta name=Author content=Ada><nav><h2>Menu</h2></nav><h1 id=top>Tea</h1><h3>Green</h3>";
    server.set(
        "/",
        Reply::html(page).with("Link", "</home>; rel=canonical").with("Server", "kettle"),
    );
    let scratch = crawl(&server, "/", &["--extract", "server=header:server"]);
    let rows = |table| server.local(scratch.sql(&format!("SELECT * FROM {table}")));
    assert_eq!(rows("PageSections"), ["/|1|1|top|Tea", "/|2|3||Green"]);
    assert_eq!(rows("PageMeta"), ["/|author|Ada"]);
    assert_eq!(rows("Fields"), ["/|server|kettle"]);
    assert_eq!(rows("(SELECT Canonical, Indexable FROM Pages)"), ["/home|0"]);
    assert!(scratch.error(&["crawl", "--extract", "c=header:Set-Cookie"]).contains("never stored"));
}
