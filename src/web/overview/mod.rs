//! The crawl at a glance, as the first view of `serve` and as the file that `export` writes.

mod charts;
mod cloud;
mod drawing;
mod graph;

use std::path::Path;

use maud::{Markup, html};
use rusqlite::{Connection, OptionalExtension};

use self::charts::Chart;
use self::cloud::Cloud;
use self::graph::Graph;
use super::findings::{Findings, Selection};
use super::html::{Links, layout, left_to_right, moment, no_pages, readable, text, tile};
use crate::audit::Plan;
use crate::counts::{counted, grouped};
use crate::export::Exported;
use crate::store::{self, LastCrawl};
use crate::{Database, Error, whole_file};

pub(super) struct Overview {
    /// The start page's title, or else the source.
    pub(super) name: String,
    sources: Vec<String>,
    crawled_at: Option<String>,
    totals: Totals,
    statuses: Chart,
    depths: Chart,
    cloud: Cloud,
    graph: Graph,
}

struct Totals {
    pages: i64,
    addresses: i64,
    links: i64,
    words: i64,
    distinct_words: i64,
}

impl Database {
    /// Writes the overview as one HTML page that needs no other file. It has every audit's findings,
    /// less those that the plan lets pass.
    pub fn export_html(&self, path: impl AsRef<Path>, plan: &Plan) -> Result<Exported, Error> {
        let _snapshot = self.snapshot()?;
        let (overview, findings) = (Overview::of(self)?, Findings::of(self, plan)?);
        let content = overview.render(&findings, Links::Standalone(&self.site()?));
        let page = layout::standalone(
            &overview.name,
            self.last_crawl()?.map(|crawl| crawl.ending),
            content,
        );
        whole_file::write_text(path.as_ref(), self.path(), &page)?;
        Ok(Exported::new("the overview and findings", findings.exceptions))
    }
}

impl Overview {
    pub(super) fn of(database: &Database) -> Result<Self, Error> {
        database.read(|connection| {
            let crawl = store::last_crawl(connection)?;
            let name = crawl.as_ref().map(|crawl| name(connection, crawl)).transpose()?;
            let when = "SELECT coalesce(FinishedAt, StartedAt) FROM Crawls ORDER BY Id DESC";
            Ok(Self {
                name: name.flatten().unwrap_or_else(|| "Overview".to_owned()),
                sources: crawl.map(|crawl| crawl.sources).unwrap_or_default(),
                crawled_at: connection.query_row(when, [], |row| row.get(0)).optional()?,
                totals: Totals::of(connection)?,
                statuses: Chart::statuses(connection)?,
                depths: Chart::depths(connection)?,
                cloud: Cloud::of(connection)?,
                graph: Graph::of(connection)?,
            })
        })
    }

    pub(super) fn render(&self, findings: &Findings, links: Links<'_>) -> Markup {
        html! {
            h1 dir="auto" { (text(&self.name)) }
            p.subtitle {
                span.address { (left_to_right(&text(&self.sources.iter().map(|it| readable(it)).collect::<Vec<_>>().join(", ")))) }
                @if let Some(time) = &self.crawled_at {
                    @if findings.is_imported { " · imported " } @else { " · crawled " } (moment(time))
                }
            }
            @if self.totals.pages == 0 && self.totals.addresses == 0 {
                (no_pages(links))
            } @else {
                (self.totals.render(findings, links))
                div.columns {
                    div {
                        (findings.trend_card(links))
                        (Selection::whole_site(findings, links).card())
                        (drawing::card(&self.graph, self.totals.pages, links))
                    }
                    div {
                        (findings.changes_card(links))
                        (findings.pages_card(links))
                        (findings.folders_card(links))
                        (self.statuses.render(links))
                        (self.depths.render(links))
                        (self.cloud.render(links))
                    }
                }
            }
        }
    }
}

fn name(connection: &Connection, crawl: &LastCrawl) -> rusqlite::Result<Option<String>> {
    let query = "SELECT Title FROM Pages WHERE Url = ? AND Title IS NOT NULL";
    let start = crawl.site.starts.first().map(|start| &start.page);
    let title = connection.query_row(query, [start], |row| row.get(0)).optional()?;
    let last_part = |source: &String| {
        source.rsplit(['/', '\\']).find(|part| !part.is_empty()).map(str::to_owned)
    };
    Ok(title.or_else(|| crawl.sources.first().and_then(last_part)))
}

impl Totals {
    fn of(connection: &Connection) -> rusqlite::Result<Self> {
        let query = "SELECT (SELECT COUNT(*) FROM Pages), (SELECT COUNT(*) FROM Resources),
                            (SELECT coalesce(SUM(Rank), 0) FROM Ranks),
                            CAST(TOTAL(Freq) AS INTEGER), COUNT(*) FROM Wordcounts";
        let (pages, addresses, links, words, distinct_words) =
            connection.query_row(query, [], |row| row.try_into())?;
        Ok(Self { pages, addresses, links, words, distinct_words })
    }

    fn render(&self, findings: &Findings, links: Links<'_>) -> Markup {
        let report = |name: &str| links.view(&format!("/reports/{name}"), &[]);
        let addresses = match self.addresses {
            0 => "imported".to_owned(),
            1 => "of 1 address".to_owned(),
            count => format!("of {} addresses", grouped(count)),
        };
        let per_page = format!("{:.1} to a page", self.links as f64 / self.pages.max(1) as f64);
        let distinct = format!("{} different", grouped(self.distinct_words));
        html! {
            div.tiles {
                (tile("Pages", &grouped(self.pages), &addresses, report("pages")))
                (tile("Links", &grouped(self.links), &per_page, report("incoming")))
                (tile("Words", &grouped(self.words), &distinct, report("top-words")))
                (errors(findings))
            }
        }
    }
}

fn errors(findings: &Findings) -> Markup {
    let errors = findings.all().filter(|(audited, _)| audited.is_error()).count();
    let is_partial = findings.audits.iter().any(|it| it.is_error() && it.is_partial());
    let (figure, remark) = match findings.all().count() - errors {
        _ if findings.is_imported => ("–".to_owned(), "not checked".to_owned()),
        _ if errors == 0 && is_partial => (grouped(0), "in what was checked".to_owned()),
        others => (grouped(errors), format!("and {}", counted(others, "lesser finding"))),
    };
    html! { div.alarm[errors > 0] { (tile("Errors", &figure, &remark, Some("#findings".to_owned()))) } }
}
