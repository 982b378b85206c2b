//! Turns the matches in a text into the ranking features that [`super::formula`] adds up.

use super::formula::{self, PassageFeatures};
use super::matches::{TermOccurrence, TextMatches};
use super::term::TermIndex;
use super::weighted_query::WeightedQuery;
use crate::search::bm25::saturate;

/// BM25 takes this as the average length of a passage.
const AVERAGE_PASSAGE_WORDS: f64 = 150.0;
/// Terms are close together if they fit in a window of this many words, which is about a sentence.
const PROXIMITY_WINDOW: usize = 16;
/// The share of its weight that a term keeps within the page that it names.
const PAGE_NAME_FACTOR: f64 = 0.1;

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

    /// Reweights the terms for choosing among the passages of the page that has this name. In
    /// `initdb locale` the first word has found the page, and the second is the topic to find there.
    /// If the name has all the terms, nothing changes.
    pub(super) fn topic_weights(&self, name: &TextMatches) -> Vec<f64> {
        let is_in_name = |term| name.occurrences.iter().any(|occurrence| occurrence.term == term);
        let is_topic = |term: TermIndex| {
            !is_in_name(term) && !self.terms[term].is_stop_word && self.weights[term] > 0.0
        };
        if name.occurrences.is_empty() || !(0..self.terms.len()).any(is_topic) {
            return self.weights.clone();
        }
        let weight =
            |(term, weight)| weight * if is_in_name(term) { PAGE_NAME_FACTOR } else { 1.0 };
        formula::normalise(self.weights.iter().enumerate().map(weight).collect())
    }

    /// Reweights the terms for the BM25 of a page's passages. A term that most of the passages have
    /// does little to tell them apart, so it loses weight.
    pub(super) fn weights_within_page(
        &self,
        weights: &[f64],
        passages: &[TextMatches],
    ) -> Vec<f64> {
        let mut passages_with_term = vec![0.0; self.terms.len()];
        for passage in passages.iter().filter(|passage| !passage.occurrences.is_empty()) {
            let frequencies = self.term_frequencies(&passage.occurrences);
            for (count, frequency) in passages_with_term.iter_mut().zip(frequencies) {
                *count += f64::from(frequency > 0.0);
            }
        }
        let weights = weights.iter().zip(passages_with_term).map(|(weight, count)| {
            weight * (2.0 + formula::odds_against(count, passages.len() as f64)).ln()
        });
        formula::normalise(weights.collect())
    }

    /// Computes the features that depend only on a passage's text, and leaves the others at 0.
    /// `bm25_weights` comes from [`Self::weights_within_page`].
    pub(super) fn text_features(
        &self,
        text: &str,
        matches: &TextMatches,
        weights: &[f64],
        bm25_weights: &[f64],
    ) -> PassageFeatures {
        if matches.occurrences.is_empty() {
            return PassageFeatures::default();
        }
        let relative_length = matches.word_count as f64 / AVERAGE_PASSAGE_WORDS;
        let term_scores = bm25_weights
            .iter()
            .zip(self.term_frequencies(&matches.occurrences))
            .map(|(&weight, frequency)| formula::bm25(weight, frequency, relative_length));
        PassageFeatures {
            bm25: term_scores.sum(),
            proximity: proximity(&matches.occurrences, weights),
            adjacency: self.adjacency(text, &matches.occurrences, weights),
            ..PassageFeatures::default()
        }
    }

    /// Measures how often two terms that are neighbours in the query are also neighbours in a line
    /// of the text, in the same order. With one or two words between them, they count half.
    fn adjacency(&self, text: &str, occurrences: &[TermOccurrence], weights: &[f64]) -> f64 {
        let neighbours = self.sequence.windows(2).map(|pair| (pair[0], pair[1]));
        let mut pairs: Vec<_> = neighbours.filter(|(left, right)| left != right).collect();
        pairs.sort_by_key(|&(_, right)| right);
        let mut pair_frequencies = vec![0.0; pairs.len()];
        let mut latest_of_term: Vec<Option<&TermOccurrence>> = vec![None; self.terms.len()];
        for right in occurrences {
            let first = pairs.partition_point(|&(_, term)| term < right.term);
            for (&(left_term, right_term), frequency) in
                pairs[first..].iter().zip(&mut pair_frequencies[first..])
            {
                if right_term != right.term {
                    break;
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
        // The result is a weighted average, in which a pair weighs as much as its lighter term. A
        // pair counts less than that if one of its terms has lost weight on this page.
        let pair_weight = |weights: &[f64], &(left, right): &(TermIndex, TermIndex)| {
            weights[left].min(weights[right])
        };
        let total_weight: f64 = pairs.iter().map(|pair| pair_weight(&self.weights, pair)).sum();
        let scores = pairs.iter().zip(pair_frequencies).map(|(pair, frequency)| {
            pair_weight(weights, pair).min(pair_weight(&self.weights, pair)) * saturate(frequency)
        });
        scores.sum::<f64>() / total_weight.max(f64::MIN_POSITIVE)
    }
}

/// Measures how much of the query a text has. Each term adds its weight, times the boost of its
/// closest match.
pub(super) fn coverage(matches: &TextMatches, weights: &[f64]) -> f64 {
    let mut terms: Vec<_> =
        matches.occurrences.iter().map(|occurrence| (occurrence.term, occurrence.kind)).collect();
    terms.sort_unstable();
    terms.dedup_by_key(|(term, _)| *term);
    terms.into_iter().map(|(term, kind)| weights[term] * kind.boost()).sum()
}

/// Measures how much a title, a heading or a link text resembles the query. It is the text's
/// coverage times the share of its words that match, so it is 1 if both have the same words.
pub(super) fn similarity(matches: &TextMatches, weights: &[f64]) -> f64 {
    if matches.occurrences.is_empty() {
        return 0.0;
    }
    // A word that matches several terms still counts as at most one word.
    let word_boost = |same_word: &[TermOccurrence]| {
        same_word.iter().map(|occurrence| occurrence.kind.boost()).sum::<f64>().min(1.0)
    };
    let words = matches.occurrences.chunk_by(|a, b| a.position == b.position);
    let matching_words: f64 = words.map(word_boost).sum();
    coverage(matches, weights) * matching_words / matches.word_count as f64
}

/// Slides a window of [`PROXIMITY_WINDOW`] words over the text, and returns the largest share
/// of the query's weight that it ever holds.
fn proximity(occurrences: &[TermOccurrence], weights: &[f64]) -> f64 {
    let mut frequencies = vec![0.0_f64; weights.len()];
    // Changes a term's frequency in the window, and returns the change in the window's share.
    // A term adds its weight at most once, however often it occurs.
    let mut adjust = |term: TermIndex, change: f64| {
        let before = frequencies[term].min(1.0);
        frequencies[term] += change;
        weights[term] * (frequencies[term].min(1.0) - before)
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
