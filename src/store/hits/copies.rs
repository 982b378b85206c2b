//! Recognises a filtered or sorted copy of a log. [`super::overlaps`] misses such a copy, because
//! the requests that were neighbours in the original are apart in it.
//!
//! Each import stores a *sample* of the log: the requests with the smallest hashes. A request has
//! the same hash in any copy. So if most of a new log's small hashes are in an earlier log's
//! sample, most of its requests were in that log.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_64;

use super::LogId;
use crate::textfile::access_log::{Request, secrets};

/// At this size, a copy with a hundredth of a log's requests still has about ten sampled ones.
const SAMPLE_SIZE: usize = 1024;

/// The smallest hashes of a log's requests.
type Sample = BTreeSet<u64>;

/// The samples of the logs imported so far.
#[derive(Default)]
pub(super) struct StoredSamples {
    /// Maps a hash to the logs whose samples have it.
    logs_by_hash: HashMap<u64, Vec<LogId>>,
    /// Maps a log to the size and the [`cutoff`] of its sample.
    sizes_and_cutoffs: HashMap<LogId, (usize, u64)>,
}

impl StoredSamples {
    pub(super) fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let mut by_log = HashMap::<LogId, Sample>::new();
        let mut select = connection.prepare("SELECT log, hash FROM _log_samples")?;
        for row in select.query_map([], |row| <(LogId, i64)>::try_from(row))? {
            let (log, hash) = row?;
            by_log.entry(log).or_default().insert(hash.cast_unsigned());
        }
        let mut stored = Self::default();
        by_log.into_iter().for_each(|(log, sample)| stored.add(log, &sample));
        Ok(stored)
    }

    pub(super) fn save(
        &mut self,
        connection: &Connection,
        log: LogId,
        sample: Sample,
    ) -> rusqlite::Result<()> {
        let mut insert = connection.prepare("INSERT INTO _log_samples VALUES (?, ?)")?;
        for hash in &sample {
            insert.execute((log, hash.cast_signed()))?;
        }
        self.add(log, &sample);
        Ok(())
    }

    fn add(&mut self, log: LogId, sample: &Sample) {
        sample.iter().for_each(|&hash| self.logs_by_hash.entry(hash).or_default().push(log));
        self.sizes_and_cutoffs.insert(log, (sample.len(), cutoff(sample)));
    }
}

/// Returns the largest hash that the sample admits. Until it is full, it admits any.
fn cutoff(sample: &Sample) -> u64 {
    sample.last().copied().filter(|_| sample.len() == SAMPLE_SIZE).unwrap_or(u64::MAX)
}

/// Samples a new log as it is read, and compares its requests with the stored samples.
pub(super) struct CopyDetector<'a> {
    stored: &'a StoredSamples,
    sample: Sample,
    shared_by_log: HashMap<LogId, Shared>,
}

/// The new log's requests that are in an earlier log's sample.
#[derive(Default)]
struct Shared {
    requests: HashSet<u64>,
    /// A *visit* is a hash of a request's client and target, without its time.
    visits: HashSet<u64>,
}

impl<'a> CopyDetector<'a> {
    pub(super) fn new(stored: &'a StoredSamples) -> Self {
        Self { stored, sample: Sample::new(), shared_by_log: HashMap::new() }
    }

    /// Takes a request that `--host` admits, with its hash.
    pub(super) fn add(&mut self, hash: u64, request: &Request<'_>) {
        let target = request.target.as_deref().unwrap_or_default();
        for &log in self.stored.logs_by_hash.get(&hash).into_iter().flatten() {
            let shared = self.shared_by_log.entry(log).or_default();
            shared.requests.insert(hash);
            shared.visits.insert(xxh3_64(format!("{} {target}", request.client).as_bytes()));
        }
        // A request with a secret is never sampled, since someone who has the file could test
        // guesses at the secret against its hash.
        if hash < cutoff(&self.sample) && secrets::mask(target) == target {
            self.sample.insert(hash);
            if self.sample.len() > SAMPLE_SIZE {
                self.sample.pop_last();
            }
        }
    }

    /// Whether the new log is a copy of earlier logs, or an earlier log is a copy of it. Skips the
    /// logs for which `is_aligned` is true.
    pub(super) fn is_copy(&self, is_aligned: impl Fn(LogId) -> bool) -> bool {
        let logs: Vec<LogId> =
            self.shared_by_log.keys().copied().filter(|&log| !is_aligned(log)).collect();
        // One `grep` over many logs makes a copy of them all together, so that is tried as well.
        logs.chunks(1).chain([&logs[..]]).any(|group| self.is_copy_of(group))
    }

    fn is_copy_of(&self, logs: &[LogId]) -> bool {
        let (mut shared, mut earlier_size, mut earlier_cutoff) = (Shared::default(), 0, u64::MAX);
        for log in logs {
            let (size, cutoff) = self.stored.sizes_and_cutoffs[log];
            (earlier_size, earlier_cutoff) = (earlier_size + size, earlier_cutoff.min(cutoff));
            shared.requests.extend(&self.shared_by_log[log].requests);
            shared.visits.extend(&self.shared_by_log[log].visits);
        }
        // The earlier samples say nothing about hashes above their cutoff.
        let below_cutoff = || self.sample.range(..=earlier_cutoff);
        let comparable = below_cutoff().count();
        let matched = below_cutoff().filter(|hash| shared.requests.contains(*hash)).count();
        let (requests, visits) = (shared.requests.len(), shared.visits.len());
        let one_contains_other =
            (comparable > 0 && matched == comparable) || requests == earlier_size;
        let is_mostly_shared = 2 * matched > comparable || 2 * requests > earlier_size;
        // Uptime monitors request the same few paths from every server at the same times, so the
        // logs of two quiet servers can share most of their requests.
        let may_be_monitors = visits <= 4 || 4 * visits < requests;
        // If the logs share only one request, a visitor may have reloaded a page.
        requests > 1 && (one_contains_other || (is_mostly_shared && !may_be_monitors))
    }

    pub(super) fn into_sample(self) -> Sample {
        self.sample
    }
}
