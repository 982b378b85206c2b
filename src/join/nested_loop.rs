//! The nested-loop join: compare every left row with every right row.
//!
//! Time N × M. It needs no memory and no preparation, so it wins when one side has a few rows.

use super::Error;
use super::key::{Entry, Key};
use super::pairs::Pairs;

pub(super) fn join<K: Key>(
    left: &[Entry<K>],
    right: &[Entry<K>],
    pairs: &mut Pairs<'_>,
) -> Result<(), Error> {
    for outer in left {
        // The inner loop runs to its end: a key may occur again.
        for inner in right {
            if outer.key == inner.key {
                pairs.push(outer.row, inner.row)?;
            }
        }
    }
    Ok(())
}
