//! The first pass of ranking. It finds the pages that may match and estimates their scores without
//! loading their text: from the word index, their titles and the texts of the links to them.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::features::{coverage, similarity};
use super::formula::{self, FieldFeatures};
use super::pages::Page;
use super::term::{Expansion, Pieces, TermIndex, WeightedTerm};
use super::weighted_query::WeightedQuery;
use crate::Error;
use crate::search::bm25::saturate;
use crate::search::corpus::{Corpus, PageId};
use crate::sort::IndirectSort;

/// Once this many postings have been read, the query's remaining terms are not looked up. They are
/// its commonest ones, so they would add many candidates and say little about them.
const MAX_POSTINGS: u64 = 100_000;
/// A term that fewer pages have is also looked up by its [`Pieces`], which adds at most this many
/// pages.
const MAX_PAGES_FROM_PIECES: usize = 20;
/// The term frequency that is assumed for a page that has only the pieces of a term, and the
/// most for one in which the term may be [hidden](super::hidden).
const FREQUENCY_FROM_PIECES: f64 = 0.25;

/// A page that may match the query.
pub(super) struct Candidate<'a> {
    pub(super) page: &'a Page,
    /// The page's length, as a multiple of the average page's.
    pub(super) relative_length: f64,
    pub(super) fields: FieldMatches,
    pub(super) estimated_score: f64,
    /// Whether the page matches only if a term is [hidden](super::hidden) in it, as few such do.
    pub(super) is_long_shot: bool,
}

/// How the query matches a page's short fields: its title and the texts of the links to it.
#[derive(Default)]
pub(super) struct FieldMatches {
    pub(super) features: FieldFeatures,
    pub(super) has_significant_term: bool,
    /// The phrases that some field has, as positions in [`WeightedQuery::phrases`].
    pub(super) phrases: Vec<usize>,
}

/// The pages that have a term, each with the term's frequency there. An inexact match counts as
/// less than one occurrence.
type WeightedPostings = HashMap<PageId, f64>;

/// Returns the candidates, highest estimate first.
pub(super) fn find<'a>(
    corpus: &Corpus<'_>,
    query: &WeightedQuery,
    pages: &'a [Page],
    average_length: f64,
) -> Result<Vec<Candidate<'a>>, Error> {
    let postings_by_term = read_postings(corpus, query)?;

    let as_candidate = |page: &'a Page| {
        let relative_length = page.summary.words / average_length;
        let fields = FieldMatches::new(query, page);
        let (mut text_score, mut hidden_score) = (0.0, 0.0);
        for (term, postings) in &postings_by_term {
            let bm25 = |frequency| formula::bm25(query.weights[*term], frequency, relative_length);
            if let Some(&frequency) = postings.get(&page.id) {
                text_score += bm25(frequency);
            } else if let Some(&count) = query.terms[*term].hidden.get(&page.id) {
                hidden_score += bm25(FREQUENCY_FROM_PIECES * saturate(count as f64));
            } else if fields.skip_found_phrases(&query.phrases).any(|phrase| phrase.contains(term))
            {
                // The page lacks a word of a phrase that its text must have.
                return None;
            }
        }
        // The final score counts the main text and its best passage. The index's counts, which
        // include the menus, stand in for both.
        let estimated_score = 2.0 * (text_score + hidden_score) + fields.features.score();
        let is_long_shot = text_score == 0.0 && !fields.has_significant_term;
        let may_match = !is_long_shot || hidden_score > 0.0;
        may_match.then_some(Candidate {
            page,
            relative_length,
            fields,
            estimated_score,
            is_long_shot,
        })
    };
    let mut candidates: Vec<_> = pages.par_iter().filter_map(as_candidate).collect();
    candidates.indirect_sort_by(|a, b| b.estimated_score.total_cmp(&a.estimated_score));
    Ok(candidates)
}

/// Reads the postings of the significant terms, rarest first, up to about [`MAX_POSTINGS`].
fn read_postings(
    corpus: &Corpus<'_>,
    query: &WeightedQuery,
) -> Result<Vec<(TermIndex, WeightedPostings)>, Error> {
    let mut rarest_first: Vec<_> = query.terms.iter().enumerate().collect();
    rarest_first.indirect_sort_by(|&(a, _), &(b, _)| query.weights[b].total_cmp(&query.weights[a]));
    let (mut postings_by_term, mut postings_read) = (Vec::new(), 0);
    for (index, term) in rarest_first {
        if postings_read < MAX_POSTINGS && query.is_significant(index) {
            for expansion in &term.expansions {
                postings_read += u64::from(expansion.document_frequency);
            }
            postings_by_term.push((index, term_postings(corpus, term)?));
        }
    }
    Ok(postings_by_term)
}

/// Merges the postings of a term's expansions, with one lookup for each kind of match.
fn term_postings(corpus: &Corpus<'_>, term: &WeightedTerm) -> Result<WeightedPostings, Error> {
    let mut expansions: Vec<&Expansion> = term.expansions.iter().collect();
    expansions.indirect_sort_by_key(|expansion| expansion.rule.kind);
    let mut postings = WeightedPostings::new();
    for same_kind in expansions.chunk_by(|a, b| a.rule.kind == b.rule.kind) {
        let boost = same_kind[0].rule.kind.boost();
        let words: Vec<&str> = same_kind.iter().map(|expansion| &*expansion.text).collect();
        for (page, frequency) in corpus.postings(&words)? {
            *postings.entry(page).or_default() += frequency as f64 * boost;
        }
    }
    if postings.len() < MAX_PAGES_FROM_PIECES && term.pieces.has_both_ends() {
        for page in pages_with_pieces(corpus, &term.pieces)? {
            postings.entry(page).or_insert(FREQUENCY_FROM_PIECES);
        }
    }
    Ok(postings)
}

/// Returns the pages that most often have both a beginning and an end of a term.
fn pages_with_pieces(corpus: &Corpus<'_>, pieces: &Pieces) -> Result<Vec<PageId>, Error> {
    let prefix_counts = corpus.postings(&pieces.prefixes)?;
    let suffix_counts = corpus.postings(&pieces.suffixes)?;
    let mut pair_counts: Vec<(u64, PageId)> = prefix_counts
        .iter()
        .filter_map(|(page, count)| Some((*suffix_counts.get(page)?.min(count), *page)))
        .collect();
    pair_counts.sort_unstable();
    Ok(pair_counts.into_iter().rev().take(MAX_PAGES_FROM_PIECES).map(|(_, page)| page).collect())
}

enum ShortField {
    Title,
    LinkText { link_count: f64 },
}

impl FieldMatches {
    fn new(query: &WeightedQuery, page: &Page) -> Self {
        let title = page.summary.title.as_deref().map(|title| (title, ShortField::Title));
        let link_texts = page
            .summary
            .link_texts
            .iter()
            .map(|(text, link_count)| (text, ShortField::LinkText { link_count }));

        let mut fields = Self::default();
        for (text, field) in title.into_iter().chain(link_texts) {
            let matches = match field {
                ShortField::Title => query.find_in(text, page.languages),
                ShortField::LinkText { .. } => query.find_in_words(text, page.languages),
            };
            if matches.occurrences.is_empty() {
                continue;
            }
            let (similarity, features) =
                (similarity(&matches, &query.weights), &mut fields.features);
            match field {
                ShortField::Title => {
                    features.title_coverage = coverage(&matches, &query.weights);
                    features.title_similarity = similarity;
                }
                ShortField::LinkText { link_count } => {
                    features.best_link_similarity = features.best_link_similarity.max(similarity);
                    features.link_votes.add(similarity, link_count);
                }
            }
            fields.has_significant_term |= query.has_significant_term(&matches);
            for (index, phrase) in query.phrases.iter().enumerate() {
                if !matches.phrase_spans(phrase, text).is_empty() {
                    fields.phrases.push(index);
                }
            }
        }
        fields
    }

    /// Given one item per phrase, skips the phrases already found in the title or a link text.
    pub(super) fn skip_found_phrases<'a, T>(&self, items: &'a [T]) -> impl Iterator<Item = &'a T> {
        let remaining = items.iter().enumerate().filter(|(index, _)| !self.phrases.contains(index));
        remaining.map(|(_, item)| item)
    }
}
