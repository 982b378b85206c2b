//! Which links `fix` rewrites, and how it writes them.

use super::{page, pottery, prose, read, write_all};
use crate::support::Scratch;
use crate::support::server::{Reply, Server};

/// Puts a link with each first address on a page, and expects the second after a fix. Another run must
/// change nothing. Returns what the first run said.
#[track_caller]
fn fixes(scratch: &Scratch, on_page: &str, cases: &[(&str, &str)], flags: &[&str]) -> String {
    let markup = |side: usize| {
        let link =
            |case: &(&str, &str)| format!("<a href=\"{}\">link</a>\n", [case.0, case.1][side]);
        cases.iter().map(link).collect::<String>()
    };
    let name = format!("site/{on_page}");
    scratch.write(&name, markup(0));
    let run = scratch.run_with_input(&[&["fix", "site", "--write"], flags].concat(), "");
    assert_eq!(read(scratch, &name), markup(1), "{}", run.stderr);
    assert_eq!(scratch.run_with_input(&[&["fix", "site"], flags].concat(), "").stdout, "");
    run.stderr
}

#[test]
fn case_and_extension_are_put_right_in_the_links_own_style() {
    let scratch = pottery();
    write_all(&scratch, "site", &[("guide/index.html", "x"), ("café (1).html", "x")]);
    let cases = [
        ("Ovens.html?a=1&amp;b=2#cool", "ovens.html?a=1&amp;b=2#cool"),
        ("./ovens.md", "./ovens.html"),
        ("../Gear/Ovens.htm#COOL", "ovens.html#cool"),
        ("ovens.html#Loading", "ovens.html#loading"),
        ("/docs/Glaze.html", "/docs/glaze.html"),
        ("https://example.org/docs/GLAZE.html", "https://example.org/docs/glaze.html"),
        ("//example.org/docs/Guide/", "//example.org/docs/guide/"),
        ("../Guide", "../guide/"),
        ("../Guide/index.html", "../guide/index.html"),
        ("../Caf%C3%A9%20%281%29.html", "../caf%C3%A9%20%281%29.html"),
        ("../Café (1).html", "../café (1).html"),
        ("ovens.html/", "ovens.html"),
        (
            "Ovens.html?q=&quot;it&#39;s&quot;#COOL:~:text=a",
            "ovens.html?q=&quot;it&#39;s&quot;#cool:~:text=a",
        ),
    ];
    fixes(&scratch, "gear/notes.html", &cases, &["--base-url", "https://example.org/docs/"]);
}

#[test]
fn a_guess_is_no_fix() {
    let scratch = pottery();
    write_all(&scratch, "site", &[("a.html", "x"), ("a.htm", "x")]);
    let same =
        ["glace.html", "gear/ovens.html#loadin", "glaze.html#loading", "A.html", "kiln.html"]
            .map(|it| (it, it));
    let said = fixes(&scratch, "notes.html", &same, &[]);
    assert!(
        said.contains("Left 4 links: there is no sure fix")
            && said.contains("Left 1 link: more than one"),
        "{said}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn an_image_is_not_fixed_to_one_of_two_files_or_to_a_page() {
    let scratch = pottery();
    write_all(
        &scratch,
        "site",
        &[("Logo.png", ""), ("LOGO.png", ""), ("notes.html", "<img src=logo.png><img src=glaze>")],
    );
    assert_eq!(scratch.exits(1, &["fix", "site"]).stdout, "");
}

#[test]
fn a_link_whose_anchor_is_still_missing_counts_as_left() {
    let scratch = pottery();
    scratch.write("site/notes.html", "<a href=Glaze.html#none></a>");
    assert!(scratch.exits(1, &["fix", "site", "--write"]).stderr.contains("Left 1 link"));
    assert_eq!(read(&scratch, "site/notes.html"), "<a href=glaze.html#none></a>");
}

#[test]
fn a_redirect_that_adds_a_query_or_depends_on_the_visitor_is_not_followed() {
    let scratch = pottery();
    let rules = "/q /glaze.html?v=2\n/geo /glaze.html 301 Country=de\n/lang /gear/ovens.html 301 Language=fr\n/lang /glaze.html";
    let stub = |target| format!("<meta http-equiv=refresh content='0;url={target}'>");
    let files = [
        ("_redirects", rules),
        ("q.html", &stub("glaze.html?v=2")),
        ("typo.html", &stub("Glaze.html")),
    ];
    write_all(&scratch, "site", &files);
    let mut cases = Vec::from(["q", "geo", "lang", "q.html"].map(|same| (same, same)));
    cases.push(("typo.html", "glaze.html"));
    assert!(
        fixes(&scratch, "notes.html", &cases, &[]).contains("Left 4 links: the redirect depends")
    );
}

#[test]
fn only_permanent_redirects_are_followed_and_none_to_the_start_page() {
    let scratch = pottery();
    let rules = "/a /b 301\n/b /gear/ovens.html 308\n/soon /glaze.html 302\n/via /soon\n/home /\n/dead /none\n/part /gear/ovens.html#cool";
    let stub = "<meta http-equiv=refresh content='0;url=glaze.html'>";
    write_all(&scratch, "site", &[("_redirects", rules), ("stub.html", stub)]);
    let cases = [
        ("/a#Loading", "/gear/ovens.html#loading"),
        ("part#x", "gear/ovens.html#cool"),
        ("Stub.html", "glaze.html"),
        ("soon", "soon"),
        ("via", "via"),
        ("home", "home"),
        ("dead", "dead"),
    ];
    let said = fixes(&scratch, "notes.html", &cases, &[]);
    assert!(
        said.contains("Left 2 links: the redirect is temporary")
            && said.contains("leads to a start page"),
        "{said}"
    );
    let same = [("b", "b"), ("Glaze.html", "glaze.html")];
    fixes(&scratch, "notes.html", &same, &["broken-links"]);
}

#[test]
fn what_has_moved_is_followed_and_a_fragment_stays_unless_its_anchor_moved_too() {
    let scratch = pottery();
    let cases = [
        ("kiln.html#loading", "gear/ovens.html#loading"),
        ("/kiln.html#cooling", "/gear/ovens.html#cool"),
        ("Kiln.md", "gear/ovens.html"),
        ("sale.html", "sale.html"),
    ];
    assert!(
        fixes(&scratch, "notes.html", &cases, &["--since", "old"]).contains("deleted or split")
    );
}

#[test]
fn a_moved_pages_own_links_are_read_from_where_it_was() {
    let scratch = pottery();
    let kiln = |id, links| page("Kilns", &[(id, "rest")]) + links;
    scratch.write("old/kiln.html", kiln("cooling", "<a href=glaze.html></a><a href=#cooling></a>"));
    scratch.write(
        "site/gear/ovens.html",
        kiln("cool", "<a href=glaze.html></a><a href=#cooling></a>"),
    );
    scratch.ok(&["fix", "site", "--since", "old", "--write"]);
    assert_eq!(
        read(&scratch, "site/gear/ovens.html"),
        kiln("cool", "<a href=../glaze.html></a><a href=#cool></a>")
    );
}

#[test]
fn the_links_of_a_section_that_has_become_a_page_are_read_from_where_it_was() {
    let scratch = Scratch::new();
    let section = |[glaze, gas]: [&str; 2]| {
        format!("Wood</h1>{} <a href={glaze}></a><a href={gas}></a>", prose("two"))
    };
    let (kilns, before) = (page("Kilns", &[("gas", "one")]), section(["glaze.html", "#gas"]));
    let old = format!("{kilns}<h2 id=wood>{}", before.replace("h1", "h2"));
    write_all(&scratch, "old", &[("index.html", &old), ("glaze.html", "Glaze")]);
    write_all(
        &scratch,
        "site",
        &[
            ("index.html", &kilns),
            ("glaze.html", "Glaze"),
            ("a/wood.html", &format!("<h1>{before}")),
        ],
    );
    scratch.ok(&["fix", "site", "--since", "old", "--write"]);
    assert_eq!(
        read(&scratch, "site/a/wood.html"),
        format!("<h1>{}", section(["../glaze.html", "../index.html#gas"]))
    );
}

#[test]
fn clean_urls_and_a_base_element_are_kept() {
    let scratch = pottery();
    fixes(
        &scratch,
        "notes.html",
        &[("kiln#loading", "gear/ovens#loading")],
        &["--since", "old", "--clean-urls"],
    );
    scratch.write(
        "site/a/b/notes.html",
        "<base href=/gear/><a href=../kiln.html></a><a href=Ovens.html></a>",
    );
    scratch.write("site/c/x.html", "<base href=/gear/><a href=../C/x.html></a>");
    scratch.run_with_input(&["fix", "site", "--since", "old", "--write"], "");
    assert_eq!(read(&scratch, "site/c/x.html"), "<base href=/gear/><a href=../c/x.html></a>");
    assert_eq!(
        read(&scratch, "site/a/b/notes.html"),
        "<base href=/gear/><a href=../gear/ovens.html></a><a href=ovens.html></a>"
    );
}

#[test]
fn every_attribute_and_css_is_covered_and_no_other_byte_changes() {
    let scratch = Scratch::new();
    let html = |name: &str| {
        format!(
            "<p>A.png é <img alt='A.png' SRC = ' {name} ' srcset=\"{name} 1x,{name} 2x\"><!-- <img src=A.png> -->\r\n\
             <div style='background: url(\"{name}\")'></div><link rel=stylesheet href=s.css>"
        )
    };
    let css = |name: &str| format!("/* A.png */ p {{ background: url( {name} ) }}");
    write_all(
        &scratch,
        "site",
        &[("index.html", &html("A.png")), ("s.css", &css("A.png")), ("a.png", "")],
    );
    scratch.ok(&["fix", "site", "--write"]);
    assert_eq!(
        [read(&scratch, "site/index.html"), read(&scratch, "site/s.css")],
        [html("a.png"), css("a.png")]
    );
}

#[test]
fn another_hosts_permanent_redirect_is_followed_unless_it_ends_at_its_home_page() {
    let (scratch, other) = (
        pottery(),
        Server::new(&[("/", "home"), ("/new?a=1&b='", "new"), ("/new?a=1&b=%27", "new")]),
    );
    other.set("/old", Reply::status(301).with("Location", "/new?a=1&b='"));
    other.set("/gone", Reply::status(301).with("Location", "/"));
    let [old, new, gone] =
        ["/old#part", "/new?a=1&amp;b=%27#part", "/gone"].map(|path| other.at(path));
    fixes(
        &scratch,
        "notes.html",
        &[(&old, &new), (&gone, &gone)],
        &["--check-external", "--allow-private"],
    );
}

#[test]
fn ignore_rules_hold_and_a_baseline_does_not() {
    let scratch = pottery();
    scratch.write("site/notes.html", "<a href=Glaze.html></a>");
    scratch.ok(&["check", "site", "--baseline", "known", "--update-baseline"]);
    scratch.write(
        "crawlite.toml",
        "[check]\nbaseline = 'known'\naudits = ['orphans']\nignore-target = ['Ovens']",
    );
    fixes(
        &scratch,
        "notes.html",
        &[("Glaze.html", "glaze.html"), ("gear/Ovens.html", "gear/Ovens.html")],
        &[],
    );
}

#[test]
fn a_server_has_no_file_to_edit() {
    let server = Server::new(&[("/", "home")]);
    assert!(Scratch::new().error(&["fix", &server.url]).contains("--source-dir"));
    assert!(server.log().is_empty());
}
