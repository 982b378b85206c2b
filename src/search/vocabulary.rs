//! Looks words up in the site's vocabulary: exactly, by beginning, without accents, or nearly.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use icu_normalizer::DecomposingNormalizerBorrowed;

use super::corpus::Corpus;
use crate::Error;
use crate::sort::IndirectSort;
use crate::store::search::words::{self, Word};

const MAX_SUGGESTIONS: usize = 5;
const MAX_COMPLETIONS: u32 = 60;

pub(super) fn has(corpus: &Corpus<'_>, word: &str) -> Result<bool, Error> {
    let found = corpus.read_each(|connection, _| words::find(connection, word, false))?;
    Ok(found.iter().any(|words| !words.is_empty()))
}

/// The site's words that a typed word stands for: itself or, if the site lacks it, those that
/// differ only in accents.
pub(super) fn forms(
    corpus: &Corpus<'_>,
    typed: &str,
    is_prefix: bool,
) -> Result<Vec<String>, Error> {
    let mut forms = Vec::new();
    for spelling in spellings(typed) {
        let found =
            corpus.read_each(|connection, _| words::find(connection, &spelling, is_prefix))?;
        forms.extend(found.into_iter().flatten());
    }
    if forms.is_empty() {
        let wanted = without_accents(typed);
        let fits = |word: &str| if is_prefix { word.starts_with(&wanted) } else { word == wanted };
        for Word { text, .. } in corpus.vocabulary()?.iter() {
            if if text.is_ascii() { fits(text) } else { fits(&without_accents(text)) } {
                forms.push(text.to_owned());
            }
        }
    }
    Ok(forms)
}

/// Turkish `İ` lower-cases to `i` and a combining dot, so case alone gives a word two spellings.
fn spellings(typed: &str) -> BTreeSet<String> {
    let plain = typed.replace("i\u{307}", "i");
    let capitalised = plain.strip_prefix('i').map(|rest| format!("i\u{307}{rest}"));
    [typed.to_owned(), plain].into_iter().chain(capitalised).collect()
}

/// The closest spellings first, and among those the most widely used.
pub(super) fn near_spellings(corpus: &Corpus<'_>, unknown: &[&str]) -> Result<Vec<String>, Error> {
    if unknown.is_empty() {
        return Ok(Vec::new());
    }
    let (vocabulary, mut near) = (corpus.vocabulary()?, Vec::new());
    for typed in unknown {
        let length = typed.chars().count();
        let most_edits = if length < 6 { 1 } else { 2 };
        for Word { text, pages } in vocabulary.iter() {
            if length > 1 && text.chars().count().abs_diff(length) <= most_edits {
                let edits = strsim::osa_distance(typed, text);
                near.extend((edits <= most_edits).then_some((edits, Reverse(pages), text)));
            }
        }
    }
    near.indirect_sort_by(Ord::cmp);
    near.dedup();
    Ok(near.into_iter().take(MAX_SUGGESTIONS).map(|(_, _, word)| word.to_owned()).collect())
}

pub(super) fn completions(corpus: &Corpus<'_>, prefix: &str) -> Result<Vec<String>, Error> {
    // Besides the commonest, the first and last are listed: the editor completes to what all the
    // listed words share, and that must be no more than what all the site's words share.
    let by_crawl = corpus.read_each(|connection, _| {
        words::commonest_and_outermost(connection, prefix, MAX_COMPLETIONS)
    })?;
    Ok(BTreeSet::from_iter(by_crawl.into_iter().flatten()).into_iter().collect())
}

/// Only the accents of alphabets are dropped: in Japanese or Hindi a mark makes another word.
pub(super) fn without_accents(word: &str) -> String {
    let mut plain = String::with_capacity(word.len());
    for c in DecomposingNormalizerBorrowed::new_nfd().normalize_iter(word.chars()) {
        match c {
            '\u{300}'..='\u{36f}' => {}
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            other => plain.push(other),
        }
    }
    plain
}
