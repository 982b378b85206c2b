//! The crawls of one search. They are ranked as if they were one site: a word's rarity, the average
//! page and the vocabulary come from all of them, so that their pages' scores can be compared.

use hashbrown::{HashMap, HashSet};
use rusqlite::{Connection, Transaction};

use crate::store::UrlId;
use crate::store::search::words::{self, Vocabulary};
use crate::{Database, Error};

/// A page of a [`Corpus`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PageId {
    /// The position of its crawl.
    pub(super) crawl: usize,
    pub(super) id: UrlId,
}

/// How often a term occurs on each page that has it.
pub(super) type Postings = HashMap<PageId, u64>;

pub(super) struct Corpus<'a> {
    databases: Vec<&'a Database>,
    /// The only pages that may be hits, if the search is limited to part of a site.
    part: Option<HashSet<PageId>>,
    /// These keep each file in one state throughout, even while it is being crawled.
    _snapshots: Vec<Transaction<'a>>,
}

impl<'a> Corpus<'a> {
    pub(super) fn new(databases: impl IntoIterator<Item = &'a Database>) -> Result<Self, Error> {
        let databases = Vec::from_iter(databases);
        let without_snapshot =
            databases.iter().filter(|database| database.connection().is_autocommit());
        let snapshots = without_snapshot.map(|database| database.snapshot());
        Ok(Self { _snapshots: snapshots.collect::<Result<_, _>>()?, databases, part: None })
    }

    pub(super) fn databases(&self) -> &[&'a Database] {
        &self.databases
    }

    /// Limits the hits to these pages. Their scores stay the same.
    pub(super) fn limited_to(self, part: HashSet<PageId>) -> Self {
        Self { part: Some(part), ..self }
    }

    /// No page may be a hit, so none is ranked.
    pub(super) fn without_hits(self) -> Self {
        self.limited_to(HashSet::new())
    }

    pub(super) fn may_be_hit(&self, page: PageId) -> bool {
        self.part.as_ref().is_none_or(|part| part.contains(&page))
    }

    /// Reads from the crawl that has a page.
    pub(super) fn read<T>(
        &self,
        page: PageId,
        work: impl FnOnce(&Connection, UrlId) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        self.databases[page.crawl].read(|connection| work(connection, page.id))
    }

    /// Reads from every crawl in turn. `work` is also given the crawl's position.
    pub(super) fn read_each<T>(
        &self,
        mut work: impl FnMut(&Connection, usize) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Error> {
        let databases = self.databases.iter().enumerate();
        databases
            .map(|(crawl, database)| database.read(|connection| work(connection, crawl)))
            .collect()
    }

    /// Returns the pages that have any of the words, with the sum of their counts.
    pub(super) fn postings(&self, words: &[impl AsRef<str>]) -> Result<Postings, Error> {
        let mut postings = Postings::new();
        self.read_each(|connection, crawl| {
            words::for_each_posting(connection, words, |id, count| {
                *postings.entry(PageId { crawl, id }).or_default() += count;
            })
        })?;
        Ok(postings)
    }

    pub(super) fn vocabulary(&self) -> Result<Vocabulary, Error> {
        self.read_each(|connection, _| Vocabulary::read(connection)).map(Vocabulary::merge)
    }
}
