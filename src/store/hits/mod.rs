//! Adds access logs to `Hits`: each request once, and all of the logs or none.

mod host_counts;
mod marks;
mod samples;
mod spelling;
mod tally;

use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use rusqlite::Connection;

use self::host_counts::HostCounts;
use self::marks::{History, Place, Reading};
use self::samples::{Comparison, Samples};
use self::spelling::Spelling;
use self::tally::Tally;
use super::{Ending, Store, last_crawl};
use crate::Error;
use crate::textfile::access_log::{self, Hosts, Reader, Request};
use crate::textfile::{Chunks, Unit, Unreadable};

/// What the command line asks of an import.
pub(crate) struct Settings {
    pub(crate) hosts: Hosts,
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
    /// Requests that `--host` left out.
    pub(crate) elsewhere: u64,
    pub(crate) hosts: HostCounts,
    /// Whether it looks like a copy of another log, and was counted since `--replace` named both.
    pub(crate) may_be_copy: bool,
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
    store.begin()?;
    let connection = store.connection();
    if settings.replace {
        connection.execute_batch("DELETE FROM _hits; DELETE FROM _log_marks").map_err(sqlite)?;
    }
    let spelling = Spelling::load(connection).map_err(sqlite)?;
    let mut history = History::load(connection).map_err(sqlite)?;
    let mut samples = Samples::load(connection).map_err(sqlite)?;
    let import = |path| {
        LogFile { path, store: &store, settings }.import(&spelling, &mut history, &mut samples)
    };
    let logs: Vec<Log> =
        paths.iter().map(PathBuf::as_path).map(import).collect::<Result<_, _>>()?;
    // One file may well lack a quiet host. If all do, its name is wrong.
    if logs.iter().all(|log| log.added + log.known + log.pathless == 0)
        && let Some(log) = logs.iter().max_by_key(|log| log.elsewhere).filter(|it| it.elsewhere > 0)
    {
        let (wanted, found) = (&settings.hosts, log.hosts.busiest());
        let problem =
            format!("no request is for {wanted}, so nothing was imported; the hosts are {found}");
        return Err(Error::option("--host", problem));
    }
    let fit = fit(connection).map_err(sqlite)?;
    store.close().map_err(sqlite)?;
    Ok((logs, fit))
}

/// A log that is being imported.
struct LogFile<'a> {
    path: &'a Path,
    store: &'a Store,
    settings: &'a Settings,
}

impl LogFile<'_> {
    /// A new log is read once. One that overlaps another is read again, for the rest.
    fn import(
        &self,
        spelling: &Spelling,
        history: &mut History,
        samples: &mut Samples,
    ) -> Result<Log, Error> {
        let sqlite = |error| Error::sqlite(self.store.path(), error);
        let mut tally = Tally::begin(self.store.connection(), spelling).map_err(sqlite)?;
        let (mut log, mut reading, mut has_paused) = (Log::default(), Reading::default(), false);
        let hosts = &self.settings.hosts;
        let mut comparison = Comparison::new(samples);
        let chunks = self.read(&log.unreadable, |request| {
            has_paused |= reading.pass(request, history);
            log.hosts.add(request);
            let is_wanted = hosts.admit(request);
            log.elsewhere += u64::from(!is_wanted);
            if is_wanted {
                comparison.add(reading.place.latest(), request);
            }
            if has_paused || !is_wanted { Ok(()) } else { tally.add(request) }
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
        if log.elsewhere > 0 && log.hosts.len() == 0 {
            let cause = "it does not record which host was asked, so import it without --host";
            return Err(self.refusal(cause.into()));
        }
        log.bad_bytes = chunks.bad_bytes_warning(&self.path.to_string_lossy());
        // Where the marks have lined two logs up, they say exactly which requests are known.
        log.may_be_copy = comparison.is_copy(|earlier| reading.is_lined_up_with(earlier));
        if log.may_be_copy && !self.settings.replace {
            let cause = "it is a filtered or sorted copy of a log that was imported before, or that \
                         log is a copy of it, so requests would count twice; leave it out, or \
                         name the logs to count with --replace";
            return Err(self.refusal(cause.into()));
        }
        let sample = comparison.into_sample();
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
                if !hosts.admit(request) {
                    return Ok(());
                }
                let is_known = known
                    .iter()
                    .any(|(range, hosts)| range.contains(&place.position) && hosts.admit(request));
                log.known += u64::from(is_known);
                if is_known { Ok(()) } else { tally.add(request) }
            })?;
            if place != end {
                let cause = "it changed while it was read; run the command again";
                return Err(self.refusal(cause.into()));
            }
        }
        log.added = tally.finish().map_err(sqlite)?;
        if let Some(id) = history.save(self.store.connection(), reading, hosts).map_err(sqlite)? {
            samples.save(self.store.connection(), id, sample).map_err(sqlite)?;
        }
        log.pathless = end.position.cast_unsigned() - log.elsewhere - log.known - log.added;
        Ok(log)
    }

    fn read(
        &self,
        unreadable: &Unreadable,
        mut found: impl FnMut(&Request<'_>) -> rusqlite::Result<()>,
    ) -> Result<Chunks, Error> {
        let cannot = |error: io::Error| match error.kind() {
            // These are our own refusals, which name their remedy.
            io::ErrorKind::FileTooLarge | io::ErrorKind::Unsupported => {
                self.refusal(error.to_string())
            }
            _ => self.refusal(format!("cannot read it ({error}); mend it or leave it out")),
        };
        let mut chunks =
            Chunks::open(self.path, 0, Unit::Line, self.settings.encoding).map_err(cannot)?;
        let mut reader = Reader::default();
        while let Some(chunk) = chunks.read().map_err(cannot)? {
            reader
                .requests(&chunk, unreadable)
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

/// Moves hits to the addresses that the crawl has found since they were imported, as from `guide`
/// to a new `guide/index.html`.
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
    let spelling = Spelling::load(connection)?;
    let mut copy = connection.prepare(
        "INSERT INTO _hits (url, status, day, robot, hits)
         SELECT ?2, status, day, robot, hits FROM _hits WHERE url = ?1
         ON CONFLICT DO UPDATE SET hits = hits + excluded.hits",
    )?;
    let mut delete = connection.prepare("DELETE FROM _hits WHERE url = ?")?;
    for old in unmatched {
        if let Some(new) = spelling.newer_url(&old) {
            copy.execute([&old, &new])?;
            delete.execute([&old])?;
        }
    }
    Ok(())
}

/// How many hits there are, and how many of them may or may not be a robot's: their log had no
/// user agents, or format 1 did not keep them.
pub(crate) fn all_and_without_agent(connection: &Connection) -> rusqlite::Result<(i64, i64)> {
    let query = "SELECT coalesce(SUM(hits), 0), coalesce(SUM(hits * (robot = ?)), 0) FROM _hits";
    connection.query_row(query, [tally::UNKNOWN_ROBOT], |row| row.try_into())
}

fn fit(connection: &Connection) -> rusqlite::Result<Fit> {
    let query = "SELECT EXISTS (SELECT 1 FROM Pages), EXISTS (SELECT 1 FROM _hits),
                        EXISTS (SELECT 1 FROM _hits JOIN Pages USING (Url))";
    Ok(match connection.query_row(query, [], |row| row.try_into())? {
        (false, _, _) => Fit::NoCrawl,
        (true, true, false) => Fit::NoPage,
        (true, _, _) => Fit::Matches,
    })
}
