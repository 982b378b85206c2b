//! Turns the matches in a text into the ranking features that [`super::formula`] adds up.

use super::formula::{self, MatchKind, PassageFeatures};
use super::matches::{TermOccurrence, TextMatches};
use super::weighted_query::{TermIndex, WeightedQuery};
use crate::search::bm25::saturate;

/// BM25 takes this as the average length of a passage.
const AVERAGE_PASSAGE_WORDS: f64 = 150.0;
/// Terms are close together if they fit in a window of this many words, which is about a sentence.
const PROXIMITY_WINDOW: usize = 16;

impl WeightedQuery {
    /// Returns each term's frequency. An inexact match counts as less than one occurrence.
    pub(super) fn term_frequencies<'a>(
        &self,
        occurrences: impl IntoIterator<Item = &'a TermOccurrence>,
    ) -> Vec<f64> {
        let mut frequencies = vec![0.0; self.terms.len()];
        for occurrence in occurrences {
            frequencies[occurrence.term] += occurrence.kind.boost();
        }
        frequencies
    }

    /// Reweights the terms for choosing among one page's passages. A term that most of the passages
    /// have does little to tell them apart, so it loses weight.
    pub(super) fn weights_within_page(&self, passages: &[TextMatches]) -> Vec<f64> {
        let mut passages_with_term = vec![0.0; self.terms.len()];
        for passage in passages.iter().filter(|passage| !passage.occurrences.is_empty()) {
            let frequencies = self.term_frequencies(&passage.occurrences);
            for (count, frequency) in passages_with_term.iter_mut().zip(frequencies) {
                *count += f64::from(frequency > 0.0);
            }
        }
        let weights = self.terms.iter().zip(passages_with_term).map(|(term, count)| {
            term.weight * (2.0 + formula::odds_against(count, passages.len() as f64)).ln()
        });
        let total: f64 = weights.clone().sum();
        weights.map(|weight| weight / total.max(f64::MIN_POSITIVE)).collect()
    }

    /// Computes the features that depend only on a passage's text, and leaves the others at 0.
    /// `weights` comes from [`Self::weights_within_page`].
    pub(super) fn text_features(
        &self,
        text: &str,
        matches: &TextMatches,
        weights: &[f64],
    ) -> PassageFeatures {
        if matches.occurrences.is_empty() {
            return PassageFeatures::default();
        }
        let relative_length = matches.word_count as f64 / AVERAGE_PASSAGE_WORDS;
        let term_scores = weights
            .iter()
            .zip(self.term_frequencies(&matches.occurrences))
            .map(|(&weight, frequency)| formula::bm25(weight, frequency, relative_length));
        PassageFeatures {
            bm25: term_scores.sum(),
            proximity: self.proximity(&matches.occurrences),
            adjacency: self.adjacency(text, &matches.occurrences),
            ..PassageFeatures::default()
        }
    }

    /// Measures how much of the query a text has. Each term adds its weight, times the boost of its
    /// closest match.
    pub(super) fn coverage(&self, matches: &TextMatches) -> f64 {
        let best_boost = |term: TermIndex| {
            let of_term = matches.occurrences.iter().filter(|occurrence| occurrence.term == term);
            of_term.map(|occurrence| occurrence.kind).min().map_or(0.0, MatchKind::boost)
        };
        self.terms.iter().enumerate().map(|(index, term)| term.weight * best_boost(index)).sum()
    }

    /// Measures how much a title, a heading or a link text resembles the query. It is the text's
    /// coverage times the share of its words that match, so it is 1 if both have the same words.
    pub(super) fn similarity(&self, matches: &TextMatches) -> f64 {
        if matches.occurrences.is_empty() {
            return 0.0;
        }
        // A word that matches several terms still counts as at most one word.
        let word_boost = |same_word: &[TermOccurrence]| {
            same_word.iter().map(|occurrence| occurrence.kind.boost()).sum::<f64>().min(1.0)
        };
        let words = matches.occurrences.chunk_by(|a, b| a.position == b.position);
        let matching_words: f64 = words.map(word_boost).sum();
        self.coverage(matches) * matching_words / matches.word_count as f64
    }

    /// Slides a window of [`PROXIMITY_WINDOW`] words over the text, and returns the largest share
    /// of the query's weight that it ever holds.
    fn proximity(&self, occurrences: &[TermOccurrence]) -> f64 {
        let mut frequencies = vec![0.0_f64; self.terms.len()];
        // Changes a term's frequency in the window, and returns the change in the window's share.
        // A term adds its weight at most once, however often it occurs.
        let mut adjust = |term: TermIndex, change: f64| {
            let before = frequencies[term].min(1.0);
            frequencies[term] += change;
            self.terms[term].weight * (frequencies[term].min(1.0) - before)
        };
        let (mut share, mut largest_share, mut window_start) = (0.0, 0.0_f64, 0);
        for entering in occurrences {
            while occurrences[window_start].position + PROXIMITY_WINDOW <= entering.position {
                let leaving = &occurrences[window_start];
                share += adjust(leaving.term, -leaving.kind.boost());
                window_start += 1;
            }
            share += adjust(entering.term, entering.kind.boost());
            largest_share = largest_share.max(share);
        }
        largest_share
    }

    /// Measures how often two terms that are neighbours in the query are also neighbours in a line
    /// of the text, in the same order. With one or two words between them, they count half.
    fn adjacency(&self, text: &str, occurrences: &[TermOccurrence]) -> f64 {
        let neighbours = self.sequence.windows(2).map(|pair| (pair[0], pair[1]));
        let pairs: Vec<_> = neighbours.filter(|(left, right)| left != right).collect();
        let mut pair_frequencies = vec![0.0; pairs.len()];
        let mut latest_of_term: Vec<Option<&TermOccurrence>> = vec![None; self.terms.len()];
        for right in occurrences {
            for (&(left_term, right_term), frequency) in pairs.iter().zip(&mut pair_frequencies) {
                if right_term != right.term {
                    continue;
                }
                let Some(left) = latest_of_term[left_term] else { continue };
                let closeness = match right.position - left.position {
                    0 | 1 => 1.0,
                    2 | 3 => 0.5,
                    _ => continue,
                };
                let gap = text.get(left.span.end..right.span.start).unwrap_or_default();
                if !gap.contains('\n') {
                    let looser_kind = left.kind.max(right.kind);
                    *frequency += closeness * looser_kind.boost();
                }
            }
            latest_of_term[right.term] = Some(right);
        }
        // The result is a weighted average, in which a pair weighs as much as its lighter term.
        let weights = pairs
            .iter()
            .map(|&(left, right)| self.terms[left].weight.min(self.terms[right].weight));
        let total_weight: f64 = weights.clone().sum();
        let scores =
            weights.zip(pair_frequencies).map(|(weight, frequency)| weight * saturate(frequency));
        scores.sum::<f64>() / total_weight.max(f64::MIN_POSITIVE)
    }
}
