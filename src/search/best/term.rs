//! A term of a query, with the site's words that match it.

use super::formula::MatchKind;
use super::language::Languages;
use crate::search::corpus::Postings;

/// A position among a query's terms.
pub(super) type TermIndex = usize;

/// One distinct word of a query.
#[derive(Debug)]
pub(super) struct WeightedTerm {
    pub(super) text: String,
    pub(super) suffix: &'static str,
    /// The term without its ending, or else as it is. It is looked for inside names.
    pub(super) root: String,
    /// Outside a phrase, a stop word adds to a page's score but cannot make the page a hit. If a
    /// query has nothing but stop words, they are treated as ordinary words and this is false.
    pub(super) is_stop_word: bool,
    pub(super) expansions: Vec<Expansion>,
    pub(super) pieces: Pieces,
    /// The pages that may have the term [hidden](super::hidden) from the index.
    pub(super) hidden: Postings,
}

impl WeightedTerm {
    /// The commonest expansion decides how common a term is. A loose match counts less.
    pub(super) fn document_frequency(&self) -> f64 {
        let discounted = |expansion: &Expansion| {
            f64::from(expansion.document_frequency) * expansion.rule.kind.boost()
        };
        let in_index = self.expansions.iter().map(discounted).reduce(f64::max);
        in_index.unwrap_or(self.hidden.len() as f64 * MatchKind::Part.boost())
    }
}

/// A word of the vocabulary that matches a term.
#[derive(Debug)]
pub(super) struct Expansion {
    pub(super) text: String,
    /// The number of pages that have the word.
    pub(super) document_frequency: u32,
    pub(super) rule: MatchRule,
}

/// Says which term a word matches, and how closely.
#[derive(Debug, Clone, Copy)]
pub(super) struct MatchRule {
    pub(super) term: TermIndex,
    pub(super) kind: MatchKind,
    /// The rule applies only on pages in these languages, because stems differ by language.
    pub(super) languages: Languages,
}

/// The vocabulary's words with which a term begins or ends.
///
/// A ruby annotation, a zero-width space or the word segmenter can cut a word in a page's text.
/// The index then has the pieces and not the word, so the pieces are needed to find the page.
#[derive(Debug, Default)]
pub(super) struct Pieces {
    pub(super) prefixes: Vec<String>,
    pub(super) suffixes: Vec<String>,
}

impl Pieces {
    pub(super) fn has_both_ends(&self) -> bool {
        !self.prefixes.is_empty() && !self.suffixes.is_empty()
    }
}
