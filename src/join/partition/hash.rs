//! Hash partitioning: equal keys have equal hashes, so they go to the same partition.
//!
//! It needs no knowledge of the keys and reads each row once. One very common key still lands
//! whole in one partition.

use super::{Side, Split, disjoint_count};
use crate::join::key::{Entry, Key, Keys};

pub(in crate::join) fn split<S: Keys>(left: S, right: S, threads: usize) -> Split<S::Key> {
    let count = disjoint_count(left.rows() + right.rows(), threads);
    // Scaling the high bits leaves the low ones, which the hash join uses, evenly spread.
    let choose = |entry: &Entry<S::Key>| (((entry.key.code() >> 32) * count as u64) >> 32) as usize;
    Split {
        left: Side::divide(left, count, choose),
        right: Side::divide(right, count, choose),
        labels: (0..count).map(|hash| format!("hash {hash}")).collect(),
    }
}
