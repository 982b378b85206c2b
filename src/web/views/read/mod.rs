//! `/read`: a page's main text, from the crawl's file, with a query's words marked.

mod prose;

use axum::response::{IntoResponse, Redirect};
use maud::{Markup, html};

use self::prose::Prose;
use crate::page::fragment;
use crate::reading::{Article, hit_fragment};
use crate::site::urls::with_fragment;
use crate::store::sections::Section;
use crate::web::html::{Links, href, readable, sentence, text, title_or_address};
use crate::web::problem::{Answer, Problem};
use crate::web::visit::Visit;
use crate::{Error, Hit, Rank, Results};

/// The id of the place at which a hit opens.
const LANDING: &str = "crawlite-match";
/// A page with fewer sections needs no list of them.
const MIN_LISTED_SECTIONS: usize = 3;

/// The address that opens a hit at the match in its snippet.
pub(super) fn address_of_hit(hit: &Hit, snippet: &str, query: &str, rank: Rank) -> String {
    let at = hit_fragment(hit, snippet);
    let parameters = [("url", &*hit.url), ("q", query), ("rank", rank.name()), ("at", &at)];
    with_fragment(href("/read", &parameters), LANDING)
}

pub(in crate::web) fn show(visit: &mut Visit<'_>) -> Answer {
    let (database, asked) = (&visit.database, visit.get("url"));
    if asked.is_empty() {
        return Err(Problem::not_found("name a page, as in `/read?url=index.html`"));
    }
    let _snapshot = database.snapshot()?;
    let unknown = || Problem::not_found(database.unknown_page(asked));
    let arrival = database.find_arrival(asked)?.ok_or_else(unknown)?;
    let not_found = |error| match error {
        Error::Query(message) => Problem::not_found(message),
        other => other.into(),
    };
    let article = database.article(&arrival.url).map_err(not_found)?;
    // Only a fragment of the browser's own address makes it scroll.
    if !arrival.fragment.is_empty() {
        article.select(&arrival.fragment).map_err(not_found)?;
        let fragment = fragment::encode(&arrival.fragment).replace("%25", "%");
        let address = with_fragment(visit.location.with("url", &arrival.url), &fragment);
        return Ok(Redirect::temporary(&address).into_response());
    }

    let results = search(visit)?;
    let matches =
        |text: &str| results.as_ref().map(|results| results.highlights(text)).unwrap_or_default();
    let outline = Vec::from_iter(article.outline(&article.whole()));
    let sections = outline.iter().map(|(_, section)| section);
    // These have no anchor of their own among the page's blocks.
    let unnamed =
        sections.filter(|section| section.is_numbered() || !article.content.has_structure);
    let mut ids = Vec::from_iter(
        unnamed.map(|section| (section.first_byte(), fragment::decode(&section.fragment))),
    );
    let landing = article.landing(visit.get("at"), &matches);
    ids.extend(landing.map(|byte| (byte, LANDING.to_owned())));

    let title = article.content.title.as_deref().map_or_else(|| readable(&article.url), text);
    let content = html! {
        div.reader {
            (heading(visit, &article))
            @if let Some(warning) = database.warning(&article) {
                p.notice.warn role="status" { (sentence(&warning)) }
            }
            @if outline.len() >= MIN_LISTED_SECTIONS { (contents(&outline)) }
            article.card.prose dir="auto" lang=[&article.content.lang] {
                (Prose::new(visit, &article, &matches, ids).all())
            }
        }
    };
    Ok(visit.frame(&title).around(content).into_response())
}

/// The search whose words are marked. A query that cannot be run marks nothing.
fn search(visit: &Visit<'_>) -> Result<Option<Results>, Error> {
    let rank = Rank::named(visit.get("rank"));
    match visit.database.search_for_highlights(visit.get("q"), rank.unwrap_or(Rank::Best)) {
        Err(Error::Query(_)) => Ok(None),
        results => results.map(Some),
    }
}

fn heading(visit: &Visit<'_>, article: &Article) -> Markup {
    let (query, section) = (visit.get("q"), fragment::without_directives(visit.get("at")));
    // A route has its fragment already.
    let is_anchor =
        article.content.anchors.contains(&fragment::decode(section)) && !article.url.contains('#');
    let section = if is_anchor { section } else { "" };
    html! {
        header.heading {
            div {
                p.name dir="auto" { (title_or_address(article.content.title.as_deref(), &article.url)) }
                p.where { (Links::Served.address(&article.url)) }
            }
            nav.actions aria-label="This page" {
                @if !query.is_empty() {
                    a.button.quiet href=(href("/search", &[("q", query), ("rank", visit.get("rank"))])) { "Back to the results" }
                }
                @if let Some(original) = visit.original(&article.url) {
                    a.button.quiet href=(with_fragment(original, section)) rel="noreferrer" { "Open the original" }
                }
            }
        }
    }
}

fn contents(outline: &[(usize, &Section)]) -> Markup {
    html! {
        details.card.contents {
            summary { "On this page" }
            ol { @for &(depth, section) in outline {
                li data-depth=(depth.min(4)) { a href={ "#" (section.fragment) } dir="auto" { (text(&section.heading)) } }
            } }
        }
    }
}
