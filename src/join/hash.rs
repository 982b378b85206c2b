//! The hash join: build a hash table of the smaller side, then probe it with the larger.
//!
//! Time N + M, and memory for the smaller side.

use super::Error;
use super::key::{Entry, Key};
use super::pairs::Pairs;

/// Ends a chain: no entry has this index.
const END: u32 = u32::MAX;

pub(super) fn join<K: Key>(
    left: &[Entry<K>],
    right: &[Entry<K>],
    pairs: &mut Pairs<'_>,
) -> Result<(), Error> {
    if left.len() < right.len() {
        build_and_probe(left, right, |built, probed| pairs.push(built, probed))
    } else {
        build_and_probe(right, left, |built, probed| pairs.push(probed, built))
    }
}

fn build_and_probe<K: Key>(
    build: &[Entry<K>],
    probe: &[Entry<K>],
    mut matched: impl FnMut(u32, u32) -> Result<(), Error>,
) -> Result<(), Error> {
    let buckets = (4 * build.len()).next_power_of_two();
    let bucket = |key: K| key.code() as usize & (buckets - 1);

    // Each bucket is a chain of entries. A plain map from key to row would lose duplicate keys.
    let mut first = vec![END; buckets];
    let mut next = vec![END; build.len()];
    for (index, entry) in build.iter().enumerate() {
        next[index] = std::mem::replace(&mut first[bucket(entry.key)], index as u32);
    }

    for entry in probe {
        let mut index = first[bucket(entry.key)] as usize;
        while let Some(candidate) = build.get(index) {
            if candidate.key == entry.key {
                matched(candidate.row, entry.row)?;
            }
            index = next[index] as usize;
        }
    }
    Ok(())
}
