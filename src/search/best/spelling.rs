//! Spelling correction: guesses which of the site's words was meant by a word that the site lacks.
//!
//! A correction fixes a typo, completes a prefix, or splits two words that were run together.
//! Each possible correction gets a cost, and the cheapest wins. The unit of cost is one edit: a
//! letter that is added, dropped, changed or swapped with its neighbour.

use super::fold::{fold, is_chinese_or_japanese, is_katakana};
use crate::sort::IndirectSort;
use crate::store::search::words::Vocabulary;

const COMPLETION_COST: f64 = 1.75;
const SPLIT_COST: f64 = 2.25;
/// People seldom get the first letter wrong, so a correction that changes it costs extra.
const FIRST_LETTER_PENALTY: f64 = 0.5;
/// Most mistakes are in vowels and double letters, so a change to the set of consonants costs
/// extra.
const CONSONANT_PENALTY: f64 = 0.5;
/// Common words are likelier. This is taken off the cost each time the document frequency doubles.
const FREQUENCY_DISCOUNT: f64 = 0.06;

pub(super) struct SpellChecker<'a> {
    vocabulary: &'a Vocabulary,
    /// The [`letter_set`] of each word. Comparing these rules out nearly every word without
    /// computing an edit distance.
    letter_sets: Vec<u64>,
}

/// One possible correction.
struct Suggestion<'a> {
    cost: f64,
    words: Vec<&'a str>,
}

/// A word with which the typed word begins or ends, so that it may be one half of a split.
#[derive(Clone, Copy)]
struct Half<'a> {
    text: &'a str,
    folded_bytes: usize,
    discount: f64,
}

impl<'a> SpellChecker<'a> {
    pub(super) fn new(vocabulary: &'a Vocabulary) -> Self {
        let letter_sets = vocabulary.iter().map(|word| letter_set(&fold(word.text))).collect();
        Self { vocabulary, letter_sets }
    }

    /// Returns the word or words to search for in place of `typed`.
    pub(super) fn correct(&self, typed: &str) -> Option<Vec<String>> {
        let typed = &*fold(typed);
        // Changing a digit or a Chinese character changes the meaning. Of Chinese and Japanese
        // words, only those in katakana are corrected.
        if !typed.contains(char::is_alphabetic)
            || is_chinese_or_japanese(typed) && !typed.starts_with(is_katakana)
        {
            return None;
        }
        let cheapest = self
            .suggestions(typed)
            .into_iter()
            .min_by(|a, b| a.cost.total_cmp(&b.cost).then_with(|| a.words.cmp(&b.words)));
        let words = match cheapest {
            Some(suggestion) => suggestion.words,
            // As a last resort, an unknown identifier is searched for by its parts.
            None if typed.contains('_') => {
                typed.split('_').filter(|part| !part.is_empty()).collect()
            }
            None => return None,
        };
        Some(words.into_iter().map(str::to_owned).collect())
    }

    /// Lists every possible correction of a folded word, in one pass over the vocabulary.
    fn suggestions(&self, typed: &str) -> Vec<Suggestion<'a>> {
        let (typed_length, typed_letters) = (typed.chars().count(), letter_set(typed));
        let max_edits = match typed_length {
            ..=3 => 0,
            4..=5 => 1,
            6..=11 => 2,
            _ => 3,
        };
        let min_half_length = if is_chinese_or_japanese(typed) { 2 } else { 3 };

        let mut suggestions = Vec::new();
        let (mut first_halves, mut second_halves) = (Vec::new(), Vec::new());
        for (word, &letters) in self.vocabulary.iter().zip(&self.letter_sets) {
            let (missing, added) = (typed_letters & !letters, letters & !typed_letters);
            let may_be_typo = missing.count_ones().max(added.count_ones()) as usize <= max_edits;
            // A completion misses none of the typed letters, and half of a split adds none.
            if !may_be_typo && missing != 0 && added != 0 {
                continue;
            }
            let folded = fold(word.text);
            let length = folded.chars().count();
            let discount = FREQUENCY_DISCOUNT * f64::from(word.pages).log2();
            let mut suggest = |cost: f64| {
                suggestions.push(Suggestion { cost: cost - discount, words: vec![word.text] });
            };

            if may_be_typo && length.abs_diff(typed_length) <= max_edits {
                let edits = strsim::osa_distance(typed, &folded);
                if edits <= max_edits && digits(typed).eq(digits(&folded)) {
                    suggest(edits as f64 + typo_penalty(typed, &folded));
                }
            }
            if typed_length > 3 && folded.starts_with(typed) {
                suggest(COMPLETION_COST);
            } else if length >= min_half_length {
                let half = Half { text: word.text, folded_bytes: folded.len(), discount };
                first_halves.extend(typed.starts_with(&*folded).then_some(half));
                second_halves.extend(typed.ends_with(&*folded).then_some(half));
            }
        }
        for first in &first_halves {
            for second in &second_halves {
                if first.folded_bytes + second.folded_bytes == typed.len() {
                    let cost = SPLIT_COST - first.discount.min(second.discount);
                    suggestions.push(Suggestion { cost, words: vec![first.text, second.text] });
                }
            }
        }
        suggestions
    }
}

/// Returns a word's characters as a set of 64 bits. Different characters may share a bit, which
/// only makes two words look more alike than they are.
fn letter_set(word: &str) -> u64 {
    word.chars().fold(0, |set, c| set | 1 << (u32::from(c) % 64))
}

fn digits(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(char::is_ascii_digit)
}

/// Returns the extra cost of the kinds of mistake that people seldom make.
fn typo_penalty(typed: &str, word: &str) -> f64 {
    let consonant_set = |word: &str| {
        let mut consonants: Vec<char> = word.chars().filter(|c| !"aeiouy".contains(*c)).collect();
        consonants.indirect_sort_by(Ord::cmp);
        consonants.dedup();
        consonants
    };
    FIRST_LETTER_PENALTY * f64::from(typed.chars().next() != word.chars().next())
        + CONSONANT_PENALTY * f64::from(consonant_set(typed) != consonant_set(word))
}
