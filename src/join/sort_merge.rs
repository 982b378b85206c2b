//! The sort-merge join: sort both sides by key, then walk down them together.
//!
//! Time N log N + M log M, nearly all of it in the sorts, which cost little on sorted input.

use std::cmp::Ordering;

use super::Error;
use super::key::{Entry, Key};
use super::pairs::Pairs;

pub(super) fn join<K: Key>(
    left: &mut [Entry<K>],
    right: &mut [Entry<K>],
    pairs: &mut Pairs<'_>,
) -> Result<(), Error> {
    left.sort_unstable_by_key(|entry| entry.key);
    right.sort_unstable_by_key(|entry| entry.key);

    let (mut l, mut r) = (0, 0);
    while l < left.len() && r < right.len() {
        match left[l].key.cmp(&right[r].key) {
            Ordering::Less => l += 1,
            Ordering::Greater => r += 1,
            Ordering::Equal => {
                for same in right[r..].iter().take_while(|entry| entry.key == left[l].key) {
                    pairs.push(left[l].row, same.row)?;
                }
                // `r` stays at the start of its run: the next left row may have this key too.
                l += 1;
            }
        }
    }
    Ok(())
}
