//! The scoring formula of `--rank best`, with its weights. `docs/reference/search.md` shows it as a whole.
//!
//! A page's score is the BM25 of its main text, plus [`FieldFeatures::score`], plus the highest
//! [`PassageFeatures::score`] of its passages. Each feature runs from 0 to 1, and the weights are
//! round numbers on purpose. [`super::features`] computes the features.

use crate::search::bm25::{frequency_score, saturate};

/// How a word of a text matches a term. The closest kind of match sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MatchKind {
    Exact,
    /// The word differs only in accents, vowel marks or width: `crème` for `creme`.
    Folded,
    /// The word joins the term to its neighbours in the query: `work_mem` for `work mem`.
    /// Or a hyphen divides the term: `e-mail` for `email`.
    Joined,
    /// The word has the same stem: `retried` for `retry`.
    Stem,
    /// The word is an identifier or a compound that contains the term: `max_retry` or
    /// `maxRetry` for `retry`.
    Part,
    /// A part of an identifier has the same stem: `max_retries` for `retry`.
    StemmedPart,
}

impl MatchKind {
    /// Returns how much such a match adds to the term's frequency.
    pub(super) fn boost(self) -> f64 {
        match self {
            Self::Exact => 1.0,
            Self::Folded | Self::Joined => 0.9,
            Self::Stem => 0.75,
            Self::Part => 0.5,
            Self::StemmedPart => 0.375,
        }
    }

    /// Returns what such a match is if it is only a part of a name.
    pub(super) fn as_part(self) -> Option<Self> {
        match self {
            Self::Exact | Self::Folded => Some(Self::Part),
            Self::Stem => Some(Self::StemmedPart),
            Self::Joined | Self::Part | Self::StemmedPart => None,
        }
    }

    /// Returns what such a match is if hyphens divide the word. A word that joins several terms is
    /// no match then, since each of its pieces is one already.
    pub(super) fn as_hyphenated(self) -> Option<Self> {
        match self {
            Self::Exact | Self::Folded => Some(Self::Joined),
            Self::Stem => Some(Self::Stem),
            Self::Joined | Self::Part | Self::StemmedPart => None,
        }
    }

    pub(super) fn is_same_word(self) -> bool {
        matches!(self, Self::Exact | Self::Folded)
    }
}

/// The features of a page's title and of the texts of the links to it.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct FieldFeatures {
    pub(super) title_coverage: f64,
    pub(super) title_similarity: f64,
    pub(super) best_link_similarity: f64,
    pub(super) link_votes: LinkVotes,
}

impl FieldFeatures {
    pub(super) fn score(&self) -> f64 {
        (self.title_coverage + self.title_similarity + self.best_link_similarity) / 2.0
            + self.link_votes.score() / 4.0
    }
}

#[derive(Debug, Default, Clone, Copy)]
pub(super) struct PassageFeatures {
    pub(super) bm25: f64,
    pub(super) proximity: f64,
    pub(super) adjacency: f64,
    /// The similarity of the heading or of its anchor's name, whichever is higher.
    pub(super) heading_similarity: f64,
    pub(super) link_votes: LinkVotes,
}

impl PassageFeatures {
    pub(super) fn score(&self) -> f64 {
        self.bm25
            + 1.5 * self.link_votes.score()
            + (self.proximity + self.adjacency + self.heading_similarity) / 2.0
    }
}

/// Each link to a page or a section is a vote for it, as far as its text resembles the query.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct LinkVotes(f64);

impl LinkVotes {
    /// The similarity is squared, so that links which share just one word with the query count far
    /// less than a link whose text is the query.
    pub(super) fn add(&mut self, similarity: f64, link_count: f64) {
        self.0 += similarity * similarity * link_count;
    }

    fn score(self) -> f64 {
        saturate(self.0)
    }
}

/// Returns the odds that a document (a page or a passage) lacks a term. BM25's inverse document
/// frequency is the logarithm of one more than this.
pub(super) fn odds_against(document_frequency: f64, document_count: f64) -> f64 {
    ((document_count - document_frequency).max(0.0) + 0.5) / (document_frequency + 0.5)
}

/// Returns a term's weight, before the query's weights are scaled to add up to 1. The added 0.2
/// keeps some weight for a word that every page has, if only in its menu.
pub(super) fn term_weight(document_frequency: f64, page_count: f64, is_stop_word: bool) -> f64 {
    let idf = odds_against(document_frequency, page_count).ln_1p();
    if is_stop_word { idf.min(1.0) / 4.0 } else { idf + 0.2 }
}

/// Scales weights so that they add up to 1.
pub(super) fn normalise(mut weights: Vec<f64>) -> Vec<f64> {
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

/// Returns what one term adds to the BM25 of a text that is `relative_length` times the average.
pub(super) fn bm25(weight: f64, frequency: f64, relative_length: f64) -> f64 {
    weight * frequency_score(frequency, relative_length, 1.0)
}
