//! Gives one page its final score from its main text, and picks the passage that best answers the
//! query. Nothing here reads the database, so pages can be scored in parallel.

use std::ops::Range;

use super::candidates::Candidate;
use super::fold::ZERO_WIDTH_SPACE;
use super::formula::{self, PassageFeatures};
use super::matches::TextMatches;
use super::passages::{self, Passage};
use super::section_links::SectionLink;
use super::weighted_query::{TermIndex, WeightedQuery};
use crate::search::corpus::PageId;
use crate::search::snippet;
use crate::store::search::outline::Outline;

/// A candidate, with everything from the database that scoring it needs.
pub(super) struct LoadedPage<'a> {
    pub(super) candidate: &'a Candidate<'a>,
    pub(super) outline: Outline,
    pub(super) section_links: Vec<SectionLink>,
}

/// A page that matches, with the heading and the anchor of its best passage.
pub(super) struct ScoredPage {
    pub(super) id: PageId,
    pub(super) score: f64,
    pub(super) heading: Option<String>,
    /// The position of the heading in [`Outline::headings`].
    pub(super) heading_index: Option<usize>,
    pub(super) anchor: Option<String>,
    pub(super) snippet: String,
}

impl ScoredPage {
    /// Stands in for [`score`] when a page has no stored text.
    pub(super) fn from_estimate(candidate: &Candidate<'_>) -> Self {
        let (id, score) = (candidate.page.id, candidate.estimated_score);
        Self { id, score, heading: None, heading_index: None, anchor: None, snippet: String::new() }
    }
}

/// Returns `None` if the page does not match after all: it lacks a phrase, or it has the terms only
/// outside its main text, as in a menu.
pub(super) fn score(query: &WeightedQuery, page: &LoadedPage<'_>) -> Option<ScoredPage> {
    let candidate = page.candidate;
    let passages = passages::split(&page.outline, candidate.page.summary.title.as_deref());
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
    let features = passage_features(query, page, &passages, &matches);

    // A passage that has a phrase beats every passage that has none. Of equals, the first wins.
    let sort_key = |index: usize| (has_phrase[index], features[index].score());
    let best = (0..passages.len())
        .reduce(|best, index| if sort_key(index) > sort_key(best) { index } else { best })?;

    let heading = passages[best].heading;
    Some(ScoredPage {
        id: candidate.page.id,
        score: main_text_bm25(query, candidate, &matches)
            + candidate.fields.features.score()
            + features[best].score(),
        heading: heading.map(|heading| heading.text.clone()).filter(|text| !text.is_empty()),
        heading_index: best.checked_sub(1),
        anchor: heading.and_then(|heading| heading.anchor.clone()),
        // If the best passage is only a heading, the next one that has a body gives the snippet.
        snippet: (best..passages.len())
            .find_map(|index| passage_snippet(query, &passages[index], &matches[index]))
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

fn passage_features(
    query: &WeightedQuery,
    page: &LoadedPage<'_>,
    passages: &[Passage<'_>],
    matches: &[TextMatches],
) -> Vec<PassageFeatures> {
    let weights = query.weights_within_page(matches);
    let similarity =
        |text: &str| query.similarity(&query.find_in(text, page.candidate.page.languages));
    let measure = |(passage, matches): (&Passage<'_>, &TextMatches)| {
        let heading_similarity = match passage.heading {
            Some(heading) => {
                similarity(&heading.text).max(heading.anchor.as_deref().map_or(0.0, similarity))
            }
            // The title serves as the heading of the text above the first heading.
            None => page.candidate.fields.features.title_similarity,
        };
        let from_text = query.text_features(&passage.text, matches, &weights);
        PassageFeatures { heading_similarity, ..from_text }
    };
    let mut features: Vec<PassageFeatures> = passages.iter().zip(matches).map(measure).collect();
    for link in &page.section_links {
        // Passage 0 is the text above the first heading, so heading n begins passage n + 1.
        features[link.heading_index + 1].link_votes.add(link.similarity, link.pages);
    }
    features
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
    let terms = query.terms.iter().zip(frequencies);
    terms.map(|(term, frequency)| formula::bm25(term.weight, frequency, relative_length)).sum()
}

/// Picks a line from the passage's body. The heading is left out, because it is shown beside the
/// snippet. Returns `None` if the passage has no body.
fn passage_snippet(
    query: &WeightedQuery,
    passage: &Passage<'_>,
    matches: &TextMatches,
) -> Option<String> {
    let text = passage.text.as_str();
    let body_start = if passage.heading.is_some() { text.find('\n')? + 1 } else { 0 };
    let body = Some(text[body_start..].trim_end()).filter(|body| !body.is_empty())?;
    let relative_to_body = |span: &Range<usize>, term: TermIndex| {
        Some((span.start.checked_sub(body_start)?..span.end - body_start, term))
    };

    // The snippet is placed at a phrase if the body has one, and otherwise at single terms.
    let mut spans = Vec::new();
    for phrase in &query.phrases {
        let phrase_spans = matches.phrase_spans(phrase, text);
        spans.extend(phrase_spans.iter().filter_map(|span| relative_to_body(span, phrase[0])));
    }
    if spans.is_empty() {
        for occurrence in query.without_stop_words(matches) {
            spans.extend(relative_to_body(&occurrence.span, occurrence.term));
        }
    }
    spans.sort_unstable_by_key(|(span, _)| (span.start, span.end));
    Some(snippet::around(body, &spans).replace(ZERO_WIDTH_SPACE, ""))
}
