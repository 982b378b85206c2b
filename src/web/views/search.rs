//! `/search`: ranked pages with snippets.

use axum::response::IntoResponse;
use maud::{Markup, html};

use super::{Answer, or_inline};
use crate::counts::{counted, grouped};
use crate::page::words;
use crate::web::html::layout::Frame;
use crate::web::html::paging::Paging;
use crate::web::html::{Links, empty, href, no_pages, text};
use crate::web::problem::Problem;
use crate::web::visit::Visit;
use crate::{Hit, Rank, Results};

const HITS_PER_PAGE: usize = 20;
const RANKS: [(Rank, &str); 4] = [
    (Rank::Relevance, "Relevance"),
    (Rank::Freq, "Frequency"),
    (Rank::Links, "Links"),
    (Rank::PageRank, "PageRank"),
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
    let rank = Rank::ALL.into_iter().find(|rank| rank.name().eq_ignore_ascii_case(asked));
    let (status, results) = or_inline(match rank {
        None if !asked.is_empty() => Err(Problem::bad_request(format!(
            "there is no rank named '{asked}'; use relevance, freq, links or pagerank"
        ))),
        _ if query.is_empty() => Ok(syntax()),
        _ => results(visit, query, rank.unwrap_or(Rank::Relevance)),
    });
    let content = html! {
        div.search {
            h1 { "Search" }
            form.ask action="/search" role="search" {
                input type="search" name="q" value=(query) dir="auto" autofocus[query.is_empty()]
                    placeholder="Words to look for" aria-label="Words to look for";
                @if let Some(rank) = rank { input type="hidden" name="rank" value=(rank.name()); }
                button { "Search" }
            }
            (results)
        }
    };
    let title = if query.is_empty() { "Search".to_owned() } else { format!("{query} · Search") };
    Ok((status, Frame::of(visit, &title).around(content)).into_response())
}

fn results(visit: &Visit<'_>, query: &str, rank: Rank) -> Result<Markup, Problem> {
    let results = visit.database.search(query, rank)?;
    if results.hits.is_empty() {
        let any_page = "SELECT EXISTS (SELECT 1 FROM _pages)";
        if !visit.database.read(|it| it.query_row(any_page, [], |row| row.get::<_, bool>(0)))? {
            return Ok(no_pages(Links::Served));
        }
        return Ok(html! { section.card { (no_match(visit, query, &results)) } (syntax()) });
    }
    let paging = Paging::of(visit, "p", HITS_PER_PAGE);
    let shown = results.hits.iter().skip(paging.range().start).take(HITS_PER_PAGE);
    Ok(html! {
        div.toolbar {
            p role="status" { (counted(results.hits.len(), "page")) }
            nav.segments aria-label="Rank by" {
                @for (each, name) in RANKS {
                    a href=(href("/search", &[("q", query), ("rank", each.name())]))
                        aria-current=[(each == rank).then_some("true")] { (name) }
                }
            }
        }
        ol.hits {
            @for hit in shown {
                li {
                    h2 dir="auto" { a href=[Links::Served.page(&hit.url)] {
                        (marked(&results, hit.title.as_deref().unwrap_or(&hit.url)))
                    } }
                    p.where { span.address { (text(&hit.url)) } span { (score(hit, rank)) } }
                    p.snippet dir="auto" { (marked(&results, &visit.database.snippet(&results, hit)?)) }
                }
            }
        }
        (paging.links(visit, results.hits.len(), ""))
    })
}

fn no_match(visit: &Visit<'_>, query: &str, results: &Results) -> Markup {
    let advice = html! {
        @if results.suggestions.is_empty() {
            "Every word must be on the same page. Try fewer words, or the beginning of one with *."
        } @else {
            "Did you mean "
            @for (position, word) in results.suggestions.iter().enumerate() {
                @if position > 0 { ", " }
                a href=(visit.with("q", &corrected(query, word))) { (word) }
            }
            "?"
        }
    };
    empty(&format!("No page matches “{}”", text(query)), advice)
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
        Rank::Relevance => format!("score {:.2}", hit.score),
    }
}

fn syntax() -> Markup {
    html! {
        section.card {
            h2 { "What you can type" }
            dl.syntax { @for (example, meaning) in SYNTAX { dt { code { (example) } } dd { (meaning) } } }
            p.caption { "Letter case does not matter, and accents may be left out." }
        }
    }
}
