//! Finds the stretches of a log that were imported before, whatever file they were in.
//!
//! Equal lines prove nothing: one visitor can ask twice in a second. So each import leaves marks,
//! which are hashes of a few requests in a row, and the first mark that a later log passes lines
//! the two up. They overlap if every further mark agrees, until one of them ends.
//!
//! Marks are made of all of a log's requests. Which hosts' requests were counted is kept beside them.

use std::ops::RangeInclusive;

use hashbrown::HashMap;
use rusqlite::Connection;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::textfile::access_log::{Hosts, Request};

/// How many requests a mark covers, and so the shortest overlap that is found away from the start.
const WINDOW: usize = 4;
/// A mark is left at each position with no more significant bits than this: every request up to
/// 64, then 32 marks for each doubling. A million requests leave about 500.
const MARK_BITS: u32 = 6;

/// A place in a log: how many requests have been read, and the hashes of the last few.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Place {
    pub(super) position: i64,
    recent: [u64; WINDOW],
}

impl Place {
    pub(super) fn advance(&mut self, request: &Request<'_>) {
        // With more of the client's hash, trying every address would give it away.
        let client = xxh3_64(request.client.as_bytes()) & 0xffff;
        self.recent.rotate_left(1);
        self.recent[WINDOW - 1] = xxh3_64_with_seed(request.event.as_bytes(), client);
        self.position += 1;
    }

    /// The hash of the request that was read last.
    pub(super) fn latest(&self) -> u64 {
        self.recent[WINDOW - 1]
    }

    fn mark(&self) -> Mark {
        let hash = self.recent.iter().fold(0, |all: u64, &next| all.rotate_left(13) ^ next);
        Mark { position: self.position, hash: hash.cast_signed() }
    }
}

/// The hash of the requests that lead up to a position.
#[derive(Clone, Copy)]
struct Mark {
    position: i64,
    hash: i64,
}

/// The marks of every log imported so far. A log's last mark is at its end.
#[derive(Default)]
pub(super) struct History {
    logs: HashMap<i64, Vec<Mark>>,
    /// The hosts that each log was imported for.
    hosts: HashMap<i64, Hosts>,
    /// For a hash, each log that has it, and the index of the mark.
    by_hash: HashMap<i64, Vec<(i64, usize)>>,
}

impl History {
    pub(super) fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let mut history = Self::default();
        let mut marks = connection
            .prepare("SELECT log, position, hash, hosts FROM _log_marks WHERE log > 0 ORDER BY log, position")?;
        for row in marks.query_map([], |row| row.try_into())? {
            let (log, position, hash, hosts): (_, _, _, String) = row?;
            history.hosts.entry(log).or_insert_with(|| Hosts::listed(&hosts));
            history.add(log, Mark { position, hash });
        }
        Ok(history)
    }

    fn add(&mut self, log: i64, mark: Mark) {
        let marks = self.logs.entry(log).or_default();
        self.by_hash.entry(mark.hash).or_default().push((log, marks.len()));
        marks.push(mark);
    }

    fn length(&self, log: i64) -> i64 {
        self.logs[&log].last().map_or(0, |end| end.position)
    }

    /// Stores a log that has been read to its end. Returns its id, unless another log includes it.
    pub(super) fn save(
        &mut self,
        connection: &Connection,
        reading: Reading,
        hosts: &Hosts,
    ) -> rusqlite::Result<Option<i64>> {
        let Reading { place, mut marks, overlaps } = reading;
        // Of the copies of one growing file, one that another includes is not kept.
        let copies = || overlaps.iter().filter(|it| it.shift == 0);
        let includes_ours =
            |log| self.length(log) >= place.position && self.hosts[&log].include(hosts);
        let is_included =
            |log| self.length(log) <= place.position && hosts.include(&self.hosts[&log]);
        if place.position == 0 || copies().any(|it| includes_ours(it.log)) {
            return Ok(None);
        }
        for shorter in copies().filter(|it| is_included(it.log)) {
            connection.execute("DELETE FROM _log_marks WHERE log IN (?1, -?1)", [shorter.log])?;
        }
        if !is_marked(place.position) {
            marks.push(place.mark());
        }
        let log = self.logs.keys().max().map_or(1, |last| last + 1);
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

/// An earlier log whose marks have agreed so far.
struct Overlap {
    log: i64,
    /// What to add to a position in it to get ours.
    shift: i64,
    /// The index of its next mark to check.
    next: usize,
}

/// A log being compared with the history.
#[derive(Default)]
pub(super) struct Reading {
    pub(super) place: Place,
    marks: Vec<Mark>,
    overlaps: Vec<Overlap>,
}

impl Reading {
    /// Moves past one request. True if the log may overlap an earlier one.
    pub(super) fn pass(&mut self, request: &Request<'_>, history: &History) -> bool {
        self.place.advance(request);
        let here = self.place.mark();
        if is_marked(here.position) {
            self.marks.push(here);
        }
        self.overlaps.retain_mut(|overlap| match history.logs[&overlap.log].get(overlap.next) {
            Some(mark) if mark.position + overlap.shift == here.position => {
                overlap.next += 1;
                mark.hash == here.hash
            }
            _ => true,
        });
        for &(log, index) in history.by_hash.get(&here.hash).into_iter().flatten() {
            let marks = &history.logs[&log];
            let shift = here.position - marks[index].position;
            // The mark before would have been met, had it lain whole in both logs.
            let is_first = marks[..index]
                .last()
                .is_none_or(|before| shift != 0 && before.position + shift.min(0) < WINDOW as i64);
            // A burst of equal requests that rotation cut in two is no overlap.
            let is_burst = self.place.recent[0] == self.place.recent[WINDOW - 1];
            if is_first && !is_burst && self.overlaps.iter().all(|overlap| overlap.log != log) {
                self.overlaps.push(Overlap { log, shift, next: index + 1 });
            }
        }
        !self.overlaps.is_empty()
    }

    /// Once the log has ended, whether it overlaps the earlier log of this id.
    pub(super) fn is_lined_up_with(&self, log: i64) -> bool {
        self.overlaps.iter().any(|overlap| overlap.log == log)
    }

    /// Once the log has ended, the positions that were imported before, and for which hosts.
    pub(super) fn known<'a>(&self, history: &'a History) -> Vec<(RangeInclusive<i64>, &'a Hosts)> {
        let positions = |it: &Overlap| it.shift + 1..=it.shift + history.length(it.log);
        self.overlaps.iter().map(|it| (positions(it), &history.hosts[&it.log])).collect()
    }
}
