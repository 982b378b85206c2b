//! Guesses what was meant by a word that the site lacks.

use super::fold::{fold, is_chinese_or_japanese, is_katakana};
use crate::store::search::words::Vocabulary;

/// What the other mends cost, beside 1 for each letter that is added, dropped, changed or swapped.
const COMPLETION: f64 = 1.75;
const SPLIT: f64 = 1.75;
/// People seldom get the first letter wrong, and mostly err in vowels and double letters.
const OTHER_FIRST_LETTER: f64 = 0.5;
const OTHER_CONSONANTS: f64 = 0.5;
/// Taken off for each doubling of the pages that have the word.
const COMMONNESS: f64 = 0.06;

/// The site's words, prepared for comparing.
pub(super) struct Speller<'a> {
    vocabulary: &'a Vocabulary,
    /// The letters of each word, which rule out nearly all words without counting edits.
    letters: Vec<u64>,
}

impl<'a> Speller<'a> {
    pub(super) fn new(vocabulary: &'a Vocabulary) -> Self {
        Self { vocabulary, letters: vocabulary.iter().map(|it| letters(&fold(it.text))).collect() }
    }

    /// The likeliest word of the site, or the words that were run together.
    pub(super) fn mend(&self, typed: &str) -> Option<Vec<String>> {
        let typed = &*fold(typed);
        let is_short_script = is_chinese_or_japanese(typed);
        // Another digit or another Chinese character is another meaning, not a slip.
        if !typed.contains(char::is_alphabetic)
            || is_short_script && !typed.starts_with(is_katakana)
        {
            return None;
        }
        let length = typed.chars().count();
        let most_edits = match length {
            ..=3 => 0,
            4..=5 => 1,
            6..=11 => 2,
            _ => 3,
        };
        let (own_letters, least_piece) = (letters(typed), if is_short_script { 2 } else { 3 });
        let mut mends: Vec<(f64, Vec<&str>)> = Vec::new();
        let (mut heads, mut tails) = (Vec::new(), Vec::new());
        for (word, &letters) in self.vocabulary.iter().zip(&self.letters) {
            let (missing, added) = (own_letters & !letters, letters & !own_letters);
            let is_near = missing.count_ones().max(added.count_ones()) as usize <= most_edits;
            if !is_near && missing != 0 && added != 0 {
                continue;
            }
            let (plain, common) = (fold(word.text), COMMONNESS * f64::from(word.pages).log2());
            let other_length = plain.chars().count();
            if is_near && other_length.abs_diff(length) <= most_edits {
                let edits = strsim::osa_distance(typed, &plain);
                if edits <= most_edits && digits(typed).eq(digits(&plain)) {
                    mends
                        .push((edits as f64 + unlikeness(typed, &plain) - common, vec![word.text]));
                }
            }
            if length > 3 && plain.starts_with(typed) {
                mends.push((COMPLETION - common, vec![word.text]));
            } else if other_length >= least_piece {
                heads.extend(typed.starts_with(&*plain).then_some((
                    plain.len(),
                    word.text,
                    common,
                )));
                tails.extend(typed.ends_with(&*plain).then_some((plain.len(), word.text, common)));
            }
        }
        for (bytes, head, common) in heads {
            for (_, tail, also) in tails.iter().filter(|tail| bytes + tail.0 == typed.len()) {
                mends.push((SPLIT + OTHER_CONSONANTS - common.min(*also), vec![head, tail]));
            }
        }
        let parts: Vec<&str> = typed.split('_').filter(|part| !part.is_empty()).collect();
        let best = mends.into_iter().min_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        let words = best.map(|(_, words)| words).or((parts != [typed]).then_some(parts))?;
        Some(words.into_iter().map(str::to_owned).collect())
    }
}

/// A word's letters as a set, in which some letters of other scripts share a place.
fn letters(word: &str) -> u64 {
    word.chars().fold(0, |set, c| set | 1 << (u32::from(c) % 64))
}

fn digits(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(char::is_ascii_digit)
}

fn unlikeness(typed: &str, word: &str) -> f64 {
    let consonants = |word: &str| {
        let mut kept: Vec<char> = word.chars().filter(|c| !"aeiouy".contains(*c)).collect();
        kept.sort_unstable();
        kept.dedup();
        kept
    };
    OTHER_FIRST_LETTER * f64::from(typed.chars().next() != word.chars().next())
        + OTHER_CONSONANTS * f64::from(consonants(typed) != consonants(word))
}
