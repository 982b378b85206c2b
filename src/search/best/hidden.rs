//! Finds the pages that may have a term although the index does not list it for them.
//!
//! The index has `setSocketTimeout` as one word in lower case, and `e-mail` as two words. So it can
//! only say that a page has a word that contains `timeout`, or has both `e` and `mail`. The page's
//! text has to tell `setSocketTimeout` from `concatenate`, which contains `cat` by chance.

use hashbrown::HashSet;

use super::term::WeightedTerm;
use crate::Error;
use crate::search::corpus::{Corpus, Postings};
use crate::search::vocabulary;
use crate::sort::IndirectSort;
use crate::store::search::words::Vocabulary;

/// Shorter terms are inside too many words.
const MIN_LETTERS: usize = 3;
/// For one term, the words that contain it are looked up until they have this many postings.
const MAX_NAME_POSTINGS: u32 = 3000;

/// Returns the pages, each with how often it may have the term.
pub(super) fn postings(
    corpus: &Corpus<'_>,
    vocabulary: &Vocabulary,
    term: &WeightedTerm,
) -> Result<Postings, Error> {
    let is_ordinary = !term.is_stop_word && term.suffix.is_empty();
    let has_case = term.text.starts_with(char::is_lowercase);
    if !is_ordinary || !has_case || term.text.chars().count() < MIN_LETTERS {
        return Ok(Postings::new());
    }
    let mut postings = corpus.postings(&possible_names(vocabulary, term))?;
    for (middle, _) in term.text.char_indices().skip(1) {
        let (first, second) = term.text.split_at(middle);
        if second.len() > 1 && vocabulary::has(corpus, first)? && vocabulary::has(corpus, second)? {
            let with_first = corpus.postings(&[first])?;
            for (page, count) in corpus.postings(&[second])? {
                if let Some(&first_count) = with_first.get(&page) {
                    *postings.entry(page).or_default() += count.min(first_count);
                }
            }
        }
    }
    Ok(postings)
}

/// Returns the words that contain the term and are not known to match it. If there are many, the
/// rarest are kept, because names are rarer than ordinary words.
fn possible_names<'a>(vocabulary: &'a Vocabulary, term: &WeightedTerm) -> Vec<&'a str> {
    let known: HashSet<&str> = term.expansions.iter().map(|expansion| &*expansion.text).collect();
    let mut names = vocabulary.containing(&term.root);
    names.retain(|name| !known.contains(name.text));
    names.indirect_sort_by_key(|name| name.pages);
    let mut postings = 0_u32;
    let affordable = names.into_iter().take_while(|name| {
        let has_room = postings < MAX_NAME_POSTINGS;
        postings = postings.saturating_add(name.pages);
        has_room
    });
    affordable.map(|name| name.text).collect()
}
