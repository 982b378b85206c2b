//! Bar charts of the statuses and the depths. Each bar leads to the query that lists its rows.

use maud::{Markup, html};
use rusqlite::Connection;

use crate::counts::{counted, grouped};
use crate::web::html::{Links, capitalised, status_name};

/// Pages deeper than this share a bar.
const LAST_DEPTH: i64 = 8;

pub(super) struct Chart {
    title: &'static str,
    if_empty: &'static str,
    bars: Vec<Bar>,
}

struct Bar {
    label: String,
    count: i64,
    /// A class of the style sheet.
    tone: &'static str,
    query: String,
}

impl Chart {
    pub(super) fn statuses(connection: &Connection) -> rusqlite::Result<Self> {
        // A body that was refused or broke off still came with status 200.
        let query = "SELECT iif(ErrorKind IS NULL, Status, NULL), ErrorKind, MAX(Broken), COUNT(*)
                     FROM Resources GROUP BY 1, 2 ORDER BY 1 NULLS LAST, 2";
        let bar = |(status, kind, is_broken, count): (Option<i64>, Option<String>, bool, i64)| {
            let (label, condition) = match (status, kind) {
                (Some(status), _) => {
                    (status_name(status), format!("Status = {status} AND ErrorKind IS NULL"))
                }
                (None, Some(kind)) => (
                    capitalised(&kind.replace(['-', '_'], " ")),
                    format!("ErrorKind = '{}'", kind.replace('\'', "''")),
                ),
                (None, None) => ("Unknown".into(), "Status IS NULL AND ErrorKind IS NULL".into()),
            };
            let tone = match status {
                _ if is_broken => "bad",
                Some(200..300) => "plain",
                Some(300..400) => "warn",
                _ => "muted",
            };
            let columns = "Url, Status, ContentType, Redirect, Error";
            let query =
                format!("SELECT {columns}\nFROM Resources\nWHERE {condition}\nORDER BY Url");
            Bar { label, count, tone, query }
        };
        let mut statement = connection.prepare(query)?;
        let bars = statement.query_map([], |row| row.try_into().map(bar))?;
        Ok(Self {
            title: "Statuses",
            if_empty: "Nothing was requested: these pages were imported.",
            bars: bars.collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn depths(connection: &Connection) -> rusqlite::Result<Self> {
        let query = "SELECT min(Depth, ?), COUNT(*) FROM Pages
                     WHERE EXISTS (SELECT 1 FROM Pages WHERE Depth IS NOT NULL)
                     GROUP BY 1 ORDER BY 1 NULLS LAST";
        let bar = |(depth, count): (Option<i64>, i64)| {
            let (label, condition) = match depth {
                None => ("Unreachable".to_owned(), "IS NULL".to_owned()),
                Some(0) => ("Start".to_owned(), "= 0".to_owned()),
                Some(LAST_DEPTH) => (format!("{LAST_DEPTH} or more"), format!(">= {LAST_DEPTH}")),
                Some(depth) => (counted(depth, "click"), format!("= {depth}")),
            };
            let query = format!(
                "SELECT Url, Title, Depth\nFROM Pages\nWHERE Depth {condition}\nORDER BY Url"
            );
            Bar { label, count, tone: if depth.is_some() { "plain" } else { "warn" }, query }
        };
        let mut statement = connection.prepare(query)?;
        let bars = statement.query_map([LAST_DEPTH], |row| row.try_into().map(bar))?;
        Ok(Self {
            title: "Depths",
            if_empty: "Clicks are counted when a crawl ends, from its start page. Imported pages, \
                       a list and a folder without index.html have none.",
            bars: bars.collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn render(&self, links: Links<'_>) -> Markup {
        let longest = self.bars.iter().map(|bar| bar.count).max().unwrap_or(1);
        // The rarest status is often the one that matters, so no bar is too short to see.
        let width =
            |bar: &Bar| format!("{:.1}%", (100.0 * bar.count as f64 / longest as f64).max(2.0));
        html! {
            section.card {
                h2 { (self.title) }
                @if self.bars.is_empty() { p.muted { (self.if_empty) } }
                ul.bars { @for bar in &self.bars {
                    li { a href=[links.view("/sql", &[("q", &bar.query)])] {
                        span { (bar.label) }
                        svg class=(bar.tone) aria-hidden="true" {
                            rect width=(width(bar)) height="100%" rx="3" {}
                        }
                        b { (grouped(bar.count)) }
                    } }
                } }
            }
        }
    }
}
