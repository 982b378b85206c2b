//! Imports one log file, and leaves out the requests that an earlier import has counted.

use std::io;
use std::path::Path;

use super::copies::{CopyDetector, StoredSamples};
use super::hit_counter::HitCounter;
use super::normalise::Normaliser;
use super::overlaps::{Cursor, OverlapFinder, StoredMarks};
use super::{LogSummary, Settings};
use crate::Error;
use crate::store::Store;
use crate::textfile::access_log::{self, Reader, Request};
use crate::textfile::{Chunks, Unit, Unreadable};

/// A log that is being imported.
pub(super) struct LogFile<'a> {
    pub(super) path: &'a Path,
    pub(super) store: &'a Store,
    pub(super) settings: &'a Settings,
}

impl LogFile<'_> {
    /// Adds the log's new requests to `_hits`, and stores its marks and its sample.
    ///
    /// The first pass counts requests while it compares the log with the earlier ones. An overlap
    /// is certain only when the log ends. So if the first pass meets what may be one, its counts
    /// are rolled back and a second pass counts only the new requests.
    pub(super) fn import(
        &self,
        normaliser: &Normaliser,
        marks: &mut StoredMarks,
        samples: &mut StoredSamples,
    ) -> Result<LogSummary, Error> {
        let sqlite = |error| Error::sqlite(self.store.path(), error);
        let (connection, hosts) = (self.store.connection(), &self.settings.hosts);
        let mut counter = HitCounter::begin(connection, normaliser).map_err(sqlite)?;
        let (mut summary, mut needs_second_pass) = (LogSummary::default(), false);
        let (mut overlaps, mut copies) = (OverlapFinder::default(), CopyDetector::new(samples));
        let chunks = self.for_each_request(&summary.unreadable, |request| {
            overlaps.advance(request, marks);
            needs_second_pass |= overlaps.has_candidates();
            summary.hosts.add(request);
            if !hosts.admit(request) {
                summary.for_other_hosts += 1;
                return Ok(());
            }
            copies.add(overlaps.cursor.last_request_hash(), request);
            if needs_second_pass { Ok(()) } else { counter.add(request) }
        })?;
        let end = overlaps.cursor;
        summary.encoding_warning = chunks.bad_bytes_warning(&self.path.to_string_lossy());
        // If the marks have aligned two logs, they say exactly which requests the two share.
        summary.may_be_copy = copies.is_copy(|earlier| overlaps.is_aligned_with(earlier));
        self.check(&summary, end.position, chunks.line())?;
        let sample = copies.into_sample();

        if needs_second_pass {
            counter.roll_back().map_err(sqlite)?;
            summary.imported_before = self.count_new_requests(&overlaps, marks, &mut counter)?;
        }
        summary.added = counter.finish().map_err(sqlite)?;
        summary.without_path = end.position.cast_unsigned()
            - summary.for_other_hosts
            - summary.imported_before
            - summary.added;
        if let Some(log) = marks.save(connection, overlaps, hosts).map_err(sqlite)? {
            samples.save(connection, log, sample).map_err(sqlite)?;
        }
        Ok(summary)
    }

    /// Refuses the file if the first pass shows that it is no log, or cannot be counted as asked.
    fn check(&self, summary: &LogSummary, requests: i64, last_line: i64) -> Result<(), Error> {
        if let Some((_, (_, number, text))) = summary.unreadable.first()
            && requests == 0
        {
            if text.contains('\0') {
                return Err(self.refusal(
                    "it is binary, so leave it out, or if it is UTF-16 add --encoding utf-16le",
                ));
            }
            // The server may still be writing the last line, which may then become a request.
            if number < last_line {
                return Err(self.refusal(&format!(
                    "no line is {}, so leave it out (line {number}: {text})",
                    access_log::LINE
                )));
            }
        }
        if summary.for_other_hosts > 0 && summary.hosts.len() == 0 {
            let cause = "it does not record which host was asked, so import it without --host";
            return Err(self.refusal(cause));
        }
        if summary.may_be_copy && !self.settings.replace {
            let cause = "it is a filtered or sorted copy of a log that was imported before, or that \
                         log is a copy of it, so requests would count twice; leave it out, or \
                         name the logs to count with --replace";
            return Err(self.refusal(cause));
        }
        Ok(())
    }

    /// Makes the second pass, and returns how many requests it skipped as imported before.
    fn count_new_requests(
        &self,
        overlaps: &OverlapFinder,
        marks: &StoredMarks,
        counter: &mut HitCounter<'_>,
    ) -> Result<u64, Error> {
        if !self.path.is_file() {
            return Err(self.refusal("a pipe cannot be read twice; save it to a file"));
        }
        let (ranges, end) = (overlaps.imported_ranges(marks), overlaps.cursor);
        let (mut cursor, mut skipped) = (Cursor::default(), 0);
        self.for_each_request(&Unreadable::default(), |request| {
            // Lines that the server has written since the first pass wait for the next import.
            if cursor.position == end.position {
                return Ok(());
            }
            cursor.advance(request);
            if !self.settings.hosts.admit(request) {
                return Ok(());
            }
            let is_imported = ranges
                .iter()
                .any(|(range, hosts)| range.contains(&cursor.position) && hosts.admit(request));
            skipped += u64::from(is_imported);
            if is_imported { Ok(()) } else { counter.add(request) }
        })?;
        if cursor != end {
            return Err(self.refusal("it changed while it was read; run the command again"));
        }
        Ok(skipped)
    }

    /// Calls `visit` with each request in the file, and returns the reader that has reached its end.
    fn for_each_request(
        &self,
        unreadable: &Unreadable,
        mut visit: impl FnMut(&Request<'_>) -> rusqlite::Result<()>,
    ) -> Result<Chunks, Error> {
        let cannot_read = |error: io::Error| match error.kind() {
            // The unpacker gives these errors, and they already name their remedy.
            io::ErrorKind::FileTooLarge | io::ErrorKind::Unsupported => {
                self.refusal(&error.to_string())
            }
            _ => self.refusal(&format!("cannot read it ({error}); fix it or leave it out")),
        };
        let mut chunks =
            Chunks::open(self.path, 0, Unit::Line, self.settings.encoding).map_err(cannot_read)?;
        let mut reader = Reader::default();
        while let Some(chunk) = chunks.read().map_err(cannot_read)? {
            reader
                .requests(&chunk, unreadable)
                .try_for_each(|request| visit(&request))
                .map_err(|error| Error::sqlite(self.store.path(), error))?;
            if (self.settings.should_stop)() {
                return Err(Error::Interrupted);
            }
        }
        Ok(chunks)
    }

    fn refusal(&self, cause: &str) -> Error {
        Error::file(self.path, format!("{cause}; nothing was imported"))
    }
}
