//! Counts one log's requests in bounded memory and adds the counts to `_hits`. A savepoint lets the
//! import take them back until the log ends.

use compact_str::CompactString;
use hashbrown::HashMap;
use rusqlite::Connection;

use super::normalise::Normaliser;
use crate::textfile::access_log::{Days, Request, Robots};

/// The counter writes its counts to the database when they take this much memory. It needs a limit
/// because query strings can give every line a target of its own.
const MAX_BYTES: usize = 8_000_000;

/// `_hits` stores these for a request with no time, no user agent, or a user agent that is no robot.
const UNKNOWN_DAY: i64 = -1;
pub(super) const UNKNOWN_ROBOT: &str = "?";
const NO_ROBOT: &str = "";

/// Requests are counted together if they have the same target, status, day and robot.
type Key = (CompactString, u16, i64, &'static str);

/// Holds the counts that have not been written yet.
pub(super) struct HitCounter<'a> {
    connection: &'a Connection,
    normaliser: &'a Normaliser,
    /// The keys hold targets as logged, because normalising one costs more than parsing its line.
    counts: HashMap<Key, i64>,
    days: Days,
    robots: Robots,
    bytes: usize,
    total: u64,
}

impl<'a> HitCounter<'a> {
    pub(super) fn begin(
        connection: &'a Connection,
        normaliser: &'a Normaliser,
    ) -> rusqlite::Result<Self> {
        connection.execute_batch("SAVEPOINT log")?;
        Ok(Self {
            connection,
            normaliser,
            counts: HashMap::new(),
            days: Days::default(),
            robots: Robots::default(),
            bytes: 0,
            total: 0,
        })
    }

    pub(super) fn add(&mut self, request: &Request<'_>) -> rusqlite::Result<()> {
        let Some(target) = &request.target else { return Ok(()) };
        let target = self.normaliser.significant_part(target);
        let day = self.days.of(&request.time).map_or(UNKNOWN_DAY, i64::from);
        let robot = request.agent.as_ref().map(|agent| self.robots.of(agent).unwrap_or(NO_ROBOT));
        *self
            .counts
            .entry((target.into(), request.status, day, robot.unwrap_or(UNKNOWN_ROBOT)))
            .or_insert_with(|| {
                self.bytes += size_of::<(Key, i64)>() + target.len();
                0
            }) += 1;
        self.total += 1;
        if self.bytes > MAX_BYTES { self.flush() } else { Ok(()) }
    }

    /// Takes back everything added so far.
    pub(super) fn roll_back(&mut self) -> rusqlite::Result<()> {
        self.counts.clear();
        (self.bytes, self.total) = (0, 0);
        self.connection.execute_batch("ROLLBACK TO log")
    }

    /// Writes the remaining counts, and returns how many requests were added.
    pub(super) fn finish(mut self) -> rusqlite::Result<u64> {
        self.flush()?;
        self.connection.execute_batch("RELEASE log")?;
        Ok(self.total)
    }

    /// Adds the counts to `_hits` under their normalised URLs, and empties the counter.
    fn flush(&mut self) -> rusqlite::Result<()> {
        self.bytes = 0;
        // Sorting lets each target be normalised once, and puts each row near the previous one.
        let mut counts = Vec::from_iter(self.counts.drain());
        counts.sort_unstable();
        let mut upsert = self.connection.prepare_cached(
            "INSERT INTO _hits (url, status, day, robot, hits) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET hits = hits + ?5",
        )?;
        for same_target in counts.chunk_by(|((target, ..), _), ((next, ..), _)| target == next) {
            let ((target, ..), _) = &same_target[0];
            let url = self.normaliser.url(target);
            for ((_, status, day, robot), hits) in same_target {
                upsert.execute((&url, status, day, robot, hits))?;
            }
        }
        Ok(())
    }
}
