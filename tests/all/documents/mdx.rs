//! MDX, which is Markdown with JSX and JavaScript in it.

use super::*;

#[test]
fn markdown_inside_tags_is_read_and_javascript_is_not() {
    let lines = [
        "---\ntitle: Guide\n---",
        "import Tabs from '@theme/Tabs'",
        "export const meta = {\n\n  link: '[no](js.md)',\n}\n",
        "<Tabs values={[{label: '}', to: \"[no](prop.md)\"}]}>",
        "  <TabItem\n    value=\"a > b\">",
        "      Walrus [a](a.md) {/* [no](comment.md) */} `{<`",
        "      ```js\n      [no](fence.md) {\n      ```",
        "      - <div>![b](b.png)</div>\n\n          [c](c.md)",
        "  </TabItem>\n</Tabs>",
        "<Link to=\"d.md\">d</Link> <Title href='e.md' /> <img src={logo} /> 1 < 2 [f](f.md)",
    ];
    for ending in ["\n", "\r\n", "\r"] {
        let scratch = read(&[("a.mdx", &lines.join("\n").replace('\n', ending))]);
        assert_eq!(
            scratch.sql("SELECT Line, Col, Href FROM LinkDetails ORDER BY 1, 2"),
            ["13|14|a.md", "17|14|b.png", "19|11|c.md", "22|1|d.md", "22|26|e.md", "22|73|f.md"]
        );
        assert_eq!(scratch.words(), "1 2 a c d f fence guide md no walrus");
        assert!(!scratch.exits(1, &["check"]).stderr.contains("malformed"));
    }
}

#[test]
fn a_heading_has_its_own_id_or_else_a_generators_slug() {
    let guide = "## Set up {#setup}\n## Two {/* #second */}\n## Three \\{#third}\n## Bun.file() --hot\n## A \\{b\\}\n";
    let fragments = "setup second third bunfile---hot bun-file-hot a-b set-up";
    let readme: String = fragments.split(' ').map(|it| format!("[a](guide.mdx#{it})\n")).collect();
    let scratch = read(&[("README.md", &readme), ("guide.mdx", guide)]);
    assert_eq!(broken_anchors(&scratch), ["set-up"]);
    let headings = scratch.sql("SELECT Heading FROM PageSections ORDER BY Position");
    assert_eq!(headings, ["Set up", "Two", "Three", "Bun.file() --hot", "A {b}"]);
}

#[test]
fn an_address_on_the_built_site_is_judged_only_if_a_file_has_it() {
    let page = "[a](/docs/b#nope) [b](./b) [c](../blog/) ![d](/img/logo.png) [e](@site/e.png) [f](gone.mdx) ![g](g.png)";
    let scratch = read(&[("docs/a.mdx", page), ("docs/b.mdx", "# B")]);
    assert_eq!(broken(&scratch), ["docs/g.png", "docs/gone.mdx"]);
    assert_eq!(broken_anchors(&scratch), ["nope"]);
    let said = scratch.exits(1, &["check"]).stderr;
    assert!(said.contains("3 link targets that may exist only on its built site"), "{said}");
    scratch.ok(&["crawl", "--clean-urls"]);
    assert_eq!(broken(&scratch).len(), 5);
}

#[test]
fn a_malformed_file_is_named_with_its_place_and_read_as_far_as_can_be() {
    for (text, said) in [
        ("a\n\nb {open", "a.mdx:3:3 ('{open' is never closed)"),
        ("<Tabs>\n", "a.mdx:1:1 (<Tabs> is never closed)"),
        ("<A>\n <br>\n</A>", "a.mdx:2:2 (<br> is never closed)"),
        ("a </B>", "a.mdx:1:3 (</B> closes nothing)"),
        ("<A b=\"c>", "a.mdx:1:1 (a tag is malformed)"),
    ] {
        let scratch = read(&[("a.mdx", &format!("{text}\n\n[a](gone.md)"))]);
        assert_eq!(broken(&scratch), ["gone.md"], "{text}");
        let stderr = scratch.exits(1, &["check"]).stderr;
        assert!(stderr.contains(said), "{text}: {stderr}");
    }
}

#[test]
fn what_only_looks_like_code_or_like_a_link_is_told_apart() {
    let page = "export const r = /[({]/;\n\nexport const all = [\n\n'[no](a.md)']\n\n\
                <A b={<code>`</code>} /> [1](1.md) <A b={<code>`</code>} />\n\n>     [2](2.md)\n\n\
                [3][r] <Video src=\"./4.mp4\" /> <Email to=\"a@b.com\" /> [no](./node.js/) [no](/#features)\n\n[r]: <./3 a.md>";
    let scratch = read(&[("a.mdx", page), ("README.md", "")]);
    assert_eq!(broken(&scratch), ["1.md", "2.md", "3 a.md", "4.mp4"]);
    assert_eq!(broken_anchors(&scratch), [""; 0]);
    assert!(!scratch.exits(1, &["check"]).stderr.contains("malformed"));
}
