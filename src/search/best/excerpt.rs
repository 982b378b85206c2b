//! Makes a hit's snippet from its best passage.

use std::collections::BTreeSet;
use std::ops::Range;

use super::fold::ZERO_WIDTH_SPACE;
use super::matches::TextMatches;
use super::passages::Passage;
use super::term::TermIndex;
use super::weighted_query::WeightedQuery;
use crate::search::snippet;
use crate::sort::IndirectSort;

/// A passage's name says what the query is about if it has a term that is this many times as heavy
/// as any that it lacks.
const NAME_DOMINANCE: f64 = 2.0;

/// Picks the line of the passage that has the terms with the most weight. `weights` says how well
/// each term tells the page's passages apart. Returns `None` if the passage is only a heading.
pub(super) fn of(
    query: &WeightedQuery,
    weights: &[f64],
    passage: &Passage<'_>,
    matches: &TextMatches,
) -> Option<String> {
    let (text, body_start) = (passage.text.trim_end(), passage.body_start()?);
    let line_from = |start: usize, spans: &[(Range<usize>, TermIndex)]| {
        let spans: Vec<_> = spans
            .iter()
            .map(|(span, term)| (span.start - start..span.end - start, *term))
            .collect();
        Some(
            snippet::around(&text[start..], &spans, |term| weights[term])
                .replace(ZERO_WIDTH_SPACE, ""),
        )
    };

    // The snippet is placed at a phrase if the body has one, and otherwise at single terms.
    let mut phrases = Vec::new();
    for phrase in &query.phrases {
        let spans = matches.phrase_spans(phrase, text).into_iter();
        phrases.extend(spans.filter(|span| span.start >= body_start).map(|span| (span, phrase[0])));
    }
    let by_place = |(span, _): &(Range<usize>, TermIndex)| (span.start, span.end);
    if !phrases.is_empty() {
        phrases.indirect_sort_by_key(by_place);
        return line_from(body_start, &phrases);
    }
    let mut terms: Vec<_> = query
        .without_stop_words(matches)
        .map(|occurrence| (occurrence.span.clone(), occurrence.term))
        .collect();
    terms.indirect_sort_by_key(by_place);
    let (in_name, in_body) =
        terms.split_at(terms.partition_point(|(span, _)| span.start < body_start));
    let by_weight = |a: &TermIndex, b: &TermIndex| weights[*a].total_cmp(&weights[*b]);
    let named: BTreeSet<TermIndex> = in_name.iter().map(|&(_, term)| term).collect();
    let others = in_body.iter().map(|&(_, term)| term).filter(|term| !named.contains(term));
    let rival_weight = others.max_by(by_weight).map_or(0.0, |term| weights[term]);
    let topic = named.into_iter().max_by(by_weight);
    let Some(topic) = topic.filter(|&term| weights[term] > NAME_DOMINANCE * rival_weight) else {
        return line_from(body_start, in_body);
    };
    // The passage is named after the topic, so its first mention of that is likely the definition.
    match in_body.iter().find(|&&(_, term)| term == topic) {
        Some(first) => line_from(body_start, std::slice::from_ref(first)),
        // No link leads to such a term, so the reader has to find it by the snippet.
        None if passage.extent.term.is_some() => line_from(0, &[]),
        None => line_from(body_start, &[]),
    }
}
