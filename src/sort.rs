//! Sorting for lists that are short or seldom sorted.
//!
//! The standard sorts are compiled again for every type and comparison, at about 10 kB of machine
//! code each. These sort positions instead, so one copy serves all. They are stable, and slower than
//! the standard ones, which the hot paths still use.

use std::cmp::Ordering;

pub(crate) trait IndirectSort<T> {
    fn indirect_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Computes each item's key once.
    fn indirect_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> IndirectSort<T> for [T] {
    fn indirect_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let order = sorted_positions(self.len(), &|a, b| compare(&self[a], &self[b]));
        permute(order, &mut |a, b| self.swap(a, b));
    }

    fn indirect_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let order = sorted_positions(self.len(), &|a, b| keys[a].cmp(&keys[b]));
        permute(order, &mut |a, b| self.swap(a, b));
    }
}

fn sorted_positions(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..len).collect();
    positions.sort_by(|&a, &b| compare(a, b));
    positions
}

/// Brings the item at `order[n]` to position `n`, one cycle of the permutation at a time.
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut position = start;
        loop {
            // A position that points at itself is done.
            let source = std::mem::replace(&mut order[position], position);
            if source == start {
                break;
            }
            swap(position, source);
            position = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64_with_seed;

    use super::IndirectSort;

    #[test]
    fn the_order_is_that_of_the_standard_stable_sort() {
        for len in 0..200u64 {
            let item = |at: u64| (xxh3_64_with_seed(&at.to_le_bytes(), len) % 9, at);
            let mut expected: Vec<_> = (0..len).map(item).collect();
            let (mut by_key, mut by_comparison) = (expected.clone(), expected.clone());
            expected.sort_by_key(|&(key, _)| key);
            by_key.indirect_sort_by_key(|&(key, _)| key);
            by_comparison.indirect_sort_by(|a, b| a.0.cmp(&b.0));
            assert_eq!((&by_key, &by_comparison), (&expected, &expected));
        }
    }
}
