//! What `report history` needs besides its SQL: pages that are gone, and the dates of the crawls.

use super::Database;
use crate::Error;
use crate::table::Value;

/// The report's default argument.
const EVERY_PAGE: &str = "*";
/// The note names the dates of at most this many crawls.
const MAX_DATES: usize = 6;

impl Database {
    /// The first address with a history that some typed text may stand for. It need not be part of
    /// the site any more, and its redirects are not followed.
    pub(super) fn find_in_history(&self, typed: &str) -> Result<Option<String>, Error> {
        if typed == EVERY_PAGE {
            return Ok(Some(typed.to_owned()));
        }
        let candidates = self.addresses_meant_by(typed)?;
        self.read(|connection| {
            let query = "SELECT EXISTS (SELECT 1 FROM _PageHistory WHERE Url = ?1),
                                EXISTS (SELECT 1 FROM Pages WHERE Url = ?1)";
            for url in candidates {
                let (has_history, is_page): (bool, bool) =
                    connection.prepare_cached(query)?.query_row([&url], |row| row.try_into())?;
                if has_history || is_page {
                    return Ok(Some(url));
                }
            }
            Ok(None)
        })
    }

    /// Says when the latest crawls that changed a page were.
    pub(super) fn dates_of_changes(&self, page: Value<'_>) -> Result<Option<String>, Error> {
        let query =
            "SELECT Id || ' on ' || strftime('%Y-%m-%d %H:%M', coalesce(FinishedAt, StartedAt))
                     FROM Crawls WHERE Id IN (SELECT Crawl FROM _PageHistory WHERE ? IN (?, Url))
                     ORDER BY Id DESC";
        let dates: Vec<String> = self.read(|connection| {
            connection
                .prepare(query)?
                .query_map((page.to_sqlite(), EVERY_PAGE), |row| row.get(0))?
                .collect()
        })?;
        let (named, others) = dates.split_at(dates.len().min(MAX_DATES));
        let rest = if others.is_empty() { "" } else { "; the table Crawls has the others" };
        Ok((!named.is_empty()).then(|| format!("crawl {} (UTC){rest}", named.join(", crawl "))))
    }
}
