//! Range partitioning: cut both sides at the same key values.
//!
//! Ranges of equal width would leave skewed keys in one partition, so unless the bounds are given
//! they come from a sample, and hold about equal numbers of rows.

use super::{Side, Split, disjoint_count};
use crate::join::key::{Entry, Key, Keys};

const SAMPLES_PER_PARTITION: usize = 256;

/// The lowest key of a range, and how to show it.
pub(in crate::join) type Bound<K> = (K, String);

pub(in crate::join) fn split<S: Keys>(
    left: S,
    right: S,
    mut bounds: Vec<Bound<S::Key>>,
) -> Split<S::Key> {
    bounds.sort();
    bounds.dedup_by_key(|(key, _)| *key);
    let (keys, names): (Vec<_>, Vec<_>) = bounds.into_iter().unzip();
    let count = keys.len() + 1;
    let choose = |entry: &Entry<S::Key>| keys.partition_point(|bound| *bound <= entry.key);
    let label = |index: usize| match (names[..index].last(), names.get(index)) {
        (None, None) => "all".to_owned(),
        (None, Some(high)) => format!("key < {high}"),
        (Some(low), None) => format!("{low} <= key"),
        (Some(low), Some(high)) => format!("{low} <= key < {high}"),
    };
    Split {
        left: Side::divide(left, count, choose),
        right: Side::divide(right, count, choose),
        labels: (0..count).map(label).collect(),
    }
}

/// Bounds that share a sample of both sides evenly. `spell` shows the key of a side's row.
pub(in crate::join) fn sample_bounds<S: Keys>(
    sides: [S; 2],
    threads: usize,
    spell: impl Fn(usize, usize) -> String,
) -> Vec<Bound<S::Key>> {
    let rows = sides[0].rows() + sides[1].rows();
    let mut ranges_left = disjoint_count(rows, threads);
    let step = (rows / (ranges_left * SAMPLES_PER_PARTITION)).max(1);
    let mut sample = Vec::new();
    for (side, keys) in sides.into_iter().enumerate() {
        for block in 0..keys.rows() / step {
            // Every step-th row exactly could fall in with a pattern in the table.
            let row = block * step + (block as i64).code() as usize % step;
            sample.extend(keys.key(row).map(|key| (key, side, row)));
        }
    }
    sample.sort_unstable();

    // A common key cannot be split, so each range takes its share of what the last one left.
    let (mut bounds, mut start, mut at) = (Vec::new(), 0, 0);
    for run in sample.chunk_by(|a, b| a.0 == b.0) {
        let share = (sample.len() - start).div_ceil(ranges_left);
        if at > start && at + run.len() / 2 >= start + share {
            let (key, side, row) = run[0];
            bounds.push((key, spell(side, row)));
            (start, ranges_left) = (at, ranges_left - 1);
        }
        at += run.len();
    }
    bounds
}
