//! Recognises a filtered or sorted copy of a log, whose requests no longer stand in the rows that
//! [`super::marks`] knows.
//!
//! Each import keeps a sample of its requests: those with the smallest hashes. Any copy picks the
//! same ones. So among a later log's requests with hashes that small, the share that is in the
//! sample is the share of that log that was imported before.
//!
//! A sample is stored in `_log_marks`, under its log's id with a minus sign.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_64;

use crate::textfile::access_log::{Request, secrets};

/// A copy that has a hundredth of a log's requests has about ten of these.
const SAMPLE_SIZE: usize = 1024;

/// The samples of the logs imported so far.
#[derive(Default)]
pub(super) struct Samples {
    /// The logs that have a hash in their sample.
    logs_by_hash: HashMap<u64, Vec<i64>>,
    /// For each log, the size of its sample and the largest hash that it could have.
    sizes_and_bounds: HashMap<i64, (usize, u64)>,
}

impl Samples {
    pub(super) fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let mut by_log = HashMap::<i64, BTreeSet<u64>>::new();
        let mut rows = connection.prepare("SELECT -log, hash FROM _log_marks WHERE log < 0")?;
        for row in rows.query_map([], |row| <(i64, i64)>::try_from(row))? {
            let (log, hash) = row?;
            by_log.entry(log).or_default().insert(hash.cast_unsigned());
        }
        let mut samples = Self::default();
        by_log.into_iter().for_each(|(log, sample)| samples.add(log, &sample));
        Ok(samples)
    }

    pub(super) fn save(
        &mut self,
        connection: &Connection,
        log: i64,
        sample: BTreeSet<u64>,
    ) -> rusqlite::Result<()> {
        let mut insert = connection.prepare("REPLACE INTO _log_marks VALUES (-?, ?, ?, '')")?;
        for (position, hash) in (1_u32..).zip(&sample) {
            insert.execute((log, position, hash.cast_signed()))?;
        }
        self.add(log, &sample);
        Ok(())
    }

    fn add(&mut self, log: i64, sample: &BTreeSet<u64>) {
        sample.iter().for_each(|&hash| self.logs_by_hash.entry(hash).or_default().push(log));
        self.sizes_and_bounds.insert(log, (sample.len(), bound(sample)));
    }
}

/// The largest hash that a request can have and be in the sample.
fn bound(sample: &BTreeSet<u64>) -> u64 {
    sample.last().copied().filter(|_| sample.len() == SAMPLE_SIZE).unwrap_or(u64::MAX)
}

/// A log that is being sampled and compared with the earlier ones.
pub(super) struct Comparison<'a> {
    earlier: &'a Samples,
    sample: BTreeSet<u64>,
    /// What it has in common with each earlier log's sample.
    shared: HashMap<i64, Shared>,
}

#[derive(Default)]
struct Shared {
    hashes: HashSet<u64>,
    /// A hash of the client and the target of each.
    visits: HashSet<u64>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(earlier: &'a Samples) -> Self {
        Self { earlier, sample: BTreeSet::new(), shared: HashMap::new() }
    }

    /// Takes a request that counts, with its hash from the marks.
    pub(super) fn add(&mut self, hash: u64, request: &Request<'_>) {
        // Hashed again, so that it never equals a mark.
        let hash = xxh3_64(&hash.to_le_bytes());
        let target = request.target.as_deref().unwrap_or_default();
        for &log in self.earlier.logs_by_hash.get(&hash).into_iter().flatten() {
            let shared = self.shared.entry(log).or_default();
            shared.hashes.insert(hash);
            shared.visits.insert(xxh3_64(format!("{} {target}", request.client).as_bytes()));
        }
        // The hash of a single request would let someone try passwords against it.
        if hash < bound(&self.sample) && secrets::mask(target) == target {
            self.sample.insert(hash);
            if self.sample.len() > SAMPLE_SIZE {
                self.sample.pop_last();
            }
        }
    }

    /// Whether it is a copy of an earlier log, or one of them of it. `is_lined_up` tells the logs
    /// that need no such judgement.
    pub(super) fn is_copy(&self, is_lined_up: impl Fn(i64) -> bool) -> bool {
        let logs: Vec<i64> = self.shared.keys().copied().filter(|&log| !is_lined_up(log)).collect();
        // One `grep` over many logs is a copy of all of them together.
        logs.chunks(1).chain([&logs[..]]).any(|logs| self.is_copy_of(logs))
    }

    fn is_copy_of(&self, logs: &[i64]) -> bool {
        let (mut shared, mut their_size, mut their_bound) = (Shared::default(), 0, u64::MAX);
        for log in logs {
            let (size, bound) = self.earlier.sizes_and_bounds[log];
            (their_size, their_bound) = (their_size + size, their_bound.min(bound));
            shared.hashes.extend(&self.shared[log].hashes);
            shared.visits.extend(&self.shared[log].visits);
        }
        let comparable = || self.sample.range(..=their_bound);
        let all = comparable().count();
        let known = comparable().filter(|hash| shared.hashes.contains(*hash)).count();
        let (requests, visits) = (shared.hashes.len(), shared.visits.len());
        let is_contained = (all > 0 && known == all) || requests == their_size;
        let is_mostly = 2 * known > all || 2 * requests > their_size;
        // Monitors ask every server for the same few paths, at the same times and over and over.
        let may_be_monitors = visits <= 4 || 4 * visits < requests;
        // A single request that is in both is a reload.
        requests > 1 && (is_contained || (is_mostly && !may_be_monitors))
    }

    pub(super) fn into_sample(self) -> BTreeSet<u64> {
        self.sample
    }
}
