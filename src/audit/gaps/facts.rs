//! The questions to a stored crawl that several kinds of gap share.

use rusqlite::Connection;

use crate::counts::counted;
use crate::site::Site;
use crate::store::{self, LastCrawl};
use crate::{CrawlOptions, Ending};

/// What was not checked and how to have it checked, or `None` if the crawl has no such gap.
pub(super) type Detected = rusqlite::Result<Option<String>>;

/// A stored crawl, with what it was asked to do.
pub(in crate::audit) struct Facts<'a> {
    pub(in crate::audit) connection: &'a Connection,
    pub(in crate::audit) last: Option<LastCrawl>,
    pub(in crate::audit) options: CrawlOptions,
    pub(in crate::audit) site: Site,
}

impl<'a> Facts<'a> {
    pub(in crate::audit) fn load(connection: &'a Connection) -> rusqlite::Result<Self> {
        Ok(Self::of(connection, store::last_crawl(connection)?))
    }

    pub(in crate::audit) fn of(connection: &'a Connection, last: Option<LastCrawl>) -> Self {
        let options = last.as_ref().and_then(|last| last.options.clone()).unwrap_or_default();
        let site = last.as_ref().map(|last| last.site.clone()).unwrap_or_default();
        Self { connection, last, options, site }
    }

    /// The first column of a query.
    pub(in crate::audit) fn column(&self, query: &str) -> rusqlite::Result<Vec<String>> {
        self.connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
    }

    /// How many rows `SELECT * FROM {rows}` gives.
    pub(in crate::audit) fn count(&self, rows: &str) -> rusqlite::Result<i64> {
        self.connection.query_row(&format!("SELECT COUNT(*) FROM {rows}"), [], |row| row.get(0))
    }

    pub(in crate::audit) fn has(&self, rows: &str) -> rusqlite::Result<bool> {
        self.connection.prepare(&format!("SELECT 1 FROM {rows}"))?.exists([])
    }

    /// A sentence about these rows, given their count with `noun`, if there are any.
    pub(super) fn tell(
        &self,
        rows: &str,
        noun: &str,
        sentence: impl FnOnce(String) -> String,
    ) -> Detected {
        let count = self.count(rows)?;
        Ok((count > 0).then(|| sentence(counted(count, noun))))
    }

    /// Names the hosts of these rows, or the three that have most of them.
    pub(super) fn hosts(&self, rows: &str) -> rusqlite::Result<String> {
        let query = format!(
            "SELECT COALESCE(URL_HOST(Url), Url) FROM {rows} GROUP BY 1 ORDER BY COUNT(*) DESC, 1"
        );
        let hosts = self.column(&query)?;
        let (named, others) = hosts.split_at(hosts.len().min(3));
        Ok(match others.len() {
            0 => named.join(", "),
            count => format!("{} and {}", named.join(", "), counted(count, "other host")),
        })
    }

    pub(in crate::audit) fn ending(&self) -> Option<Ending> {
        self.last.as_ref().map(|last| last.ending)
    }
}
