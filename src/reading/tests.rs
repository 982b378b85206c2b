//! Which part of a page a fragment stands for, and how a terminal shows it.

use super::{Article, Rendering};
use crate::{CrawlOptions, Database};

/// Crawls the pages as `0.html`, `1.html` and so on.
pub(super) fn crawl(pages: &[impl AsRef<str>]) -> (tempfile::TempDir, Database) {
    let folder = tempfile::tempdir().unwrap();
    for (number, html) in pages.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{number}.html")), html.as_ref()).unwrap();
    }
    let db = folder.path().join("web.db");
    crate::crawl(&db, &[folder.path().to_str().unwrap()], &CrawlOptions::default()).unwrap();
    let database = Database::open(db).unwrap();
    (folder, database)
}

pub(super) fn article(database: &Database, number: usize) -> Article {
    database.article(&format!("{number}.html")).unwrap()
}

/// Each case is a fragment, and the words that it shows.
#[track_caller]
fn assert_parts(html: &str, cases: &[(&str, &str)]) {
    let (_folder, database) = crawl(&[html]);
    let article = article(&database, 0);
    for (fragment, expected) in cases {
        let markdown = article.markdown(&article.select(fragment).unwrap().part);
        let words = markdown.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        assert_eq!(Vec::from_iter(words).join(" "), *expected, "#{fragment}");
    }
}

#[test]
fn a_section_has_those_below_it_and_ends_at_the_next_of_its_rank() {
    assert_parts(
        "o<h2 id=a>A</h2>a<h3 id=b>B</h3>b<img src=i alt=last><h2>C</h2>c<h1 id='d é'>D</h1>d",
        &[
            ("a", "A a B b last i"),
            ("b", "B b last i"),
            (":3", "C c"),
            ("d%20%C3%A9", "D d"),
            ("top", "o A a B b last i C c D d"),
        ],
    );
}

#[test]
fn sections_that_share_an_anchor_are_read_together_and_outlined_apart() {
    let html = "<h2 id=p>A</h2>a<h2 id=p>B</h2>b<h2 id=q>C</h2>";
    assert_parts(html, &[("p", "A a B b"), (":2", "B b")]);
    let (_folder, database) = crawl(&[html]);
    let article = article(&database, 0);
    assert!(article.markdown_outline(&article.whole()).contains("[B](0.html#:2)"));
}

#[test]
fn a_section_may_begin_and_end_inside_lists_and_tables() {
    let members =
        "<ul><li><section id=f><h3>F</h3><pre>f()</pre></section><li><h3 id=g>G</h3>g</ul>";
    assert_parts(members, &[("f", "F f"), ("g", "G g")]);
    assert_parts(
        "<table><tr><td><h2 id=a>A</h2><tr><td>a<tr><td><h2>B</h2></table>",
        &[("a", "A a")],
    );
}

#[test]
fn a_heading_in_a_box_ends_no_section_outside_it() {
    assert_parts(
        "<h3 id=a>A</h3>a<div class=note><h3>Note</h3>n</div>more\
         <blockquote><h2 id=q>Q</h2>q</blockquote>end<h3 id=b>B</h3>",
        &[("a", "A a Note n more Q q end"), (":2", "A a Note n more Q q end"), ("q", "Q q")],
    );
}

#[test]
fn a_definition_is_its_terms_and_their_descriptions() {
    assert_parts(
        "<h2 id=h>H</h2><dl><dt id=a>a<dt id=b>b<dd>one<dl><dt id=m>m<dd>inner</dl>rest<dd>two\
         <dt>c<dd>three<dt id=d>d<dd><h2>Note</h2>four</dl>after",
        &[
            ("a", "a b one m inner rest two"),
            ("b", "b one m inner rest two"),
            ("m", "m inner"),
            ("d", "d Note four"),
            ("h", "H a b one m inner rest two c three d Note four after"),
        ],
    );
}

#[test]
fn any_other_anchor_stands_for_the_section_that_it_is_in_or_right_before() {
    assert_parts(
        "<nav id=menu>m</nav><p id=intro>o<h2>A<a id=x></a><a id=y></a></h2><h3>B</h3><p id=p>b\
         <p id=fig><img src=i></p><a name=old></a><h2 id=c>C</h2><pre>1\n<i id=line>2</i></pre>",
        &[
            ("y", "A B b i"),
            ("p", "B b i"),
            ("fig", "B b i"),
            ("old", "C 1 2"),
            ("line", "C 1 2"),
            ("intro", "o A B b i C 1 2"),
            ("menu", "o A B b i C 1 2"),
        ],
    );
}

#[test]
fn a_wrappers_anchor_stands_for_all_that_it_holds_if_that_has_a_heading() {
    assert_parts(
        "<h1>G</h1><section id=a><p>one<h2>A</h2>a<h2>B</h2>b</section>\
         <div id=c><p>two<h2>C</h2></div>c<h2>D</h2>",
        &[("a", "one A a B b"), ("c", "two C c")],
    );
}

#[test]
fn a_term_that_is_only_an_image_has_its_own_definition() {
    assert_parts(
        "<dl><dt id=a><img src=i alt=A><dd><img src=i alt=B><dt id=c><img src=i alt=C><dd>d</dl>",
        &[("a", "A i B i"), ("c", "C i d")],
    );
}

#[test]
fn an_anchor_counts_even_if_its_name_is_valid_on_every_page() {
    assert_parts(
        "o<h2 id=top>A</h2><h2 id=/users>B</h2>",
        &[("top", "A"), ("/users", "B"), ("/x", "o A B")],
    );
}

#[test]
fn a_focus_deep_in_a_section_is_found_in_the_rendering() {
    let pages = [
        format!("<h2 id=a>A</h2>{}<p>needle", "<p>*filler* <a href=x>text</a>".repeat(200)),
        format!("<pre>{}<i id=line></i>   needle\n{0}</pre><p>After", "filler  text\n".repeat(200)),
        format!(
            "<table><tr><td><ul>{}<li>é needle</ul><td>b</table>",
            "<li>filler text".repeat(200)
        ),
    ];
    let (_folder, database) = crawl(&pages);
    for number in 0..pages.len() {
        let excerpt = || database.excerpt(&format!("{number}.html"), ":~:text=needle").unwrap();
        let styled = excerpt().render(|article, part| article.styled(part, 80, &|_| Vec::new()));
        for Rendering { text, focus } in [excerpt().render(Article::markdown), styled] {
            assert!(text[focus..].starts_with("needle"), "{number}: {}", &text[focus..]);
        }
    }
}

#[test]
fn a_hit_is_read_in_the_section_that_has_its_snippet() {
    let (_folder, database) = crawl(&[
        "<h2 id=a>A</h2><dl><dt id=t>t<dd>its own text</dl>what, follows<h2>B</h2>the end",
    ]);
    let article = article(&database, 0);
    let first_line = |(fragment, snippet)| {
        article
            .markdown(&article.select(&format!("{fragment}:~:text={snippet}")).unwrap().part)
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    let hits = [("t", "…own text"), ("t", "what, follows"), ("", "the end…"), ("a", "own text")];
    assert_eq!(hits.map(first_line), ["**t**", "## A", "## B", "## A"]);
}

#[test]
fn the_outline_nests_sections_and_terms_and_leaves_out_a_callouts_title() {
    let (_folder, database) = crawl(&[
        "<h1>[T]</h1><h3 id=a>A</h3><div class=tip><h3>Tip</h3>x</div><dl><dt id=f>f<dt id=g>g<dd>y</dl><h2 id=b>B</h2>",
    ]);
    let article = article(&database, 0);
    assert_eq!(
        article.markdown_outline(&article.whole()),
        "- [\\[T\\]](0.html#:1)\n  - [A](0.html#a)\n    - [f](0.html#f)\n    - [g](0.html#g)\n  - [B](0.html#b)\n"
    );
}

fn styled(html: &str, width: usize) -> String {
    let (_folder, database) = crawl(&[html]);
    let article = article(&database, 0);
    let matches = |text: &str| text.match_indices("tea").map(|(at, _)| at..at + 3).collect();
    let text = article.styled(&article.whole(), width, &matches);
    text.strip_prefix("\x1b[2m0.html\x1b[0m\n\n").unwrap().to_owned()
}

fn without_styles(text: &str) -> String {
    regex::Regex::new("\x1b\\[[0-9;]+m").unwrap().replace_all(text, "").into_owned()
}

#[test]
fn a_terminal_gets_wrapped_prose_whole_code_and_a_list_of_links() {
    let html = "<h2>Pots</h2><dl><dt>pot<dd>Holds <a href=a.html#x>a lot of</a> water, up to 2<sup>3</sup> cups.\
                <pre>fill(pot,  with_water=True, cups=8)</pre></dl><ul><li><a href=a.html#x>Again</a></ul>";
    assert_eq!(
        without_styles(&styled(html, 30)),
        "## Pots\n\npot\n\n    Holds a lot of[1] water,\n    up to 2^3 cups.\n\n        \
         fill(pot,  with_water=True, cups=8)\n\n- Again[1]\n\n[1] a.html#x\n"
    );
    assert_eq!(styled("<b>green tea</b> pot", 30), "\x1b[1mgreen \x1b[0m\x1b[1;7mtea\x1b[0m pot\n");
}

#[test]
fn a_table_too_wide_for_the_terminal_is_shown_cell_by_cell() {
    let html = "<table><tr><th>Name<th>Use<th>Notes<tr><td>kettle<td>heats the water up<td>whistles when hot</table>";
    assert_eq!(
        without_styles(&styled(html, 80)),
        "Name    Use                 Notes\n──────  ──────────────────  ─────────────────\n\
         kettle  heats the water up  whistles when hot\n"
    );
    assert_eq!(
        without_styles(&styled(html, 30)),
        "Name    Use    Notes\n──────  ─────  ────────\nkettle  heats  whistles\n        the    when hot\n        water\n        up\n"
    );
    let two_headers = html
        .replacen("<tr>", "<tr><th><th colspan=2>More<tr>", 1)
        .replace("heats the water up", "");
    assert_eq!(
        without_styles(&styled(&two_headers, 20)),
        "Use    More\n\nName   kettle\nNotes  whistles when\n       hot\n"
    );
}

#[test]
fn a_pages_text_cannot_steer_the_terminal() {
    let text = "a\u{1b}]0;b\u{7}\u{9b}c\u{202e}";
    let html = format!(
        "<h1>{text}</h1><pre>{text}</pre><a href='mailto:{text}'><img src=i alt='{text}'></a><table><tr><th>{text}<td>d</table>"
    );
    let shown = without_styles(&styled(&html, 80));
    assert!(
        !shown.contains(|c: char| c == '\u{202e}' || (c.is_control() && c != '\n')),
        "{shown:?}"
    );
    assert_eq!(shown.matches("a]0;bc").count(), 5, "{shown}");
}
