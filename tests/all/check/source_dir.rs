//! `--source-dir`: from a built page back to the line that its author wrote.

use super::site;

/// The `edit` lines for a site and its sources.
fn edits(built: &[(&str, &str)], sources: &[(&str, &str)]) -> Vec<String> {
    let scratch = site(built);
    sources.iter().for_each(|(name, text)| drop(scratch.write(&format!("docs/{name}"), text)));
    let shown = scratch.exits(1, &["check", "site", "--source-dir", "docs"]).stdout;
    shown
        .lines()
        .filter_map(|line| line.trim().strip_prefix("edit docs/"))
        .map(str::to_owned)
        .collect()
}

#[test]
fn markdown_links_are_found_however_the_generator_rewrote_them() {
    let built = "<a href=../a/>one</a><a href=/guide/b>two</a><img src=../c.png><a href=../d.html>four</a>\
                 <a href=../e/>five</a><a href=../install/#nope>six</a>";
    let source = "---\ntitle: a\n---\r\n```\n[one](a.md)\n```\nSee [one](a.md) and [*two*](./b.mdx).\n\n\
                  <img src=\"../c.png\">\n\n[four][d]\n\n[d]: d.md\n\n!!! note\n\n    [five](e.md)\n\n\
                  [fine](#top) [six](install.md#nope)";
    let found = edits(&[("guide/install/index.html", built)], &[("guide/02-Install.md", source)]);
    let places = ["7:5", "7:21", "9:6", "13:1", "17:5", "19:14"];
    assert_eq!(found, places.map(|place| format!("guide/02-Install.md:{place}")));
}

#[test]
fn restructured_text_and_copied_files_are_traced_too() {
    let css = "\np { background: url(c.png) }";
    let built = [
        ("index.html", "<a href=a.html>A</a><a href=b.html>B</a><link rel=stylesheet href=s.css>"),
        ("s.css", css),
    ];
    let found =
        edits(&built, &[("index.rst", "`A <a.html>`_ and B_\n\n.. _B: b.html"), ("s.css", css)]);
    assert_eq!(found, ["index.rst:1:1", "index.rst:3:1", "s.css:2:17"]);
}

#[test]
fn a_link_that_is_commented_out_is_not_the_line_to_edit() {
    let built = [("index.html", "<nav><a href=a.html>Menu</a></nav><p><a href=a.html>A</a>")];
    for (name, source, place) in [
        ("index.md", "<!-- [A](a.md) -->\n\n[A](a.md)", "3:1"),
        ("index.md", "Open with `<!--`: [A](a.md) <!-- <a href='a.html'> -->", "1:19"),
        ("index.md", "```\n<!--\n```\n[A](a.md)\n<!--\n\n[A](a.md)\n-->", "4:1"),
        ("index.mdx", "{/* [A](a.md) */}\n\n[A](a.md)", "3:1"),
        ("index.mdx", "{ /* é [A][r] */ }\n\n[A](a.md)\n\n[r]: a.md", "3:1"),
        ("index.md", "~~~\nls {/*,/.*} <!--\n~~~\n\\<!-- [A](a.md) {/* x */}", "4:7"),
        ("index.md", "Use ``` to fence.\n\n<!-- [A](a.md) -->\n\n[A](a.md)", "5:1"),
        ("index.rst", ".. note::\n\n   .. é `A <a.html>`_\n\n   `A <a.html>`_", "5:4"),
        ("index.rst", ".. Was:\r\n\r\n   `A <a.html>`_\r\n\r\n.. note:: `A <a.html>`_", "5:11"),
        ("index.rst", "..\n   `A <a.html>`_\n\n..\n\n   `A <a.html>`_", "6:4"),
    ] {
        assert_eq!(edits(&built, &[(name, source)]), [format!("{name}:{place}")], "{source}");
    }
}

#[test]
fn a_link_of_the_theme_or_of_two_files_gets_no_line() {
    let footer = "<a href=/legal/terms.html>Terms</a>";
    let built =
        [("index.html", footer), ("a.html", footer), ("b.html", "<a href=gone.html>Gone</a>")];
    let sources = [
        ("index.md", "[The API's terms](terms.md)"),
        ("other.md", "[Terms](/legal/terms.html) [Gone](gone.md)"),
        ("part.md", "[Gone](gone.md)"),
    ];
    assert!(edits(&built, &sources).is_empty());
    // An included file is evident if the link is one of a kind.
    assert_eq!(edits(&built, &sources[2..]), ["part.md:1:1"]);
}

#[test]
fn a_link_is_not_laid_at_the_door_of_another_page_whose_finding_was_dropped() {
    let link = "<a href=gone.html>Gone</a>";
    let scratch = site(&[("old.html", link), ("new.html", link)]);
    scratch.write("docs/old.md", "[Gone](gone.md)");
    let run = scratch.exits(1, &["check", "site", "--source-dir", "docs", "--ignore-page", "old"]);
    assert!(run.stdout.contains("from new.html") && !run.stdout.contains("edit"), "{}", run.stdout);
}

#[test]
fn annotations_point_at_the_source() {
    let scratch = site(&[("index.html", "<a href=a/>A</a>")]);
    scratch.write("docs/README.md", "\n[A](a.md)");
    let printed =
        |format| scratch.exits(1, &["check", "site", "--source-dir", "docs", "-f", format]).stdout;
    assert!(printed("github").starts_with("::error file=docs/README.md,line=2,col=1,"));
    assert!(printed("sarif").contains(r#""uri": "docs/README.md""#));
    assert!(scratch.error(&["check", "site", "--source-dir", "dcs"]).contains("is no folder"));
}
