//! `--rank best`: answers plain words or a question with the best pages, and a section of each.
//!
//! It has no index of its own. The crawl's word index knows how often a page has a word, but not
//! where. So that index picks the candidates, and their stored text decides the ranking.
//! The query `how to add a colunm` goes through these steps:
//!
//! 1. [`parse`](mod@parse) splits it into words, and notes any quoted phrases.
//! 2. [`weighted_query`] makes a [`term`] of each distinct word. [`expansion`] finds the site's words
//!    that match each term, such as `adding` and `add_user` for `add`. Nothing matches `colunm`,
//!    so [`spelling`] corrects it to `column`. Rare terms get high weights, and the stop words
//!    `how`, `to` and `a` get low ones. [`hidden`] finds the pages that may have a term where the
//!    index cannot see it, as in `addColumn`.
//! 3. [`pages`] makes one page of its copies. [`candidates`] estimates each page's score from the
//!    terms' postings, the page's title and the texts of the links to it.
//! 4. [`rescore`] loads the candidates' texts, best estimate first, until its budget is spent.
//!    It skips an [`error_page`].
//! 5. [`scorer`] cuts each text into [`passages`] at its [`sections`], finds the terms in them
//!    ([`matches`](mod@matches)) and measures how well each passage fits ([`features`]).
//!    [`formula`] adds that up to a score. The best passage, "Adding a Column", gives the hit its
//!    section and its snippet ([`excerpt`]).

mod camel_case;
mod candidates;
mod error_page;
mod excerpt;
mod expansion;
mod features;
mod fold;
mod formula;
mod hidden;
mod language;
mod matches;
mod pages;
mod parse;
mod passages;
mod rescore;
mod rules;
mod scorer;
mod section_links;
mod sections;
mod spelling;
mod term;
mod weighted_query;

use self::language::Languages;
use self::rescore::Rescored;
use self::scorer::ScoredPage;
pub(super) use self::weighted_query::WeightedQuery;
use super::corpus::Corpus;
use super::{Hit, Results, SearchedQuery, bm25};
use crate::Error;
use crate::page::fragment;
use crate::store::search::pages::listing;
use crate::store::search::words::Vocabulary;

pub(super) fn search(
    corpus: &Corpus<'_>,
    query: &str,
    wanted_hits: usize,
) -> Result<Results, Error> {
    let parsed = parse::parse(query)?;
    let vocabularies = corpus.read_each(|connection, _| Vocabulary::read(connection))?;
    let pages = pages::read(corpus, &vocabularies)?;
    let vocabulary = Vocabulary::merge(vocabularies);
    let languages =
        pages.iter().map(|page| page.languages).fold(Languages::default(), Languages::union);

    let (query, corrections) =
        WeightedQuery::new(corpus, &parsed.words, &vocabulary, languages, pages.len())?;
    let average_length = pages::average_length(&pages);
    let pages = pages::possible_hits(corpus, pages)?;
    let candidates = candidates::find(corpus, &query, &pages, average_length)?;
    let Rescored { scored, unread } = rescore::rescore(corpus, &query, &candidates, wanted_hits)?;

    let hits = scored.into_iter().map(|page| hit(corpus, page)).collect::<Result<_, _>>()?;
    Ok(Results {
        mended: corrections,
        unread,
        wanted_for_all: rescore::hits_to_read_all(&candidates),
        is_shortened: parsed.is_shortened,
        ..Results::new(hits, SearchedQuery::Best(query))
    })
}

fn hit(corpus: &Corpus<'_>, page: ScoredPage) -> Result<Hit, Error> {
    Ok(Hit {
        section: page.heading,
        fragment: page.anchor.as_deref().map(fragment::encode),
        passage: page.extent,
        snippet: Some(page.snippet),
        ..Hit::new(page.id, corpus.read(page.id, listing)?, bm25::round_score(page.score))
    })
}
