//! `--rank best`: search for people who type what they mean.
//!
//! It stores nothing of its own. `terms` finds the forms of the query's words in the site's
//! vocabulary, `candidates` orders the pages by the word index, and `reading` has `judge` score the
//! likeliest from their stored text, by `formula`.

mod candidates;
mod citations;
mod fold;
mod formula;
mod judge;
mod language;
mod matches;
mod measures;
mod passages;
mod question;
mod reading;
mod spelling;
mod terms;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rusqlite::Connection;

use self::language::Languages;
pub(super) use self::question::{Question, parse};
pub(super) use self::terms::Terms;
use super::{Hit, Results, Sought};
use crate::store::search::pages::{self, Listing};
use crate::store::search::words::Vocabulary;

/// What an anchor's name cannot hold as the fragment of an address.
const ESCAPED_IN_FRAGMENT: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'%').add(b'#');

pub(super) fn search(
    connection: &Connection,
    question: &Question,
    wanted: usize,
) -> rusqlite::Result<Results> {
    let (vocabulary, pages) = (Vocabulary::read(connection)?, pages::summaries(connection)?);
    let mut guessed = None;
    let languages = pages.iter().map(|page| match page.lang.as_deref() {
        Some(tag) if !tag.is_empty() => Languages::declared(tag),
        _ => *guessed.get_or_insert_with(|| Languages::guessed(&vocabulary)),
    });
    let languages: Vec<Languages> = languages.collect();
    let all = languages.iter().fold(Languages::default(), |all, &more| all.with(more));

    let (terms, mended) = Terms::new(&question.words, &vocabulary, all, pages.len());
    let candidates = candidates::candidates(connection, &terms, &pages, &languages)?;
    let (verdicts, unread) = reading::verdicts(connection, &terms, &candidates, wanted)?;

    let mut hits = Vec::new();
    for (id, verdict) in verdicts {
        let Listing { url, title, .. } = pages::listing(connection, id)?;
        // Rounded, so that equal pages tie and are ordered by address.
        let score = (verdict.score * 1e6).round() / 1e6;
        let fragment =
            verdict.anchor.map(|it| utf8_percent_encode(&it, ESCAPED_IN_FRAGMENT).to_string());
        let (section, snippet) = (verdict.heading, Some(verdict.snippet));
        hits.push(Hit { url, score, title, section, fragment, snippet, id });
    }
    let is_shortened = question.is_shortened;
    let wanted_for_all = reading::wanted_for_all(&candidates);
    let results = Results::new(hits, Sought::Best(terms));
    Ok(Results { mended, unread, wanted_for_all, is_shortened, ..results })
}
