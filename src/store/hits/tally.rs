//! One log's counts on their way to `Hits`, in bounded memory, and undoable until the log ends.

use compact_str::CompactString;
use hashbrown::HashMap;
use rusqlite::Connection;

use super::Spelling;
use crate::textfile::access_log::Request;

/// Counts are written out when their targets take this much room. A query string can make every
/// line's target a new one.
const MOST_BYTES: usize = 8_000_000;

type Key = (CompactString, u16);

pub(super) struct Tally<'a> {
    connection: &'a Connection,
    spelling: &'a Spelling,
    /// By target as logged, since spelling one as the crawl does costs more than reading a line.
    counts: HashMap<Key, i64>,
    bytes: usize,
    total: u64,
}

impl<'a> Tally<'a> {
    pub(super) fn begin(
        connection: &'a Connection,
        spelling: &'a Spelling,
    ) -> rusqlite::Result<Self> {
        connection.execute_batch("SAVEPOINT log")?;
        Ok(Self { connection, spelling, counts: HashMap::new(), bytes: 0, total: 0 })
    }

    pub(super) fn add(&mut self, request: &Request<'_>) -> rusqlite::Result<()> {
        let Some(target) = request.target else { return Ok(()) };
        let target = self.spelling.what_matters(target);
        *self.counts.entry((target.into(), request.status)).or_insert_with(|| {
            self.bytes += size_of::<(Key, i64)>() + target.len();
            0
        }) += 1;
        self.total += 1;
        if self.bytes > MOST_BYTES { self.flush() } else { Ok(()) }
    }

    /// Takes back everything added so far.
    pub(super) fn undo(&mut self) -> rusqlite::Result<()> {
        self.counts.clear();
        (self.bytes, self.total) = (0, 0);
        self.connection.execute_batch("ROLLBACK TO log")
    }

    /// Returns how many requests were added.
    pub(super) fn finish(mut self) -> rusqlite::Result<u64> {
        self.flush()?;
        self.connection.execute_batch("RELEASE log")?;
        Ok(self.total)
    }

    fn flush(&mut self) -> rusqlite::Result<()> {
        self.bytes = 0;
        let spell = |((target, status), hits): (Key, _)| (self.spelling.url(&target), status, hits);
        write(self.connection, self.counts.drain().map(spell))
    }
}

/// Adds rows of an address, a status and a count to `Hits`.
pub(super) fn write(
    connection: &Connection,
    rows: impl Iterator<Item = (String, u16, i64)>,
) -> rusqlite::Result<()> {
    let mut sums = HashMap::<_, i64>::new();
    rows.for_each(|(url, status, hits)| *sums.entry((url, status)).or_default() += hits);
    // In key order, each row lands in the page that the last one did.
    let mut sums = Vec::from_iter(sums);
    sums.sort_unstable();
    let mut add = connection.prepare_cached(
        "INSERT INTO _hits VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET hits = hits + ?3",
    )?;
    sums.iter().try_for_each(|((url, status), hits)| add.execute((url, status, hits)).map(drop))
}
