//! `--rank best`: the section that a hit leads to, and its snippet.

use crawlite::Rank;

use super::best::{open, site};
use crate::support::Scratch;

/// The first hit's `Link`, `Section` and `Snippet`.
fn landing(scratch: &Scratch, query: &str) -> String {
    let rows = scratch.rows(&["search", query, "--rank", "best", "--snippets"]);
    rows[0].splitn(4, '|').last().unwrap().to_owned()
}

#[test]
fn a_hit_names_the_section_that_answers_and_quotes_from_it() {
    let scratch = site(&[
        (
            "tea.html",
            "<title>Tea</title><nav>Storing leaves</nav><main><p>All about one drink.\
             <h2 id='how to'>Brewing<a href=#x>¶</a></h2><p>Pour water on the leaves.\
             <h2 id=keep>Storing leaves</h2><p>A tin is best.\
             <dl><dt id=opt>steep_time<dd>In seconds.</dl>\
             <a name=old></a><h2 id=past>History</h2><p>It came from China.\
             <h2>Serving</h2><p>In cups.</main>",
        ),
        ("index.html", "<nav><a href=tea.html#old>Origins</a></nav>"),
    ]);
    for (query, expected) in [
        ("store the leaves", "tea.html#keep|Storing leaves|A tin is best."),
        ("water", "tea.html#how%20to|Brewing|Pour water on the leaves."),
        ("steep time", "tea.html#opt|steep_time|In seconds."),
        ("origins", "tea.html#past|History|It came from China."),
        ("\"in cups\" leaves", "tea.html|Serving|In cups."),
        ("drink", "tea.html||All about one drink."),
    ] {
        let rows = scratch.rows(&["search", query, "--rank", "best", "--snippets"]);
        assert_eq!(rows[0].splitn(4, '|').last(), Some(expected), "{query}");
    }
    let csv = scratch.ok(&["search", "tin", "--rank", "best", "--snippets", "-f", "csv"]).stdout;
    assert_eq!(csv.lines().next(), Some("Url,Score,Title,Link,Section,Snippet"));
}

#[test]
fn an_anchor_that_xhtml_leaves_open_is_not_taken_for_a_later_headings() {
    let page = "<div><h2><a id='old'/>History</h2></div> <div><h2><a id='how'/>Brewing</h2></div>";
    let hits = open(&site(&[("a.html", page)])).search("brewing", Rank::Best).unwrap().hits;
    assert_eq!(hits[0].link(), "a.html#how");
}

#[test]
fn a_snippet_of_text_with_few_spaces_fills_its_line() {
    let scratch = site(&[("a.html", &format!("Unix の{}", "図書館で本を読む。".repeat(20)))]);
    let row = scratch.rows(&["search", "unix", "--rank", "best", "--snippets"]).remove(0);
    assert!(row.matches("図書館").count() > 4, "{row}");
}

#[test]
fn a_pages_name_and_a_topic_lead_to_the_topic() {
    let scratch = site(&[
        (
            "a.html",
            "<title>kettle — boils water</title><h1 id=top>kettle</h1><p>A kettle is a kettle. It has a lid.\
                    <h2 id=lid>The lid</h2><p>It opens.",
        ),
        ("b.html", "<a href=a.html#top>kettle</a> A pot has a lid too."),
    ]);
    assert_eq!(landing(&scratch, "kettle lid"), "a.html#lid|The lid|It opens.");
    assert!(landing(&scratch, "kettle").starts_with("a.html#top|"));
}

#[test]
fn a_term_without_an_anchor_is_a_section_that_links_to_the_heading_above_its_list() {
    let scratch = site(&[(
        "a.html",
        "<title>brew</title><h2 id=options>Options</h2><dl><dt>--all<dd>Everything.\
         <dt id=hot>--hot<dd>Boils.<dt>-c<dt>--clean<dd>Rinses the pot.<dt>--milk<dd>Adds milk.</dl>\
         <h2 id=settings>Settings</h2><dl><dt id=mode>mode<dd>One of:\
         <dl><dt>weak<dd>Pale.<dt>strong<dd>Dark.</dl><dt id=size>size<dd><dl><dt>large<dd>A mug.</dl></dl>\
         <h2 id=pour>pour</h2><dl><dt>Parameters:<dd>A cup.<dt>Returns:<dd>Tea.<dt>Throws:<dd>Spills.</dl>",
    )]);
    for (query, expected) in [
        ("brew clean", "a.html#options|-c --clean|-c --clean Rinses the pot."),
        ("brew milk", "a.html#options|--milk|Adds milk."),
        ("brew hot", "a.html#hot|--hot|Boils."),
        ("dark", "a.html#mode|mode|"),
        ("spills", "a.html#pour|pour|"),
    ] {
        let landing = landing(&scratch, query);
        assert!(landing.starts_with(expected), "{query}: {landing}");
    }
}

#[test]
fn a_hit_in_a_note_leads_to_the_section_that_the_note_stands_in() {
    let page =
        "<h2 id=brew>Brewing</h2><p>Pour.<div><h3>Note</h3><p>Mind the steam.</div><p>Then wait.";
    let scratch = site(&[("a.html", page)]);
    for query in ["steam", "wait"] {
        assert!(landing(&scratch, query).starts_with("a.html#brew|Brewing|"), "{query}");
    }
}

#[test]
fn a_hits_section_is_the_one_that_read_shows_its_text_in() {
    let page = "<h2 id=api>API</h2><dl><dt id=bare>bare<dd><dt id=close>close<dd>Shuts it.</dl>\
                <p>Wear a helmet.<h2>Danger</h2><p>Mind the steam.\
                <h2 id=data>Data</h2><p><b>Cones</b><table><tr><td>six<td>hot</table>";
    let scratch = site(&[("a.html", page)]);
    for (query, expected) in [
        ("cones hot", "a.html#data|Cones|hot"),
        ("helmet", "a.html#api|API|Wear a helmet."),
        ("steam", "a.html|Danger|Mind the steam."),
        ("bare", "a.html#bare|bare|"),
    ] {
        assert_eq!(landing(&scratch, query), expected);
    }
}

#[test]
fn a_snippet_shows_the_topic_rather_than_the_pages_name() {
    let filler = "lorem ipsum ".repeat(30);
    let page = format!(
        "<title>Electric kettle</title><p>An electric kettle. {filler} Descale it. {filler}"
    );
    assert!(landing(&site(&[("a.html", &page)]), "electric kettle descale").contains("Descale"));
}
