//! Divide and broadcast: deal out the larger side in turn, and give every thread the smaller.
//!
//! The shares are even however skewed the keys are, but the smaller side is read once per thread.
//! Either side may be the divided one, in any kind of join, because a left row counts as
//! unmatched only after all partitions have finished.

use super::{Side, Split};
use crate::join::key::Keys;

pub(in crate::join) fn split<S: Keys>(left: S, right: S, threads: usize) -> Split<S::Key> {
    let deal = |keys| Side::divide(keys, threads, |entry| entry.row as usize % threads);
    let (dealt, left, right) = if left.rows() >= right.rows() {
        ("left", deal(left), Side::Shared(right.all()))
    } else {
        ("right", Side::Shared(left.all()), deal(right))
    };
    let label = |first: usize| format!("{dealt} rows {first}, {}, ...", first + threads);
    Split { left, right, labels: (1..=threads).map(label).collect() }
}
