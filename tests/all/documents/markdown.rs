use super::*;
use crate::support::server::{Reply, Server, links};

#[test]
fn each_link_has_its_line_and_column_in_the_markdown_however_the_file_was_saved() {
    let text = "---\ntitle: \"A & B\"\n---\n# Tool\n\nÜber [a](ä.md), `[no](code.md)` and <title> <a href=b.md>b</a>\n\n\
                > ![c](c.png) [d][ref]\n\n<div>\n  <script src=no.js></script> <img src=e.png>\n</div>\n\n\
                ```\n[no](fence.md) https://no.invalid/\n```\n\n| x |\n|---|\n| (see https://f.invalid/a_(b)). |\n\n\
                [ref]: d.md\n<!-- [no](comment.md) -->\n";
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let scratch = read(&[("README.md", &text)]);
        assert_eq!(
            scratch.sql("SELECT Line, Col, Href FROM LinkDetails ORDER BY 1, 2"),
            [
                "6|6|ä.md",
                "6|45|b.md",
                "8|3|c.png",
                "8|15|d.md",
                "11|31|e.png",
                "20|8|https://f.invalid/a_(b)"
            ]
        );
        assert_eq!(scratch.sql("SELECT Title, Depth FROM Pages"), ["A & B|0"]);
    }
}

#[test]
fn headings_have_the_anchors_that_github_gives_them() {
    let guide = "# What's new?\n## `pg_dump` & *friends*\n## Setup\n## Setup\nÉté 🎉 [x](#setup)\n---\n\
                 ## ![logo](#top) Logo\n\n<h2>In HTML</h2>\n\n<a name=Old></a>\n";
    let good = "whats-new pg_dump--friends setup-1 %C3%A9t%C3%A9--x -logo in-html Old SETUP user-content-setup L3-L5";
    let all = good.split(' ').chain(["setup-2", "what's-new"]);
    let readme: String = all.map(|it| format!("[a](guide.md#{it})\n")).collect();
    let scratch = read(&[("README.md", &readme), ("guide.md", guide)]);
    assert_eq!(broken_anchors(&scratch), ["setup-2", "what's-new"]);
    assert_eq!(scratch.sql("SELECT Title FROM Pages WHERE Url = 'guide.md'"), ["What's new?"]);
    assert_eq!(
        scratch.sql("SELECT Level, Anchor FROM PageSections WHERE Position = 4"),
        ["2|setup-1"]
    );
}

#[test]
fn links_lead_where_they_do_in_a_repository() {
    let readme = "[a](src) [b](src/) [c](docs#intro) [d](docs/#nope) [e](src/main.rs#L3) [f](/docs/README.md) \
                  [g](../../issues/1) [h](gone/) [i](../docs/README.md)";
    let scratch = read(&[
        ("README.md", readme),
        ("src/main.rs", ""),
        ("docs/README.md", "# Intro\n[up](..)"),
    ]);
    assert_eq!(broken(&scratch), ["../docs/README.md", "gone/"]);
    assert_eq!(broken_anchors(&scratch), ["nope"]);
}

#[test]
fn a_folder_of_a_repository_may_link_to_the_rest_of_it() {
    let scratch = Scratch::new();
    let guide = "[a](../README.md) [b](/src) [c](../docs/b.md#nope) [d](../b.md) [e](.) [f](../../../issues) \
                 ![g *h*](<my pic.png>)";
    let files = [
        (".git/HEAD", ""),
        ("README.md", ""),
        ("src/a.rs", ""),
        ("docs/b.md", ""),
        ("docs/a.md", guide),
    ];
    for (name, text) in files {
        scratch.write(&format!("repo/{name}"), text);
    }
    scratch.ok(&["crawl", "repo/docs", "--read", "markdown"]);
    assert_eq!(scratch.pages(), ["a.md", "b.md"]);
    assert_eq!(broken(&scratch), ["../b.md", "my pic.png"]);
    assert_eq!(broken_anchors(&scratch), ["nope"]);
    assert_eq!(scratch.sql("SELECT Href FROM LinkDetails WHERE Kind = 'image'"), ["my pic.png"]);
}

#[test]
fn a_web_page_beside_markdown_still_needs_an_index_in_a_folder_that_it_links_to() {
    let scratch =
        read(&[("index.html", &links(["src/"])), ("a.md", "[a](src/)"), ("src/a.rs", "")]);
    assert_eq!(broken(&scratch), ["src/index.html"]);
}

#[test]
fn what_git_ignores_is_not_listed() {
    let scratch = read(&[
        (".gitignore", "node_modules/\n*.draft.md\n"),
        ("a.md", "a"),
        ("b.draft.md", "b"),
        ("node_modules/c/README.md", "c"),
        (".github/CONTRIBUTING.md", "d"),
        (".cache/e.md", "e"),
    ]);
    assert_eq!(scratch.pages(), [".github/CONTRIBUTING.md", "a.md"]);
}

#[test]
fn markdown_is_a_page_only_when_asked_for() {
    let scratch = Scratch::new();
    scratch.write("site/README.md", "walrus");
    assert!(scratch.error(&["crawl", "site"]).contains("--read markdown"));
    scratch.crawl_folder(&[("index.html", &links(["README.md"]))], &[]);
    assert_eq!(scratch.pages(), ["index.html"]);
    scratch.ok(&["crawl", "--read", "markdown"]);
    assert_eq!(scratch.words(), "walrus");
    scratch.ok(&["crawl", "site"]);
    assert_eq!(scratch.pages(), ["index.html"]);
}

#[test]
fn a_server_may_call_markdown_plain_text() {
    let server = Server::new(&[("/", &links(["/a.md", "/b", "/c.txt"]))]);
    server.set("/a.md", Reply::file("text/plain; charset=utf-8", "*walrus*"));
    server.set("/b", Reply::file("text/markdown", "otter"));
    server.set("/c.txt", Reply::file("text/plain", "seal"));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.at("/"), "--read", "markdown"]);
    assert_eq!(scratch.words(), "otter walrus");
}

#[test]
fn markdown_in_an_archive_is_read_too() {
    let response = "HTTP/1.1 200 OK\r\nContent-Type: text/markdown\r\n\r\n*walrus*";
    let head = "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://h.invalid/a.md";
    let scratch = Scratch::new();
    scratch.write(
        "a.warc",
        format!("{head}\r\nContent-Length: {}\r\n\r\n{response}\r\n\r\n", response.len()),
    );
    scratch.ok(&["crawl", "a.warc", "--read", "markdown"]);
    assert_eq!(scratch.words(), "walrus");
}
