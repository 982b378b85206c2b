//! Counts a page's words by their ids. All parsers of a crawl share one dictionary, so that the
//! writer gets numbers and never hashes a word.

use std::cell::RefCell;
use std::mem::take;
use std::sync::{PoisonError, RwLock};

use compact_str::CompactString;
use hashbrown::HashMap;

use super::limits::{MAX_DISTINCT_WORDS, TooComplex};
use super::{Page, words};

thread_local! {
    /// By word id. All are zero between pages.
    static COUNTS: RefCell<Vec<u32>> = RefCell::default();
}

/// The words of one page.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct WordCounts {
    /// Each word's id and how often it occurs, in the order of the ids.
    pub(crate) by_id: Vec<(u32, u32)>,
    pub(crate) total: u32,
    pub(crate) in_main_text: u32,
}

/// Gives each word an id, which it keeps.
#[derive(Default)]
pub(crate) struct Dictionary(RwLock<Words>);

#[derive(Default)]
struct Words {
    ids: HashMap<CompactString, u32>,
    /// The words that were not there at the start. Their ids begin at `first_new`.
    new: Vec<CompactString>,
    first_new: u32,
}

impl Dictionary {
    /// A dictionary that has these words already. It numbers the others from `first_new`, which is
    /// above their ids.
    pub(crate) fn new(ids: HashMap<CompactString, u32>, first_new: u32) -> Self {
        Self(RwLock::new(Words { ids, new: Vec::new(), first_new }))
    }

    /// The word with this id, unless it was there at the start.
    pub(crate) fn new_word(&self, id: u32) -> Option<CompactString> {
        let words = self.0.read().unwrap_or_else(PoisonError::into_inner);
        words.new.get(id.checked_sub(words.first_new)? as usize).cloned()
    }

    pub(crate) fn count(&self, page: &Page) -> Result<WordCounts, TooComplex> {
        let (mut found, unknown) = self.count_known(page);
        if found.by_id.len() + unknown.len() > MAX_DISTINCT_WORDS {
            return Err(TooComplex::Words);
        }
        if !unknown.is_empty() {
            let mut words = self.0.write().unwrap_or_else(PoisonError::into_inner);
            found.by_id.extend(unknown.into_iter().map(|(word, count)| (words.add(word), count)));
        }
        found.by_id.sort_unstable_by_key(|&(id, _)| id);
        Ok(found)
    }

    /// Also returns the counts of the words that have no id yet.
    fn count_known(&self, page: &Page) -> (WordCounts, HashMap<CompactString, u32>) {
        let words = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let (mut found, mut unknown) = (WordCounts::default(), HashMap::new());
        let (mut counts, mut main_text) = (COUNTS.take(), page.main_text.as_slice());
        counts.resize(counts.len().max(words.first_new as usize + words.new.len()), 0);
        words::for_each(&page.text, |word, span| {
            while main_text.first().is_some_and(|range| range.end <= span.start) {
                main_text = &main_text[1..];
            }
            found.total += 1;
            found.in_main_text +=
                u32::from(main_text.first().is_some_and(|it| it.start < span.end));
            if let Some(&id) = words.ids.get(word) {
                if counts[id as usize] == 0 {
                    found.by_id.push((id, 0));
                }
                counts[id as usize] += 1;
            } else if unknown.len() <= MAX_DISTINCT_WORDS {
                *unknown.entry(word.into()).or_default() += 1;
            }
        });
        found.by_id.iter_mut().for_each(|(id, count)| *count = take(&mut counts[*id as usize]));
        COUNTS.set(counts);
        (found, unknown)
    }
}

impl Words {
    /// Another parser may have added the word in the meantime.
    fn add(&mut self, word: CompactString) -> u32 {
        *self.ids.entry(word.clone()).or_insert_with(|| {
            self.new.push(word);
            self.first_new + self.new.len() as u32 - 1
        })
    }
}
