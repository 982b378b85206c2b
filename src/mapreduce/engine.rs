//! Map, partition, reduce: once in plain form, and once with each step on all threads.

use std::hash::{BuildHasher, Hash};
use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use foldhash::fast::FixedState;

use super::{Emitter, Job};
use crate::parallel;

/// Several partitions for each thread, so that one with a heavy key holds nobody up.
const PARTITIONS_PER_THREAD: usize = 4;

/// What a job came to.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome<K, O> {
    /// Each key with its reducer's output, sorted by key.
    pub results: Vec<(K, O)>,
    /// Where the time went.
    pub timings: Timings,
}

/// The wall-clock time of each step.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Timings {
    /// Fetching the inputs, mapping and combining.
    pub map: Duration,
    /// Bringing each key's values together, in order.
    pub partition: Duration,
    /// Reducing, and putting the results in order.
    pub reduce: Duration,
}

type Groups<K, V> = Vec<(K, Vec<V>)>;

/// Runs a job on this thread.
pub fn sequential<J: Job>(
    job: &J,
    inputs: impl IntoIterator<Item = J::Input>,
) -> Outcome<J::Key, J::Output> {
    let mut emitter = Emitter::new(job);
    let ((), map) = timed(|| inputs.into_iter().for_each(|input| job.map(input, &mut emitter)));
    let (groups, partition) = timed(|| gather(emitter.into_groups().collect()));
    let (results, reduce) = timed(|| reduce(job, groups));
    Outcome { results, timings: Timings { map, partition, reduce } }
}

/// Runs a job on `threads` threads, or with 0 on one for each core. Inputs are fetched as threads
/// come free, so they need not fit in memory.
///
/// It fails only if the system refuses the threads.
pub fn parallel<J, I>(job: &J, inputs: I, threads: usize) -> io::Result<Outcome<J::Key, J::Output>>
where
    J: Job<Input: Send, Key: Send, Value: Send, Output: Send> + Sync,
    I: IntoIterator<Item = J::Input, IntoIter: Send>,
{
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let inputs = inputs.into_iter();
    Ok(pool.map_err(io::Error::other)?.install(|| {
        let (emitters, map) = timed(|| map(job, inputs));
        let (partitions, partition) = timed(|| partition(emitters));
        let (results, reduce) = timed(|| {
            let reduced = parallel::map(partitions, |groups| reduce(job, groups));
            let mut results: Vec<_> = reduced.into_iter().flatten().collect();
            // Each partition is in order already, and a stable sort merges such runs.
            results.sort_by(|a, b| a.0.cmp(&b.0));
            results
        });
        Outcome { results, timings: Timings { map, partition, reduce } }
    }))
}

/// Each thread maps into an emitter of its own, so that they share nothing but the inputs.
fn map<J>(job: &J, inputs: impl Iterator<Item = J::Input> + Send) -> Vec<Emitter<'_, J>>
where
    J: Job<Input: Send, Key: Send, Value: Send> + Sync,
{
    let inputs = Mutex::new(inputs.fuse());
    let next = || inputs.lock().ok()?.next();
    parallel::map(0..rayon::current_num_threads(), |_| {
        let mut emitter = Emitter::new(job);
        std::iter::from_fn(next).for_each(|input| job.map(input, &mut emitter));
        emitter
    })
}

/// Deals each thread's keys out by hash, so that all of a key's values land in one partition.
fn partition<J>(emitters: Vec<Emitter<'_, J>>) -> Vec<Groups<J::Key, J::Value>>
where
    J: Job<Key: Send, Value: Send> + Sync,
{
    let count = rayon::current_num_threads() * PARTITIONS_PER_THREAD;
    let dealt = parallel::map(emitters, |it| deal(it.into_groups(), count));
    let mut partitions: Vec<Vec<_>> = (0..count).map(|_| Vec::new()).collect();
    for hands in dealt {
        partitions.iter_mut().zip(hands).for_each(|(partition, hand)| partition.push(hand));
    }
    parallel::map(partitions, |hands| gather(hands.into_iter().flatten().collect()))
}

fn deal<K: Hash, V>(groups: impl Iterator<Item = (K, Vec<V>)>, count: usize) -> Vec<Groups<K, V>> {
    let mut hands: Vec<_> = (0..count).map(|_| Vec::new()).collect();
    for group in groups {
        hands[FixedState::default().hash_one(&group.0) as usize % count].push(group);
    }
    hands
}

/// One group for each key, with keys and values sorted.
fn gather<K: Ord, V: Ord>(mut groups: Groups<K, V>) -> Groups<K, V> {
    groups.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    groups.dedup_by(|(key, values), (kept_key, kept)| {
        let is_same = key == kept_key;
        if is_same {
            kept.append(values);
        }
        is_same
    });
    groups.iter_mut().for_each(|(_, values)| values.sort());
    groups
}

fn reduce<J: Job>(job: &J, groups: Groups<J::Key, J::Value>) -> Vec<(J::Key, J::Output)> {
    let reduce_one = |(key, values)| {
        let output = job.reduce(&key, values);
        (key, output)
    };
    groups.into_iter().map(reduce_one).collect()
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    (work(), started.elapsed())
}
