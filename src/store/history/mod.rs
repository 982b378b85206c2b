//! The site over time: what each refresh changed, and what the audits found.
//!
//! A refresh overwrites the crawl as it goes, so it first sets aside what it will compare with:
//!
//! 1. The [`watch`] notices its first difference from the stored crawl. Before that is committed, it
//!    saves each address's status, and a snapshot of the [`findings`].
//! 2. Each page that is about to be overwritten with other content is saved too.
//! 3. When the refresh ends, [`changes`] compares the two, in the transaction that marks it as ended.
//!
//! The table `_comparison` has a row for each snapshot. The last refresh has a row too, whose `audits`
//! stay NULL for as long as it has met no difference.
//!
//! What is set aside is committed with the pages, so a resumed refresh ends as an unbroken one does.
//! A refresh that meets no difference does none of this work.

pub(super) mod changes;
mod evidence;
pub(crate) mod findings;
mod watch;

use std::time::Duration;

use rusqlite::Connection;

pub(crate) use self::watch::DifferenceWatch;
use super::crawls;

/// How long history is kept without `--keep-history`.
const DEFAULT_AGE: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// The tables that outlive `--replace` of the same sources.
pub(super) const TABLES: [&str; 7] = [
    "_crawls",
    "_changes",
    "_history_changes",
    "_comparison",
    "_earlier_findings",
    "_earlier_addresses",
    "_earlier_pages",
];

/// Forgets the crawls that are older than `--keep-history`, but never the last one.
pub(super) fn prune(connection: &Connection) -> rusqlite::Result<()> {
    let max_age = crawls::last_crawl(connection)?.and_then(|last| last.options?.keep_history);
    connection.execute(
        "UPDATE _crawls SET is_in_history = NULL
         WHERE is_in_history AND id < (SELECT max(id) FROM _crawls)
           AND unixepoch() - unixepoch(coalesce(finished_at, started_at)) >= ?",
        [max_age.unwrap_or(DEFAULT_AGE).as_secs_f64()],
    )?;
    let oldest = "(SELECT min(id) FROM _crawls WHERE is_in_history)";
    connection.execute_batch(&format!(
        "DELETE FROM _history_changes WHERE crawl < {oldest};
         DELETE FROM _earlier_findings WHERE until <= {oldest};
         DELETE FROM _comparison
         WHERE crawl < {oldest} AND crawl < (SELECT max(crawl) FROM _comparison WHERE audits NOT NULL)"
    ))
}
