//! From HTML through the stored crawl to Markdown.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::Database;
use crate::reading::MAX_ADDRESS_BYTES;
use crate::reading::tests::{article, crawl};

fn markdown(database: &Database, number: usize) -> String {
    let article = article(database, number);
    article.markdown(&article.whole())
}

#[track_caller]
fn assert_written(cases: &[(&str, &str)]) {
    let (_folder, database) = crawl(&Vec::from_iter(cases.iter().map(|case| case.0)));
    for (number, (html, expected)) in cases.iter().enumerate() {
        assert_eq!(markdown(&database, number).trim_end(), *expected, "{html}");
    }
}

#[test]
fn blocks_keep_their_kind_and_nesting() {
    assert_written(&[
        (
            "<title>T</title><nav>menu</nav><h2>Tea<a href=#t>¶</a></h2>one<br>two<p>three<hr>",
            "## Tea\n\none\\\ntwo\n\nthree\n\n___",
        ),
        ("<h1><a href=#top><b>C#</b></a></h1>", "# C\\#"),
        ("<ol start=9><li>a<ul><li>b</ul><li>c</ol>", "9. a\n   - b\n10. c"),
        ("<ul><li><p>a<p>b</ul><ul><li>c</ul>", "- a\n\n  b\n\n+ c"),
        ("<ol><li>a<li><li>c</ol>", "1. a\n2.\n3. c"),
        ("<p>See <a href=#s>§</a> 3<a href=#p>¶</a>", "See [§](5.html#s) 3"),
        ("<p><a href=#s>§</a> 3<p><a href=#f>§</a>f", "[§](6.html#s) 3\n\nf"),
        ("<h2>a <a href=#a>¶</a> <span>new</span></h2>", "## a new"),
        ("<table><tr><th><a href=#n>#</a></table>", "| [#](8.html#n) |\n| --- |"),
        ("<h2>See <a href=#s>§</a> 3 and <a href=#o>#</a> too</h2>", "## See § 3 and # too"),
        ("<ol><h3>Steps</h3><li>a<li value=\"7'\">b</ol>", "### Steps\n\n1. a\n7) b"),
        ("<table><tr><th><ol start=4><li>a<li>b</ol></table>", "| 4. a<br>5. b |\n| --- |"),
        ("<blockquote><p>a<blockquote>b</blockquote></blockquote>", "> a\n>\n> > b"),
        ("<dl><dt>f(<em>x</em>)<dd>Does it.</dl>", "**f(*x*)**\n\nDoes it."),
        ("<p>a <x-time>today</x-time> b<p><ruby>漢<rt>kan</rt></ruby>字", "a today b\n\n漢字"),
    ]);
}

#[test]
fn a_viewer_shows_the_numbers_that_the_page_gave_its_items() {
    let pages = [
        "<ol reversed><li>a<li>b<li>c</ol><ol><li>d</ol>",
        "<ol><li>a<li value=5>b<li>c</ol><ol start=7><li>d</ol>",
        "<ol reversed start=10><li>a<li value=4>b<li>c</ol><ul><li value=8>d</ul>",
    ];
    let (_folder, database) = crawl(&pages);
    let starts = |number| -> Vec<_> {
        let start = |event| match event {
            Event::Start(Tag::List(start)) => Some(start.unwrap_or(0)),
            _ => None,
        };
        Parser::new(&markdown(&database, number)).filter_map(start).collect()
    };
    assert_eq!([0, 1, 2].map(starts), [vec![3, 2, 1, 1], vec![1, 5, 7], vec![10, 4, 3, 0]]);
    assert_eq!(markdown(&database, 1), "1. a\n5) b\n6) c\n\n7. d\n");
}

#[test]
fn quotation_marks_and_task_boxes_are_written_where_a_browser_draws_them() {
    assert_written(&[
        (
            "<p>Say <q>go <b>on</b></q>, or <q>stop</q> it<p><q>a</q>b",
            "Say “go **on**”, or “stop” it\n\n“a”b",
        ),
        ("<p>a</p><q><p>b</p></q><p>c", "a\n\n“\n\nb”\n\nc"),
        (
            "<ul><li><input type=checkbox checked disabled> done<li><input type=checkbox disabled> open</ul>",
            "- ☑ done\n- ☐ open",
        ),
        ("<p><input type=checkbox id=drawer>text", "text"),
        ("<q>a <q>b</q></q>", "“a ‘b’”"),
    ]);
}

#[test]
fn what_is_drawn_stays_with_its_text_after_a_block_that_is_left_out() {
    assert_written(&[
        ("<title>T</title><h1><q>Hamlet</q> review</h1>", "# “Hamlet” review"),
        ("<h1>H</h1><nav>m</nav><p><q>a</q> b", "# H\n\n“a” b"),
        ("a<nav>m</nav><ul><li><input type=checkbox disabled> b</ul>", "a\n\n- ☐ b"),
        ("a<nav>m</nav><p><img src=i.png alt=i> b", "a\n\n![i](i.png) b"),
        ("a <img src=i.png alt=i><nav>m</nav>b", "a ![i](i.png)\n\nb"),
        ("a<nav>m</nav><img src=i.png alt=i><p>b", "a\n\n![i](i.png)\n\nb"),
    ]);
}

#[test]
fn code_keeps_every_space_and_names_its_language() {
    assert_written(&[
        (
            "<pre>\ndef f():\n\t# ```\n\n    return  1\n</pre>",
            "````\ndef f():\n\t# ```\n\n    return  1\n````",
        ),
        (
            "<div class=highlight-sql><div><pre><b>GO</b> &lt;1<br>  x</pre></div></div>",
            "```sql\nGO <1\n  x\n```",
        ),
        (
            "<pre><code class='hl language-c++'><div>a</div><div> b</div></code></pre>",
            "```c++\na\n b\n```",
        ),
        ("<pre data-language='`x'>a\u{1b}[0m</pre>", "```\na[0m\n```"),
        ("<ul><li>Run:<pre> a\n b</pre></ul>", "- Run:\n\n  ```\n   a\n   b\n  ```"),
        ("<pre class=language-mermaid>graph</pre>", "```\ngraph\n```"),
        ("<pre>a<button>Copy</button></pre>", "```\na\n```"),
        ("<code><i>a</i> + <i>b</i></code>", "*`a`* `+` *`b`*"),
        ("<code><a href=1.html#f>f</a>(`a`)</code>", "[`f`](1.html#f)``(`a`)``"),
    ]);
}

#[test]
fn tables_keep_empty_cells_and_their_columns_in_line() {
    assert_written(&[
        (
            "<table><caption>Cones</caption><tr><th>A<th>B<tr><td><td>a|b<br><code>|</code></table>",
            "Cones\n\n| A | B |\n| --- | --- |\n|  | a\\|b<br>`\\|` |",
        ),
        (
            "<table><tr><th colspan=2>A<tr><td rowspan=2>1<td>2<td>3<tr><td>4</table>",
            "| A |  |  |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n|  | 4 |",
        ),
        (
            "<table><tr><th>A<th>B<tr><td rowspan=0>1<td rowspan=2>2<tr><tr><td>3</table>",
            "| A | B |\n| --- | --- |\n| 1 | 2 |\n|  | 3 |",
        ),
        (
            "<table><thead><tr><th rowspan=2>A<th>B</thead><tr><td rowspan=0>1<td>2<tbody><tr><td>3<td>4</table>",
            "| A | B |\n| --- | --- |\n| 1 | 2 |\n| 3 | 4 |",
        ),
        ("<table><tr><td>1<td>2</table>", "|  |  |\n| --- | --- |\n| 1 | 2 |"),
        ("<table><tr><td>Side<td><h1>Page</h1>text</table>", "Side\n\n# Page\n\ntext"),
        ("<table><tr><th colspan=60000>A<tr><td>1</table>", "| A |\n| --- |\n| 1 |"),
    ]);
}

#[test]
fn links_and_images_lead_to_the_crawls_addresses_and_styles_hold_anywhere() {
    assert_written(&[
        (
            "<a href='./a b(1).html#x'>Thread</a>s, 10<sup>3</sup>",
            "[Thread](a%20b%281%29.html#x)s, 10<sup>3</sup>",
        ),
        (
            "<p>Go!<a href=y>y</a> <a href=/x><img src=i.png alt='A [b]'></a> and<p><img data-src=j.png alt=J>",
            "Go\\![y](y) [![A \\[b\\]](i.png)](x) and\n\n![J](j.png)",
        ),
        (
            "<a href=mailto:a@b.c>mail</a> <a href=javascript:go()>go</a> <a href=./javascript:x>x</a>",
            "[mail](mailto:a@b.c) go [x](javascript%3Ax)",
        ),
        ("<b>a </b><i>b</i> un<b>(c)</b>d <s>e</s>", "**a** *b* un<strong>(c)</strong>d ~~e~~"),
        ("<b><i>class</i> f(<i>*args</i>)</b>", "***class* f(<em>\\*args</em>)**"),
        ("<a href=x><h2>Card</h2>text</a>", "## [Card](x)\n\n[text](x)"),
        (
            "<p>1. a<p># snake_case _x_ &amp;lt; a &lt; b",
            "1\\. a\n\n\\# snake_case \\_x\\_ \\&lt; a < b",
        ),
    ]);
}

#[test]
fn tables_nested_to_the_limit_keep_their_text_in_little_more_room() {
    let (_folder, database) = crawl(&["<table><tr><td>cell<td><ul><li>item".repeat(800)]);
    let text = markdown(&database, 0);
    assert_eq!((text.matches("cell").count(), text.matches("item").count()), (800, 800));
    assert!(text.len() < 50_000, "{}", text.len());
}

#[test]
fn a_long_address_round_many_lines_is_not_written_without_end() {
    let (_folder, database) =
        crawl(&[format!("<a href=x#{}>{}", "f".repeat(500_000), "z<br>".repeat(1000))]);
    let text = markdown(&database, 0);
    assert!(text.matches('z').count() == 1000 && text.len() < 2 * MAX_ADDRESS_BYTES);
}

const PIECES: &str = "<b>,</b>,<i>,</i>,<s>,</s>,<code>,</code>,<sup>,</sup>,<a href=x>,<a href='y&amp;lt;`|'>,</a>,<p>,<br>,\
    <h2>,</h2>,<ul><li>,<ol><li>,<ol reversed><li>,<li>,<li value=5>,<q>,</q>,</ul>,<blockquote>,</blockquote>,<table><tr><th>,<td>,<tr><td>,</table>,<pre>,</pre>,<hr>,<dl><dt>,<dd>,<div class=note>,<span id=s>,\
    a,a,é,’,語, , ,\n,*,**,_,`,```,~,[,](x),!,\\,|,&lt;,&lt;b&gt;,&gt;,&amp;,amp;,#,-,---,=,+,1.,1),:,$,.,(,\",[^1],&lt;!--";

#[test]
fn any_text_stays_text() {
    assert_text_stays_text(PIECES);
}

#[test]
fn no_delimiter_of_a_style_is_left_over() {
    assert_text_stays_text(
        "<b>,</b>,<i>,</i>,<b><i>,</i></b>,<s>,</s>,<code>a</code>,a,a, ,(,),*,…,’,<q>",
    );
}

/// Tries pages that are put together from these pieces, which commas part.
fn assert_text_stays_text(pieces: &'static str) {
    let pieces = prop::sample::select(Vec::from_iter(pieces.split(',')));
    let (soup, mut runner) = (prop::collection::vec(pieces, 1..24), TestRunner::deterministic());
    let pages =
        Vec::from_iter((0..2500).map(|_| soup.new_tree(&mut runner).unwrap().current().concat()));
    let (_folder, database) = crawl(&pages);
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_MATH;
    for (number, html) in pages.iter().enumerate() {
        let (written, mut shown) = (markdown(&database, number), String::new());
        // What is drawn for these elements is not in the page's text.
        let has = |tag| html.contains(tag);
        let has_numbers_in_line = has("<ol") && (has("<table>") || has("<h2>"));
        let drawn = [(has("<li"), "•"), (has("<q>"), "“”‘’"), (has_numbers_in_line, "0123456789.")];
        let drawn: String = drawn.iter().filter(|(is, _)| *is).map(|(_, signs)| *signs).collect();
        let visible =
            |text: &str| text.replace(|c: char| c.is_whitespace() || drawn.contains(c), "");
        for event in Parser::new_ext(&written, options) {
            match event {
                Event::Text(text) | Event::Code(text) => shown.push_str(&text),
                Event::Html(tag) | Event::InlineHtml(tag) => {
                    let name = tag.trim_matches(['<', '/', '>']);
                    assert!(
                        ["br", "del", "em", "strong", "sup"].contains(&name),
                        "{html}\n{written}"
                    );
                }
                _ => {}
            }
        }
        let content = article(&database, number).content;
        let main_text = content.main_text.iter().map(|range| &content.text[range.clone()]);
        assert_eq!(visible(&shown), visible(&main_text.collect::<String>()), "{html}\n{written}");
    }
}
