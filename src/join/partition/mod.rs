//! Ways to share out two tables so that each partition can be joined without the others.

pub(super) mod broadcast;
pub(super) mod hash;
pub(super) mod range;

use super::key::{Entry, Keys};
use crate::parallel;

/// A partition of about this many rows, with its hash table, stays in a core's own cache.
const CACHED_ROWS: usize = 32_768;
/// Writing to more partitions than this at once costs more than their small size saves.
const MOST_PARTITIONS: usize = 512;

/// Both sides, shared out. Every matching pair of rows meets in exactly one partition.
pub(super) struct Split<K> {
    pub(super) left: Side<K>,
    pub(super) right: Side<K>,
    /// What each partition holds, in words.
    pub(super) labels: Vec<String>,
}

pub(super) enum Side<K> {
    /// Every partition gets every row.
    Shared(Vec<Entry<K>>),
    /// For each stretch of the table, its rows for each partition.
    Divided(Vec<Vec<Vec<Entry<K>>>>),
}

impl<K: Copy + Send> Side<K> {
    /// Sends each row to the partition that `choose` names. Each thread reads its own stretch of
    /// the table and fills its own lists, so none waits for another.
    fn divide(
        keys: impl Keys<Key = K>,
        partitions: usize,
        choose: impl Fn(&Entry<K>) -> usize + Sync,
    ) -> Self {
        let rows = keys.rows();
        let stretch = rows.div_ceil(rayon::current_num_threads()).max(CACHED_ROWS);
        let share = stretch.min(rows) / partitions;
        let divide = |start: usize| {
            let list = |_| Vec::with_capacity(share + share / 8);
            let mut lists: Vec<_> = (0..partitions).map(list).collect();
            for entry in keys.entries(start..rows.min(start + stretch)) {
                lists[choose(&entry)].push(entry);
            }
            lists
        };
        Self::Divided(parallel::map((0..rows).step_by(stretch), divide))
    }

    /// A copy of one partition's rows, which its algorithm is free to sort.
    pub(super) fn take(&self, partition: usize) -> Vec<Entry<K>> {
        match self {
            Self::Shared(entries) => entries.clone(),
            Self::Divided(stretches) => {
                stretches.iter().map(|lists| &lists[partition][..]).collect::<Vec<_>>().concat()
            }
        }
    }
}

/// One partition for each thread, or several if the rows would not fit in the threads' caches.
fn disjoint_count(rows: usize, threads: usize) -> usize {
    threads * (rows / CACHED_ROWS).min(MOST_PARTITIONS).div_ceil(threads).max(1)
}
