//! Bounds the time and the memory of SQL that the user at the terminal did not write or cannot stop.

use rusqlite::Connection;
use rusqlite::limits::Limit;

use crate::Error;

pub(crate) const CELL_MB: i32 = 8;
/// For the SQL box and an agent: less than a crawl that starts meanwhile will wait for the file.
pub(crate) const SQL_SECONDS: u64 = 4;
pub(crate) const SQL_ROWS: usize = 10_000;
/// For all of SQLite in a process that serves them.
pub(crate) const MEMORY_MB: i64 = 512;

/// Caps all of SQLite in this process, which has no such limit for one connection.
pub(crate) fn cap_memory(megabytes: i64) -> rusqlite::Result<()> {
    Connection::open_in_memory()?.pragma_update(None, "hard_heap_limit", megabytes * 1_000_000)
}

/// Bounds a connection's values, and keeps it off the disk. It takes the guard off.
pub(in crate::query) fn confine(connection: &mut Connection) -> rusqlite::Result<()> {
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, CELL_MB * 1_000_000)?;
    // The guard forbids setting pragmas, ours too.
    connection.authorizer(None::<fn(rusqlite::hooks::AuthContext<'_>) -> _>)?;
    // Sorting in memory counts against the cap, where temporary files could fill the disk.
    connection.execute_batch("PRAGMA temp_store = MEMORY")?;
    // That has dropped the temporary views.
    crate::store::prepare_for_reading(connection)?;
    connection.execute_batch("PRAGMA query_only = ON")
}

/// Names the limit that a query ran into.
pub(crate) fn explained(error: Error) -> Error {
    let limit = match &error {
        Error::Interrupted => format!("ran for more than {SQL_SECONDS} seconds"),
        Error::Query(it) if it.ends_with("too big") => format!("met a value of over {CELL_MB} MB"),
        Error::Query(it) if it.ends_with("out of memory") => {
            format!("needed over {MEMORY_MB} MB of memory")
        }
        _ => return error,
    };
    Error::Query(format!(
        "the query {limit}, and was stopped; narrow it, or run it with `crawlite sql`"
    ))
}
