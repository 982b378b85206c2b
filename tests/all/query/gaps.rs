//! Whatever says that all is well also says what was not checked.

use crate::support::Scratch;
use crate::support::server::links;

/// The "Not checked" lines of a command that succeeds.
fn gaps(scratch: &Scratch, args: &[&str]) -> String {
    let stderr = scratch.ok(args).stderr;
    stderr.lines().filter(|line| line.starts_with("Not checked")).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_summary_check_and_a_report_name_the_flag_for_other_hosts_and_scripts() {
    let scratch = Scratch::new();
    let shell = "<div id=app></div><script src=app.js></script>";
    let index = links(["https://other.example/", "app.html"]);
    scratch.crawl_folder(&[("index.html", &index), ("app.html", shell), ("app.js", "")], &[]);
    for args in [&["crawl"][..], &["check"], &["report", "broken-links"], &["report", "summary"]] {
        let said = gaps(&scratch, args);
        assert!(said.contains("--check-external") && said.contains("--render"), "{args:?}: {said}");
    }
    assert!(!gaps(&scratch, &["check", "orphans"]).contains("--check-external"));
}

#[test]
fn a_site_that_was_wholly_checked_has_no_gaps() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &links(["a.html"])), ("a.html", "text")], &[]);
    assert_eq!(gaps(&scratch, &["crawl"]) + &gaps(&scratch, &["check"]), "");
    assert!(gaps(&scratch, &["check", "sitemap-problems"]).contains("no sitemap was found"));
    assert!(gaps(&scratch, &["check", "slow-pages"]).contains("no page was timed"));
    assert!(scratch.ok(&["report", "script-errors"]).stderr.contains("crawl with --render"));
    scratch.ok(&["crawl", "--exclude", "^a"]);
    assert!(gaps(&scratch, &["check"]).contains("left out 1 link target"));
}

#[test]
fn fragments_into_documents_that_were_not_read_are_named() {
    let scratch = Scratch::new();
    let files = [
        (".git/HEAD", ""),
        ("README.md", "# Tool"),
        ("docs/README.md", "[a](..) [b](../README.md#tool) [c](a.pdf#page=9) [d](b.pdf)"),
        ("docs/a.pdf", ""),
        ("docs/b.pdf", ""),
    ];
    files.iter().for_each(|(name, text)| _ = scratch.write(name, text));
    let said = |folder| gaps(&scratch, &["check", folder, "--read", "markdown"]);
    assert!(said("docs").contains("links to 2 unread documents"), "{}", said("docs"));
    assert!(said(".").contains("links to 1 unread document "), "{}", said("."));
}

#[test]
fn canonicals_and_a_sitemap_ask_for_the_exact_base_url() {
    let scratch = Scratch::new();
    let page = |path| format!("<link rel=canonical href='https://example.org/docs/{path}'>text");
    let files =
        [("index.html", &*page("")), ("ü/index.html", &page("%C3%BC/")), ("sitemap.xml", "")];
    scratch.crawl_folder(&files, &["--base-url", "none"]);
    let said = gaps(&scratch, &["check"]);
    assert!(said.contains("add --base-url https://example.org/docs/\n"), "{said}");
    assert!(said.contains("sitemap.xml was not read"), "{said}");
    assert!(
        !gaps(&scratch, &["crawl", "--base-url", "https://example.org/docs/"]).contains("--base")
    );
}
