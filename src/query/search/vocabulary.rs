//! Looks words up in the site's vocabulary: exactly, by beginning, without accents, or nearly.

use std::collections::BTreeSet;

use icu_normalizer::DecomposingNormalizerBorrowed;
use rusqlite::Connection;

const MAX_SUGGESTIONS: usize = 5;
const MAX_COMPLETIONS: u32 = 60;

/// Ids and spellings of the site's words that a typed word stands for: itself or, if the site
/// lacks it, those that differ only in accents.
pub(super) fn forms(
    connection: &Connection,
    typed: &str,
    is_prefix: bool,
) -> rusqlite::Result<Vec<(i64, String)>> {
    let mut lookup = connection
        .prepare_cached("SELECT id, word FROM _words WHERE word BETWEEN ? AND ? AND pages > 0")?;
    let mut forms: Vec<(i64, String)> = Vec::new();
    for first in spellings(typed) {
        let last = if is_prefix { format!("{first}{}", char::MAX) } else { first.clone() };
        for form in lookup.query_map([&first, &last], |row| row.try_into())? {
            forms.push(form?);
        }
    }
    if forms.is_empty() {
        let wanted = without_accents(typed);
        let fits = |word: &str| if is_prefix { word.starts_with(&wanted) } else { word == wanted };
        scan(connection, |id, word, _| {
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
        scan(connection, |_, word, pages| {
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
    let query = "WITH matching AS (SELECT word, freq FROM _words WHERE word BETWEEN ?1 AND ?2 AND pages > 0)
                 SELECT word FROM (SELECT word FROM matching ORDER BY freq DESC LIMIT ?3)
                 UNION SELECT word FROM matching WHERE word IN (SELECT MIN(word) FROM matching UNION SELECT MAX(word) FROM matching)";
    let values = (prefix, format!("{prefix}{}", char::MAX), MAX_COMPLETIONS);
    connection.prepare_cached(query)?.query_map(values, |row| row.get(0))?.collect()
}

/// Calls `visit` with each word's id, spelling and number of pages.
fn scan(connection: &Connection, mut visit: impl FnMut(i64, &str, i64)) -> rusqlite::Result<()> {
    let mut statement =
        connection.prepare_cached("SELECT id, word, pages FROM _words WHERE pages > 0")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        visit(row.get(0)?, row.get_ref(1)?.as_str()?, row.get(2)?);
    }
    Ok(())
}

/// Only the accents of alphabets are dropped: in Japanese or Hindi a mark makes another word.
fn without_accents(word: &str) -> String {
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
