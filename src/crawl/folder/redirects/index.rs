//! Finds the few rules that may match a request, so that many rules and many links do not cost
//! their product.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use aho_corasick::{AhoCorasick, BuildError};
use hashbrown::{HashMap, HashSet};

use super::pattern::Key;
use super::rule::Rule;

/// Files each rule under the one of its keys that the fewest earlier rules are filed under.
#[derive(Default)]
pub(super) struct Index {
    /// The numbers of the rules, in order.
    by_key: HashMap<Key, Vec<usize>>,
    /// A search for all the pieces at once, and its patterns.
    pieces: Option<(AhoCorasick, Vec<String>)>,
}

impl Index {
    pub(super) fn new<'a>(
        rules: impl Iterator<Item = (usize, &'a Rule)>,
    ) -> Result<Self, BuildError> {
        let mut by_key = HashMap::<Key, Vec<usize>>::new();
        for (number, rule) in rules {
            let key = rule.keys().min_by_key(|key| by_key.get(key).map_or(0, Vec::len));
            by_key.entry(key.unwrap_or(Key::Piece("/".to_owned()))).or_default().push(number);
        }
        let piece = |key: &Key| if let Key::Piece(text) = key { Some(text.clone()) } else { None };
        let pieces: Vec<String> = by_key.keys().filter_map(piece).collect();
        Ok(Self { pieces: Some((AhoCorasick::new(&pieces)?, pieces)), by_key })
    }

    /// The numbers of the rules to try, in order. The caller mostly stops at the first.
    pub(super) fn candidates(&self, paths: &[&str], query: &str) -> impl Iterator<Item = usize> {
        let wholes = paths.iter().map(|path| path.trim_end_matches('/')).chain(query.split('&'));
        let wholes =
            wholes.chain(query.split('&').filter_map(|pair| pair.split_inclusive('=').next()));
        let mut keys: HashSet<Key> = wholes.map(|text| Key::Whole(text.to_owned())).collect();
        if let Some((search, pieces)) = &self.pieces {
            for path in paths.iter().map(|path| format!("/{path}/")) {
                let found = search.find_overlapping_iter(&path);
                keys.extend(found.map(|it| Key::Piece(pieces[it.pattern()].clone())));
            }
        }
        let lists = keys.iter().filter_map(|key| self.by_key.get(key));
        // Each list is in order, so merging them needs only their first numbers.
        let mut heap: BinaryHeap<_> = lists.map(|list| Reverse(list.as_slice())).collect();
        std::iter::from_fn(move || {
            let (&number, rest) = heap.pop()?.0.split_first()?;
            heap.extend((!rest.is_empty()).then_some(Reverse(rest)));
            Some(number)
        })
    }
}
