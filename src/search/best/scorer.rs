//! Gives one page its final score from its main text, and picks the passage that best answers the
//! query. Nothing here reads the database, so pages can be scored in parallel.

use super::candidates::Candidate;
use super::features::similarity;
use super::formula::{self, LinkVotes, PassageFeatures};
use super::matches::TextMatches;
use super::pages::{Page, name_in};
use super::passages::{self, Passage};
use super::section_links::SectionLink;
use super::sections::Extent;
use super::weighted_query::WeightedQuery;
use super::{excerpt, sections};
use crate::page::content::Marks;
use crate::search::corpus::PageId;
use crate::search::results::PassageExtent;
use crate::store::search::outline::Outline;

/// A candidate, with everything from the database that scoring it needs.
pub(super) struct LoadedPage<'a> {
    pub(super) candidate: &'a Candidate<'a>,
    pub(super) outline: Outline,
    pub(super) marks: Marks,
    pub(super) section_links: Vec<SectionLink>,
}

/// A page that matches, with the heading and the anchor of its best passage.
pub(super) struct ScoredPage {
    pub(super) id: PageId,
    pub(super) score: f64,
    pub(super) heading: Option<String>,
    pub(super) extent: PassageExtent,
    pub(super) anchor: Option<String>,
    pub(super) snippet: String,
}

impl ScoredPage {
    /// Stands in for [`score`] when a page has no stored text.
    pub(super) fn from_estimate(candidate: &Candidate<'_>) -> Self {
        let (id, score) = (candidate.page.id, candidate.estimated_score);
        Self {
            id,
            score,
            heading: None,
            extent: PassageExtent::default(),
            anchor: None,
            snippet: String::new(),
        }
    }
}

/// Returns `None` if the page does not match after all: it lacks a phrase, or it has the terms only
/// outside its main text, as in a menu.
pub(super) fn score(query: &WeightedQuery, page: &LoadedPage<'_>) -> Option<ScoredPage> {
    let candidate = page.candidate;
    let title = candidate.page.summary.title.as_deref();
    let extents = sections::extents(&page.outline, &page.marks);
    let passages = passages::split(&page.outline, title, extents);
    let matches: Vec<TextMatches> = passages
        .iter()
        .map(|passage| query.find_in(&passage.text, candidate.page.languages))
        .collect();
    if !candidate.fields.has_significant_term
        && !matches.iter().any(|in_passage| query.has_significant_term(in_passage))
    {
        return None;
    }
    let has_phrase = locate_phrases(query, candidate, &passages, &matches)?;
    let names: Vec<_> = passages.iter().map(|passage| name_matches(query, page, passage)).collect();

    // A passage that has a phrase beats every passage that has none. Of equals, the first wins.
    let best_passage = |weights: &[f64], bm25_weights: &[f64]| {
        let features =
            passage_features(query, weights, bm25_weights, page, &passages, &matches, &names);
        let scores = features.iter().map(PassageFeatures::score).enumerate();
        let sort_key = |(index, score): (usize, f64)| (has_phrase[index], score);
        scores.reduce(|best, next| if sort_key(next) > sort_key(best) { next } else { best })
    };
    // Pages are compared under the same weights, but each chooses its passage by its own.
    let mut bm25_weights = query.weights_within_page(&query.weights, &matches);
    let (mut best, passage_score) = best_passage(&query.weights, &bm25_weights)?;
    let page_name = name_in(title.unwrap_or_default());
    let weights = query.topic_weights(&query.find_in(page_name, candidate.page.languages));
    if weights != query.weights {
        bm25_weights = query.weights_within_page(&weights, &matches);
        (best, _) = best_passage(&weights, &bm25_weights)?;
    }

    let Passage { name, extent: Extent { whole, own, heading_index, term }, .. } = &passages[best];
    Some(ScoredPage {
        id: candidate.page.id,
        score: main_text_bm25(query, candidate, &matches)
            + candidate.fields.features.score()
            + passage_score,
        heading: name.as_deref().filter(|name| !name.is_empty()).map(str::to_owned),
        extent: PassageExtent {
            heading_index: *heading_index,
            term_start: term.as_ref().map(|term| term.start),
            bytes: own.last().map_or(0, |last| last.end.saturating_sub(whole.start)),
        },
        anchor: heading_index.and_then(|index| page.outline.headings[index].anchor.clone()),
        // If the best passage is only a heading, the next one inside it that has a body gives the snippet.
        snippet: (best..passages.len())
            .take_while(|&index| index == best || passages[index].extent.whole.start < whole.end)
            .find_map(|index| excerpt::of(query, &bm25_weights, &passages[index], &matches[index]))
            .unwrap_or_default(),
    })
}

/// Says for each passage whether it has any of the query's phrases. Returns `None` if some phrase
/// is in no passage, and not in the title or a link text either.
fn locate_phrases(
    query: &WeightedQuery,
    candidate: &Candidate<'_>,
    passages: &[Passage<'_>],
    matches: &[TextMatches],
) -> Option<Vec<bool>> {
    let mut has_phrase = vec![false; passages.len()];
    for (phrase_index, phrase) in query.phrases.iter().enumerate() {
        let mut is_found = candidate.fields.phrases.contains(&phrase_index);
        for (index, passage) in passages.iter().enumerate() {
            if !matches[index].phrase_spans(phrase, &passage.text).is_empty() {
                has_phrase[index] = true;
                is_found = true;
            }
        }
        if !is_found {
            return None;
        }
    }
    Some(has_phrase)
}

/// Finds the terms in a passage's name and in its anchor.
fn name_matches(
    query: &WeightedQuery,
    page: &LoadedPage<'_>,
    passage: &Passage<'_>,
) -> [TextMatches; 2] {
    let Page { summary, languages, .. } = page.candidate.page;
    // The title serves as the name of the text above the first heading.
    let name = passage.name.as_deref().or(summary.title.as_deref());
    let own_heading = passage.extent.heading_index.filter(|_| passage.extent.term.is_none());
    let anchor = own_heading.and_then(|index| page.outline.headings[index].anchor.as_deref());
    [name, anchor].map(|text| query.find_in(text.unwrap_or_default(), *languages))
}

fn passage_features(
    query: &WeightedQuery,
    weights: &[f64],
    bm25_weights: &[f64],
    page: &LoadedPage<'_>,
    passages: &[Passage<'_>],
    matches: &[TextMatches],
    names: &[[TextMatches; 2]],
) -> Vec<PassageFeatures> {
    let mut votes = vec![LinkVotes::default(); page.outline.headings.len()];
    for link in &page.section_links {
        votes[link.heading_index]
            .add(similarity(&link.matches, weights) * link.certainty, link.pages);
    }
    let measure = |(index, passage): (usize, &Passage<'_>)| {
        let [name, anchor] = &names[index];
        PassageFeatures {
            heading_similarity: similarity(name, weights).max(similarity(anchor, weights)),
            link_votes: passage
                .extent
                .heading_index
                .map(|heading| votes[heading])
                .unwrap_or_default(),
            ..query.text_features(&passage.text, &matches[index], weights, bm25_weights)
        }
    };
    passages.iter().enumerate().map(measure).collect()
}

/// Scores all the passages together as one text.
fn main_text_bm25(
    query: &WeightedQuery,
    candidate: &Candidate<'_>,
    matches: &[TextMatches],
) -> f64 {
    let main_words: usize = matches.iter().map(|in_passage| in_passage.word_count).sum();
    let main_share = main_words as f64 / candidate.page.summary.words.max(1.0);
    let relative_length = candidate.relative_length * main_share;
    let frequencies =
        query.term_frequencies(matches.iter().flat_map(|in_passage| &in_passage.occurrences));
    let terms = query.weights.iter().zip(frequencies);
    terms.map(|(&weight, frequency)| formula::bm25(weight, frequency, relative_length)).sum()
}
