//! Looks words up in the site's vocabulary: exactly, by beginning, without accents, or nearly.

use std::collections::BTreeSet;

use icu_normalizer::DecomposingNormalizerBorrowed;
use rusqlite::Connection;

use crate::store::search::words::{self, WordId};

const MAX_SUGGESTIONS: usize = 5;
const MAX_COMPLETIONS: u32 = 60;

/// Ids and spellings of the site's words that a typed word stands for: itself or, if the site
/// lacks it, those that differ only in accents.
pub(super) fn forms(
    connection: &Connection,
    typed: &str,
    is_prefix: bool,
) -> rusqlite::Result<Vec<(WordId, String)>> {
    let mut forms = Vec::new();
    for spelling in spellings(typed) {
        forms.extend(words::find(connection, &spelling, is_prefix)?);
    }
    if forms.is_empty() {
        let wanted = without_accents(typed);
        let fits = |word: &str| if is_prefix { word.starts_with(&wanted) } else { word == wanted };
        words::for_each(connection, |id, word, _| {
            if if word.is_ascii() { fits(word) } else { fits(&without_accents(word)) } {
                forms.push((id, word.to_owned()));
            }
        })?;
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
pub(super) fn near_spellings(
    connection: &Connection,
    unknown: &[&str],
) -> rusqlite::Result<Vec<String>> {
    let mut near = Vec::new();
    for typed in unknown {
        let length = typed.chars().count();
        let most_edits = if length < 6 { 1 } else { 2 };
        words::for_each(connection, |_, word, pages| {
            if length > 1 && word.chars().count().abs_diff(length) <= most_edits {
                let edits = strsim::osa_distance(typed, word);
                near.extend((edits <= most_edits).then(|| (edits, -pages, word.to_owned())));
            }
        })?;
    }
    near.sort_unstable();
    near.dedup();
    Ok(near.into_iter().take(MAX_SUGGESTIONS).map(|(_, _, word)| word).collect())
}

pub(super) fn completions(connection: &Connection, prefix: &str) -> rusqlite::Result<Vec<String>> {
    // Besides the commonest, the first and last are listed: the editor completes to what all the
    // listed words share, and that must be no more than what all the site's words share.
    words::commonest_and_outermost(connection, prefix, MAX_COMPLETIONS)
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
