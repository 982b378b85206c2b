//! The questions to a stored crawl that several kinds of evidence share.

use rusqlite::Connection;

use crate::counts::counted;
use crate::site::Address;
use crate::store::LastCrawl;
use crate::{CrawlOptions, Ending};

/// What is lacking and how to get it, or `None` if the crawl has this evidence.
pub(super) type Lack = rusqlite::Result<Option<String>>;

/// A stored crawl, as the kinds of evidence see it.
pub(super) struct Crawl<'a> {
    pub(super) connection: &'a Connection,
    pub(super) last: Option<LastCrawl>,
    pub(super) options: CrawlOptions,
}

impl Crawl<'_> {
    /// How many rows `SELECT * FROM {rows}` gives.
    pub(super) fn count(&self, rows: &str) -> rusqlite::Result<i64> {
        self.connection.query_row(&format!("SELECT COUNT(*) FROM {rows}"), [], |row| row.get(0))
    }

    pub(super) fn has(&self, rows: &str) -> rusqlite::Result<bool> {
        self.connection.prepare(&format!("SELECT 1 FROM {rows}"))?.exists([])
    }

    /// A sentence about these rows, given their count with `noun`, if there are any.
    pub(super) fn tell(
        &self,
        rows: &str,
        noun: &str,
        sentence: impl FnOnce(String) -> String,
    ) -> Lack {
        let count = self.count(rows)?;
        Ok((count > 0).then(|| sentence(counted(count, noun))))
    }

    /// Names the hosts of these rows, or the three that have most of them.
    pub(super) fn hosts(&self, rows: &str) -> rusqlite::Result<String> {
        let query = format!(
            "SELECT COALESCE(URL_HOST(Url), Url) FROM {rows} GROUP BY 1 ORDER BY COUNT(*) DESC, 1"
        );
        let mut statement = self.connection.prepare(&query)?;
        let hosts: Vec<String> =
            statement.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let (named, others) = hosts.split_at(hosts.len().min(3));
        Ok(match others.len() {
            0 => named.join(", "),
            count => format!("{} and {}", named.join(", "), counted(count, "other host")),
        })
    }

    pub(super) fn ending(&self) -> Option<Ending> {
        self.last.as_ref().map(|last| last.ending)
    }

    pub(super) fn is_archive(&self) -> rusqlite::Result<bool> {
        let mut sources = self.last.iter().flat_map(|last| &last.sources);
        Ok(!self.is_of_files()? && !sources.any(|source| Address::of(source).is_web()))
    }

    /// Whether its pages are files, as opposed to answers from a server or an archive.
    pub(super) fn is_of_files(&self) -> rusqlite::Result<bool> {
        self.has("(SELECT Url FROM Pages LIMIT 1) WHERE Url NOT GLOB 'http*://*'")
    }
}
