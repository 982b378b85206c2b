//! Says which terms a word of a text matches. Every word of every page that is read is looked up
//! here, so this is where a search spends most of its time.

use hashbrown::HashMap;

use super::term::MatchRule;

const FILTER_BYTES: usize = 1 << 14;

/// The rules for each word that has any. A word includes its suffix, such as `++`.
#[derive(Debug)]
pub(super) struct Rules {
    by_word: HashMap<String, Vec<MatchRule>>,
    /// Has the [`signature`] of each of those words. Nearly all others are rejected by this alone,
    /// which is quicker than hashing them.
    filter: Box<[bool; FILTER_BYTES]>,
}

impl Rules {
    pub(super) fn new() -> Self {
        Self { by_word: HashMap::new(), filter: Box::new([false; FILTER_BYTES]) }
    }

    pub(super) fn add(&mut self, word: String, rule: MatchRule) {
        self.filter[signature(&word)] = true;
        self.by_word.entry(word).or_default().push(rule);
    }

    #[inline]
    pub(super) fn of(&self, word: &str) -> Option<&[MatchRule]> {
        if !self.filter[signature(word)] {
            return None;
        }
        self.by_word.get(word).map(Vec::as_slice)
    }
}

/// Packs the low bits of a word's length, its first byte and its last byte.
fn signature(word: &str) -> usize {
    let bits = |byte: Option<&u8>| byte.map_or(0, |&byte| usize::from(byte) % 32);
    (word.len() % 16) << 10 | bits(word.as_bytes().first()) << 5 | bits(word.as_bytes().last())
}
