//! Reads a query as plain text, in which only a pair of quotes is an operator.

use icu_normalizer::ComposingNormalizerBorrowed;

use super::fold::is_invisible;
use crate::Error;
use crate::page::words;
use crate::search::syntax::{self, MAX_WORDS, QUOTES};

/// A word of the query.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Typed {
    /// In lower case.
    pub(super) word: String,
    /// The `++` or `#` that belongs to it, or nothing.
    pub(super) suffix: &'static str,
    /// Which of the query's phrases it is in.
    pub(super) phrase: Option<usize>,
}

/// A query as it was typed.
#[derive(Debug)]
pub(in crate::search) struct Question {
    pub(super) words: Vec<Typed>,
    /// Whether words past the limit were dropped.
    pub(super) is_shortened: bool,
}

pub(in crate::search) fn parse(query: &str) -> Result<Question, Error> {
    let visible = query.replace(is_invisible, "");
    let text = ComposingNormalizerBorrowed::new_nfkc().normalize(&visible);
    let parts: Vec<&str> = text.split(QUOTES).collect();
    let mut words = Vec::new();
    for (position, part) in parts.iter().enumerate() {
        // A quote that is never closed may be an inch mark, or the end of something pasted.
        let phrase = (position % 2 == 1 && position + 1 < parts.len()).then_some(position);
        words::for_each(part, |word, span| {
            if words.len() <= MAX_WORDS {
                let suffix = syntax::suffix(part, &span);
                words.push(Typed { word: word.to_owned(), suffix, phrase });
            }
        });
    }
    if words.is_empty() {
        return Err(syntax::no_word(query));
    }
    let is_shortened = words.len() > MAX_WORDS;
    words.truncate(MAX_WORDS);
    Ok(Question { words, is_shortened })
}
