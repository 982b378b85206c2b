//! One log's counts on their way to `Hits`, in bounded memory, and undoable until the log ends.

use compact_str::CompactString;
use hashbrown::HashMap;
use rusqlite::Connection;

use super::Spelling;
use crate::textfile::access_log::{Days, Request, Robots};

/// Counts are written out when their targets take this much room. A query string can make every
/// line's target a new one.
const MOST_BYTES: usize = 8_000_000;

/// How `_hits` says that a log had no time, no user agent, or a user agent that is no robot's.
const UNKNOWN_DAY: i64 = -1;
pub(super) const UNKNOWN_ROBOT: &str = "?";
const NO_ROBOT: &str = "";

/// What hits are counted by: an address, a status, a day and a robot.
type Key = (CompactString, u16, i64, &'static str);

/// The counts that have not been written yet.
pub(super) struct Tally<'a> {
    connection: &'a Connection,
    spelling: &'a Spelling,
    /// By target as logged, since spelling one as the crawl does costs more than reading a line.
    counts: HashMap<Key, i64>,
    days: Days,
    robots: Robots,
    bytes: usize,
    total: u64,
}

impl<'a> Tally<'a> {
    pub(super) fn begin(
        connection: &'a Connection,
        spelling: &'a Spelling,
    ) -> rusqlite::Result<Self> {
        connection.execute_batch("SAVEPOINT log")?;
        Ok(Self {
            connection,
            spelling,
            counts: HashMap::new(),
            days: Days::default(),
            robots: Robots::default(),
            bytes: 0,
            total: 0,
        })
    }

    pub(super) fn add(&mut self, request: &Request<'_>) -> rusqlite::Result<()> {
        let Some(target) = &request.target else { return Ok(()) };
        let target = self.spelling.what_matters(target);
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
        write(self.connection, self.spelling, self.counts.drain())
    }
}

/// Adds counts to `_hits`, with each target spelt as the crawl spells it.
fn write(
    connection: &Connection,
    spelling: &Spelling,
    counts: impl IntoIterator<Item = (Key, i64)>,
) -> rusqlite::Result<()> {
    // In order, a target is spelt once for all its days, and each row lands near the last.
    let mut counts = Vec::from_iter(counts);
    counts.sort_unstable();
    let mut add = connection.prepare_cached(
        "INSERT INTO _hits (url, status, day, robot, hits) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET hits = hits + ?5",
    )?;
    for same_target in counts.chunk_by(|a, b| a.0.0 == b.0.0) {
        let url = spelling.url(&same_target[0].0.0);
        for ((_, status, day, robot), hits) in same_target {
            add.execute((&url, status, day, robot, hits))?;
        }
    }
    Ok(())
}
