//! The work that needs the whole crawl: indexes on one core, scores and anchors on another.

use std::sync::mpsc::{SyncSender, sync_channel};

use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::graph::{self, Score};
use super::incoming::{self, Incoming};
use super::{Store, UrlId, file};

/// How many pages' results may wait while the writer is busy with the indexes.
const BACKLOG: usize = 65_536;

/// A first crawl goes without these until it ends, as does a refresh that changes much: sorting
/// once beats inserting at random.
pub(super) fn drop_indexes(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(
        "DROP INDEX IF EXISTS _keywords_by_word; DROP INDEX IF EXISTS _links_by_target",
    )
}

pub(super) fn build_indexes(connection: &Connection) -> rusqlite::Result<()> {
    // Each of the sorter's threads takes as much memory as the cache. The smaller index is first,
    // because every read slows down as the WAL grows.
    connection.execute_batch(
        "PRAGMA cache_size = -8000;
         CREATE INDEX IF NOT EXISTS _links_by_target ON _links (target, counted);
         CREATE INDEX IF NOT EXISTS _keywords_by_word ON _keywords (word, page, freq)",
    )
}

pub(super) fn has_indexes(connection: &Connection) -> rusqlite::Result<bool> {
    connection.prepare("SELECT 1 FROM sqlite_schema WHERE name = '_links_by_target'")?.exists([])
}

/// Without the index on link targets, `Ranks` would pass over all links for each address. This
/// gives a reader of a running first crawl a `Ranks` that passes over them once.
pub(super) fn do_without_indexes(connection: &Connection) -> rusqlite::Result<()> {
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

enum Derived {
    Scores(Vec<Score>),
    Incoming(Incoming),
}

/// Works out depths, ranks, link texts and broken anchors, in a transaction of its own. Its commit
/// empties a long WAL, which would slow every read after it.
pub(super) fn derive(store: &mut Store, starts: &[UrlId]) -> rusqlite::Result<()> {
    store.commit()?;
    let reader = file::connect(store.path(), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let connection = store.connection();
    std::thread::scope(|scope| {
        let (sender, results) = sync_channel(BACKLOG);
        let reading = scope.spawn(move || read(&reader, starts, &sender));
        build_indexes(connection)?;
        connection.execute_batch("DELETE FROM _link_texts; DELETE FROM _broken_anchors")?;
        results.into_iter().try_for_each(|result| write(connection, result))?;
        reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    store.commit()
}

fn read(
    reader: &Connection,
    starts: &[UrlId],
    results: &SyncSender<Derived>,
) -> rusqlite::Result<()> {
    reader.execute_batch("PRAGMA cache_size = -8000; BEGIN")?;
    // A closed channel means that the writer has failed, and has the error to tell.
    if results.send(Derived::Scores(graph::scores(reader, starts)?)).is_ok() {
        incoming::for_each(reader, |page| results.send(Derived::Incoming(page)).is_ok())?;
    }
    Ok(())
}

fn write(connection: &Connection, result: Derived) -> rusqlite::Result<()> {
    match result {
        Derived::Scores(scores) => {
            let mut update =
                connection.prepare("UPDATE _pages SET depth = ?, pagerank = ? WHERE id = ?")?;
            for Score { page, depth, pagerank } in scores {
                update.execute((depth, pagerank, page))?;
            }
        }
        Derived::Incoming(Incoming { target, texts, broken_anchors }) => {
            connection
                .prepare_cached("INSERT INTO _link_texts VALUES (?, ?)")?
                .execute((target, texts))?;
            broken_anchors.iter().try_for_each(|anchor| anchor.insert(connection))?;
        }
    }
    Ok(())
}
