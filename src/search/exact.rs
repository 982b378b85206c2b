//! The ranks that take the query language of [`syntax`], and find every page that matches.

use hashbrown::HashMap;

use super::corpus::{Corpus, PageId, Postings};
use super::matcher::Matcher;
use super::results::SearchedQuery;
use super::{Hit, Rank, Results, relevance, syntax, vocabulary};
use crate::Error;
use crate::store::search::pages;

/// Each word that the site lacks costs a pass over its vocabulary. Once nothing can match, this
/// many are enough to suggest spellings for.
const MOST_UNKNOWN: usize = 3;

pub(super) fn search(corpus: &Corpus<'_>, query: &str, rank: Rank) -> Result<Results, Error> {
    let query = syntax::parse(query)?;
    let (mut terms, mut postings) = (Vec::new(), Vec::new());
    let mut pages: Option<Postings> = None;
    for alternatives in &query.required {
        let unknown = terms.iter().flat_map(Matcher::unknown_words).count();
        if unknown >= MOST_UNKNOWN && pages.as_ref().is_some_and(Postings::is_empty) {
            break;
        }
        let mut any = Postings::new();
        for term in alternatives {
            let term = Matcher::new(corpus, term)?;
            let found = term.postings(corpus)?;
            found.iter().for_each(|(&page, freq)| *any.entry(page).or_default() += freq);
            terms.push(term);
            postings.push(found);
        }
        if let Some(before) = pages {
            any.retain(|page, freq| before.get(page).inspect(|more| *freq += **more).is_some());
        }
        pages = Some(any);
    }
    let mut pages = pages.unwrap_or_default();
    pages.retain(|&page, _| corpus.may_be_hit(page));
    let mut ruled_out = Vec::new();
    for term in &query.forbidden {
        let found = Matcher::new(corpus, term)?.postings(corpus)?;
        let count = pages.extract_if(|page, _| found.contains_key(page)).count();
        ruled_out.push((term.spelling(), count));
    }

    let mut hits = hits(corpus, pages, rank)?;
    if rank == Rank::Relevance {
        relevance::score(corpus, &mut hits, &terms, &postings)?;
    }
    let unknown = terms.iter().flat_map(Matcher::unknown_words).filter(|_| hits.is_empty());
    let unknown: Vec<&str> = unknown.take(MOST_UNKNOWN).collect();
    let suggestions = vocabulary::near_spellings(corpus, &unknown)?;
    Ok(Results { suggestions, ruled_out, ..Results::new(hits, SearchedQuery::Exact(terms)) })
}

fn hits(corpus: &Corpus<'_>, pages: Postings, rank: Rank) -> Result<Vec<Hit>, Error> {
    let links = corpus.read_each(|connection, crawl| {
        let of_crawl = pages.keys().filter(|page| page.crawl == crawl).map(|page| page.id);
        match rank {
            Rank::Links => pages::incoming_links(connection, of_crawl),
            _ => Ok(HashMap::new()),
        }
    })?;
    let shares = if rank == Rank::PageRank { shares_of_pages(corpus)? } else { Vec::new() };
    // In the order of the tables, so that each of their pages is read once.
    let mut pages: Vec<_> = pages.into_iter().collect();
    pages.sort_unstable();
    let hit = |(page, freq): (PageId, u64)| {
        let listing = corpus.read(page, pages::listing)?;
        let score = match rank {
            Rank::Links => links[page.crawl].get(&page.id).copied().unwrap_or(0.0),
            Rank::PageRank => listing.pagerank * shares[page.crawl],
            Rank::Freq | Rank::Relevance | Rank::Best => freq as f64,
        };
        Ok(Hit::new(page, listing, score))
    };
    pages.into_iter().map(hit).collect()
}

/// Returns each crawl's share of all pages. The PageRanks of a crawl add up to 1 whatever its size,
/// so without this factor a small site's pages would all come first.
fn shares_of_pages(corpus: &Corpus<'_>) -> Result<Vec<f64>, Error> {
    let sizes = corpus.read_each(|connection, _| pages::count_and_total_length(connection))?;
    let total: f64 = sizes.iter().map(|(pages, _)| pages).sum();
    Ok(sizes.iter().map(|(pages, _)| pages / total.max(1.0)).collect())
}
