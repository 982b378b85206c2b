//! `export` to Markdown.

use std::fs;

use crate::support::Scratch;

const SIGNATURE: &str = "<!-- Exported by crawlite -->\n";

fn site(flags: &[&str]) -> Scratch {
    let index = "<title>Tea <b></title><p><a href='a b/pot.html#lid é'>Lid</a>, <a href=old.html>pot</a>, \
                 <a href='a b/pot.html#gone'>gone</a>, <a href=list.txt>list</a> <img src=i.png alt=Cup>";
    let files = [
        ("index.html", index),
        (
            "a b/pot.html",
            "<h1 id=unlinked>Pot</h1><p>x<br><b id='lid é'>Lid</b> <a href=../>Home</a>",
        ),
        ("old.html", "<meta http-equiv=refresh content='0;url=a%20b/pot.html'>"),
        ("list.txt", ""),
    ];
    let scratch = Scratch::new();
    scratch.crawl_folder(&files, flags);
    scratch
}

fn text(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.dir().join(name)).unwrap().replacen(SIGNATURE, "", 1)
}

#[test]
fn each_page_gets_a_file_with_its_title_and_address() {
    let scratch = site(&["--base-url", "https://example.org/"]);
    let run = scratch.ok(&["export", "out", "--format", "markdown"]);
    assert_eq!(run.stderr, "Wrote 2 pages to out\n");
    assert_eq!(
        text(&scratch, "out/index.md"),
        "\n> Title: Tea \\<b>\\\n> Address: [https://example.org/index.html](https://example.org/index.html)\n\n\
         [Lid](a_b/pot.md#lid%20é), [pot](a_b/pot.md), [gone](a_b/pot.md#gone), \
         [list](https://example.org/list.txt) ![Cup](https://example.org/i.png)\n"
            .replace('é', "%C3%A9")
    );
    let pot = text(&scratch, "out/a_b/pot.md");
    assert!(
        pot.ends_with("# Pot\n\nx\\\n<a id=\"lid&#32;é\"></a>**Lid** [Home](../index.md)\n"),
        "{pot}"
    );
}

#[test]
fn every_link_of_an_export_leads_to_a_file_and_an_anchor() {
    let scratch = site(&[]);
    let notes = scratch.ok(&["export", "out", "-f", "md"]).stderr;
    assert!(notes.contains("only text, 2 in all"), "{notes}");
    scratch.ok(&["export", "all.md"]);
    assert!(text(&scratch, "all.md").contains("[Lid](#a_b/pot:lid%20%C3%A9), [pot](#a_b/pot),"));
    scratch.ok(&["check", "out", "--read", "markdown"]);
    scratch.ok(&["check", "all.md"]);
}

#[test]
fn an_export_replaces_its_own_files_and_no_others() {
    let scratch = site(&[]);
    for _ in 0..2 {
        scratch.ok(&["export", "out", "-f", "markdown"]);
    }
    scratch.write("mine/a_b/pot.md", "mine");
    assert!(
        scratch.error(&["export", "mine", "-f", "markdown"]).contains("crawlite did not write it")
    );
    assert!(!scratch.dir().join("mine/index.md").exists());

    assert!(scratch.error(&["export", "mine/a_b/pot.md"]).contains("crawlite did not write it"));
    assert_eq!(text(&scratch, "mine/a_b/pot.md"), "mine");

    scratch.write("blocked/a_b", "");
    assert!(scratch.error(&["export", "blocked", "-f", "markdown"]).contains("in the way"));
    assert!(!scratch.dir().join("blocked/index.md").exists());
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_does_not_take_an_export_out_of_its_folder() {
    let scratch = site(&[]);
    scratch.write("out/keep", "");
    std::os::unix::fs::symlink("../site", scratch.dir().join("out/a_b")).unwrap();
    assert!(scratch.error(&["export", "out", "-f", "markdown"]).contains("symbolic link"));
    assert!(!scratch.dir().join("site/pot.md").exists());
}
