//! Decides whether a refresh would lose most of the stored pages, as when a login form or a
//! maintenance page stands in for a site, or a folder is half built.
//!
//! A page is lost if it would be deleted, or if it is one of several that now have the same text.
//! The run commits nothing until so many pages have survived that no later response can make it a
//! loss. If that never happens, the finished walk is judged, and a loss is rolled back.

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::same_text::SameTexts;
use crate::page::Page;
use crate::store::UrlId;

/// One ordinary edit may well remove fewer pages than this, even if that is most of a small site.
const MIN_LOST: usize = 10;

/// What it means that a stored page is gone.
pub(in crate::crawl) enum Deletions {
    /// It is lost.
    Count,
    /// It is a result, since a list of addresses is crawled to learn which are gone.
    AreResults,
    /// The source is known to be incomplete, for this reason, so no page may go.
    AreRefused(String),
}

/// Why a refresh is refused.
pub(in crate::crawl) struct Loss {
    /// The stored pages that the run's flags cover.
    pub(in crate::crawl) stored: usize,
    pub(in crate::crawl) deleted: usize,
    /// The size of the largest group of pages that now have one text, if there is such a group.
    pub(in crate::crawl) overwritten: usize,
    /// What happened to one of the pages, or what is wrong with the source.
    pub(in crate::crawl) cause: Option<String>,
}

/// Compares what a run finds with what was stored.
pub(super) struct LossGuard {
    /// The stored pages that the run has not yet found, each with the hash of its text.
    unseen: HashMap<UrlId, u64>,
    /// The number of stored pages that it has found, with whatever text.
    found: usize,
    same_texts: SameTexts,
    first_failure: Option<String>,
    deletions: Deletions,
}

impl LossGuard {
    pub(super) fn new(expected: HashMap<UrlId, u64>, deletions: Deletions) -> Self {
        Self {
            unseen: expected,
            found: 0,
            same_texts: SameTexts::default(),
            first_failure: None,
            deletions,
        }
    }

    /// Notes that an address is still a page. Returns the hash of its stored text, the first time.
    pub(super) fn note_page(&mut self, id: UrlId) -> Option<u64> {
        self.unseen.remove(&id).inspect(|_| self.found += 1)
    }

    /// The same for a page whose bytes have changed. `stored` reads its old title and text.
    pub(super) fn note_edit<E>(
        &mut self,
        id: UrlId,
        url: &str,
        new: &Page,
        stored: impl Fn() -> Result<Page, E>,
    ) -> Result<(), E> {
        match self.note_page(id) {
            Some(old) if old != xxh3_64(new.text.as_bytes()) => {
                self.same_texts.add(url, new, stored)
            }
            _ => Ok(()),
        }
    }

    /// Notes that an address no longer gives a page.
    pub(super) fn note_failure(&mut self, id: UrlId, describe: impl FnOnce() -> String) {
        if self.unseen.contains_key(&id) {
            self.first_failure.get_or_insert_with(describe);
        }
    }

    /// Stops expecting a page that the run's own flags leave out.
    pub(super) fn excuse(&mut self, id: UrlId) {
        self.unseen.remove(&id);
    }

    /// Whether the run is no loss even if every unseen page turns out to be lost.
    pub(super) fn is_safe(&self) -> bool {
        !self.is_loss(self.unseen.len(), self.same_texts.most)
    }

    /// Judges a finished walk. `is_left_out` tells the pages that one of its limits kept it from.
    pub(super) fn loss(&self, is_left_out: impl Fn(UrlId) -> bool) -> Option<Loss> {
        let deleted = match self.deletions {
            Deletions::AreResults => 0,
            _ => self.unseen.keys().filter(|&&id| !is_left_out(id)).count(),
        };
        let SameTexts { most, example, .. } = &self.same_texts;
        let overwritten = if *most > 1 { *most } else { 0 };
        let cause = match &self.deletions {
            Deletions::AreRefused(damage) if deleted > 0 => Some(damage.clone()),
            _ if overwritten > deleted => Some(format!("such as {example}")),
            _ => self.first_failure.clone(),
        };
        let loss = Loss { stored: self.found + deleted, deleted, overwritten, cause };
        self.is_loss(deleted, overwritten).then_some(loss)
    }

    fn is_loss(&self, deleted: usize, overwritten: usize) -> bool {
        let (lost, kept) = (deleted + overwritten, self.found - overwritten);
        (lost >= MIN_LOST && lost > kept)
            || (deleted > 0 && matches!(self.deletions, Deletions::AreRefused(_)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A guard that has seen `kept` of `stored` pages unchanged, and then these new texts.
    fn guard(stored: u32, kept: u32, texts: impl IntoIterator<Item = String>) -> LossGuard {
        let expected = (0..stored).map(|id| (UrlId::new(id), 0)).collect();
        let mut guard = LossGuard::new(expected, Deletions::Count);
        (0..kept).for_each(|id| _ = guard.note_page(UrlId::new(id)));
        let page = |text: String| Page { text, ..Page::default() };
        for (id, text) in (kept..).zip(texts) {
            let stored = || Ok::<_, ()>(page("precious".to_owned()));
            guard.note_edit(UrlId::new(id), "/", &page(text), stored).unwrap();
        }
        guard
    }

    fn is_loss(guard: &LossGuard) -> bool {
        guard.loss(|_| false).is_some()
    }

    #[test]
    fn a_loss_is_over_half_of_the_pages_and_at_least_ten() {
        for (stored, kept, expected) in
            [(40, 19, true), (40, 20, false), (11, 1, true), (10, 1, false)]
        {
            assert_eq!(is_loss(&guard(stored, kept, [])), expected, "{kept} of {stored}");
        }
    }

    #[test]
    fn deleted_and_overwritten_pages_add_up() {
        let logins = |count| vec!["Log in".to_owned(); count];
        assert!(is_loss(&guard(20, 9, logins(6))) && !is_loss(&guard(20, 10, logins(6))));
    }

    #[test]
    fn a_run_is_safe_only_once_nothing_to_come_can_make_it_a_loss() {
        let edits = |count| (0..count).map(|number| format!("edit {number}"));
        assert!(!guard(40, 19, []).is_safe() && guard(40, 20, []).is_safe());
        // The unseen pages may yet all get the text of one edited page.
        assert!(!guard(40, 0, edits(20)).is_safe() && guard(40, 0, edits(22)).is_safe());
    }
}
