//! One row for each crawl or refresh: what was asked, and how far it got.

use rusqlite::types::Type;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::page::address::{self, Naming};
use crate::resource::Start;

const NOW: &str = "strftime('%Y-%m-%dT%H:%M:%SZ', 'now')";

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
    /// JSON; `None` for an imported crawl.
    pub(crate) options: Option<String>,
    pub(crate) starts: Vec<Start>,
    pub(crate) ending: Ending,
}

impl LastCrawl {
    /// The folder that its pages' names are paths in, if it is a crawl of files.
    pub(crate) fn folder(&self) -> Option<&Path> {
        if self.is_of_list() {
            return None;
        }
        let source = Path::new(self.sources.first().filter(|it| !address::is_absolute(it))?);
        if source.is_dir() { Some(source) } else { source.parent() }
    }

    pub(crate) fn is_of_list(&self) -> bool {
        self.sources.first().is_some_and(|source| source.starts_with(LIST_SOURCE))
    }

    pub(crate) fn naming(&self) -> Naming {
        self.options.as_deref().and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default()
    }
}

pub(crate) fn last_crawl(connection: &Connection) -> rusqlite::Result<Option<LastCrawl>> {
    let query = "SELECT id, sources, options, starts, state FROM _crawls ORDER BY id DESC LIMIT 1";
    let read = |row: &Row<'_>| {
        let state: String = row.get(4)?;
        let ended = [Ending::Complete, Ending::Limited].into_iter().find(|it| it.as_str() == state);
        Ok(LastCrawl {
            id: row.get(0)?,
            sources: from_json(row, 1)?,
            options: row.get(2)?,
            starts: from_json(row, 3)?,
            ending: ended.unwrap_or(Ending::Interrupted),
        })
    };
    connection.query_row(query, [], read).optional()
}

/// The options, as JSON, of the last crawl that ended and of any that began after it.
pub(crate) fn earlier_options(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    let query = "SELECT options FROM _crawls WHERE options NOT NULL
                 AND id >= (SELECT coalesce(max(id), 0) FROM _crawls WHERE state <> 'running')";
    connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
}

/// The options, as JSON, of the last crawl and then of the one before it.
pub(crate) fn last_two_options(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    let query = "SELECT options FROM _crawls WHERE options NOT NULL ORDER BY id DESC LIMIT 2";
    connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
}

/// What a crawl's exported files are called, through all its refreshes and fresh starts. Neither
/// half is enough alone: machines share sources, and one file can hold one site after another.
pub(crate) fn part_name(connection: &Connection) -> rusqlite::Result<String> {
    let id: String = connection.query_row("SELECT id FROM _identity", [], |row| row.get(0))?;
    let mut sources = last_crawl(connection)?.map(|crawl| crawl.sources).unwrap_or_default();
    sources.sort();
    let identity = to_json(&(id, sources))?;
    Ok(format!("crawl-{:016x}", xxh3_64(identity.as_bytes())))
}

/// Adds a crawl, or marks the one being resumed as running again, and returns its id.
pub(super) fn record(
    connection: &Connection,
    resumed: Option<i64>,
    sources: &[String],
    options: Option<&str>,
    starts: &[Start],
) -> rusqlite::Result<i64> {
    let statement = format!(
        "INSERT INTO _crawls VALUES (?, ?, ?, ?, 'running', {NOW}, NULL)
         ON CONFLICT DO UPDATE SET options = excluded.options, starts = excluded.starts, state = 'running'
         RETURNING id"
    );
    let values = params![resumed, to_json(&sources)?, options, to_json(&starts)?];
    connection.query_row(&statement, values, |row| row.get(0))
}

pub(super) fn end(connection: &Connection, id: i64, ending: Ending) -> rusqlite::Result<()> {
    let statement = format!(
        "UPDATE _crawls SET state = ?2, finished_at = iif(?2 = 'complete', {NOW}, NULL) WHERE id = ?1"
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
