//! `/page`: all that is known of one address, be it a page, a file, or a link that leads nowhere.

mod anchor;
mod facts;
mod history;
mod links;
mod problems;

use axum::response::IntoResponse;
use maud::{Markup, html};

use self::facts::{Facts, Page};
use self::history::History;
use self::links::List;
use self::problems::Problems;
use crate::counts::grouped;
use crate::table::Value;
use crate::web::findings::Findings;
use crate::web::html::{address, href, readable, text, title_or_address};
use crate::web::problem::{Answer, Problem};
use crate::web::visit::Visit;
use crate::{Database, Error};

const KEY_TERMS: usize = 24;
/// About as many items as fit on a screen.
const SHORT_LIST: usize = 15;
const CHARACTERS_PER_PAGE: usize = 100_000;

/// The parts of an address's view.
struct AddressView<'a> {
    facts: Facts,
    problems: Problems<'a>,
    history: History,
    incoming: List,
    outgoing: List,
    /// Whether the crawl has counted clicks, for which it needs a start page.
    has_depths: bool,
}

/// An address that the crawl knows is shown as it stands, since its neighbour may be healthy where
/// it is broken. Only another is taken for something typed, and looked up as a report's `PAGE` is.
pub(in crate::web) fn show(visit: &mut Visit<'_>) -> Answer {
    let (database, asked) = (&visit.database, visit.get("url"));
    if asked.is_empty() {
        return Err(Problem::not_found("name a page, as in `/page?url=index.html`"));
    }
    let findings = visit.findings()?;
    if let Some(content) = anchor::view(visit, &findings, asked) {
        return Ok(visit.frame(&readable(asked)).around(content).into_response());
    }
    // One state of the file, so that the page is still there when its details are read.
    let _snapshot = database.connection().unchecked_transaction().map_err(Problem::internal)?;
    let exact = AddressView::of(database, &findings, asked)?;
    if exact.is_known() {
        return exact.respond(visit);
    }
    match database.find_page(asked)? {
        Some(url) => AddressView::of(database, &findings, &url)?.respond(visit),
        None => Err(Problem::not_found(database.unknown_page(asked))),
    }
}

impl<'a> AddressView<'a> {
    fn of(database: &Database, findings: &'a Findings, url: &'a str) -> Result<Self, Error> {
        let facts = Facts::of(database, url)?;
        Ok(Self {
            problems: Problems::of(findings, url),
            history: History::of(database, url)?,
            incoming: List::incoming(database, url, facts.page.is_some())?,
            outgoing: List::outgoing(database, url, facts.page.is_some())?,
            has_depths: findings.audit("unreachable").is_some(),
            facts,
        })
    }

    fn is_known(&self) -> bool {
        !self.facts.are_empty()
            || self.problems.are_known()
            || self.incoming.len() + self.history.len() > 0
    }

    fn respond(&self, visit: &Visit<'_>) -> Answer {
        let (url, page) = (&self.facts.url, self.facts.page.as_ref());
        let title = page.and_then(|it| it.title.as_deref()).map_or_else(|| readable(url), text);
        let content = html! {
            (self.heading(visit))
            @if let Some(page) = page { (self.facts.tiles(page, self.has_depths)) (self.shortcuts()) }
            div.columns {
                div {
                    (self.problems.card(visit, page.is_some() || self.facts.resource.is_some()))
                    (self.history.card(url))
                    (self.incoming.card(visit)?)
                    @if page.is_some() || self.outgoing.len() > 0 { (self.outgoing.card(visit)?) }
                }
                div {
                    @if page.is_some() { (key_terms(&visit.database, url)?) }
                    section.card #details { h2 { "Details" } (self.facts.details()) }
                    @if let Some(page) = page { (indexed_text(visit, page)) }
                }
            }
        };
        Ok(visit.frame(&title).around(content).into_response())
    }

    fn heading(&self, visit: &Visit<'_>) -> Markup {
        let (url, page, asked) = (&self.facts.url, self.facts.page.as_ref(), visit.get("url"));
        html! {
            header.heading {
                div {
                    h1 dir="auto" { (title_or_address(page.and_then(|it| it.title.as_deref()), url)) }
                    p.subtitle {
                        @match page {
                            Some(Page { title: Some(_), .. }) => (address(url)),
                            Some(_) => {},
                            None => (self.facts.summary(self.history.removed_at())),
                        }
                        @if url != asked { " · reached as " (address(asked)) }
                    }
                    @if let Some(it) = page.and_then(|it| it.description.as_ref()) { p dir="auto" { (text(it)) } }
                }
                nav.actions aria-label="This address" {
                    @if page.is_some_and(|page| page.text.is_some()) {
                        a.button.quiet href=(href("/read", &[("url", url)])) { "Read" }
                    }
                    @if let Some(original) = visit.original(url) {
                        a.button.quiet href=(original) rel="noreferrer" { "Open the original" }
                    }
                }
            }
        }
    }

    /// Links past the lists, where they are long enough to hide what follows them.
    fn shortcuts(&self) -> Markup {
        let lists = [
            ("#problems", "Problems", self.problems.len()),
            ("#in", "Links in", self.incoming.len()),
            ("#out", "Links out", self.outgoing.len()),
        ];
        html! {
            @if lists.iter().any(|&(_, _, count)| count > SHORT_LIST) {
                nav.shortcuts aria-label="On this page" {
                    @for (to, name, count) in lists { a href=(to) { (name) " " span.count { (grouped(count)) } } }
                    a href="#details" { "Details" }
                }
            }
        }
    }
}

fn indexed_text(visit: &Visit<'_>, page: &Page) -> Markup {
    let paging = visit.paging("text", CHARACTERS_PER_PAGE);
    html! {
        @if let Some(body) = &page.text {
            details.card #text open[!visit.get("text").is_empty()] {
                summary { "Text as indexed" }
                p.fulltext dir="auto" tabindex="0" lang=[&page.lang] { (paging.shown(body.chars()).collect::<String>()) }
                (paging.links(body.chars().count(), "#text"))
            }
        }
    }
}

fn key_terms(database: &Database, url: &str) -> Result<Markup, Error> {
    let rows = database.report_table("key-terms", &[url])?;
    let terms: Vec<String> = (0..rows.len())
        .filter(|&row| matches!(rows.value(row, 1), Value::Real(score) if score > 0.0))
        .map(|row| rows.value(row, 0).to_string())
        .filter(|word| word.contains(char::is_alphabetic))
        .take(KEY_TERMS)
        .collect();
    Ok(html! {
        section.card {
            header { h2 { "Key terms" } a href=(href("/reports/words", &[("arg", url)])) { "All words" } }
            @if terms.is_empty() { p.muted { "No word sets this page apart from the others." } }
            ul.chips { @for term in &terms { li { a href=(href("/search", &[("q", term)])) { (term) } } } }
        }
    })
}
