//! What the crawl, the access logs and the last refresh say about one address.

use bytesize::ByteSize;
use maud::{Markup, html};
use rusqlite::{Connection, OptionalExtension, Params, Row};

use crate::counts::{counted, grouped};
use crate::web::html::{
    Links, capitalised, left_to_right, moment, readable, status_name, text, tile,
};
use crate::{Database, Error};

/// More addresses than this that redirect to one are left to the `redirects` report.
const REDIRECTS_SHOWN: usize = 20;

pub(super) struct Facts {
    pub(super) url: String,
    pub(super) page: Option<Page>,
    /// `None` if it was not requested.
    pub(super) resource: Option<Resource>,
    redirected_from: Vec<String>,
    /// Each status that the imported logs have for it, and how often.
    hits: Vec<(i64, i64)>,
    /// `added`, `changed` or `removed`.
    change: Option<String>,
}

/// A row of `Pages`, and its text.
pub(super) struct Page {
    pub(super) title: Option<String>,
    pub(super) description: Option<String>,
    pub(super) lang: Option<String>,
    pub(super) text: Option<String>,
    canonical: Option<String>,
    noindex: bool,
    depth: Option<i64>,
    words: Option<i64>,
    /// Its place by PageRank, from 1.
    place: Option<i64>,
}

/// A row of `Resources`.
pub(super) struct Resource {
    pub(super) status: Option<i64>,
    content_type: Option<String>,
    bytes: Option<i64>,
    millis: Option<i64>,
    redirect: Option<String>,
    error: Option<String>,
    fetched_at: Option<String>,
    is_broken: bool,
}

impl Facts {
    /// Of exactly this address. They may all be empty.
    pub(super) fn of(database: &Database, url: &str) -> Result<Self, Error> {
        let change = "SELECT Change FROM _PageChanges WHERE Url = ?";
        let hits =
            "SELECT Status, SUM(Hits) FROM _DailyHits WHERE Url = ? AND Robot IS NOT 'crawlite'
                    GROUP BY Status ORDER BY 2 DESC, Status";
        let redirects = "SELECT Url FROM Resources WHERE Redirect = ? ORDER BY Url";
        database.read(|connection| {
            Ok(Self {
                url: url.to_owned(),
                page: Page::read(connection, url).optional()?,
                resource: Resource::read(connection, url).optional()?,
                redirected_from: rows(connection, redirects, [url], |row| row.get(0))?,
                hits: rows(connection, hits, [url], |row| row.try_into())?,
                change: connection.query_row(change, [url], |row| row.get(0)).optional()?,
            })
        })
    }

    pub(super) fn are_empty(&self) -> bool {
        self.page.is_none()
            && self.resource.is_none()
            && self.redirected_from.is_empty()
            && self.hits.is_empty()
            && self.change.is_none()
    }

    /// What an address is, if it is no page. `removed_at` is when the history says that it went.
    pub(super) fn summary(&self, removed_at: Option<&str>) -> Markup {
        let missed = self.hits.iter().find(|&&(status, _)| status == 404);
        html! {
            @if let Some(resource) = &self.resource {
                @if let Some(status) = resource.status {
                    span.count.bad[resource.is_broken] { (status_name(status)) } " "
                }
                @if let Some(to) = &resource.redirect {
                    "Redirects to " (Links::Served.address(to)) ". "
                } @else if let Some(error) = &resource.error {
                    (capitalised(&text(error))) ". "
                } @else if !resource.is_broken {
                    "Not among the indexed pages. "
                }
            } @else if let Some(time) = removed_at.filter(|_| self.change.is_none()) {
                "This was removed: the refresh of " (moment(time)) " no longer found it. "
            } @else if self.change.is_none() {
                "The crawl did not request this address. "
            }
            @if self.change.as_deref() == Some("removed") {
                "This page was removed: the last refresh no longer found it. "
            }
            @if let Some(&(_, hits)) = missed {
                "Visitors asked for it " (counted(hits, "time")) " and got 404."
            }
        }
    }

    pub(super) fn tiles(&self, page: &Page, has_depths: bool) -> Markup {
        let figure = |it: Option<i64>| it.map_or("–".to_owned(), grouped);
        let resource = self.resource.as_ref();
        let size = resource.and_then(|it| it.bytes).map(|it| ByteSize(it as u64).display().si());
        let size = size.map_or(String::new(), |it| format!("in {it} of HTML"));
        let name = resource.and_then(|it| it.status).map(status_name).unwrap_or_default();
        let (code, reason) = name.split_once(' ').unwrap_or((&name, ""));
        let clicks = match page.depth {
            Some(_) => "from a start page",
            None if has_depths => "no path from a start",
            None => "not checked",
        };
        html! {
            div.tiles {
                (tile("Status", if code.is_empty() { "–" } else { code }, reason, None))
                (tile("Clicks", &figure(page.depth), clicks, None))
                (tile("Words", &figure(page.words), &size, None))
                (tile("Place", &figure(page.place), "by PageRank", None))
            }
        }
    }

    pub(super) fn details(&self) -> Markup {
        let line = |name: &str, value: Option<Markup>| {
            html! { @if let Some(value) = value { dt { (name) } dd { (value) } } }
        };
        let plain = |name, value: Option<&str>| line(name, value.map(|it| html! { (text(it)) }));
        let address = |name, url: Option<&str>| line(name, url.map(|it| Links::Served.address(it)));
        html! {
            dl.facts {
                @if let Some(resource) = &self.resource {
                    (plain("Status", resource.status.map(status_name).as_deref()))
                    (address("Redirects to", resource.redirect.as_deref()))
                    (plain("Error", resource.error.as_deref()))
                    (plain("Type", resource.content_type.as_deref()))
                    (line("Fetched", resource.fetched_at.as_deref().map(moment)))
                    (line("Took", resource.millis.filter(|&it| it > 0).map(|it| html! { (grouped(it)) " ms" })))
                }
                @if let Some(page) = &self.page {
                    (plain("Language", page.lang.as_deref()))
                    (address("Canonical", page.canonical.as_deref()))
                    (plain("Robots", page.noindex.then_some("noindex")))
                }
                (line("Redirects from", (!self.redirected_from.is_empty()).then(|| self.redirects())))
                (plain("Last refresh", self.change.as_deref()))
                (line("In the logs", (!self.hits.is_empty()).then(|| self.visits())))
                @if readable(&self.url) != text(&self.url) {
                    dt { "Url" } dd { code { (left_to_right(&text(&self.url))) } }
                }
            }
            @if self.resource.is_none() && self.change.is_none() { p.caption { "This address was not requested." } }
        }
    }

    fn redirects(&self) -> Markup {
        let hidden = self.redirected_from.len().saturating_sub(REDIRECTS_SHOWN);
        html! {
            @for url in self.redirected_from.iter().take(REDIRECTS_SHOWN) { div { (Links::Served.address(url)) } }
            @if hidden > 0 { div.muted { "and " (grouped(hidden)) " more" } }
        }
    }

    fn visits(&self) -> Markup {
        html! { @for &(status, hits) in &self.hits {
            div { (counted(hits, "hit")) " with " (status_name(status)) }
        } }
    }
}

impl Page {
    fn read(connection: &Connection, url: &str) -> rusqlite::Result<Self> {
        let query = "
            SELECT *, (SELECT Text FROM PageText WHERE Url = ?1) AS Text,
                   iif(PageRank IS NULL, NULL,
                       (SELECT COUNT(*) + 1 FROM Pages WHERE PageRank > This.PageRank)) AS Place
            FROM Pages AS This WHERE Url = ?1";
        connection.query_row(query, [url], |row| {
            Ok(Self {
                title: row.get("Title")?,
                description: row.get("Description")?,
                lang: row.get("Lang")?,
                text: row.get("Text")?,
                canonical: row.get("Canonical")?,
                noindex: row.get("Noindex")?,
                depth: row.get("Depth")?,
                words: row.get("Words")?,
                place: row.get("Place")?,
            })
        })
    }
}

impl Resource {
    fn read(connection: &Connection, url: &str) -> rusqlite::Result<Self> {
        connection.query_row("SELECT * FROM Resources WHERE Url = ?", [url], |row| {
            Ok(Self {
                status: row.get("Status")?,
                content_type: row.get("ContentType")?,
                bytes: row.get("Bytes")?,
                millis: row.get("Millis")?,
                redirect: row.get("Redirect")?,
                error: row.get("Error")?,
                fetched_at: row.get("FetchedAt")?,
                is_broken: row.get("Broken")?,
            })
        })
    }
}

fn rows<T>(
    connection: &Connection,
    query: &str,
    parameters: impl Params,
    read: fn(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    connection.prepare(query)?.query_map(parameters, read)?.collect()
}
