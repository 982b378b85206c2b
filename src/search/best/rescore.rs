//! The second pass of ranking. It loads the candidates' texts and has them scored, best estimate
//! first, and stops at a budget so that a search of a large site stays quick.
//!
//! The budget is counted in words of text and not in time, so every machine gives the same hits.

use rayon::prelude::*;
use regex::bytes::{Regex, RegexBuilder};

use super::candidates::Candidate;
use super::error_page::is_error_page;
use super::fold::fold;
use super::scorer::{self, LoadedPage, ScoredPage};
use super::section_links;
use super::term::TermIndex;
use super::weighted_query::WeightedQuery;
use crate::Error;
use crate::search::corpus::Corpus;
use crate::store::content::read_marks;
use crate::store::search::outline::Outline;

/// The budget of a search that has found enough hits, in words.
const BUDGET: f64 = 300_000.0;
/// A query with more terms than this, such as a pasted page, matches most words of any text. That
/// makes reading about twice as slow, so its pages are charged double.
const MANY_TERMS: usize = 32;
/// A search that is short of hits may spend this multiple of [`BUDGET`], and more in proportion if
/// it wants over a hundred hits.
const EXTENDED_BUDGET_FACTOR: f64 = 3.0;
/// A search must want at least this many hits before the budget is lifted.
const MIN_HITS_TO_READ_ALL: usize = 1000;
/// The fixed cost of loading a page, in words.
const PAGE_OVERHEAD: f64 = 100.0;
/// A page that a [`phrase_prefilter`] rejects is charged this share of its cost.
const PREFILTER_COST_SHARE: f64 = 0.2;
/// The links to a page's sections are looked up for this many of the first candidates only.
const PAGES_WITH_SECTION_LINKS: usize = 16;
/// This many pages are held in memory at once, and scored in parallel.
const BATCH_SIZE: usize = 16;

pub(super) struct Rescored {
    /// The candidates that turned out to match.
    pub(super) scored: Vec<ScoredPage>,
    /// The number of candidates that the budget did not cover, long shots aside.
    pub(super) unread: usize,
}

/// Returns how many hits a search must want in order to have every candidate read.
pub(super) fn hits_to_read_all(candidates: &[Candidate<'_>]) -> usize {
    candidates.len().max(MIN_HITS_TO_READ_ALL)
}

pub(super) fn rescore(
    corpus: &Corpus<'_>,
    query: &WeightedQuery,
    candidates: &[Candidate<'_>],
    wanted_hits: usize,
) -> Result<Rescored, Error> {
    let prefilters: Vec<Option<Regex>> =
        query.phrases.iter().map(|phrase| phrase_prefilter(query, phrase)).collect();
    let extended_budget = match wanted_hits < hits_to_read_all(candidates) {
        true => BUDGET * EXTENDED_BUDGET_FACTOR * (wanted_hits as f64 / 100.0).max(1.0),
        false => f64::INFINITY,
    };
    let cost_factor = if query.terms.len() > MANY_TERMS { 2.0 } else { 1.0 };
    let (mut scored, mut batch) = (Vec::new(), Vec::new());
    let (mut spent, mut unread) = (0.0, 0);
    for (rank, candidate) in candidates.iter().enumerate() {
        // A batch that may complete the wanted hits is scored early, because that decides which
        // budget applies to this candidate.
        let may_complete_hits =
            scored.len() < wanted_hits && scored.len() + batch.len() >= wanted_hits;
        if batch.len() == BATCH_SIZE || may_complete_hits {
            scored.extend(score_batch(query, &mut batch));
        }
        let (id, cost) =
            (candidate.page.id, (candidate.page.summary.words + PAGE_OVERHEAD) * cost_factor);
        // While hits are lacking, a page is read even if it is longer than the budget that is left.
        let is_affordable = match scored.len() < wanted_hits {
            true if candidate.is_long_shot && extended_budget.is_finite() => spent <= BUDGET,
            true => spent <= extended_budget,
            false => spent + cost <= BUDGET,
        };
        if !is_affordable {
            unread += usize::from(!candidate.is_long_shot);
            continue;
        }
        let Some(mut outline) = corpus.read(id, Outline::read)? else {
            // An imported page has word counts but no text. It keeps its estimated score, unless
            // the query has a phrase, which cannot be checked without the text.
            if query.phrases.is_empty() {
                scored.push(ScoredPage::from_estimate(candidate));
            }
            spent += PAGE_OVERHEAD;
            continue;
        };
        let passes = |prefilter: &Regex| {
            outline.main_parts().any(|part| prefilter.is_match(part.as_bytes()))
        };
        if !candidate.fields.skip_found_phrases(&prefilters).flatten().all(passes) {
            spent += cost * PREFILTER_COST_SHARE;
            continue;
        }
        spent += cost;
        corpus.read(id, |connection, id| outline.read_headings(connection, id))?;
        if is_error_page(corpus, candidate.page, &outline)? {
            continue;
        }
        let needs_section_links = rank < PAGES_WITH_SECTION_LINKS
            && candidate.fields.features.best_link_similarity > 0.0
            && !outline.headings.is_empty();
        let section_links = match needs_section_links {
            true => corpus.read(id, |connection, _| {
                section_links::find(connection, query, candidate, &outline.headings)
            })?,
            false => Vec::new(),
        };
        let marks = corpus.read(id, read_marks)?.unwrap_or_default();
        batch.push(LoadedPage { candidate, outline, marks, section_links });
    }
    scored.extend(score_batch(query, &mut batch));
    Ok(Rescored { scored, unread })
}

/// Empties the batch, and returns those of its pages that match.
fn score_batch(query: &WeightedQuery, batch: &mut Vec<LoadedPage<'_>>) -> Vec<ScoredPage> {
    batch.par_drain(..).filter_map(|page| scorer::score(query, &page)).collect()
}

/// Builds a regular expression that quickly rejects most texts that lack a phrase.
///
/// If a term or one of its spellings on the site has accents, the expression accepts any word in
/// its place. A phrase in a non-Latin script gets no expression, because a text can write it in
/// too many ways.
fn phrase_prefilter(query: &WeightedQuery, phrase: &[TermIndex]) -> Option<Regex> {
    let word_pattern = |&index: &TermIndex| {
        let term = &query.terms[index];
        let mut spellings =
            term.expansions.iter().filter(|expansion| expansion.rule.kind.is_same_word());
        if term.text.is_ascii() && spellings.all(|spelling| spelling.text.is_ascii()) {
            Some(regex::escape(&format!("{}{}", term.text, term.suffix)))
        } else {
            fold(&term.text).is_ascii().then(|| "[^ \n]+".to_owned())
        }
    };
    let word_patterns: Vec<String> = phrase.iter().map(word_pattern).collect::<Option<_>>()?;
    RegexBuilder::new(&word_patterns.join("[^a-z0-9\n]+"))
        .case_insensitive(true)
        .unicode(false)
        .build()
        .ok()
}
