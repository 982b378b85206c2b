//! Reads and judges the likeliest pages, for as long as a quick answer allows.

use rayon::prelude::*;
use regex::bytes::{Regex, RegexBuilder};
use rusqlite::Connection;

use super::candidates::Candidate;
use super::citations::citations;
use super::fold::fold;
use super::judge::{Reading, Verdict, judge};
use super::terms::Terms;
use crate::store::UrlId;
use crate::store::search::outline::Outline;

/// The text that is judged if it gives enough hits, in words.
const USUAL_WORDS: f64 = 300_000.0;
/// How many times that may be judged in search of enough, for each hundred hits wanted.
const MOST_TIMES: f64 = 3.0;
/// Whoever wants this many hits, and as many as there are candidates, waits for all to be read.
const PATIENT_HITS: usize = 1000;
/// What a page costs apart from its text, in words.
const PAGE_COST: f64 = 100.0;
/// The cost of ruling a page out by a pattern, beside that of judging it.
const SKIMMING: f64 = 0.2;
/// For how many of the first pages the links into their sections are read.
const CITED_PAGES: usize = 16;
/// How many pages are held in memory, and judged on all cores, at once.
const BATCH: usize = 16;

/// How many hits have to be wanted for every candidate to be read.
pub(super) fn wanted_for_all(candidates: &[Candidate<'_>]) -> usize {
    candidates.len().max(PATIENT_HITS)
}

/// The pages that answer, and how many candidates were left unread.
pub(super) fn verdicts(
    connection: &Connection,
    terms: &Terms,
    candidates: &[Candidate<'_>],
    wanted: usize,
) -> rusqlite::Result<(Vec<(UrlId, Verdict)>, usize)> {
    let patterns: Vec<Option<Regex>> = terms.phrases.iter().map(|it| pattern(terms, it)).collect();
    let most = match wanted < wanted_for_all(candidates) {
        true => USUAL_WORDS * MOST_TIMES * (wanted as f64 / 100.0).max(1.0),
        false => f64::INFINITY,
    };
    let (mut verdicts, mut batch) = (Vec::new(), Vec::new());
    let (mut spent, mut unread) = (0.0, 0);
    for (position, candidate) in candidates.iter().enumerate() {
        if batch.len() == BATCH
            || (verdicts.len() < wanted && verdicts.len() + batch.len() >= wanted)
        {
            verdicts.extend(judge_all(terms, &mut batch));
        }
        let (page, cost) = (candidate.page.id, candidate.page.words + PAGE_COST);
        // A page too long for what is left is passed over only once there are enough hits.
        let is_affordable =
            if verdicts.len() < wanted { spent <= most } else { spent + cost <= USUAL_WORDS };
        if !is_affordable {
            unread += 1;
            continue;
        }
        let Some(mut outline) = Outline::read(connection, page)? else {
            // An imported page has only its word counts.
            let verdict = Verdict { score: candidate.estimate, ..Verdict::default() };
            verdicts.extend(terms.phrases.is_empty().then_some((page, verdict)));
            spent += PAGE_COST;
            continue;
        };
        let is_in_text =
            |pattern: &Regex| outline.main_parts().any(|it| pattern.is_match(it.as_bytes()));
        if !candidate.called.lacking(&patterns).flatten().all(is_in_text) {
            spent += cost * SKIMMING;
            continue;
        }
        spent += cost;
        outline.read_headings(connection, page)?;
        let is_cited = position < CITED_PAGES && candidate.called.names.best_link > 0.0;
        let citations = match is_cited && !outline.headings.is_empty() {
            true => citations(connection, terms, candidate, &outline.headings)?,
            false => Vec::new(),
        };
        batch.push(Reading { candidate, outline, citations });
    }
    verdicts.extend(judge_all(terms, &mut batch));
    Ok((verdicts, unread))
}

fn judge_all(terms: &Terms, batch: &mut Vec<Reading<'_>>) -> Vec<(UrlId, Verdict)> {
    batch.par_drain(..).filter_map(|it| Some((it.candidate.page.id, judge(terms, &it)?))).collect()
}

/// A quick test that a text may have a phrase. A word that the site also has with accents may be
/// any word in it. There is none for other scripts, which a text can spell in too many ways.
fn pattern(terms: &Terms, phrase: &[usize]) -> Option<Regex> {
    let word = |&at: &usize| {
        let term = &terms.terms[at];
        let mut spellings = term.found.iter().filter(|it| it.form.likeness.is_same_word());
        let is_plain = term.word.is_ascii() && spellings.all(|it| it.text.is_ascii());
        match is_plain {
            true => Some(regex::escape(&format!("{}{}", term.word, term.suffix))),
            false => fold(&term.word).is_ascii().then(|| "[^ \n]+".to_owned()),
        }
    };
    let words: Vec<String> = phrase.iter().map(word).collect::<Option<_>>()?;
    RegexBuilder::new(&words.join("[^a-z0-9\n]+"))
        .case_insensitive(true)
        .unicode(false)
        .build()
        .ok()
}
