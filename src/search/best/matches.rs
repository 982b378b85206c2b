//! Finds where a query's terms and phrases occur in a text. The index stores no positions, so
//! scoring, snippets and highlighting all get them from here.

use std::collections::VecDeque;
use std::ops::Range;

use super::camel_case;
use super::fold::is_invisible;
use super::formula::MatchKind;
use super::language::Languages;
use super::term::{MatchRule, TermIndex};
use super::weighted_query::WeightedQuery;
use crate::page::words;

/// A word is still found if the text has it cut into this many pieces.
const MAX_PIECES: usize = 5;
const HYPHENS: [&str; 3] = ["-", "‐", "‑"];

/// Says what a rule's kind of match becomes if the word is a part of a name, or has a hyphen.
type Adjust = fn(MatchKind) -> Option<MatchKind>;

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
        let mut joiner = PieceJoiner::default();
        words::for_each(text, |word, span| {
            let mut match_word = |word: &str, span: Range<usize>, adjust: Adjust| {
                if let Some(rules) = self.rules.of(word) {
                    matches.add(rules, languages, adjust, position, span);
                }
            };
            let suffix = words::suffix(text, &span);
            if !suffix.is_empty() {
                match_word(&format!("{word}{suffix}"), span.start..span.end + suffix.len(), Some);
            }
            // The term `c` must not match `C++`, but `notepad` should match `Notepad++`.
            if suffix.is_empty() || word.len() > 1 {
                match_word(word, span.clone(), Some);
            }
            camel_case::for_each_run(&text.as_bytes()[span.clone()], |run| {
                let in_text = span.start + run.start..span.start + run.end;
                match_word(&word[run], in_text, MatchKind::as_part);
            });
            if joiner.is_needed(text, &span) {
                joiner.push(text, word, &span, match_word);
            }
            matches.count_word(word, position);
            position += 1;
        });
        matches
    }

    /// Does the same more quickly for a text that is stored as words with a space between them.
    pub(super) fn find_in_words(&self, text: &str, languages: Languages) -> TextMatches {
        let (mut matches, mut start) = (TextMatches::default(), 0);
        for (position, word) in text.as_bytes().split(|&byte| byte == b' ').enumerate() {
            let span = start..start + word.len();
            start = span.end + 1;
            let word = &text[span.clone()];
            if let Some(rules) = self.rules.of(word) {
                matches.add(rules, languages, Some, position, span);
            }
            matches.count_word(word, position);
        }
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
    /// Adds a word to [`Self::word_count`], once its occurrences are recorded.
    #[inline]
    fn count_word(&mut self, word: &str, position: usize) {
        let is_number = word.bytes().rev().all(|byte| byte.is_ascii_digit());
        let has_matched = || self.occurrences.last().is_some_and(|last| last.position == position);
        self.word_count += usize::from(!is_number || has_matched());
    }

    /// Records an occurrence for each of a word's rules that applies.
    #[inline(never)]
    fn add(
        &mut self,
        rules: &[MatchRule],
        languages: Languages,
        adjust: Adjust,
        position: usize,
        span: Range<usize>,
    ) {
        for rule in rules.iter().filter(|rule| rule.languages.overlaps(languages)) {
            let Some(kind) = adjust(rule.kind) else { continue };
            // A name that has matched a term does not match it again with a part.
            let mut of_word =
                self.occurrences.iter().rev().take_while(|earlier| earlier.position == position);
            if kind < MatchKind::Part || of_word.all(|earlier| earlier.term != rule.term) {
                self.occurrences.push(TermOccurrence {
                    term: rule.term,
                    kind,
                    position,
                    span: span.clone(),
                });
            }
        }
    }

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

/// Rejoins words that have a hyphen or no visible gap between them, in case they are
/// [pieces](super::expansion::Pieces) of one term.
#[derive(Default)]
struct PieceJoiner {
    /// The words since the last wider gap, concatenated.
    joined: String,
    /// For each of the last few of those words, its offset in `joined` and its offset in the text.
    starts: VecDeque<(usize, usize)>,
    previous_end: usize,
    /// Where in the text the last hyphen is.
    last_hyphen: Option<usize>,
}

impl PieceJoiner {
    /// Most words follow no piece and are followed by none, so they can be passed over.
    fn is_needed(&self, text: &str, span: &Range<usize>) -> bool {
        !self.starts.is_empty() || may_go_on(text, span)
    }

    /// Takes the text's next word, and calls `visit` with each run of pieces that the word ends.
    fn push(
        &mut self,
        text: &str,
        word: &str,
        span: &Range<usize>,
        mut visit: impl FnMut(&str, Range<usize>, Adjust),
    ) {
        if !self.starts.is_empty() {
            let gap = text.get(self.previous_end..span.start).unwrap_or_default();
            if HYPHENS.contains(&gap) {
                self.last_hyphen = Some(self.previous_end);
            } else if !gap.chars().all(is_invisible) {
                self.joined.clear();
                self.starts.clear();
            }
        }
        let word_start = (self.joined.len(), span.start);
        self.joined.push_str(word);
        for &(joined_offset, text_offset) in &self.starts {
            let has_hyphen = self.last_hyphen.is_some_and(|hyphen| hyphen > text_offset);
            let adjust: Adjust = if has_hyphen { MatchKind::as_hyphenated } else { Some };
            visit(&self.joined[joined_offset..], text_offset..span.end, adjust);
        }
        self.starts.push_back(word_start);
        if self.starts.len() == MAX_PIECES {
            self.starts.pop_front();
        }
        self.previous_end = span.end;
        if !may_go_on(text, span) {
            self.joined.clear();
            self.starts.clear();
        }
    }
}

/// Whether another piece may follow a word. None does after ASCII punctuation other than a hyphen.
fn may_go_on(text: &str, span: &Range<usize>) -> bool {
    let next = text.as_bytes().get(span.end);
    next.is_some_and(|&byte| byte == b'-' || byte >= 0x80 || byte.is_ascii_alphanumeric())
}
