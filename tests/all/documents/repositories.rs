//! A repository's Markdown as its maintainer checks it: all of it, or the files of one commit.

use super::*;
use crate::check::targets;

fn repository(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".git/HEAD", "");
    files.iter().for_each(|(name, text)| drop(scratch.write(name, text)));
    scratch
}

const ALL: [&str; 3] = [".", "--read", "markdown"];

#[test]
fn files_of_any_folders_are_sources_and_only_their_own_links_are_findings() {
    let scratch = repository(&[
        ("README.md", "# Tool\n[a](unasked.md)"),
        ("docs/a.md", "[a](one.md) [b](../README.md#tool) [c](/README.md#nope)"),
        (".changes/b.mdx", "[a](two.md)"),
    ]);
    let found = targets(&scratch, &["docs/a.md", ".changes/b.mdx"]);
    assert_eq!(found, [".changes/two.md", "docs/one.md", "README.md#nope"]);
    let run = scratch.exits(1, &["check", "docs/a.md", "-f", "github"]);
    assert!(run.stdout.contains("file=docs/a.md,") && !run.stderr.contains("Not checked"));
    scratch.write("index.html", "");
    assert!(scratch.error(&["check", "index.html", "docs/a.md"]).contains("does not go with"));
}

#[test]
fn html_files_are_only_targets_and_what_is_passed_over_is_counted() {
    let scratch = repository(&[
        ("README.md", "[a](templates/base.html) [b](gone.html)"),
        ("templates/base.html", "<a href='{{ url }}'>"),
        ("docs/a.rst", ""),
    ]);
    assert_eq!(targets(&scratch, &ALL), ["gone.html"]);
    let said = scratch.exits(1, &["check", ".", "--read", "markdown"]).stderr;
    assert!(said.contains("links in 1 HTML file, 1 reStructuredText file were not"), "{said}");
    assert!(scratch.exits(1, &["check", "."]).stderr.contains("1 Markdown file"));

    // With an index it is a site, unless that is an app's source.
    scratch.write("index.html", "");
    assert_eq!(targets(&scratch, &ALL), ["gone.html", "templates/{{ url }}"]);
    scratch.write("package.json", "{}");
    assert_eq!(targets(&scratch, &ALL), ["gone.html"]);
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_the_document_that_it_leads_to() {
    let scratch = repository(&[
        ("app/README.md", "[a](a.md) [b](gone.md)"),
        ("app/a.md", "[a](/README.md#nope)"),
    ]);
    std::os::unix::fs::symlink("app/README.md", scratch.dir().join("README.md")).unwrap();
    assert_eq!(targets(&scratch, &ALL), ["app/gone.md", "app/README.md#nope"]);
    assert_eq!(targets(&scratch, &["README.md"]), ["app/gone.md"]);
    scratch.ok(&["crawl", ".", "--read", "markdown"]);
    assert_eq!(
        scratch.sql("SELECT Url, Depth FROM Pages ORDER BY 1"),
        ["app/README.md|0", "app/a.md|1"]
    );
}

#[test]
fn every_heading_gets_a_slug_in_the_order_of_the_document() {
    let headings = "<a name=old></a>\n<h2>Use</h2>\n\n## Use\n\n<h2 id=own>Other</h2>\n\n\
                    ## 👩\u{200d}💻 Team\n\n<h1>\n  Padded\n</h1>\n\n<nav><h3>Menu</h3></nav>\n\n";
    let fragments =
        "old use use-1 own other -team %E2%80%8D-team padded --padded menu L1C3-L2C1 use-2 L1C";
    let links: String = fragments.split(' ').map(|it| format!("[a](#{it})\n")).collect();
    let scratch = repository(&[("README.md", &(headings.to_owned() + &links))]);
    assert_eq!(targets(&scratch, &ALL), ["README.md#L1C", "README.md#use-2"]);
}

#[test]
fn a_backslash_is_no_slash_and_githubs_own_pages_are_not_checked() {
    let readme = r"[a](docs\a.md) [b](/../../issues) [c](../../../other/blob/main/a.md)";
    let scratch = repository(&[("README.md", readme), ("docs/a.md", "")]);
    let run = scratch.exits(1, &["check", "README.md"]);
    assert!(
        run.stdout.contains("docs\\a.md: 404 Not Found\n      likely fix: docs/a.md"),
        "{}",
        run.stdout
    );
    assert!(run.stderr.contains("1 finding") && run.stderr.contains("answer 2 relative links"));
}

#[test]
fn bare_addresses_are_found_in_the_source_as_github_finds_them() {
    for (text, expected) in [
        ("https://a.invalid/__init__.py.", "https://a.invalid/__init__.py"),
        ("**HTTP://a.invalid/x**", "HTTP://a.invalid/x"),
        ("见https://a.invalid/a&hl; \"www.b.invalid\"", "https://a.invalid/a"),
        ("(www.a.invalid/(b))", "http://www.a.invalid/(b)"),
        ("|a|b|\n|-|-|\n|https://a.invalid/|c|", "https://a.invalid/"),
        ("[https://a.invalid/] xhttps://b.invalid/ https://c_d.invalid/", ""),
    ] {
        let scratch = repository(&[("README.md", text)]);
        scratch.ok(&["crawl", "README.md"]);
        assert_eq!(scratch.sql("SELECT Href FROM LinkDetails").join(" "), expected, "{text}");
    }
}

#[test]
fn an_undefined_reference_and_an_empty_link_are_suspect() {
    let text = "A [manual][handbok], [news][] and\n[later]().\n\ngrid[row][col] [1][2] [x] `[a][b]` [a][ok]\n\n[ok]: README.md";
    let scratch = repository(&[("README.md", text)]);
    let found = targets(&scratch, &["README.md", "suspect-links"]);
    assert_eq!(found, ["[later]()", "[manual][handbok]", "[news][]"]);
    let shown = scratch.exits(1, &["check", "README.md", "suspect-links"]).stdout;
    assert!(shown.contains("not defined\n      from README.md:1:3"), "{shown}");
}

#[test]
fn a_sites_settings_hold_for_neither_the_readme_nor_its_baseline() {
    for sources in ["sources = ['public']", ""] {
        let settings = format!(
            "[crawl]\n{sources}\nbase-url = 'https://example.org/'\n[check]\nbaseline = 'known'"
        );
        let scratch = repository(&[
            ("crawlite.toml", &settings),
            ("README.md", "[Guide](https://example.org/guide/)"),
            ("public/index.html", "<a href=https://example.org/gone>"),
        ]);
        let update = |sources: &[&str]| {
            let run = scratch.ok(&[&["check", "--update-baseline"], sources].concat());
            assert!(run.stderr.starts_with("Settings: crawlite.toml\n"), "{}", run.stderr);
            std::fs::read_to_string(scratch.dir().join("known")).unwrap()
        };
        let known = update(&["public"]);
        assert!(known.ends_with("broken-links\tgone\tindex.html\n"), "{known}");
        assert_eq!([update(&ALL), update(&["README.md"])], [&*known; 2]);
        if !sources.is_empty() {
            scratch.write("index.html", "");
            assert_eq!(update(&ALL), known);
            scratch.write("other/index.html", "");
            assert!(update(&["other"]).contains("gone\tindex.html"));
        }
    }
}
