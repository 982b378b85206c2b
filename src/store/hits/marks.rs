//! Knows a log again by its content, whatever it is called and however it is compressed.
//!
//! A mark is a running hash of a log's first so many requests. An import leaves one where it
//! ended, so a log that has since grown passes that mark. It also leaves samples on the way, by
//! which an older, shorter copy is known.

use hashbrown::HashSet;
use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A sample is taken at each count with no more significant bits than this: every request up to
/// 64, then 32 samples for each doubling. A million requests leave about 500.
const SAMPLE_BITS: u32 = 6;

pub(super) struct Marks<'a> {
    connection: &'a Connection,
    /// Where earlier imports ended.
    ends: HashSet<u64>,
    samples: Vec<u64>,
    hash: u64,
    requests: u64,
}

impl<'a> Marks<'a> {
    pub(super) fn load(connection: &'a Connection) -> rusqlite::Result<Self> {
        let mut ends = connection.prepare_cached("SELECT hash FROM _log_marks WHERE is_end")?;
        let ends = ends.query_map([], |row| row.get(0).map(i64::cast_unsigned))?;
        let ends = ends.collect::<Result<_, _>>()?;
        Ok(Self { connection, ends, samples: Vec::new(), hash: 0, requests: 0 })
    }

    /// Moves past one request. True if an earlier import read exactly this far in this log.
    pub(super) fn pass(&mut self, identity: &str) -> bool {
        self.hash = xxh3_64_with_seed(identity.as_bytes(), self.hash);
        self.requests += 1;
        if self.requests >> self.requests.trailing_zeros() < 1 << SAMPLE_BITS {
            self.samples.push(self.hash);
        }
        self.ends.contains(&self.hash)
    }

    pub(super) fn requests(&self) -> u64 {
        self.requests
    }

    /// Whether the whole log, judged by its last sample, is the start of a longer one imported.
    pub(super) fn is_older_copy(&self) -> rusqlite::Result<bool> {
        let last = self.samples.last().map(|hash| hash.cast_signed());
        self.connection
            .prepare_cached("SELECT 1 FROM _log_marks WHERE hash = ? AND longest > ?")?
            .exists((last, self.requests.cast_signed()))
    }

    pub(super) fn save(&self) -> rusqlite::Result<()> {
        let mut insert = self.connection.prepare_cached(
            "INSERT INTO _log_marks VALUES (?1, ?2, ?3)
             ON CONFLICT DO UPDATE SET longest = max(longest, ?2), is_end = is_end OR ?3",
        )?;
        let end = (self.requests > 0).then_some((self.hash, true));
        for (hash, is_end) in self.samples.iter().map(|&hash| (hash, false)).chain(end) {
            insert.execute((hash.cast_signed(), self.requests.cast_signed(), is_end))?;
        }
        Ok(())
    }
}
