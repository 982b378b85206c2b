//! Decides whether a refresh would lose most of the stored pages, as when a login form or a
//! maintenance page stands in for a site, or a folder is half built.
//!
//! A page is lost if it would be deleted, or if it is one of several that now have the same text.
//! The run commits nothing until so many pages have survived that no later response can make it a
//! loss. If that never happens, the finished walk is judged, and a loss is rolled back.

use hashbrown::{HashMap, HashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::page::Page;
use crate::store::{PageSummary, UrlId};

/// One ordinary edit may well remove fewer pages than this, even if that is most of a small site.
const MIN_LOST: usize = 10;
/// A page has shrunk if it has lost half of its words, and at least this many.
const MIN_WORDS_LOST: u64 = 20;
/// A shorter word is never taken for a request id or a time.
const MIN_TOKEN_BYTES: usize = 8;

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
    /// The stored pages that the run has not yet found.
    unseen: HashMap<UrlId, PageSummary>,
    /// The number of stored pages that it has found, with whatever text.
    found: usize,
    /// For the hash of each new text, the number of pages that have turned into it.
    groups: HashMap<u64, usize>,
    /// The size of the largest group, and one of its pages.
    largest_group: (usize, String),
    first_failure: Option<String>,
    deletions: Deletions,
}

impl LossGuard {
    pub(super) fn new(expected: HashMap<UrlId, PageSummary>, deletions: Deletions) -> Self {
        Self {
            unseen: expected,
            found: 0,
            groups: HashMap::new(),
            largest_group: (0, String::new()),
            first_failure: None,
            deletions,
        }
    }

    /// Notes that an address is still a page. `edited` is its address and content, if its bytes
    /// have changed.
    pub(super) fn note_page(&mut self, id: UrlId, edited: Option<(&str, &Page)>) {
        // Once the run is safe, comparing texts would only cost time.
        let edited = edited.filter(|_| !self.is_safe());
        let Some(old) = self.unseen.remove(&id) else { return };
        self.found += 1;
        let has_new_text = |page: &Page| old.text_hash != Some(xxh3_64(page.text.as_bytes()));
        let Some((url, page)) = edited.filter(|(_, page)| has_new_text(page)) else {
            return;
        };
        for key in text_keys(url, page, old.words) {
            let size = self.groups.entry(key).or_default();
            *size += 1;
            if *size > self.largest_group.0 {
                self.largest_group = (*size, url.to_owned());
            }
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
        !self.is_loss(self.unseen.len(), self.largest_group.0)
    }

    /// Judges a finished walk. `is_left_out` tells the pages that one of its limits kept it from.
    pub(super) fn loss(&self, is_left_out: impl Fn(UrlId) -> bool) -> Option<Loss> {
        let deleted = match self.deletions {
            Deletions::AreResults => 0,
            _ => self.unseen.keys().filter(|&&id| !is_left_out(id)).count(),
        };
        let (size, example) = &self.largest_group;
        let overwritten = if *size > 1 { *size } else { 0 };
        let cause = match &self.deletions {
            Deletions::AreRefused(damage) if deleted > 0 => Some(damage.clone()),
            _ if overwritten > deleted => Some(format!("such as {example}")),
            _ => self.first_failure.clone(),
        };
        let loss = Loss { stored: self.found + deleted, deleted, overwritten, cause };
        (!self.is_safe() && self.is_loss(deleted, overwritten)).then_some(loss)
    }

    fn is_loss(&self, deleted: usize, overwritten: usize) -> bool {
        let (lost, kept) = (deleted + overwritten, self.found - overwritten);
        (lost >= MIN_LOST && lost > kept)
            || (deleted > 0 && matches!(self.deletions, Deletions::AreRefused(_)))
    }
}

/// The hashes by which a page's new text is compared with other pages'. One is of the whole text.
/// A page that has shrunk is also known by its main text without the words of its address and
/// title, since a paywall or a wiki's "permission denied" names the page that it hides.
fn text_keys(url: &str, page: &Page, old_words: u64) -> impl Iterator<Item = u64> {
    let whole = hash_of_words(0, page.text.split_whitespace().filter(|word| !is_token(word)));
    let words: u64 = page.words.values().map(|&count| u64::from(count)).sum();
    let has_shrunk = old_words >= (2 * words).max(words + MIN_WORDS_LOST);
    let notice = has_shrunk.then(|| {
        let pieces = |text: &str| -> Vec<String> {
            let pieces = text.split(|each: char| !each.is_alphanumeric());
            pieces.filter(|piece| !piece.is_empty()).map(str::to_lowercase).collect()
        };
        let own: HashSet<String> =
            [url, page.title.as_deref().unwrap_or_default()].into_iter().flat_map(pieces).collect();
        let main = page.main_text.iter().filter_map(|range| page.text.get(range.clone()));
        let main = main.flat_map(str::split_whitespace).filter(|word| !is_token(word));
        hash_of_words(1, main.flat_map(pieces).filter(|piece| !own.contains(piece)))
    });
    notice.into_iter().chain([whole])
}

fn hash_of_words(seed: u64, words: impl Iterator<Item = impl AsRef<str>>) -> u64 {
    words.fold(seed, |hash, word| xxh3_64_with_seed(word.as_ref().as_bytes(), hash))
}

/// Whether a word looks like a request id or a time, which differ in each copy of an error page.
/// A name with a number at its end, such as `chapter12`, does not.
fn is_token(word: &str) -> bool {
    let is_digit = |each: char| each.is_ascii_digit();
    let name = word.trim_end_matches(|each: char| is_digit(each) || each.is_ascii_punctuation());
    word.len() >= MIN_TOKEN_BYTES
        && word.contains(is_digit)
        && (name.is_empty() || name.contains(is_digit))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A guard that has seen `kept` of `stored` pages unchanged, and then these new texts.
    fn guard(stored: u32, kept: u32, texts: impl IntoIterator<Item = String>) -> LossGuard {
        let expected = (0..stored).map(|id| (UrlId::new(id), PageSummary::default())).collect();
        let mut guard = LossGuard::new(expected, Deletions::Count);
        (0..kept).for_each(|id| guard.note_page(UrlId::new(id), None));
        for (id, text) in (kept..).zip(texts) {
            guard.note_page(UrlId::new(id), Some(("/", &Page { text, ..Page::default() })));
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
    fn a_request_id_or_a_time_does_not_tell_texts_apart_and_a_numbered_name_does() {
        for (text, expected) in
            [("Ray ID: 8f3aN9c1d", true), ("Down at 12:30:N", true), ("See chapterN.", false)]
        {
            let texts = (10..40).map(|number| text.replace('N', &number.to_string()));
            assert_eq!(is_loss(&guard(30, 0, texts)), expected, "{text}");
        }
    }

    #[test]
    fn a_run_is_safe_only_once_nothing_to_come_can_make_it_a_loss() {
        let edits = |count| (0..count).map(|number| format!("edit {number}"));
        assert!(!guard(40, 19, []).is_safe() && guard(40, 20, []).is_safe());
        // The unseen pages may yet all get the text of one edited page.
        assert!(!guard(40, 0, edits(20)).is_safe() && guard(40, 0, edits(21)).is_safe());
    }
}
