//! Finds the pages that match a query, and ranks them.

mod matcher;
mod relevance;
mod snippet;
mod syntax;
mod vocabulary;

use std::ops::Range;

use hashbrown::HashMap;
use rusqlite::Connection;

use self::matcher::Matcher;
use super::Database;
use crate::Error;
use crate::store::UrlId;
use crate::store::search::pages::{self, Listing};

/// What to order the matching pages by.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rank {
    /// How often the words occur on the page.
    #[default]
    Freq,
    /// How many pages link to it.
    Links,
    /// Its PageRank.
    PageRank,
    /// BM25 over its text, its title and the texts of the links to it.
    Relevance,
}

impl Rank {
    pub(crate) const ALL: [Self; 4] = [Self::Freq, Self::Links, Self::PageRank, Self::Relevance];

    /// As `--rank` spells it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Freq => "freq",
            Self::Links => "links",
            Self::PageRank => "pagerank",
            Self::Relevance => "relevance",
        }
    }

    /// The heading of its score.
    pub(crate) fn column(self) -> &'static str {
        match self {
            Self::Freq => "Freq",
            Self::Links => "Rank",
            Self::PageRank => "PageRank",
            Self::Relevance => "Score",
        }
    }
}

/// A page that matches.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Hit {
    /// Its `Url` in the tables.
    pub url: String,
    /// Its score by the chosen [`Rank`].
    pub score: f64,
    /// Its title, if it has one.
    pub title: Option<String>,
    id: UrlId,
}

/// The answer to a search.
#[derive(Debug)]
#[non_exhaustive]
pub struct Results {
    /// Every matching page, best first.
    pub hits: Vec<Hit>,
    /// If nothing matches: the site's words that are spelt nearly like those it lacks.
    pub suggestions: Vec<String>,
    terms: Vec<Matcher>,
}

impl Results {
    /// The stretches of a text that match the query, in order and without overlap.
    pub fn highlights(&self, text: &str) -> Vec<Range<usize>> {
        let mut merged: Vec<Range<usize>> = Vec::new();
        for (span, _term) in matcher::find_all(&self.terms, text) {
            match merged.last_mut() {
                Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                _ => merged.push(span),
            }
        }
        merged
    }
}

/// How often a term occurs on each page that has it.
type Postings = HashMap<UrlId, u64>;

impl Database {
    /// Finds the pages that have every word of the query. It may also use `a OR b`, `NOT word`,
    /// `prefix*` and `"a phrase"`.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("web.db");
    /// # crawlite::crawl(&path, &["sample_site"], &Default::default())?;
    /// let results = crawlite::Database::open(&path)?.search("Paris", crawlite::Rank::Freq)?;
    /// assert_eq!((results.hits[0].url.as_str(), results.hits[0].score), ("one.html", 5.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn search(&self, query: &str, rank: Rank) -> Result<Results, Error> {
        let query = syntax::parse(query)?;
        self.read(|connection| {
            let (mut terms, mut postings) = (Vec::new(), Vec::new());
            let mut pages: Option<Postings> = None;
            for alternatives in &query.required {
                let mut any = Postings::new();
                for term in alternatives {
                    let term = Matcher::new(connection, term)?;
                    let found = term.postings(connection)?;
                    found.iter().for_each(|(&page, freq)| *any.entry(page).or_default() += freq);
                    terms.push(term);
                    postings.push(found);
                }
                if let Some(before) = pages {
                    any.retain(|page, freq| {
                        before.get(page).inspect(|more| *freq += **more).is_some()
                    });
                }
                pages = Some(any);
            }
            let mut pages = pages.unwrap_or_default();
            for term in &query.forbidden {
                let found = Matcher::new(connection, term)?.postings(connection)?;
                pages.retain(|page, _| !found.contains_key(page));
            }

            let mut hits = hits(connection, pages, rank)?;
            if rank == Rank::Relevance {
                relevance::score(connection, &mut hits, &terms, &postings)?;
            }
            hits.sort_unstable_by(|a, b| {
                b.score.total_cmp(&a.score).then_with(|| a.url.cmp(&b.url))
            });
            let unknown = terms.iter().flat_map(Matcher::unknown_words).filter(|_| hits.is_empty());
            let suggestions = vocabulary::near_spellings(connection, &unknown.collect::<Vec<_>>())?;
            Ok(Results { hits, suggestions, terms })
        })
    }

    /// A line of a hit's text, from around its best match.
    pub fn snippet(&self, results: &Results, hit: &Hit) -> Result<String, Error> {
        let text = self.read(|connection| pages::text(connection, hit.id))?.unwrap_or_default();
        Ok(snippet::best(&text, hit.title.as_deref(), &results.terms))
    }

    /// The site's commonest words that begin with `prefix`.
    pub(crate) fn complete_word(&self, prefix: &str) -> Result<Vec<String>, Error> {
        self.read(|connection| vocabulary::completions(connection, &prefix.to_lowercase()))
    }
}

fn hits(connection: &Connection, pages: Postings, rank: Rank) -> rusqlite::Result<Vec<Hit>> {
    let links = match rank {
        Rank::Links => pages::incoming_links(connection, pages.keys().copied())?,
        _ => HashMap::new(),
    };
    // In the order of the tables, so that each of their pages is read once.
    let mut pages: Vec<_> = pages.into_iter().collect();
    pages.sort_unstable();
    let hit = |(id, freq): (UrlId, u64)| {
        let Listing { url, title, pagerank } = pages::listing(connection, id)?;
        let score = match rank {
            Rank::Links => links.get(&id).copied().unwrap_or(0.0),
            Rank::PageRank => pagerank,
            Rank::Freq | Rank::Relevance => freq as f64,
        };
        Ok(Hit { url, title, score, id })
    };
    pages.into_iter().map(hit).collect()
}
