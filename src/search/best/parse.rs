//! Splits a plain-text query into words. A pair of quotes, which makes a phrase, is the only
//! operator, so that a question or a pasted error message is never a syntax error.

use icu_normalizer::ComposingNormalizerBorrowed;

use super::fold::is_invisible;
use crate::Error;
use crate::page::words;
use crate::search::syntax::{self, MAX_WORDS, QUOTES};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct QueryWord {
    /// The word in lower case, without its suffix.
    pub(super) text: String,
    /// The `++` of `C++` or the `#` of `F#`. It is empty for other words.
    pub(super) suffix: &'static str,
    /// The words of one quoted phrase share this number. It is `None` outside quotes.
    pub(super) phrase_id: Option<usize>,
}

/// A query as it was typed, before anything is looked up.
#[derive(Debug)]
pub(super) struct ParsedQuery {
    pub(super) words: Vec<QueryWord>,
    /// Whether the query had more than [`MAX_WORDS`] words, and the rest were dropped.
    pub(super) is_shortened: bool,
}

pub(super) fn parse(query: &str) -> Result<ParsedQuery, Error> {
    let visible = query.replace(is_invisible, "");
    let normalised = ComposingNormalizerBorrowed::new_nfkc().normalize(&visible);
    let parts: Vec<&str> = normalised.split(QUOTES).collect();
    let mut words = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        // Every second part follows an opening quote. A quote that is never closed makes no
        // phrase, because it may be an inch mark or the end of something pasted.
        let is_quoted = index % 2 == 1 && index + 1 < parts.len();
        let phrase_id = is_quoted.then_some(index);
        words::for_each(part, |word, span| {
            // One word more than the limit is kept, to show that the limit was passed.
            if words.len() <= MAX_WORDS {
                let suffix = words::suffix(part, &span);
                words.push(QueryWord { text: word.to_owned(), suffix, phrase_id });
            }
        });
    }
    if words.is_empty() {
        return Err(syntax::no_word(query));
    }
    let is_shortened = words.len() > MAX_WORDS;
    words.truncate(MAX_WORDS);
    Ok(ParsedQuery { words, is_shortened })
}
