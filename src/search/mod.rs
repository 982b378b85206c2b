//! Finds the pages that match a query, and ranks them.

mod best;
mod bm25;
mod corpus;
mod exact;
mod matcher;
mod prefix;
mod relevance;
mod results;
mod snippet;
mod syntax;
mod vocabulary;

use self::corpus::Corpus;
use self::results::SearchedQuery;
pub use self::results::{Hit, Mended, Results};
use crate::page::words;
use crate::query::Crawls;
use crate::store::search::pages;
use crate::{Database, Error};

/// [`Rank::Best`] looks for this many hits unless the caller gives a number.
const DEFAULT_HITS: usize = 100;
/// It always looks for at least this many, so that asking for one hit does not change which is first.
const MIN_HITS: usize = 10;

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

    /// The rank of this name, in any letter case.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|rank| rank.name().eq_ignore_ascii_case(name))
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
        search(&Corpus::new([self])?, query, rank, DEFAULT_HITS)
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
        search(&Corpus::new([self])?, query, Rank::Best, wanted)
    }

    /// A line of a hit's text, from around its best match.
    pub fn snippet(&self, results: &Results, hit: &Hit) -> Result<String, Error> {
        let SearchedQuery::Exact(terms) = &results.query else {
            return Ok(hit.snippet.clone().unwrap_or_default());
        };
        let text = self.read(|connection| pages::text(connection, hit.id))?.unwrap_or_default();
        Ok(snippet::best(&text, hit.title.as_deref(), terms))
    }

    /// Results without hits, for their [`Results::highlights`] alone.
    pub(crate) fn search_for_highlights(&self, query: &str, rank: Rank) -> Result<Results, Error> {
        search(&Corpus::new([self])?.without_hits(), query, rank, 0)
    }

    /// The site's other spellings of a word, which a search for it finds too.
    pub(crate) fn other_spellings(&self, word: &str) -> Result<Vec<String>, Error> {
        let forms = vocabulary::forms(&Corpus::new([self])?, word, false)?;
        Ok(forms.into_iter().filter(|form| form != word).collect())
    }
}

impl Crawls {
    /// Searches all the crawls as one site. `wanted` is how many hits [`Rank::Best`] has to look
    /// for; the other ranks give all. `within` is a prefix of the addresses to keep.
    pub(crate) fn search(
        &self,
        query: &str,
        rank: Rank,
        wanted: usize,
        within: Option<&str>,
    ) -> Result<Results, Error> {
        search(&self.corpus()?.within(within)?, query, rank, wanted)
    }

    /// A line of a hit's text, from around its best match.
    pub(crate) fn snippet(&self, results: &Results, hit: &Hit) -> Result<String, Error> {
        self.all()[hit.crawl].database.snippet(results, hit)
    }

    /// Fails as a search would if no page's address begins with `within`.
    pub(crate) fn check_prefix(&self, within: Option<&str>) -> Result<(), Error> {
        self.corpus()?.within(within).map(drop)
    }

    /// The rank for a query when the user has chosen none. Several plain words get `best`. Someone
    /// who is typing at the prompt gets it for everything but a single word that the site has.
    pub(crate) fn default_rank(&self, query: &str, is_typed: bool) -> Result<Rank, Error> {
        let is_best = match is_typed {
            true => !self.is_known_word(query)?,
            false => syntax::is_several_plain_words(query),
        };
        Ok(if is_best { Rank::Best } else { Rank::Freq })
    }

    fn is_known_word(&self, query: &str) -> Result<bool, Error> {
        let [word] = &words::split(query)[..] else { return Ok(false) };
        Ok(query.chars().all(words::is_word_char) && vocabulary::has(&self.corpus()?, word)?)
    }

    /// The sites' commonest words that begin with `prefix`.
    pub(crate) fn complete_word(&self, prefix: &str) -> Result<Vec<String>, Error> {
        vocabulary::completions(&self.corpus()?, &prefix.to_lowercase())
    }

    fn corpus(&self) -> Result<Corpus<'_>, Error> {
        Corpus::new(self.all().iter().map(|crawl| &crawl.database))
    }
}

fn search(corpus: &Corpus<'_>, query: &str, rank: Rank, wanted: usize) -> Result<Results, Error> {
    match rank {
        Rank::Best => best::search(corpus, query, wanted.max(MIN_HITS)),
        _ => exact::search(corpus, query, rank),
    }
}
