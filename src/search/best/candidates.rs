//! Orders the pages that may answer by what the word index, their titles and their links say.

use hashbrown::HashMap;
use rusqlite::Connection;

use super::formula::{self, Likeness, Names};
use super::language::Languages;
use super::terms::{Found, Term, Terms};
use crate::store::UrlId;
use crate::store::search::pages::Summary;
use crate::store::search::words::{WordId, page_counts};

/// Past this many rows of the index, a long query's commonest words pick no more candidates.
const MOST_ROWS: u64 = 100_000;
/// A word that fewer pages have is also looked for in pieces, on at most this many.
const PAGES_WITH_PIECES: usize = 20;
/// What having its pieces counts for, as a share of an occurrence.
const PIECES: f64 = 0.25;

/// A page that is worth reading.
pub(super) struct Candidate<'a> {
    pub(super) page: &'a Summary,
    pub(super) languages: Languages,
    /// Its length, as a multiple of the average page's.
    pub(super) length: f64,
    pub(super) called: Called,
    /// A guess at its score. The index, which counts menus too, stands in for text and section.
    pub(super) estimate: f64,
}

/// What a page's title and the links to it have of the query.
#[derive(Default)]
pub(super) struct Called {
    pub(super) names: Names,
    /// Whether one has a word that counts.
    pub(super) has_word: bool,
    /// Which of the query's phrases they have.
    pub(super) phrases: Vec<usize>,
}

/// The likeliest first.
pub(super) fn candidates<'a>(
    connection: &Connection,
    terms: &Terms,
    pages: &'a [Summary],
    languages: &[Languages],
) -> rusqlite::Result<Vec<Candidate<'a>>> {
    let counts = counts(connection, terms)?;
    let words: f64 = pages.iter().map(|page| page.words).sum();
    let average = (words / pages.len() as f64).max(1.0);

    let candidate = |(page, &languages): (&'a Summary, &Languages)| {
        let length = page.words / average;
        let called = called(terms, page, languages);
        let mut text = 0.0;
        for (term, counts) in &counts {
            match counts.get(&page.id) {
                Some(&count) => text += formula::bm25(terms.terms[*term].weight, count, length),
                None if called.lacking(&terms.phrases).any(|it| it.contains(term)) => return None,
                None => {}
            }
        }
        let estimate = 2.0 * text + called.names.score();
        (text > 0.0 || called.has_word).then_some(Candidate {
            page,
            languages,
            length,
            called,
            estimate,
        })
    };
    let mut candidates: Vec<_> = pages.iter().zip(languages).filter_map(candidate).collect();
    candidates.sort_by(|a, b| b.estimate.total_cmp(&a.estimate));
    Ok(candidates)
}

/// For each term that is looked up, how often each page has it.
fn counts(
    connection: &Connection,
    terms: &Terms,
) -> rusqlite::Result<Vec<(usize, HashMap<UrlId, f64>)>> {
    let mut rarest_first: Vec<_> = terms.terms.iter().enumerate().collect();
    rarest_first.sort_by(|a, b| b.1.weight.total_cmp(&a.1.weight));
    let (mut all, mut rows) = (Vec::new(), 0);
    for (at, term) in rarest_first {
        let is_in_phrase = terms.phrases.iter().any(|phrase| phrase.contains(&at));
        if rows < MOST_ROWS && (is_in_phrase || !term.is_minor) {
            rows += term.found.iter().map(|it| u64::from(it.pages)).sum::<u64>();
            all.push((at, counts_of(connection, term)?));
        }
    }
    Ok(all)
}

fn counts_of(connection: &Connection, term: &Term) -> rusqlite::Result<HashMap<UrlId, f64>> {
    let mut by_likeness: Vec<&Found> = term.found.iter().collect();
    by_likeness.sort_by_key(|it| it.form.likeness);
    let mut counts: HashMap<UrlId, f64> = HashMap::new();
    for words in by_likeness.chunk_by(|a, b| a.form.likeness == b.form.likeness) {
        let likeness: Likeness = words[0].form.likeness;
        let ids: Vec<WordId> = words.iter().map(|it| it.id).collect();
        for (page, count) in page_counts(connection, &ids)? {
            *counts.entry(page).or_default() += count as f64 * likeness.strength();
        }
    }
    if let [heads, tails] = &term.pieces
        && counts.len() < PAGES_WITH_PIECES
        && !(heads.is_empty() || tails.is_empty())
    {
        let (heads, tails) = (page_counts(connection, heads)?, page_counts(connection, tails)?);
        let both =
            heads.iter().filter_map(|(page, count)| Some((*tails.get(page)?.min(count), *page)));
        let mut both: Vec<_> = both.collect();
        both.sort_unstable();
        for &(_, page) in both.iter().rev().take(PAGES_WITH_PIECES) {
            counts.entry(page).or_insert(PIECES);
        }
    }
    Ok(counts)
}

fn called(terms: &Terms, page: &Summary, languages: Languages) -> Called {
    let mut called = Called::default();
    // The title has no count of links.
    let links = page.link_texts.iter().map(|(text, links)| (text, Some(links)));
    for (text, links) in page.title.as_deref().map(|title| (title, None)).into_iter().chain(links) {
        let matches = terms.find(text, languages);
        if matches.found.is_empty() {
            continue;
        }
        let (naming, names) = (terms.naming(&matches), &mut called.names);
        if let Some(links) = links {
            names.best_link = names.best_link.max(naming);
            names.links.add(naming, links);
        } else {
            (names.title_has, names.title) = (terms.share_in(&matches.found), naming);
        }
        called.has_word |= terms.has_major(&matches);
        let has_phrase = |&at: &usize| !matches.phrase(&terms.phrases[at], text).is_empty();
        called.phrases.extend((0..terms.phrases.len()).filter(has_phrase));
    }
    called
}

impl Called {
    /// Of something for each of the query's phrases, those for the phrases that the text must have.
    pub(super) fn lacking<'a, T>(&self, each: &'a [T]) -> impl Iterator<Item = &'a T> {
        each.iter().enumerate().filter(|(at, _)| !self.phrases.contains(at)).map(|(_, it)| it)
    }
}
