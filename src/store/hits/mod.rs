//! Imports access logs into `Hits`. Each request counts once, however many files hold it, and one
//! bad file cancels the whole import.
//!
//! `log_file` reads one log and hands each request to the other modules. `overlaps` and `copies`
//! find out whether an earlier import has counted it. If not, `hit_counter` counts it under the URL
//! that `normalise` gives.

mod copies;
mod hit_counter;
mod host_counts;
mod log_file;
mod normalise;
mod overlaps;

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use rusqlite::Connection;

use self::copies::StoredSamples;
use self::host_counts::HostCounts;
use self::log_file::LogFile;
use self::normalise::Normaliser;
use self::overlaps::StoredMarks;
use super::{Ending, Store, last_crawl};
use crate::Error;
use crate::textfile::Unreadable;
use crate::textfile::access_log::Hosts;

/// Identifies an imported log in `_log_marks` and `_log_samples`.
type LogId = i64;

/// What the command line asks of an import.
pub(crate) struct Settings {
    pub(crate) hosts: Hosts,
    pub(crate) encoding: &'static Encoding,
    /// Whether to forget the logs imported before.
    pub(crate) replace: bool,
    pub(crate) should_stop: fn() -> bool,
}

/// What the import did with the lines of one file.
#[derive(Default)]
pub(crate) struct LogSummary {
    pub(crate) added: u64,
    pub(crate) imported_before: u64,
    /// `Hits` has no row for a request that names no path, such as `OPTIONS *`.
    pub(crate) without_path: u64,
    /// How many requests `--host` left out.
    pub(crate) for_other_hosts: u64,
    pub(crate) hosts: HostCounts,
    /// The log looks like a copy of another, but was counted because `--replace` named both.
    pub(crate) may_be_copy: bool,
    pub(crate) unreadable: Unreadable,
    pub(crate) encoding_warning: Option<String>,
}

/// Whether the URLs in `Hits` match the crawl's pages.
pub(crate) enum CrawlMatch {
    Matches,
    NoCrawl,
    /// There are requests and pages, but no request is for a page.
    NoPage,
}

/// Imports the files in one transaction, and returns a summary of each.
pub(crate) fn import(
    database: &Path,
    paths: &[PathBuf],
    settings: &Settings,
) -> Result<(Vec<LogSummary>, CrawlMatch), Error> {
    let sqlite = |error| Error::sqlite(database, error);
    let mut store = Store::open(database)?;
    store.begin()?;
    let connection = store.connection();
    if settings.replace {
        let forget = "DELETE FROM _hits; DELETE FROM _log_marks; DELETE FROM _log_samples";
        connection.execute_batch(forget).map_err(sqlite)?;
    }
    let normaliser = Normaliser::load(connection).map_err(sqlite)?;
    let mut marks = StoredMarks::load(connection).map_err(sqlite)?;
    let mut samples = StoredSamples::load(connection).map_err(sqlite)?;
    let mut summaries = Vec::new();
    for path in paths {
        let file = LogFile { path, store: &store, settings };
        summaries.push(file.import(&normaliser, &mut marks, &mut samples)?);
    }
    // One file may have no request for a quiet host. If no file has one, `--host` is mistyped.
    if summaries
        .iter()
        .all(|summary| summary.added + summary.imported_before + summary.without_path == 0)
        && let Some(largest) = summaries.iter().max_by_key(|summary| summary.for_other_hosts)
        && largest.for_other_hosts > 0
    {
        let (wanted, found) = (&settings.hosts, largest.hosts.busiest());
        let problem =
            format!("no request is for {wanted}, so nothing was imported; the hosts are {found}");
        return Err(Error::option("--host", problem));
    }
    let crawl_match = crawl_match(connection).map_err(sqlite)?;
    store.close().map_err(sqlite)?;
    Ok((summaries, crawl_match))
}

/// Moves hits to the URLs that the crawl has found since they were imported. For example, the hits
/// of `guide` move to a new `guide/index.html`.
pub(super) fn match_to_crawl(connection: &Connection) -> rusqlite::Result<()> {
    // An unfinished crawl does not yet know every file that a path may mean.
    if last_crawl(connection)?.is_none_or(|crawl| crawl.ending == Ending::Interrupted) {
        return Ok(());
    }
    let unmatched: Vec<String> = connection
        .prepare("SELECT DISTINCT url FROM _hits WHERE url NOT IN (SELECT Url FROM Pages)")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    if unmatched.is_empty() {
        return Ok(());
    }
    let normaliser = Normaliser::load(connection)?;
    let mut copy = connection.prepare(
        "INSERT INTO _hits (url, status, day, robot, hits)
         SELECT ?2, status, day, robot, hits FROM _hits WHERE url = ?1
         ON CONFLICT DO UPDATE SET hits = hits + excluded.hits",
    )?;
    let mut delete = connection.prepare("DELETE FROM _hits WHERE url = ?")?;
    for old in unmatched {
        if let Some(new) = normaliser.updated_url(&old) {
            copy.execute([&old, &new])?;
            delete.execute([&old])?;
        }
    }
    Ok(())
}

/// Counts all hits, and those whose user agent is unknown because their log had none or format 1
/// did not keep it.
pub(crate) fn all_and_without_agent(connection: &Connection) -> rusqlite::Result<(i64, i64)> {
    let query = "SELECT coalesce(SUM(hits), 0), coalesce(SUM(hits * (robot = ?)), 0) FROM _hits";
    connection.query_row(query, [hit_counter::UNKNOWN_ROBOT], |row| row.try_into())
}

fn crawl_match(connection: &Connection) -> rusqlite::Result<CrawlMatch> {
    let query = "SELECT EXISTS (SELECT 1 FROM Pages), EXISTS (SELECT 1 FROM _hits),
                        EXISTS (SELECT 1 FROM _hits JOIN Pages USING (Url))";
    Ok(match connection.query_row(query, [], |row| row.try_into())? {
        (false, _, _) => CrawlMatch::NoCrawl,
        (true, true, false) => CrawlMatch::NoPage,
        (true, _, _) => CrawlMatch::Matches,
    })
}
