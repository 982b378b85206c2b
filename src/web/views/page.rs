//! `/page`: all that is known of one address, be it a page, a file, or a link that leads nowhere.

use axum::response::IntoResponse;
use bytesize::ByteSize;
use maud::{Markup, html};
use rusqlite::{Connection, Row};

use super::{Answer, page_links};
use crate::counts::grouped;
use crate::store::UrlId;
use crate::table::{TableBuilder, Value};
use crate::web::html::layout::Frame;
use crate::web::html::{Links, href, moment, on_the_web, shortened, status_name, text, tile};
use crate::web::problem::Problem;
use crate::web::visit::Visit;
use crate::{Database, Error, Report};

const KEY_TERMS: usize = 24;
const TEXT_WIDTH: usize = 20_000;

struct Address {
    id: UrlId,
    is_page: bool,
    title: Option<String>,
    description: Option<String>,
    lang: Option<String>,
    canonical: Option<String>,
    noindex: Option<bool>,
    depth: Option<i64>,
    words: Option<i64>,
    /// Its place by PageRank, from 1.
    place: Option<i64>,
    status: Option<i64>,
    content_type: Option<String>,
    bytes: Option<i64>,
    millis: Option<i64>,
    error: Option<String>,
    fetched_at: Option<String>,
    text: Option<String>,
}

impl Address {
    fn read(connection: &Connection, url: &str) -> rusqlite::Result<Self> {
        let query = "
            SELECT u.id, p.id IS NOT NULL AS is_page, title, description, lang, canonical, noindex,
                   depth, words, status, content_type, bytes, millis, error, text,
                   strftime('%Y-%m-%dT%H:%M:%SZ', fetched_at, 'unixepoch') AS fetched_at,
                   iif(pagerank IS NULL, NULL,
                       (SELECT COUNT(*) + 1 FROM _pages WHERE pagerank > p.pagerank)) AS place
            FROM _urls AS u LEFT JOIN _pages AS p USING (id) LEFT JOIN _resources USING (id)
            LEFT JOIN _texts ON _texts.page = u.id
            WHERE url = ?";
        connection.query_row(query, [url], |row: &Row<'_>| {
            Ok(Self {
                id: row.get("id")?,
                is_page: row.get("is_page")?,
                title: row.get("title")?,
                description: row.get("description")?,
                lang: row.get("lang")?,
                canonical: row.get("canonical")?,
                noindex: row.get("noindex")?,
                depth: row.get("depth")?,
                words: row.get("words")?,
                place: row.get("place")?,
                status: row.get("status")?,
                content_type: row.get("content_type")?,
                bytes: row.get("bytes")?,
                millis: row.get("millis")?,
                error: row.get("error")?,
                fetched_at: row.get("fetched_at")?,
                text: row.get("text")?,
            })
        })
    }

    fn tiles(&self) -> Markup {
        let figure = |it: Option<i64>| it.map_or("–".to_owned(), grouped);
        let size = self.bytes.map(|it| ByteSize(it as u64).display().si().to_string());
        let name = self.status.map(status_name).unwrap_or_default();
        let (code, reason) = name.split_once(' ').unwrap_or((&name, ""));
        let clicks =
            if self.depth.is_some() { "from a start page" } else { "no path from a start" };
        html! {
            div.tiles {
                (tile("Status", if code.is_empty() { "–" } else { code }, reason, None))
                (tile("Clicks", &figure(self.depth), clicks, None))
                (tile("Words", &figure(self.words), &size.map_or(String::new(), |it| format!("in {it} of HTML")), None))
                (tile("Place", &figure(self.place), "by PageRank", None))
            }
        }
    }

    fn details(&self) -> Markup {
        let line = |name: &str, value: Option<Markup>| {
            html! { @if let Some(value) = value { dt { (name) } dd { (value) } } }
        };
        let plain = |name, value: Option<&str>| line(name, value.map(|it| html! { (text(it)) }));
        html! {
            dl.facts {
                (plain("Status", self.status.map(status_name).as_deref()))
                (plain("Error", self.error.as_deref()))
                (plain("Type", self.content_type.as_deref()))
                (plain("Language", self.lang.as_deref()))
                (line("Canonical", self.canonical.as_deref().map(|it| Links::Served.address(it))))
                (plain("Robots", self.noindex.filter(|&it| it).map(|_| "noindex")))
                (line("Fetched", self.fetched_at.as_deref().map(moment)))
                (line("Took", self.millis.filter(|&it| it > 0).map(|it| html! { (grouped(it)) " ms" })))
            }
            @if self.fetched_at.is_none() { p.muted { "This address was not requested." } }
        }
    }
}

pub(in crate::web) fn show(visit: &mut Visit<'_>) -> Answer {
    let (database, typed) = (&visit.database, visit.get("url"));
    if typed.trim().is_empty() {
        return Err(Problem::not_found("name a page, as in `/page?url=index.html`"));
    }
    let findings = visit.findings()?;
    // One state of the file, so that the page is still there when its details are read.
    let _snapshot = database.connection().unchecked_transaction().map_err(Problem::internal)?;
    let Some(url) = database.find_page(typed)? else {
        return Err(Problem::not_found(database.unknown_page(typed)));
    };
    let address = database.read(|connection| Address::read(connection, &url))?;
    let title = address.title.as_deref().unwrap_or(&url);
    let content = html! {
        header.heading {
            div {
                h1 dir="auto" { (text(title)) }
                p.subtitle {
                    @if address.title.is_some() { span.address { (text(&url)) } }
                    @if !address.is_page { "Linked to, but not among the indexed pages" }
                    @if url != typed { " · reached as " span.address { (text(typed)) } }
                }
                @if let Some(it) = &address.description { p dir="auto" { (text(it)) } }
            }
            @if let Some(url) = on_the_web(&url) {
                a.button.quiet href=(url) rel="noreferrer" { "Open the original" }
            }
        }
        @if address.is_page { (address.tiles()) }
        div.columns {
            div {
                (findings.of_address(&url))
                (page_links::incoming(visit, address.id, address.is_page)?)
                @if address.is_page { (page_links::outgoing(visit, address.id)?) }
            }
            div {
                @if address.is_page { (key_terms(database, &url)?) }
                section.card { h2 { "Details" } (address.details()) }
                @if let Some(body) = &address.text {
                    details.card {
                        summary { "Text as indexed" }
                        p.fulltext dir="auto" tabindex="0" lang=[&address.lang] { (shortened(body, TEXT_WIDTH)) }
                    }
                }
            }
        }
    };
    Ok(Frame::of(visit, title).around(content).into_response())
}

fn key_terms(database: &Database, url: &str) -> Result<Markup, Error> {
    let mut rows = TableBuilder::default();
    database.report(&Report::named("key-terms")?, &[url], &mut rows)?;
    let rows = rows.finish();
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
