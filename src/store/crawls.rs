//! One row for each crawl or refresh: what was asked, and how far it got.

use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::older_formats;
use crate::CrawlOptions;
use crate::page::Format;
use crate::site::{Site, SiteKind, Start};
use crate::sort::IndirectSort;

const NOW: &str = "strftime('%Y-%m-%dT%H:%M:%SZ', 'now')";

/// The id of the last crawl that was not left unfinished, or NULL.
pub(super) const LAST_ENDED: &str = "(SELECT max(id) FROM _crawls WHERE state <> 'running')";

/// How the stored source of a list begins. The list's file follows.
pub(crate) const LIST_SOURCE: &str = "--list ";

/// How a run of the crawler ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Every address was read, checked or refused.
    Complete,
    /// The page limit left addresses unread.
    Limited,
    /// The run was stopped, or is still going on.
    Interrupted,
}

impl Ending {
    fn as_str(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Limited => "limited",
            Self::Interrupted => "running",
        }
    }
}

pub(crate) struct LastCrawl {
    pub(crate) id: i64,
    pub(crate) sources: Vec<String>,
    /// `None` for an imported crawl.
    pub(crate) options: Option<CrawlOptions>,
    pub(crate) site: Site,
    pub(crate) ending: Ending,
}

impl LastCrawl {
    /// Whether it went through a whole folder, and took each file of this format for a page.
    pub(crate) fn has_listed_every(&self, format: Format) -> bool {
        let takes_all =
            |options: &CrawlOptions| options.depth.is_none() && format.is_page(&options.read);
        self.site.kind == SiteKind::Folder
            && self.ending == Ending::Complete
            && self.options.as_ref().is_some_and(takes_all)
            && !(format.is_html() && self.site.traits.is_repository)
    }
}

/// This is also asked of a file that is about to be migrated.
pub(crate) fn last_crawl(connection: &Connection) -> rusqlite::Result<Option<LastCrawl>> {
    last_where(connection, "true")
}

/// The last crawl before this one that was not left unfinished.
pub(crate) fn last_ended_before(
    connection: &Connection,
    crawl: i64,
) -> rusqlite::Result<Option<LastCrawl>> {
    last_where(connection, &format!("id < {crawl} AND state <> 'running'"))
}

fn last_where(connection: &Connection, condition: &str) -> rusqlite::Result<Option<LastCrawl>> {
    let read = |row: &Row<'_>| {
        let state: String = row.get("state")?;
        let ended = [Ending::Complete, Ending::Limited].into_iter().find(|it| it.as_str() == state);
        let (sources, options): (Vec<String>, _) =
            (from_json(row, 1)?, optional_json(row, "options"));
        let starts: Vec<Start> = from_json(row, 3)?;
        let site = optional_json(row, "site")
            .unwrap_or_else(|| older_formats::site(&sources, options.as_ref(), &starts));
        Ok(LastCrawl {
            id: row.get("id")?,
            sources,
            options,
            site: Site { starts, ..site },
            ending: ended.unwrap_or(Ending::Interrupted),
        })
    };
    let query = format!("SELECT * FROM _crawls WHERE {condition} ORDER BY id DESC LIMIT 1");
    connection.query_row(&query, [], read).optional()
}

/// The options of the last crawl that ended, and of any that began after it.
pub(crate) fn earlier_options(connection: &Connection) -> rusqlite::Result<Vec<CrawlOptions>> {
    let query = format!("SELECT options FROM _crawls WHERE id >= coalesce({LAST_ENDED}, 0)");
    let mut statement = connection.prepare(&query)?;
    let rows = statement.query_map([], |row| Ok(optional_json(row, "options")))?;
    rows.filter_map(Result::transpose).collect()
}

fn optional_json<T: DeserializeOwned>(row: &Row<'_>, column: &str) -> Option<T> {
    serde_json::from_str(row.get_ref(column).ok()?.as_str().ok()?).ok()
}

/// What a crawl's exported files are called, through all its refreshes and fresh starts. Neither
/// half is enough alone: machines share sources, and one file can hold one site after another.
pub(crate) fn part_name(connection: &Connection) -> rusqlite::Result<String> {
    let id: String = connection.query_row("SELECT id FROM _identity", [], |row| row.get(0))?;
    let mut sources = last_crawl(connection)?.map(|crawl| crawl.sources).unwrap_or_default();
    sources.indirect_sort_by(Ord::cmp);
    let identity = to_json(&(id, sources))?;
    Ok(format!("crawl-{:016x}", xxh3_64(identity.as_bytes())))
}

/// Adds a crawl, or marks the one being resumed as running again, and returns its id.
pub(super) fn record(
    connection: &Connection,
    resumed: Option<i64>,
    sources: &[String],
    options: Option<&str>,
    site: &Site,
) -> rusqlite::Result<i64> {
    let statement = format!(
        "INSERT INTO _crawls VALUES (?, ?, ?, ?, 'running', {NOW}, NULL, ?, NULL)
         ON CONFLICT DO UPDATE
         SET options = excluded.options, starts = excluded.starts, site = excluded.site, state = 'running'
         RETURNING id"
    );
    let values =
        params![resumed, to_json(&sources)?, options, to_json(&site.starts)?, to_json(site)?];
    connection.query_row(&statement, values, |row| row.get(0))
}

pub(super) fn end(connection: &Connection, id: i64, ending: Ending) -> rusqlite::Result<()> {
    let statement = format!(
        "UPDATE _crawls SET state = ?2, finished_at = iif(?2 = 'complete', {NOW}, NULL),
                            is_in_history = nullif(?2 <> 'running', 0)
         WHERE id = ?1"
    );
    connection.execute(&statement, params![id, ending.as_str()]).map(drop)
}

pub(super) fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

pub(super) fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
    })
}
