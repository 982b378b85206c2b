//! A folder as a web root.

use super::{broken, sitemap, skipped};
use crate::support::Scratch;
use crate::support::server::links;

fn targets(scratch: &Scratch) -> Vec<String> {
    scratch.sql("SELECT Link FROM Hyperlinks ORDER BY 1")
}

#[test]
fn a_page_has_one_hyperlink_for_each_target() {
    let scratch = Scratch::new();
    let index = links([
        "a.html",
        "./a.html#x",
        "a.html?v=2",
        "#top",
        "/",
        "mailto:a@h",
        "HTTPS://Example.org:443/x?utm_id=1#y",
    ]);
    scratch.crawl_folder(
        &[("index.html", &(index + "<iframe src=a.html></iframe>")), ("a.html", "")],
        &[],
    );
    assert_eq!(targets(&scratch), ["a.html", "https://example.org/x"]);
    assert_eq!(
        scratch.sql("SELECT Kind FROM LinkDetails WHERE Link = 'a.html' ORDER BY 1"),
        ["frame", "link"]
    );
}

#[test]
fn links_name_files_and_never_climb_above_the_root() {
    let scratch = Scratch::new();
    scratch.write("secret.html", "hidden");
    let index = links([
        "/my%20page.html",
        "../api",
        "../api//",
        "../100%25%23.html",
        "../../secret.html",
        "..%2f..%2fsecret.html",
    ]);
    let files = [
        ("guide/index.html", &*index),
        ("my page.html", "a"),
        ("api/index.html", "b"),
        ("100%#.html", "<a href=#x>c"),
    ];
    scratch.crawl_folder(&files, &[]);
    assert_eq!(
        scratch.pages(),
        ["100%#.html", "api/index.html", "guide/index.html", "my page.html"]
    );
    assert_eq!(broken(&scratch), ["guide/../../secret.html", "secret.html"]);
    assert_eq!(scratch.words(), "a b c");
    assert_eq!(scratch.sql("SELECT COUNT(Depth) FROM Pages"), ["0"]);
}

#[test]
fn hidden_folders_are_checked_but_not_indexed() {
    let scratch = Scratch::new();
    scratch.crawl_folder(
        &[("index.html", &links([".git/a.html"])), (".git/a.html", "a"), ("B.HTM", "b")],
        &[],
    );
    assert_eq!(
        (scratch.pages(), broken(&scratch).len()),
        (vec!["B.HTM".into(), "index.html".into()], 0)
    );
}

#[cfg(unix)]
#[test]
fn symbolic_links_are_followed_but_not_in_circles() {
    use std::os::unix::fs::symlink;
    let scratch = Scratch::new();
    let outside = scratch.write("outside/a.html", "a");
    scratch.write("site/index.html", links(["again/index.html", "dangling.html"]));
    symlink(outside.parent().unwrap(), scratch.dir().join("site/out")).unwrap();
    symlink(".", scratch.dir().join("site/again")).unwrap();
    symlink("nowhere", scratch.dir().join("site/dangling.html")).unwrap();
    scratch.ok(&["crawl", "site", "--follow-symlinks"]);
    scratch.ok(&["crawl"]);
    assert_eq!(scratch.pages(), ["index.html", "out/a.html"]);
    assert_eq!(broken(&scratch), ["dangling.html"]);
}

#[test]
fn a_file_as_source_leads_only_where_its_links_do() {
    let scratch = Scratch::new();
    for (name, html) in
        [("start.html", "<frameset><frame src=a.html>"), ("a.html", "a"), ("alone.html", "b")]
    {
        scratch.write(&format!("site/{name}"), html);
    }
    scratch.ok(&["crawl", "site/start.html"]);
    assert_eq!(
        scratch.sql("SELECT Url, Depth FROM Pages ORDER BY 2"),
        ["start.html|0", "a.html|1"]
    );
}

#[test]
fn the_published_address_tells_inside_from_outside() {
    let scratch = Scratch::new();
    let index = links(["https://example.org/docs/v1.2", "/docs/b/", "/docs", "/blog/", "../std/"]);
    let map = sitemap(["https://example.org/docs/b/".to_owned()]);
    let files =
        [("index.html", &*index), ("v1.2.html", "a"), ("b/index.html", "b"), ("sitemap.xml", &map)];
    scratch.crawl_folder(&files, &["--base-url", "https://example.org/docs", "--clean-urls"]);
    assert_eq!(
        targets(&scratch),
        ["b/index.html", "https://example.org/blog/", "https://example.org/std/", "v1.2.html"]
    );
    assert_eq!(scratch.sql("SELECT Url FROM Pages WHERE InSitemap"), ["b/index.html"]);
}

#[test]
fn filters_and_depth_apply_to_a_folder_too() {
    let (index, a) = (links(["a.html", "draft.html"]), links(["b.html"]));
    let files = [
        ("index.html", &*index),
        ("a.html", &a),
        ("b.html", ""),
        ("draft.html", ""),
        ("alone.html", ""),
    ];
    let scratch = Scratch::new();
    scratch.crawl_folder(&files, &["--depth", "1", "--exclude", "draft"]);
    assert_eq!(scratch.pages(), ["a.html", "index.html"]);
    assert_eq!(skipped(&scratch), ["b.html depth", "draft.html excluded"]);
    assert!(broken(&scratch).is_empty());
    scratch.crawl_folder(&[], &["--include", "^a"]);
    assert_eq!(scratch.pages(), ["a.html", "alone.html"]);
}

#[test]
fn a_new_folder_changes_what_an_unchanged_page_links_to() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &links(["api"]))], &[]);
    assert_eq!(broken(&scratch), ["api"]);
    scratch.crawl_folder(&[("api/index.html", "a")], &[]);
    assert_eq!(targets(&scratch), ["api/index.html"]);
    assert_eq!(scratch.rows(&["report", "changes"]), ["api/index.html|added"]);
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_stay_apart_and_macos_metadata_is_no_page() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    let index = scratch.write("site/index.html", "<a href=%e9.html></a><a href=%FF.html></a>");
    scratch.write("site/._index.html", "\0\x05\x16\x07");
    for name in [b"\xe9.html", b"\xe8.html"] {
        std::fs::write(index.with_file_name(std::ffi::OsStr::from_bytes(name)), "word").unwrap();
    }
    scratch.ok(&["crawl", "site"]);
    assert_eq!(scratch.pages(), ["%E8.html", "%E9.html", "index.html"]);
    assert_eq!(super::broken(&scratch), ["%FF.html"]);
}

#[test]
fn a_folders_scope_may_be_a_published_address() {
    let scratch = Scratch::new();
    let flags = ["--base-url", "https://example.org/", "--scope", "https://example.org/my guide/"];
    scratch.crawl_folder(&[("index.html", ""), ("my guide/a.html", "")], &flags);
    assert_eq!(scratch.pages(), ["my guide/a.html"]);
}
