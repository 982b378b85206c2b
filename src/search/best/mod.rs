//! `--rank best`: answers plain words or a question with the best pages, and a section of each.
//!
//! It has no index of its own. The crawl's word index knows how often a page has a word, but not
//! where. So that index picks the candidates, and their stored text decides the ranking.
//! The query `how to add a colunm` goes through these steps:
//!
//! 1. [`parse`](mod@parse) splits it into words, and notes any quoted phrases.
//! 2. [`weighted_query`] makes a term of each distinct word. [`expansion`] finds the site's words
//!    that match each term, such as `adding` and `add_user` for `add`. Nothing matches `colunm`,
//!    so [`spelling`] corrects it to `column`. Rare terms get high weights, and the stop words
//!    `how`, `to` and `a` get low ones.
//! 3. [`candidates`] estimates each page's score from the terms' postings, the page's title and
//!    the texts of the links to it.
//! 4. [`rescore`] loads the candidates' texts, best estimate first, until its budget is spent.
//! 5. [`scorer`] cuts each text into [`passages`], finds the terms in them
//!    ([`matches`](mod@matches)) and measures how well each passage fits ([`features`]).
//!    [`formula`] adds that up to a score. The best passage, "Adding a Column", gives the hit its
//!    section and its snippet.

mod candidates;
mod expansion;
mod features;
mod fold;
mod formula;
mod language;
mod matches;
mod parse;
mod passages;
mod rescore;
mod scorer;
mod section_links;
mod spelling;
mod weighted_query;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rusqlite::Connection;

use self::language::Languages;
pub(super) use self::parse::{ParsedQuery, parse};
use self::rescore::Rescored;
use self::scorer::ScoredPage;
pub(super) use self::weighted_query::WeightedQuery;
use super::{Hit, Results, SearchedQuery, bm25};
use crate::store::search::pages::{self, Listing, Summary};
use crate::store::search::words::Vocabulary;

/// The characters that must be percent-encoded when an anchor's name becomes a URL's fragment.
const ESCAPED_IN_FRAGMENT: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'%').add(b'#');

pub(super) fn search(
    connection: &Connection,
    parsed: &ParsedQuery,
    wanted_hits: usize,
) -> rusqlite::Result<Results> {
    let vocabulary = Vocabulary::read(connection)?;
    let pages = pages::summaries(connection)?;
    let page_languages = page_languages(&pages, &vocabulary);
    let site_languages =
        page_languages.iter().copied().fold(Languages::default(), Languages::union);

    let (query, corrections) =
        WeightedQuery::new(&parsed.words, &vocabulary, site_languages, pages.len());
    let candidates = candidates::find(connection, &query, &pages, &page_languages)?;
    let Rescored { scored, unread } =
        rescore::rescore(connection, &query, &candidates, wanted_hits)?;

    let hits = scored.into_iter().map(|page| hit(connection, page)).collect::<Result<_, _>>()?;
    Ok(Results {
        mended: corrections,
        unread,
        wanted_for_all: rescore::hits_to_read_all(&candidates),
        is_shortened: parsed.is_shortened,
        ..Results::new(hits, SearchedQuery::Best(query))
    })
}

/// Returns the languages of each page. The pages that declare none share one guess.
fn page_languages(pages: &[Summary], vocabulary: &Vocabulary) -> Vec<Languages> {
    let mut guess = None;
    let languages = pages.iter().map(|page| match page.lang.as_deref() {
        Some(tag) if !tag.is_empty() => Languages::from_tag(tag),
        _ => *guess.get_or_insert_with(|| Languages::guess(vocabulary)),
    });
    languages.collect()
}

fn hit(connection: &Connection, page: ScoredPage) -> rusqlite::Result<Hit> {
    let Listing { url, title, .. } = pages::listing(connection, page.id)?;
    let escape = |anchor: String| utf8_percent_encode(&anchor, ESCAPED_IN_FRAGMENT).to_string();
    Ok(Hit {
        url,
        score: bm25::round_score(page.score),
        title,
        section: page.heading,
        fragment: page.anchor.map(escape),
        snippet: Some(page.snippet),
        id: page.id,
    })
}
