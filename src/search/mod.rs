//! Finds the pages that match a query, and ranks them.

mod best;
mod bm25;
mod matcher;
mod relevance;
mod results;
mod snippet;
mod syntax;
mod vocabulary;

use hashbrown::HashMap;
use rusqlite::Connection;

use self::matcher::Matcher;
use self::results::SearchedQuery;
pub use self::results::{Hit, Mended, Results};
use crate::Database;
use crate::Error;
use crate::page::words;
use crate::store::UrlId;
use crate::store::search::pages::{self, Listing};

/// [`Rank::Best`] looks for this many hits unless the caller gives a number.
const DEFAULT_HITS: usize = 100;
/// It always looks for at least this many, so that asking for one hit does not change which is first.
const MIN_HITS: usize = 10;
/// Each word that the site lacks costs a pass over its vocabulary. Once nothing can match, this
/// many are enough to suggest spellings for.
const MOST_UNKNOWN: usize = 3;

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
    /// For plain words and questions: see [`Database::search_best`].
    Best,
}

impl Rank {
    pub(crate) const ALL: [Self; 5] =
        [Self::Freq, Self::Links, Self::PageRank, Self::Relevance, Self::Best];

    /// As `--rank` spells it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Freq => "freq",
            Self::Links => "links",
            Self::PageRank => "pagerank",
            Self::Relevance => "relevance",
            Self::Best => "best",
        }
    }

    /// The heading of its score.
    pub(crate) fn column(self) -> &'static str {
        match self {
            Self::Freq => "Freq",
            Self::Links => "Rank",
            Self::PageRank => "PageRank",
            Self::Relevance | Self::Best => "Score",
        }
    }
}

/// How often a term occurs on each page that has it.
type Postings = HashMap<UrlId, u64>;

impl Database {
    /// Finds the pages that have every word of the query. It may also use `a OR b`, `NOT word`,
    /// `prefix*` and `"a phrase"`. With [`Rank::Best`] it is [`Self::search_best`] for 100 hits.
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
        if rank == Rank::Best {
            return self.search_best(query, DEFAULT_HITS);
        }
        let query = syntax::parse(query)?;
        self.read(|connection| {
            let (mut terms, mut postings) = (Vec::new(), Vec::new());
            let mut pages: Option<Postings> = None;
            for alternatives in &query.required {
                let unknown = terms.iter().flat_map(Matcher::unknown_words).count();
                if unknown >= MOST_UNKNOWN && pages.as_ref().is_some_and(Postings::is_empty) {
                    break;
                }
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
            let mut ruled_out = Vec::new();
            for term in &query.forbidden {
                let found = Matcher::new(connection, term)?.postings(connection)?;
                let count = pages.extract_if(|page, _| found.contains_key(page)).count();
                ruled_out.push((term.spelling(), count));
            }

            let mut hits = hits(connection, pages, rank)?;
            if rank == Rank::Relevance {
                relevance::score(connection, &mut hits, &terms, &postings)?;
            }
            let unknown = terms.iter().flat_map(Matcher::unknown_words).filter(|_| hits.is_empty());
            let unknown: Vec<&str> = unknown.take(MOST_UNKNOWN).collect();
            let suggestions = vocabulary::near_spellings(connection, &unknown)?;
            Ok(Results {
                suggestions,
                ruled_out,
                ..Results::new(hits, SearchedQuery::Exact(terms))
            })
        })
    }

    /// Finds the pages that best answer plain words or a question, and the section of each that does.
    /// No word is required, other forms of a word count, and one that the site lacks is corrected.
    /// Only `"a phrase"` is an operator.
    ///
    /// On a large site only the likeliest pages are read: enough for `wanted` hits, and often more.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("web.db");
    /// # crawlite::crawl(&path, &["sample_site"], &Default::default())?;
    /// let results = crawlite::Database::open(&path)?.search_best("where is Chicgao?", 10)?;
    /// assert_eq!(results.hits[0].url, "four.html");
    /// assert_eq!(results.mended[0].meant, "chicago");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn search_best(&self, query: &str, wanted: usize) -> Result<Results, Error> {
        let parsed = best::parse(query)?;
        self.read(|connection| best::search(connection, &parsed, wanted.max(MIN_HITS)))
    }

    /// A line of a hit's text, from around its best match.
    pub fn snippet(&self, results: &Results, hit: &Hit) -> Result<String, Error> {
        let SearchedQuery::Exact(terms) = &results.query else {
            return Ok(hit.snippet.clone().unwrap_or_default());
        };
        let text = self.read(|connection| pages::text(connection, hit.id))?.unwrap_or_default();
        Ok(snippet::best(&text, hit.title.as_deref(), terms))
    }

    /// Whether a query is just one word, and the site has it.
    pub(crate) fn is_known_word(&self, query: &str) -> Result<bool, Error> {
        let [word] = &words::split(query)[..] else { return Ok(false) };
        let is_known = |connection: &Connection| {
            Ok(!crate::store::search::words::find(connection, word, false)?.is_empty())
        };
        Ok(query.chars().all(words::is_word_char) && self.read(is_known)?)
    }

    /// The site's other spellings of a word, which a search for it finds too.
    pub(crate) fn other_spellings(&self, word: &str) -> Result<Vec<String>, Error> {
        let forms = self.read(|connection| vocabulary::forms(connection, word, false))?;
        Ok(forms.into_iter().map(|(_, form)| form).filter(|form| form != word).collect())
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
            Rank::Freq | Rank::Relevance | Rank::Best => freq as f64,
        };
        Ok(Hit { url, title, score, section: None, fragment: None, snippet: None, id })
    };
    pages.into_iter().map(hit).collect()
}
