//! What each refresh has found changed at one address, newest first.

use maud::{Markup, html};

use crate::counts::grouped;
use crate::web::html::{capitalised, cell_text, href, moment};
use crate::{Database, Error};

/// The report has the older ones.
const CRAWLS_SHOWN: usize = 10;
const VALUE_WIDTH: usize = 240;

/// A row of `PageHistory`.
struct Row {
    crawl: i64,
    time: String,
    change: String,
    field: Option<String>,
    before: Option<String>,
    after: Option<String>,
}

pub(super) struct History(Vec<Row>);

impl History {
    pub(super) fn of(database: &Database, url: &str) -> Result<Self, Error> {
        let query = "SELECT Crawl, coalesce(FinishedAt, StartedAt), Change, Field, Before, After
                     FROM _PageHistory CROSS JOIN Crawls ON Id = Crawl WHERE Url = ? ORDER BY Crawl DESC, Field";
        let read = |row: &rusqlite::Row<'_>| {
            let (crawl, time, change, field, before, after) = row.try_into()?;
            Ok(Row { crawl, time, change, field, before, after })
        };
        database.read(|it| it.prepare(query)?.query_map([url], read)?.collect()).map(Self)
    }

    /// How many refreshes have found a change.
    pub(super) fn len(&self) -> usize {
        self.by_crawl().count()
    }

    /// When it was found removed, if that is the last that is known of it.
    pub(super) fn removed_at(&self) -> Option<&str> {
        self.0.first().filter(|row| row.change == "removed").map(|row| row.time.as_str())
    }

    fn by_crawl(&self) -> impl Iterator<Item = &[Row]> {
        self.0.chunk_by(|a, b| a.crawl == b.crawl)
    }

    pub(super) fn card(&self, url: &str) -> Markup {
        html! { @if self.len() > 0 {
            section.card #history {
                header {
                    h2 { "History " span.count { (grouped(self.len())) } }
                    a href=(href("/reports/history", &[("arg", url)])) { "List all" }
                }
                ol.history { @for rows in self.by_crawl().take(CRAWLS_SHOWN) {
                    li {
                        p.muted { (moment(&rows[0].time)) " · crawl " (rows[0].crawl) }
                        dl { @for Row { change, field, before, after, .. } in rows {
                            dt { (field.clone().unwrap_or_else(|| capitalised(change))) }
                            dd {
                                @if let Some(value) = before.as_ref().filter(|it| !it.is_empty()) {
                                    del { (cell_text(value, VALUE_WIDTH)) }
                                }
                                @if let Some(value) = after.as_ref().filter(|it| !it.is_empty()) {
                                    ins { (cell_text(value, VALUE_WIDTH)) }
                                }
                            }
                        } }
                    }
                } }
            }
        } }
    }
}
