//! The two large indexes, and the statistics by which the planner chooses among all of them.

use rusqlite::{Connection, ErrorCode};

/// A first crawl goes without these until it ends, as does a refresh that changes much: sorting
/// once beats inserting at random.
pub(super) fn drop(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(
        "DROP INDEX IF EXISTS _keywords_by_word; DROP INDEX IF EXISTS _links_by_target",
    )
}

pub(super) fn build(connection: &Connection) -> rusqlite::Result<()> {
    // Each of the sorter's threads takes as much memory as the cache. The smaller index is first,
    // because every read slows down as the WAL grows.
    connection.execute_batch(
        "PRAGMA cache_size = -8000;
         CREATE INDEX IF NOT EXISTS _links_by_target ON _links (target, counted);
         CREATE INDEX IF NOT EXISTS _keywords_by_word ON _keywords (word, page, freq)",
    )
}

pub(super) fn exist(connection: &Connection) -> rusqlite::Result<bool> {
    connection.prepare("SELECT 1 FROM sqlite_schema WHERE name = '_links_by_target'")?.exists([])
}

/// Without the index on link targets, `Ranks` would pass over all links for each address. This
/// gives a reader of a running first crawl a `Ranks` that passes over them once.
pub(super) fn do_without(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(
        "CREATE TEMP VIEW Ranks (Url, Rank) AS
         SELECT url, COUNT(*) FROM _links JOIN _urls ON id = target WHERE counted = 1 GROUP BY target",
    )
}

/// Updates the planner's statistics. A full `ANALYZE` reads every row, and a limited one samples
/// the start of each index, where the commonest words and the most linked pages are. So the rows
/// per key of the two large tables are set from counts.
pub(super) fn analyze(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("PRAGMA analysis_limit = 1000")?;
    let query =
        r#"SELECT format('ANALYZE main."%w"', name) FROM sqlite_schema WHERE type = 'table'"#;
    let statements: Vec<_> =
        connection.prepare(query)?.query_map([], |row| row.get::<_, String>(0))?.collect();
    for statement in statements.into_iter().flatten() {
        // A user's table may have a collation that only their own program knows.
        match connection.execute_batch(&statement) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::Unknown) => {}
            result => result?,
        }
    }
    let count = |query: &str| connection.query_row(query, [], |row| row.get::<_, i64>(0));
    let keywords = count("SELECT coalesce(SUM(pages), 0) FROM _words")?;
    let links = count("SELECT COUNT(*) FROM _links")?;
    // An index's statistics: its rows, then the rows per value of its first 1, 2, ... columns.
    for (index, rows, keys, format) in [
        ("_keywords", keywords, "_pages", "%d %d 1"),
        ("_keywords_by_word", keywords, "_words", "%d %d 1 1"),
        ("_links", links, "_pages", "%d %d 1 1"),
        ("_links_by_target", links, "_urls", "%d %d %d"),
    ] {
        let per_key = rows / count(&format!("SELECT max(COUNT(*), 1) FROM {keys}"))? + 1;
        let statement = "UPDATE sqlite_stat1 SET stat = format(?1, ?2, ?3, ?3) WHERE idx = ?4";
        connection.execute(statement, (format, rows, per_key, index))?;
    }
    Ok(())
}
