//! Adds access logs to `Hits`: each request once, and all of the logs or none.

mod marks;
mod spelling;
mod tally;

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use rusqlite::Connection;

use self::marks::{History, Place, Reading};
use self::spelling::Spelling;
use self::tally::Tally;
use super::{Ending, Store, last_crawl};
use crate::Error;
use crate::textfile::access_log::{self, Request};
use crate::textfile::{Chunks, Unit, Unreadable};

pub(crate) struct Settings {
    pub(crate) encoding: &'static Encoding,
    /// Whether to forget the logs imported before.
    pub(crate) replace: bool,
    pub(crate) should_stop: fn() -> bool,
}

/// What became of one file's lines.
#[derive(Default)]
pub(crate) struct Log {
    pub(crate) added: u64,
    /// Requests that an earlier import had read.
    pub(crate) known: u64,
    /// New requests for no path, which `Hits` has no row for.
    pub(crate) pathless: u64,
    pub(crate) unreadable: Unreadable,
    /// A warning, if some bytes were not text.
    pub(crate) bad_bytes: Option<String>,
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
    settings: &Settings,
) -> Result<(Vec<Log>, Fit), Error> {
    let sqlite = |error| Error::sqlite(database, error);
    let mut store = Store::open(database)?;
    store.begin().map_err(sqlite)?;
    let connection = store.connection();
    if settings.replace {
        connection.execute_batch("DELETE FROM _hits; DELETE FROM _log_marks").map_err(sqlite)?;
    }
    let spelling = Spelling::load(connection).map_err(sqlite)?;
    let mut history = History::load(connection).map_err(sqlite)?;
    let import = |path| LogFile { path, store: &store, settings }.import(&spelling, &mut history);
    let logs = paths.iter().map(PathBuf::as_path).map(import).collect::<Result<_, _>>()?;
    let fit = fit(connection).map_err(sqlite)?;
    store.close().map_err(sqlite)?;
    Ok((logs, fit))
}

struct LogFile<'a> {
    path: &'a Path,
    store: &'a Store,
    settings: &'a Settings,
}

impl LogFile<'_> {
    /// A new log is read once. One that overlaps another is read again, for the rest.
    fn import(&self, spelling: &Spelling, history: &mut History) -> Result<Log, Error> {
        let sqlite = |error| Error::sqlite(self.store.path(), error);
        let mut tally = Tally::begin(self.store.connection(), spelling).map_err(sqlite)?;
        let (mut log, mut reading, mut has_paused) = (Log::default(), Reading::default(), false);
        let chunks = self.read(&log.unreadable, |request| {
            has_paused |= reading.pass(request, history);
            if has_paused { Ok(()) } else { tally.add(request) }
        })?;
        let end = reading.place;
        // A line that has not ended may yet become a request.
        if let Some((_, (_, number, text))) = log.unreadable.first()
            && end.position == 0
            && (number < chunks.line() || text.contains('\0'))
        {
            return Err(self.refusal(match text.contains('\0') {
                true => "it is binary, so leave it out, or if it is UTF-16 add --encoding utf-16le"
                    .into(),
                false => format!(
                    "no line is {}, so leave it out (line {number}: {text})",
                    access_log::LINE
                ),
            }));
        }
        log.bad_bytes = chunks.bad_bytes_warning(&self.path.to_string_lossy());
        if has_paused {
            if !self.path.is_file() {
                return Err(self.refusal("a pipe cannot be read twice; save it to a file".into()));
            }
            tally.undo().map_err(sqlite)?;
            let (known, mut place) = (reading.known(history), Place::default());
            self.read(&Unreadable::default(), |request| {
                // What the server has written since the first reading waits for the next import.
                if place.position == end.position {
                    return Ok(());
                }
                place.advance(request);
                let is_known = known.iter().any(|range| range.contains(&place.position));
                log.known += u64::from(is_known);
                if is_known { Ok(()) } else { tally.add(request) }
            })?;
            if place != end {
                let cause = "it changed while it was read; run the command again";
                return Err(self.refusal(cause.into()));
            }
        }
        log.added = tally.finish().map_err(sqlite)?;
        history.save(self.store.connection(), reading).map_err(sqlite)?;
        log.pathless = end.position.cast_unsigned() - log.known - log.added;
        Ok(log)
    }

    fn read(
        &self,
        unreadable: &Unreadable,
        mut found: impl FnMut(&Request<'_>) -> rusqlite::Result<()>,
    ) -> Result<Chunks, Error> {
        let cannot =
            |error| self.refusal(format!("cannot read it ({error}); mend it or leave it out"));
        let mut chunks =
            Chunks::open(self.path, 0, Unit::Line, self.settings.encoding).map_err(cannot)?;
        while let Some(chunk) = chunks.read().map_err(cannot)? {
            access_log::requests(&chunk, unreadable)
                .try_for_each(|request| found(&request))
                .map_err(|error| Error::sqlite(self.store.path(), error))?;
            if (self.settings.should_stop)() {
                return Err(Error::Interrupted);
            }
        }
        Ok(chunks)
    }

    fn refusal(&self, cause: String) -> Error {
        Error::file(self.path, format!("{cause}; nothing was imported"))
    }
}

/// Gives the crawl's spelling to the rows of `Hits` that were imported before there was a crawl.
pub(super) fn match_to_crawl(connection: &Connection) -> rusqlite::Result<()> {
    // An unfinished crawl does not yet know every file that a path may mean.
    if last_crawl(connection)?.is_none_or(|crawl| crawl.ending == Ending::Interrupted) {
        return Ok(());
    }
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
