//! Finds where a query's terms and phrases occur in a text. The index stores no positions, so
//! scoring, snippets and highlighting all get them from here.

use std::collections::VecDeque;
use std::ops::Range;

use super::fold::is_invisible;
use super::formula::MatchKind;
use super::language::Languages;
use super::weighted_query::{TermIndex, WeightedQuery};
use crate::page::words;

/// A word is still found if the text has it cut into this many pieces.
const MAX_PIECES: usize = 5;

/// One occurrence of a term in a text.
#[derive(Debug, Clone)]
pub(super) struct TermOccurrence {
    pub(super) term: TermIndex,
    pub(super) kind: MatchKind,
    /// The number of words before it. A word in pieces has the position of its last piece.
    pub(super) position: usize,
    /// Its bytes in the text.
    pub(super) span: Range<usize>,
}

/// Everything that a query matches in one text.
#[derive(Debug, Default)]
pub(super) struct TextMatches {
    /// These are in order of position. One word may be an occurrence of several terms.
    pub(super) occurrences: Vec<TermOccurrence>,
    /// The text's length in words. A number counts only if it matches, so that the numbering of a
    /// heading does not make the heading less similar to the query.
    pub(super) word_count: usize,
}

impl WeightedQuery {
    /// Finds the terms in a text, by the stemming rules of the given languages.
    pub(super) fn find_in(&self, text: &str, languages: Languages) -> TextMatches {
        let mut matches = TextMatches::default();
        let mut position = 0;
        // Only a character outside ASCII can cut a word into pieces.
        let mut joiner = (!text.is_ascii()).then(PieceJoiner::default);
        words::for_each(text, |word, span| {
            let count_before = matches.occurrences.len();
            let mut match_word = |word: &str, span: Range<usize>| {
                let rules = self.rules_by_word.get(word).into_iter().flatten();
                for rule in rules.filter(|rule| rule.languages.overlaps(languages)) {
                    let (term, kind, span) = (rule.term, rule.kind, span.clone());
                    matches.occurrences.push(TermOccurrence { term, kind, position, span });
                }
            };
            let suffix = words::suffix(text, &span);
            if !suffix.is_empty() {
                match_word(&format!("{word}{suffix}"), span.start..span.end + suffix.len());
            }
            // The term `c` must not match `C++`, but `notepad` should match `Notepad++`.
            if suffix.is_empty() || word.len() > 1 {
                match_word(word, span.clone());
            }
            if let Some(joiner) = &mut joiner {
                joiner.push(text, word, &span, match_word);
            }
            let is_number = word.as_bytes().last().is_some_and(u8::is_ascii_digit)
                && word.bytes().all(|byte| byte.is_ascii_digit());
            let has_matched = matches.occurrences.len() > count_before;
            matches.word_count += usize::from(!is_number || has_matched);
            position += 1;
        });
        matches
    }

    pub(super) fn has_significant_term(&self, matches: &TextMatches) -> bool {
        matches.occurrences.iter().any(|occurrence| self.is_significant(occurrence.term))
    }

    pub(super) fn without_stop_words<'a>(
        &self,
        matches: &'a TextMatches,
    ) -> impl Iterator<Item = &'a TermOccurrence> {
        matches.occurrences.iter().filter(|occurrence| !self.terms[occurrence.term].is_stop_word)
    }

    /// Returns the spans of the phrases and of all terms but stop words, sorted. They may overlap.
    pub(in crate::search) fn highlight_spans(&self, text: &str) -> Vec<Range<usize>> {
        let matches = self.find_in(text, Languages::ALL);
        let mut spans: Vec<_> =
            self.without_stop_words(&matches).map(|occurrence| occurrence.span.clone()).collect();
        spans.extend(self.phrases.iter().flat_map(|phrase| matches.phrase_spans(phrase, text)));
        spans.sort_unstable_by_key(|span| (span.start, span.end));
        spans
    }
}

impl TextMatches {
    /// Returns the spans in which a phrase's terms follow one another within one line. Stems do not
    /// count in a phrase. `text` is the text in which these matches were found.
    pub(super) fn phrase_spans(&self, phrase: &[TermIndex], text: &str) -> Vec<Range<usize>> {
        let spans_of = |term: TermIndex| {
            self.occurrences
                .iter()
                .filter(move |occurrence| occurrence.term == term && occurrence.kind.is_same_word())
                .map(|occurrence| occurrence.span.clone())
        };
        let is_separator = |gap: &str| !gap.contains(|c: char| c == '\n' || c.is_alphanumeric());

        let Some((&first_term, later_terms)) = phrase.split_first() else { return Vec::new() };
        // These are the matches of the phrase so far. Each later term extends those that it
        // follows.
        let mut partial: Vec<Range<usize>> = spans_of(first_term).collect();
        for &term in later_terms {
            let extend = |next: Range<usize>| {
                let ended_before = partial.partition_point(|span| span.end <= next.start);
                let previous = partial[..ended_before].last()?;
                let gap = text.get(previous.end..next.start)?;
                is_separator(gap).then_some(previous.start..next.end)
            };
            partial = spans_of(term).filter_map(extend).collect();
        }
        partial
    }
}

/// Rejoins words that have no visible gap between them, in case they are
/// [pieces](super::expansion::Pieces) of one term.
#[derive(Default)]
struct PieceJoiner {
    /// The words since the last visible gap, concatenated.
    joined: String,
    /// For each of the last few of those words, its offset in `joined` and its offset in the text.
    starts: VecDeque<(usize, usize)>,
    previous_end: usize,
}

impl PieceJoiner {
    /// Takes the text's next word, and calls `visit` with each run of pieces that the word ends.
    fn push(
        &mut self,
        text: &str,
        word: &str,
        span: &Range<usize>,
        mut visit: impl FnMut(&str, Range<usize>),
    ) {
        let gap = text.get(self.previous_end..span.start).unwrap_or_default();
        if !gap.chars().all(is_invisible) {
            self.joined.clear();
            self.starts.clear();
        }
        let word_start = (self.joined.len(), span.start);
        self.joined.push_str(word);
        for &(joined_offset, text_offset) in &self.starts {
            visit(&self.joined[joined_offset..], text_offset..span.end);
        }
        self.starts.push_back(word_start);
        if self.starts.len() == MAX_PIECES {
            self.starts.pop_front();
        }
        self.previous_end = span.end;
    }
}
