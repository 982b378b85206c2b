//! `/search`: ranked pages with snippets.

use maud::{Markup, html};

use super::form::{self, or_inline};
use super::read;
use crate::counts::{counted, grouped};
use crate::page::words;
use crate::web::html::{Links, empty, href, left_to_right, no_pages, readable, text};
use crate::web::limits::FIELD_CHARACTERS;
use crate::web::problem::{Answer, Problem};
use crate::web::visit::Visit;
use crate::{Error, Hit, Rank, Results};

const HITS_PER_PAGE: usize = 20;
const RANKS: [(Rank, &str); 5] = [
    (Rank::Best, "Best"),
    (Rank::Relevance, "Relevance"),
    (Rank::Freq, "Frequency"),
    (Rank::Links, "Links"),
    (Rank::PageRank, "PageRank"),
];
const BEST_SYNTAX: [(&str, &str); 3] = [
    ("how to brew green tea", "The sections that have most of the words, in any form"),
    ("\"green tea\"", "Only pages with these words together, in this order"),
    ("grean", "A word that the site lacks is mended"),
];
const SYNTAX: [(&str, &str); 6] = [
    ("green tea", "Pages with both words"),
    ("tea OR coffee", "Pages with either"),
    ("tea NOT milk", "Pages with one and without the other"),
    ("brew*", "Words that begin so"),
    ("\"green tea\"", "The words together, in this order"),
    ("os.path", "A name, as it is written"),
];

pub(in crate::web) fn show(visit: &mut Visit<'_>) -> Answer {
    let query = visit.get("q").trim();
    let asked = visit.get("rank");
    let rank = Rank::named(asked);
    let (status, results) = or_inline(match rank {
        None if !asked.is_empty() => Err(Problem::bad_request(format!(
            "there is no rank named '{asked}'; use best, relevance, freq, links or pagerank"
        ))),
        _ if query.is_empty() => Ok(syntax(rank.unwrap_or(Rank::Best))),
        _ => results(visit, query, rank.unwrap_or(Rank::Best)),
    });
    let content = html! {
        div.search {
            h1 { "Search" }
            form.ask action="/search" role="search" autocomplete="off" {
                input type="search" name="q" value=(query) dir="auto" autofocus[query.is_empty()]
                    placeholder="Words to look for" aria-label="Words to look for" maxlength=(FIELD_CHARACTERS);
                @if let Some(rank) = rank { input type="hidden" name="rank" value=(rank.name()); }
                button { "Search" }
            }
            (results)
        }
    };
    let title = if query.is_empty() { "Search".to_owned() } else { format!("{query} · Search") };
    Ok(form::respond(status, visit.frame(&title).around(content)))
}

fn results(visit: &Visit<'_>, query: &str, rank: Rank) -> Result<Markup, Problem> {
    let results = visit.database.search(query, rank)?;
    if results.hits.is_empty() {
        let any_page = "SELECT EXISTS (SELECT 1 FROM Pages)";
        if !visit.database.read(|it| it.query_row(any_page, [], |row| row.get::<_, bool>(0)))? {
            return Ok(no_pages(Links::Served));
        }
        return Ok(html! {
            (toolbar(query, &results, rank))
            section.card { (no_match(visit, query, &results, rank)) }
            (syntax(rank))
        });
    }
    let paging = visit.paging("p", HITS_PER_PAGE);
    Ok(html! {
        (toolbar(query, &results, rank))
        ol.hits { @for hit in paging.shown(&results.hits) { (item(visit, &results, hit, rank)?) } }
        (paging.links(results.hits.len(), ""))
    })
}

/// How the query was understood, how many pages match, and the switch between the ranks.
fn toolbar(query: &str, results: &Results, rank: Rank) -> Markup {
    let count = results.hits.len();
    html! {
        @for remark in results.remarks() { p.caption.remark { (left_to_right(&text(&remark))) } }
        div.toolbar {
            p role="status" { @if results.unread > 0 && count > 0 { "The best " } (counted(count, "page")) }
            nav.segments aria-label="Rank by" {
                @for (each, name) in RANKS {
                    a href=(href("/search", &[("q", query), ("rank", each.name())]))
                        aria-current=[(each == rank).then_some("true")] { (name) }
                }
            }
        }
    }
}

/// A hit's title opens the page at the match, and its address what the crawl knows of it.
fn item(visit: &Visit<'_>, results: &Results, hit: &Hit, rank: Rank) -> Result<Markup, Error> {
    let snippet = visit.database.snippet(results, hit)?;
    let to = read::address_of_hit(hit, &snippet, visit.get("q").trim(), rank);
    Ok(html! {
        li {
            h2 {
                a href=(to) {
                    @match &hit.title {
                        Some(title) => bdi { (marked(results, title)) },
                        None => (left_to_right(&readable(&hit.url))),
                    }
                    @if let Some(section) = hit.other_section() { " › " bdi { (marked(results, section)) } }
                }
            }
            p.where { (Links::Served.address(&hit.url)) span { (score(hit, rank)) } }
            p.snippet dir="auto" { (marked(results, &snippet)) }
        }
    })
}

fn no_match(visit: &Visit<'_>, query: &str, results: &Results, rank: Rank) -> Markup {
    let advice = html! {
        @if results.unread > 0 {
            "Only the likeliest pages were read. "
            a href=(visit.location.with("rank", Rank::Relevance.name())) { "Look through all of them" } "."
        } @else if rank == Rank::Best {
            "Menus are not searched, and a phrase in quotes must occur. Try other words."
        } @else if results.suggestions.is_empty() {
            "Every word must be on the same page. Try fewer words, or the beginning of one with *."
        } @else {
            "Did you mean "
            @for (position, word) in results.suggestions.iter().enumerate() {
                @if position > 0 { ", " }
                a href=(visit.location.with("q", &corrected(query, word))) { bdi { (word) } }
            }
            "?"
        }
        @if rank != Rank::Best {
            " Or " a href=(href("/search", &[("q", query), ("rank", Rank::Best.name())])) { "rank by best" }
            ", which needs only some of the words and corrects their spelling."
        }
    };
    empty(&format!("{} matches “{}”", results.no_page(None), text(query)), advice)
}

/// The query with a suggestion in place of the word that is spelt most like it.
fn corrected(query: &str, suggestion: &str) -> String {
    let mut misspelt = Vec::new();
    words::for_each(query, |word, span| {
        if word != suggestion && !["AND", "OR", "NOT"].contains(&&query[span.clone()]) {
            misspelt.push((strsim::osa_distance(word, suggestion), span));
        }
    });
    match misspelt.into_iter().min_by_key(|(edits, _)| *edits) {
        Some((_, span)) => [&query[..span.start], suggestion, &query[span.end..]].concat(),
        None => suggestion.to_owned(),
    }
}

fn marked(results: &Results, line: &str) -> Markup {
    let line = text(line);
    let mut done = 0;
    html! {
        @for span in results.highlights(&line) {
            (line[std::mem::replace(&mut done, span.end)..span.start]) mark { (line[span]) }
        }
        (line[done..])
    }
}

fn score(hit: &Hit, rank: Rank) -> String {
    match rank {
        Rank::Freq => counted(hit.score, "time"),
        Rank::Links => format!("linked from {}", grouped(hit.score as usize)),
        Rank::PageRank => format!("PageRank {:.6}", hit.score),
        Rank::Relevance | Rank::Best => format!("score {:.2}", hit.score),
    }
}

fn syntax(rank: Rank) -> Markup {
    let examples = if rank == Rank::Best { &BEST_SYNTAX[..] } else { &SYNTAX };
    html! {
        section.card {
            h2 { "What you can type" }
            dl.syntax { @for (example, meaning) in examples { dt { code { (example) } } dd { (meaning) } } }
            p.caption { "Letter case does not matter, and accents may be left out." }
            @if rank == Rank::Best {
                p.caption {
                    "For OR, NOT and the beginnings of words, "
                    a href=(href("/search", &[("rank", Rank::Relevance.name())])) { "rank by relevance" } "."
                }
            }
        }
    }
}
