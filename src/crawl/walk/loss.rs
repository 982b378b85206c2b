//! Notices a refresh that is about to lose most of a site, as when a login form or a firewall
//! answers in place of its pages.

use hashbrown::{HashMap, HashSet};

use crate::resource::Fingerprint;

/// A smaller site may well lose half of its pages in one edit.
const MIN_PAGES: u64 = 20;

/// A refresh that found fewer than half of the stored pages.
#[derive(Debug, PartialEq)]
pub(in crate::crawl) struct Loss {
    pub(in crate::crawl) stored: u64,
    pub(in crate::crawl) found: u64,
    /// The first stored page that now gives no page, and what it does instead.
    pub(in crate::crawl) example: Option<String>,
}

/// Compares what a run finds with what was stored.
#[derive(Default)]
pub(super) struct LossGuard {
    /// The number of pages that the run should find. 0 switches the guard off.
    expected: u64,
    /// By the hash of a text: the hashes of the stored texts that have turned into it.
    replaced: HashMap<u32, HashSet<u32>>,
    /// Whether the latest page has turned into the same text as an earlier one.
    is_being_replaced: bool,
    example: Option<String>,
}

impl LossGuard {
    pub(super) fn new(expected: u64) -> Self {
        Self { expected: if expected >= MIN_PAGES { expected } else { 0 }, ..Self::default() }
    }

    /// Notes that a stored page was read again.
    pub(super) fn note_page(&mut self, old: &Fingerprint, new: &Fingerprint) {
        let (old, new) = (old.likeness.text_hash, new.likeness.text_hash);
        self.is_being_replaced = self.expected > 0 && old != new && {
            let replaced = self.replaced.entry(new).or_default();
            replaced.insert(old) && replaced.len() > 1
        };
    }

    /// Notes that a stored page gave no page.
    pub(super) fn note_failure(&mut self, describe: impl FnOnce() -> String) {
        self.example.get_or_insert_with(describe);
    }

    /// Whether what was written since the last commit looks like the beginning of a loss, and so
    /// should not be committed yet. `pages` is how many the run has found so far.
    pub(super) fn is_in_doubt(&self, pages: u64) -> bool {
        self.expected > 0 && (self.is_being_replaced || pages < MIN_PAGES / 2)
    }

    /// Judges a whole walk. Different pages that have all turned into one text count as one.
    pub(super) fn loss(&self, pages: u64) -> Option<Loss> {
        let repeats = self.replaced.values().map(|texts| texts.len() as u64 - 1).max().unwrap_or(0);
        let found = pages.saturating_sub(repeats);
        let loss = || Loss { stored: self.expected, found, example: self.example.clone() };
        (2 * found < self.expected).then(loss)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resource::Likeness;

    fn with_text(text_hash: u32) -> Fingerprint {
        let likeness = Likeness { text_hash, ..Likeness::default() };
        Fingerprint { likeness, ..Fingerprint::default() }
    }

    #[test]
    fn only_more_than_half_of_a_sizeable_site_is_a_loss() {
        let is_loss = |stored, found| LossGuard::new(stored).loss(found).is_some();
        assert_eq!([is_loss(40, 19), is_loss(40, 20), is_loss(19, 1)], [true, false, false]);
    }

    #[test]
    fn pages_that_all_turn_into_one_text_are_lost_and_edited_ones_are_not() {
        let (mut replaced, mut edited) = (LossGuard::new(30), LossGuard::new(30));
        for page in 0..30 {
            replaced.note_page(&with_text(page), &with_text(99));
            edited.note_page(&with_text(page), &with_text(page + 100));
        }
        assert_eq!(replaced.loss(30), Some(Loss { stored: 30, found: 1, example: None }));
        assert!(replaced.is_in_doubt(30));
        assert_eq!((edited.loss(30), edited.is_in_doubt(30)), (None, false));
    }
}
