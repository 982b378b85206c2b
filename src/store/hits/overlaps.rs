//! Finds the stretches of a log that were imported before, whatever file they were in.
//!
//! Equal lines prove nothing, because one visitor can send the same request twice in a second. So
//! each import stores *marks*: a mark is a position in the log and a hash of the few requests that
//! lead up to it. When a later log produces a stored hash, that aligns the two logs. They overlap
//! if every further mark agrees too, until one of the logs ends.
//!
//! Marks cover all of a log's requests, even those that `--host` left out. The hosts that were
//! counted are stored beside the marks.

use std::ops::RangeInclusive;

use hashbrown::HashMap;
use rusqlite::Connection;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::LogId;
use crate::textfile::access_log::{Hosts, Request};

/// A mark covers this many requests, so a shorter overlap is found only at the start of a log.
const WINDOW: usize = 4;
/// A position gets a mark if it has at most this many significant bits. That marks every request
/// up to 64, and then 32 for each doubling, so a million requests leave about 500 marks.
const MARK_BITS: u32 = 6;

/// Tracks how many of a log's requests have been read, and the hashes of the last few.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Cursor {
    pub(super) position: i64,
    recent_hashes: [u64; WINDOW],
}

impl Cursor {
    pub(super) fn advance(&mut self, request: &Request<'_>) {
        // Only 16 bits of the client's hash are used. With more, someone who has the file could
        // recover the client's IP address by trying them all.
        let client = xxh3_64(request.client.as_bytes()) & 0xffff;
        self.recent_hashes.rotate_left(1);
        self.recent_hashes[WINDOW - 1] = xxh3_64_with_seed(request.event.as_bytes(), client);
        self.position += 1;
    }

    pub(super) fn last_request_hash(&self) -> u64 {
        self.recent_hashes[WINDOW - 1]
    }

    fn mark(&self) -> Mark {
        let hash = self.recent_hashes.iter().fold(0, |all: u64, &next| all.rotate_left(13) ^ next);
        Mark { position: self.position, hash: hash.cast_signed() }
    }
}

/// A position in a log, and the hash of the requests that lead up to it.
#[derive(Clone, Copy)]
struct Mark {
    position: i64,
    hash: i64,
}

/// The marks of every log imported so far. A log's last mark is at its end.
#[derive(Default)]
pub(super) struct StoredMarks {
    by_log: HashMap<LogId, Vec<Mark>>,
    /// Maps a hash to each log that has it, and to the index of the mark in that log.
    by_hash: HashMap<i64, Vec<(LogId, usize)>>,
    /// The hosts whose requests were counted from each log.
    hosts: HashMap<LogId, Hosts>,
}

impl StoredMarks {
    pub(super) fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let mut stored = Self::default();
        let mut select = connection
            .prepare("SELECT log, position, hash, hosts FROM _log_marks ORDER BY log, position")?;
        for row in select.query_map([], |row| row.try_into())? {
            let (log, position, hash, hosts): (_, _, _, String) = row?;
            stored.hosts.entry(log).or_insert_with(|| Hosts::listed(&hosts));
            stored.add(log, Mark { position, hash });
        }
        Ok(stored)
    }

    fn add(&mut self, log: LogId, mark: Mark) {
        let marks = self.by_log.entry(log).or_default();
        self.by_hash.entry(mark.hash).or_default().push((log, marks.len()));
        marks.push(mark);
    }

    fn request_count(&self, log: LogId) -> i64 {
        self.by_log[&log].last().map_or(0, |end| end.position)
    }

    /// Stores the marks of a log that has been read to its end, and returns its new id.
    ///
    /// A file that grows is imported many times, and only its longest version needs to be kept. So
    /// this stores nothing if an earlier version contains the new one, and it deletes the earlier
    /// versions that the new one contains.
    pub(super) fn save(
        &mut self,
        connection: &Connection,
        finder: OverlapFinder,
        hosts: &Hosts,
    ) -> rusqlite::Result<Option<LogId>> {
        let OverlapFinder { cursor: end, mut marks, candidates } = finder;
        let versions =
            || candidates.iter().filter(|overlap| overlap.offset == 0).map(|overlap| overlap.log);
        let contains_new =
            |log: LogId| self.request_count(log) >= end.position && self.hosts[&log].include(hosts);
        let is_within_new = |&log: &LogId| {
            self.request_count(log) <= end.position && hosts.include(&self.hosts[&log])
        };
        if end.position == 0 || versions().any(contains_new) {
            return Ok(None);
        }
        for shorter in versions().filter(is_within_new) {
            connection.execute("DELETE FROM _log_marks WHERE log = ?", [shorter])?;
            connection.execute("DELETE FROM _log_samples WHERE log = ?", [shorter])?;
        }
        if !is_marked(end.position) {
            marks.push(end.mark());
        }
        let log = self.by_log.keys().max().map_or(1, |last| last + 1);
        let mut insert = connection.prepare_cached("INSERT INTO _log_marks VALUES (?, ?, ?, ?)")?;
        self.hosts.insert(log, hosts.clone());
        for mark in marks {
            insert.execute((log, mark.position, mark.hash, hosts.to_string()))?;
            self.add(log, mark);
        }
        Ok(Some(log))
    }
}

fn is_marked(position: i64) -> bool {
    position >> position.trailing_zeros() < 1 << MARK_BITS
}

/// An earlier log whose marks have agreed with the new log so far.
struct Overlap {
    log: LogId,
    /// Adding this to a position in the earlier log gives the position in the new one.
    offset: i64,
    /// The index of the earlier log's next mark to check.
    next_mark: usize,
}

/// Compares a new log with the stored marks as it is read, and collects its own marks.
#[derive(Default)]
pub(super) struct OverlapFinder {
    pub(super) cursor: Cursor,
    marks: Vec<Mark>,
    /// A candidate that is still here when the log ends is a true overlap.
    candidates: Vec<Overlap>,
}

impl OverlapFinder {
    /// Moves past one request. Drops the candidates that disagree here, and adds those that begin.
    pub(super) fn advance(&mut self, request: &Request<'_>, stored: &StoredMarks) {
        self.cursor.advance(request);
        let here = self.cursor.mark();
        if is_marked(here.position) {
            self.marks.push(here);
        }
        self.candidates.retain_mut(|overlap| {
            match stored.by_log[&overlap.log].get(overlap.next_mark) {
                Some(mark) if mark.position + overlap.offset == here.position => {
                    overlap.next_mark += 1;
                    mark.hash == here.hash
                }
                _ => true,
            }
        });
        for &(log, index) in stored.by_hash.get(&here.hash).into_iter().flatten() {
            let marks = &stored.by_log[&log];
            let offset = here.position - marks[index].position;
            // An overlap must begin at the first mark that both logs hold whole. If they both hold
            // the previous mark, that one has already failed to match.
            let is_first_shared = marks[..index].last().is_none_or(|previous| {
                offset != 0 && previous.position + offset.min(0) < WINDOW as i64
            });
            // Log rotation can cut a burst of equal requests in two, and the halves do not overlap.
            let is_burst = self.cursor.recent_hashes[0] == self.cursor.last_request_hash();
            if is_first_shared && !is_burst && !self.is_aligned_with(log) {
                self.candidates.push(Overlap { log, offset, next_mark: index + 1 });
            }
        }
    }

    /// Whether the requests read so far may overlap an earlier log.
    pub(super) fn has_candidates(&self) -> bool {
        !self.candidates.is_empty()
    }

    /// Whether the marks of this earlier log have agreed with the requests read so far.
    pub(super) fn is_aligned_with(&self, log: LogId) -> bool {
        self.candidates.iter().any(|overlap| overlap.log == log)
    }

    /// Returns the positions that were imported before, each range with the hosts that were counted
    /// from it. The log must have been read to its end.
    pub(super) fn imported_ranges<'a>(
        &self,
        stored: &'a StoredMarks,
    ) -> Vec<(RangeInclusive<i64>, &'a Hosts)> {
        let range_and_hosts = |&Overlap { log, offset, .. }: &Overlap| {
            (offset + 1..=offset + stored.request_count(log), &stored.hosts[&log])
        };
        self.candidates.iter().map(range_and_hosts).collect()
    }
}
