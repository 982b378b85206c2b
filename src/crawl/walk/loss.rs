//! Decides whether a refresh would lose most of the stored pages, as when a login form or a
//! maintenance page stands in for a site, or a folder is half built.
//!
//! A page is lost if it would be deleted, or if it is one of several that get the same new text.
//! The run commits nothing until so many pages have survived that no later response can make it a
//! loss. If that never happens, the finished walk is judged, and a loss is rolled back.

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::same_text::SameTexts;
use crate::page::Page;
use crate::store::UrlId;

/// One ordinary edit may well remove fewer pages than this, even if that is most of a small site.
const MIN_LOST: usize = 10;

/// Says how the guard treats stored pages that are gone.
pub(super) enum Deletions {
    Counted,
    /// Deletions are not losses, because `--list` is used to learn which addresses are gone.
    Ignored,
    /// The source is known to be incomplete, so even one deletion makes the run a loss.
    Forbidden {
        damage: String,
    },
}

/// Describes a refused refresh, for its error message.
pub(in crate::crawl) struct Loss {
    /// Counts the stored pages, except those that the run was not expected to find.
    pub(in crate::crawl) stored: usize,
    pub(in crate::crawl) deleted: usize,
    /// Counts the largest group of pages with the same new text. It is 0 if no two have one.
    pub(in crate::crawl) overwritten: usize,
    /// Says what happened to one of the pages, or what is wrong with the source.
    pub(in crate::crawl) cause: Option<String>,
}

/// Compares what a run finds with what was stored.
pub(super) struct LossGuard {
    /// Maps each expected page that the run has not yet found to the hash of its stored text.
    unseen: HashMap<UrlId, u64>,
    /// Counts the expected pages that the run has found, whether or not their text has changed.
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

    /// Notes a page whose bytes have changed. `read_old` loads its stored title and text.
    pub(super) fn note_edit<E>(
        &mut self,
        id: UrlId,
        url: &str,
        new: &Page,
        read_old: impl Fn() -> Result<Page, E>,
    ) -> Result<(), E> {
        match self.note_page(id) {
            Some(old) if old != xxh3_64(new.text.as_bytes()) => {
                self.same_texts.add(url, new, read_old)
            }
            _ => Ok(()),
        }
    }

    /// Remembers the first expected page that failed, as an example for the error message.
    pub(super) fn note_failure(&mut self, id: UrlId, describe: impl FnOnce() -> String) {
        if self.unseen.contains_key(&id) {
            self.first_failure.get_or_insert_with(describe);
        }
    }

    pub(super) fn stop_expecting(&mut self, id: UrlId) {
        self.unseen.remove(&id);
    }

    /// Returns whether the run is acceptable even if every unseen page turns out to be lost.
    pub(super) fn is_safe(&self) -> bool {
        !self.is_loss(self.unseen.len(), self.same_texts.largest_group)
    }

    /// Judges a finished walk. A page that `is_left_out` by a limit does not count as deleted.
    pub(super) fn loss(&self, is_left_out: impl Fn(UrlId) -> bool) -> Option<Loss> {
        let deleted = match self.deletions {
            Deletions::Ignored => 0,
            _ => self.unseen.keys().filter(|&&id| !is_left_out(id)).count(),
        };
        let SameTexts { largest_group, example, .. } = &self.same_texts;
        let overwritten = if *largest_group > 1 { *largest_group } else { 0 };
        let cause = match &self.deletions {
            Deletions::Forbidden { damage } if deleted > 0 => Some(damage.clone()),
            _ if overwritten > deleted => Some(format!("such as {example}")),
            _ => self.first_failure.clone(),
        };
        let loss = Loss { stored: self.found + deleted, deleted, overwritten, cause };
        self.is_loss(deleted, overwritten).then_some(loss)
    }

    fn is_loss(&self, deleted: usize, overwritten: usize) -> bool {
        let (lost, kept) = (deleted + overwritten, self.found - overwritten);
        (lost >= MIN_LOST && lost > kept)
            || (deleted > 0 && matches!(self.deletions, Deletions::Forbidden { .. }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns a guard that has seen `kept` of `stored` pages unchanged, and then these new texts.
    fn guard(stored: u32, kept: u32, texts: impl IntoIterator<Item = String>) -> LossGuard {
        let expected = (0..stored).map(|id| (UrlId::new(id), 0)).collect();
        let mut guard = LossGuard::new(expected, Deletions::Counted);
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
