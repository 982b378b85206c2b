//! `fix` in Markdown: a repository's documents, and the sources of a built site.

use super::{page, read, write_all};
use crate::support::Scratch;
use crate::support::server::{Reply, Server};

#[test]
fn inline_links_definitions_and_tags_are_fixed_and_code_is_not() {
    let scratch = Scratch::new();
    let text = |guide: &str, logo: &str, spaced: &str| {
        format!(
            "# Notes\n\n[a]({guide} \"Guide.md\"), [Guide.md][b], [b], [![`](`]({logo})]({guide}#use) and [c](<{spaced}>).\n\n\
             > <a href=\"{guide}\">d</a> `[e](Guide.md)`\n\n    [f](Guide.md)\n\n[b]:\n  {guide}\n"
        )
    };
    let files = [
        ("guide.md", "# Use"),
        ("logo.png", ""),
        ("a b.md", ""),
        ("README.md", &text("Guide.md", "Logo.png", "A b.md")),
    ];
    write_all(&scratch, "repo", &files);
    scratch.ok(&["fix", "repo", "--read", "markdown", "--write"]);
    assert_eq!(read(&scratch, "repo/README.md"), text("guide.md", "logo.png", "a b.md"));
}

/// As MkDocs builds it: each page in a folder, and a link to a missing file left as it is written.
#[test]
fn a_link_that_the_generator_could_not_resolve_is_meant_from_its_source_file() {
    let scratch = Scratch::new();
    let kiln = |id| page("Kilns", &[(id, "rest")]);
    let link = |href: &str| format!("<a href=\"{href}\">{}</a>", href.len());
    let home = ("index.html", "Home");
    write_all(
        &scratch,
        "old",
        &[home, ("notes/index.html", "Notes"), ("kiln/index.html", &kiln("cooling"))],
    );
    let notes = ["kiln.md#cooling", "Index.md", "../kiln/"].map(link).concat() + &link("theme.md");
    let ovens = kiln("cool") + &["notes.md", "logo.png"].map(link).concat();
    write_all(
        &scratch,
        "site",
        &[home, ("notes/index.html", &notes), ("gear/ovens/index.html", &ovens), ("logo.png", "")],
    );
    let sources = [
        ("index.md", "Home"),
        ("logo.png", ""),
        ("notes.md", "[15](kiln.md#cooling) [8](Index.md) <a href=\"../kiln/\">8</a>"),
        ("gear/ovens.md", "[8][n] [8](logo.png)\n\n[n]: notes.md\n"),
    ];
    write_all(&scratch, "docs", &sources);
    let said = scratch
        .exits(1, &["fix", "site", "--since", "old", "--source-dir", "docs", "--write"])
        .stderr;
    assert!(said.contains("Left 1 link: no line under --source-dir"), "{said}");
    assert_eq!(
        read(&scratch, "docs/notes.md"),
        "[15](gear/ovens.md#cool) [8](index.md) <a href=\"../gear/ovens/\">8</a>"
    );
    assert_eq!(
        read(&scratch, "docs/gear/ovens.md"),
        "[8][n] [8](../logo.png)\n\n[n]: ../notes.md\n"
    );
    assert_eq!(read(&scratch, "site/notes/index.html"), notes);
    // The site has not been built again.
    assert_eq!(
        scratch.exits(1, &["fix", "site", "--since", "old", "--source-dir", "docs"]).stdout,
        ""
    );
}

#[test]
fn a_working_link_or_a_code_sample_is_not_taken_for_the_broken_one() {
    let scratch = Scratch::new();
    let built = "<a href=../../setup/>setup</a><a href=Setup.md>setup</a><img src=Logo.png alt=''>";
    write_all(
        &scratch,
        "site",
        &[
            ("a/p/index.html", built),
            ("a/setup/index.html", "a"),
            ("setup/index.html", "b"),
            ("a/logo.png", ""),
        ],
    );
    let text = |setup: &str, logo: &str| {
        format!(
            "Sample:\n\n    [setup](Setup.md)\n\n!!! note\n\n    ```\n    ![](Logo.png)\n    ```\n\n    ![]({logo})\n\n\
             [setup](../setup.md) and [setup]({setup})"
        )
    };
    write_all(
        &scratch,
        "docs",
        &[
            ("a/p.md", &text("Setup.md", "Logo.png")),
            ("a/setup.md", ""),
            ("setup.md", ""),
            ("a/logo.png", ""),
        ],
    );
    scratch.ok(&["fix", "site", "--source-dir", "docs", "--write"]);
    assert_eq!(read(&scratch, "docs/a/p.md"), text("setup.md", "logo.png"));
}

#[test]
fn every_form_of_link_is_fixed_inside_an_admonition_or_an_html_block() {
    let cases = [
        "!!! note\n\n    See [the\n    setup].\n\n[the setup]: @\n",
        "!!! note\r\n\r\n    See [the\r\n    setup][s].\r\n\r\n    [s]: @ 'Title'\r\n",
        "[the setup][]\n\n=== \"Tab\"\n\n    [The Setup]: @\n",
        "<div markdown>\n  <p>é</p>\n  [the setup]\n</div>\n\n[the setup]: @\n",
        "> !!! note\n>\n>     Read\n>     [the *setup*](<@>)\n",
        "!!! note\n\n    - a\n\n        [![the setup](../index.md)](@)\n",
        "!!! note\n    ```\n    a\n\n    [b](Setup.md)\n    ```\n\n    [the setup](@)\n",
        "<div markdown>\n```\na\n\nb\n```\n</div>\n\n[the setup](@)\n",
        "!!! note\n\n    1. ````\n       ```\n       [the setup](Setup.md)\n       ````\n\n    [the setup](@)\n",
        "    ```\n\n!!! note\n\n    `<!--` and `a\n    b` [the setup](@) `c`\n",
        "<script type=module>\n'[the setup](Setup.md)'\n</script>\n\n    [the setup](@)\n",
        "| a | b |\n|---|---|\n| `x|y` | [the setup](@) |\n",
        "See [the setup].\n[the setup]: @\n",
        "!!! note\n\n    [the setup]\n\n[the setup]: @\n\nSample:\n\n    [the setup]: Setup.md\n",
        "Sample:\n\n    [the setup]\n\n    [the setup]: Setup.md\n\nSee [the setup].\n\n[the setup]: @\n",
    ];
    for case in cases {
        let scratch = Scratch::new();
        let built = [("p/index.html", "<a href=Setup.md>the setup</a>"), ("setup/index.html", "a")];
        write_all(&scratch, "site", &built);
        write_all(&scratch, "docs", &[("p.md", &case.replace('@', "Setup.md")), ("setup.md", "")]);
        scratch.ok(&["fix", "site", "--source-dir", "docs", "--write"]);
        assert_eq!(read(&scratch, "docs/p.md"), case.replace('@', "setup.md"));
    }
}

#[test]
fn an_indented_link_that_the_page_shows_as_a_sample_stays() {
    let scratch = Scratch::new();
    let built = page("P", &[("a", "long"), ("b", "text")])
        + "<pre>[setup](<b>Setup.md</b>)</pre><a href=Setup.md>setup</a>";
    write_all(&scratch, "site", &[("p/index.html", &built), ("setup/index.html", "a")]);
    let text = |link: &str| format!("Sample:\n\n    [setup](Setup.md)\n\n{link}\n");
    let indented = "!!! note\n\n    [setup](Setup.md)";
    // In the second case the site has not been built since the link was fixed.
    for link in [indented, "[setup](other.md)"] {
        write_all(&scratch, "docs", &[("p.md", &text(link)), ("setup.md", "")]);
        let said = scratch.exits(1, &["fix", "site", "--source-dir", "docs", "--write"]).stderr;
        assert!(said.contains("Left 1 link: a code sample on the page"), "{said}");
        assert_eq!(read(&scratch, "docs/p.md"), text(link));
    }
}

#[test]
fn a_moved_pages_link_to_the_index_and_a_link_to_a_moved_download_are_fixed() {
    let scratch = Scratch::new();
    let kiln = |home: &str| page("Kilns", &[]) + &format!("<a href={home}>Home</a>");
    let (home, pdf) = ("<a href=files/a.pdf>Plan</a>", "%PDF".repeat(1500));
    let old = [("index.html", home), ("kiln/index.html", &kiln("../")), ("files/a.pdf", &pdf)];
    write_all(&scratch, "old", &old);
    let new = [old[0], ("gear/kiln/index.html", &kiln("index.md")), ("dl/a.pdf", &pdf)];
    write_all(&scratch, "site", &new);
    let sources =
        [("index.md", "<a href=files/a.pdf>Plan</a>"), ("gear/kiln.md", "[Home](index.md)")];
    write_all(&scratch, "docs", &[sources[0], sources[1], new[2]]);
    scratch.ok(&["fix", "site", "--since", "old", "--source-dir", "docs", "--write"]);
    assert_eq!(read(&scratch, "docs/index.md"), "<a href=dl/a.pdf>Plan</a>");
    assert_eq!(read(&scratch, "docs/gear/kiln.md"), "[Home](../index.md)");
}

#[test]
fn a_second_run_on_the_same_build_moves_no_link_twice() {
    let scratch = Scratch::new();
    let (kiln, links) = (page("Kilns", &[]), "<a href=/kiln/>a</a><a href=kiln/>b</a>");
    write_all(&scratch, "old", &[("index.html", links), ("kiln/index.html", &kiln)]);
    write_all(&scratch, "site", &[("index.html", links), ("gear/kiln/index.html", &kiln)]);
    scratch.write("docs/index.md", "[a](/kiln/) [b](kiln/)");
    for code in [0, 1] {
        scratch.exits(code, &["fix", "site", "--since", "old", "--source-dir", "docs", "--write"]);
        assert_eq!(read(&scratch, "docs/index.md"), "[a](/gear/kiln/) [b](gear/kiln/)");
    }
}

#[test]
fn a_link_within_a_page_leads_to_the_file_that_has_its_section_now() {
    let scratch = Scratch::new();
    let links = "<a href=#gas>gas</a><a href=b.html>b</a>";
    write_all(
        &scratch,
        "old",
        &[("index.html", &(page("A", &[("gas", "one")]) + links)), ("b.html", &page("B", &[]))],
    );
    write_all(
        &scratch,
        "site",
        &[("index.html", &(page("A", &[]) + links)), ("b.html", &page("B", &[("gas", "one")]))],
    );
    write_all(&scratch, "docs", &[("index.md", "[gas](#gas) [b](b.md)"), ("b.md", "")]);
    scratch.ok(&["fix", "site", "--since", "old", "--source-dir", "docs", "--write"]);
    assert_eq!(read(&scratch, "docs/index.md"), "[gas](b.md#gas) [b](b.md)");
}

#[test]
fn a_live_sites_redirects_are_followed_in_its_markdown() {
    let scratch = Scratch::new();
    let home = "<a href=/docs/old/#part>a</a><a href=guide>b</a>";
    let server =
        Server::new(&[("/docs/", home), ("/docs/new/", "<p id=part>"), ("/docs/guide/", "guide")]);
    server.set("/docs/old/", Reply::status(301).with("Location", "/docs/new/"));
    server.set("/docs/guide", Reply::status(301).with("Location", "/docs/guide/"));
    // The generator puts its own folder before an address from the root.
    write_all(&scratch, "docs", &[("index.md", "[a](/old/#part) [b](guide.md)"), ("guide.md", "")]);
    scratch.ok(&["fix", &server.at("/docs/"), "--source-dir", "docs", "--write"]);
    assert_eq!(read(&scratch, "docs/index.md"), "[a](/new/#part) [b](guide.md)");
}
