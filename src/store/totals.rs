//! The counts that a run ends with.

use rusqlite::Connection;

/// A crawl in numbers.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Totals {
    /// Rows of `Pages`.
    pub pages: u64,
    /// Rows of `Hyperlinks`.
    pub hyperlinks: u64,
    /// Rows of `Wordcounts`.
    pub distinct_words: u64,
    /// Distinct addresses that are broken, and that a link, a start or a rule of `_redirects` names.
    pub broken_links: u64,
    /// Distinct fragments that point at nothing.
    pub broken_anchors: u64,
    /// How many addresses have each `ErrorKind`, most first.
    pub skipped: Vec<(String, u64)>,
    /// How many pages a refresh found added, changed or removed. `None` for a first crawl.
    pub changes: Option<Vec<(String, u64)>>,
}

pub(super) fn totals(connection: &Connection, is_refresh: bool) -> rusqlite::Result<Totals> {
    let count = |rows: &str| {
        let query = format!("SELECT COUNT(*) FROM {rows}");
        connection.query_row(&query, [], |row| row.get::<_, i64>(0)).map(i64::cast_unsigned)
    };
    let tally = |query: &str| -> rusqlite::Result<Vec<(String, u64)>> {
        let read =
            |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get::<_, i64>(1)?.cast_unsigned()));
        connection.prepare(query)?.query_map([], read)?.collect()
    };
    let changes = tally("SELECT change, COUNT(*) FROM _PageChanges GROUP BY 1")?;
    Ok(Totals {
        pages: count("_pages")?,
        hyperlinks: count("_links WHERE counted")?,
        distinct_words: count("_words")?,
        broken_links: count(
            "(SELECT url FROM _resources AS r JOIN _urls USING (id)
              WHERE broken AND EXISTS (SELECT 1 FROM _links WHERE target = r.id)
              UNION SELECT url FROM _urls WHERE id IN (SELECT link FROM _links WHERE target IS NULL)
              UNION SELECT Target FROM _FailedStarts CROSS JOIN Resources ON Url = Target WHERE Broken
              UNION SELECT Target FROM _AssetsThatArePages
              UNION SELECT Target FROM _FaultyRules)",
        )?,
        broken_anchors: count("(SELECT DISTINCT Link, Fragment FROM _BrokenAnchors)")?,
        skipped: tally(
            "SELECT error_kind, COUNT(*) FROM (SELECT error_kind FROM _resources WHERE error_kind NOT NULL
                                               UNION ALL SELECT kind FROM _start_errors)
             GROUP BY 1 ORDER BY 2 DESC, 1",
        )?,
        changes: is_refresh.then_some(changes),
    })
}
