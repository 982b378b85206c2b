//! Adds access logs to `Hits`: each request once, and all of the logs or none.

mod marks;
mod spelling;
mod tally;

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use self::marks::Marks;
use self::spelling::Spelling;
use self::tally::Tally;
use super::Store;
use crate::Error;
use crate::mapreduce::input::{Chunks, Unit, Unreadable, access_log};

/// What became of one file's lines.
#[derive(Default)]
pub(crate) struct Log {
    pub(crate) added: u64,
    /// Requests that an earlier import had read.
    pub(crate) known: u64,
    /// New requests for no path, which `Hits` has no row for.
    pub(crate) pathless: u64,
    pub(crate) unreadable: Unreadable,
}

/// How `Hits` relates to the crawl.
pub(crate) enum Fit {
    Matches,
    NoCrawl,
    /// There are requests and pages, but no request is for a page.
    NoPage,
}

/// Imports the files in one transaction, and returns an account of each.
pub(crate) fn import(
    database: &Path,
    paths: &[PathBuf],
    should_stop: fn() -> bool,
) -> Result<(Vec<Log>, Fit), Error> {
    let sqlite = |error| Error::sqlite(database, error);
    let mut store = Store::open(database)?;
    store.begin().map_err(sqlite)?;
    match_to_crawl(store.connection()).map_err(sqlite)?;
    let spelling = Spelling::load(store.connection()).map_err(sqlite)?;
    let logs = paths.iter().map(|path| import_one(&store, &spelling, path, should_stop));
    let logs = logs.collect::<Result<_, _>>()?;
    let fit = fit(store.connection()).map_err(sqlite)?;
    store.close().map_err(sqlite)?;
    Ok((logs, fit))
}

fn import_one(
    store: &Store,
    spelling: &Spelling,
    path: &Path,
    should_stop: fn() -> bool,
) -> Result<Log, Error> {
    let sqlite = |error| Error::sqlite(store.path(), error);
    let refuse = |cause| Error::file(path, format!("{cause}; nothing was imported"));
    let cannot_read = |error| refuse(format!("cannot read it ({error}); mend it or leave it out"));

    let mut chunks = Chunks::open(path, 0, Unit::Line).map_err(cannot_read)?;
    let mut marks = Marks::load(store.connection()).map_err(sqlite)?;
    let mut tally = Tally::begin(store.connection(), spelling).map_err(sqlite)?;
    let mut log = Log::default();
    while let Some(chunk) = chunks.read().map_err(cannot_read)? {
        for request in access_log::requests(&chunk, &log.unreadable) {
            if let Some(target) = request.target {
                tally.add(target, request.status).map_err(sqlite)?;
            }
            if marks.pass(request.identity) {
                tally.undo().map_err(sqlite)?;
                log.known = marks.requests();
            }
        }
        if should_stop() {
            return Err(Error::Interrupted);
        }
    }
    let requests = marks.requests();
    // A line that has not ended may yet become a request.
    if let Some((_, (_, number, text))) = log.unreadable.first()
        && requests == 0
        && number < chunks.line()
    {
        let what = access_log::LINE;
        return Err(refuse(format!("no line is {what}, so leave it out (line {number}: {text})")));
    }
    if marks.is_older_copy().map_err(sqlite)? {
        tally.undo().map_err(sqlite)?;
        log.known = requests;
    } else {
        marks.save().map_err(sqlite)?;
    }
    log.added = tally.finish().map_err(sqlite)?;
    log.pathless = requests - log.known - log.added;
    Ok(log)
}

/// Gives the crawl's spelling to the rows of `Hits` that were imported before there was a crawl.
pub(super) fn match_to_crawl(connection: &Connection) -> rusqlite::Result<()> {
    let mut take = connection.prepare("DELETE FROM _hits WHERE url GLOB '/*' RETURNING *")?;
    let rows: Vec<(String, u16, i64)> =
        take.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    if rows.is_empty() {
        return Ok(());
    }
    let spelling = Spelling::load(connection)?;
    tally::write(
        connection,
        rows.iter().map(|(path, status, hits)| (spelling.url(path), *status, *hits)),
    )
}

fn fit(connection: &Connection) -> rusqlite::Result<Fit> {
    let query = "SELECT EXISTS (SELECT 1 FROM Pages), EXISTS (SELECT 1 FROM Hits),
                        EXISTS (SELECT 1 FROM Hits JOIN Pages USING (Url))";
    Ok(match connection.query_row(query, [], |row| row.try_into())? {
        (false, _, _) => Fit::NoCrawl,
        (true, true, false) => Fit::NoPage,
        (true, _, _) => Fit::Matches,
    })
}
