//! Scores one page from its main text, and picks the section that answers.

use super::candidates::Candidate;
use super::fold::ZERO_WIDTH_SPACE;
use super::formula::{self, Section};
use super::matches::Matches;
use super::passages::{Passage, passages};
use super::terms::Terms;
use crate::search::snippet;
use crate::store::search::outline::Outline;

/// A candidate, with what has been read about it.
pub(super) struct Reading<'a> {
    pub(super) candidate: &'a Candidate<'a>,
    pub(super) outline: Outline,
    /// See [`super::citations::citations`].
    pub(super) citations: Vec<(usize, f64)>,
}

/// A page that answers.
#[derive(Default)]
pub(super) struct Verdict {
    pub(super) score: f64,
    pub(super) heading: Option<String>,
    pub(super) anchor: Option<String>,
    pub(super) snippet: String,
}

/// `None` if the page lacks a phrase, or has the words only in its menus.
pub(super) fn judge(terms: &Terms, reading: &Reading<'_>) -> Option<Verdict> {
    let Reading { candidate, outline, citations } = reading;
    let find = |text: &str| terms.find(text, candidate.languages);
    let passages = passages(outline, candidate.page.title.as_deref());
    let texts: Vec<Matches> = passages.iter().map(|it| find(&it.text)).collect();
    if !candidate.called.has_word && !texts.iter().any(|text| terms.has_major(text)) {
        return None;
    }

    // Of a query with phrases, only a section that has one can be the answer.
    let mut has_phrase = vec![false; passages.len()];
    for (number, phrase) in terms.phrases.iter().enumerate() {
        let mut is_found = candidate.called.phrases.contains(&number);
        for (at, (passage, text)) in passages.iter().zip(&texts).enumerate() {
            if !text.phrase(phrase, &passage.text).is_empty() {
                (has_phrase[at], is_found) = (true, true);
            }
        }
        is_found.then_some(())?;
    }

    let weights = terms.weights_within(&texts);
    let measure = |(passage, text): (&Passage<'_>, &Matches)| {
        let naming = |name: &str| terms.naming(&find(name));
        let heading = passage.heading.map_or(candidate.called.names.title, |it| {
            naming(&it.text).max(it.anchor.as_deref().map_or(0.0, naming))
        });
        Section { heading, ..terms.measure(&passage.text, text, &weights) }
    };
    let mut sections: Vec<Section> = passages.iter().zip(&texts).map(measure).collect();
    for &(heading, naming) in citations {
        // The first passage is the one above all headings.
        sections[heading + 1].links.add(naming, 1.0);
    }
    let merit = |at: usize| (has_phrase[at], sections[at].score());
    let best =
        (0..sections.len()).reduce(|best, at| if merit(at) > merit(best) { at } else { best })?;

    let main_share =
        texts.iter().map(|it| it.words).sum::<usize>() as f64 / candidate.page.words.max(1.0);
    let counts = terms.counts(texts.iter().flat_map(|it| &it.found));
    let length = candidate.length * main_share;
    let text: f64 = terms
        .terms
        .iter()
        .zip(counts)
        .map(|(term, count)| formula::bm25(term.weight, count, length))
        .sum();
    let heading = passages[best].heading;
    Some(Verdict {
        score: text + candidate.called.names.score() + sections[best].score(),
        heading: heading.map(|it| it.text.clone()).filter(|it| !it.is_empty()),
        anchor: heading.and_then(|it| it.anchor.clone()),
        snippet: (best..passages.len())
            .find_map(|at| snippet_of(terms, &passages[at], &texts[at]))
            .unwrap_or_default(),
    })
}

/// `None` for a passage that has nothing but its heading, which is shown beside the snippet.
fn snippet_of(terms: &Terms, passage: &Passage<'_>, matches: &Matches) -> Option<String> {
    let text = passage.text.as_str();
    let start = if passage.heading.is_some() { text.find('\n')? + 1 } else { 0 };
    let body = Some(text[start..].trim_end()).filter(|body| !body.is_empty())?;
    let phrases = terms
        .phrases
        .iter()
        .flat_map(|it| matches.phrase(it, text).into_iter().map(|span| (span, it[0])));
    let words = matches.found.iter().filter(|it| !terms.terms[it.term].is_minor);
    let mut spans: Vec<_> = phrases.filter(|(span, _)| span.start >= start).collect();
    if spans.is_empty() {
        spans
            .extend(words.filter(|it| it.span.start >= start).map(|it| (it.span.clone(), it.term)));
    }
    spans.iter_mut().for_each(|(span, _)| *span = span.start - start..span.end - start);
    spans.sort_unstable_by_key(|(span, _)| (span.start, span.end));
    Some(snippet::around(body, &spans).replace(ZERO_WIDTH_SPACE, ""))
}
