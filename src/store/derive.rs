//! The work that needs the whole crawl: indexes on one core, scores and anchors on another.

use std::sync::mpsc::{SyncSender, sync_channel};

use rusqlite::{Connection, OpenFlags};

use super::graph::{self, Score};
use super::incoming::{self, Incoming};
use super::{Keep, Store, UrlId, file, indexes};

/// How many results may wait while the writer is busy with the indexes.
const BACKLOG: usize = 65_536;

enum Derived {
    Scores(Vec<Score>),
    Incoming(Incoming),
}

/// Works out depths, ranks, link texts and broken anchors, in a transaction of its own. Its commit
/// empties a long WAL, which would slow every read after it.
pub(super) fn derive(store: &mut Store, starts: &[UrlId]) -> rusqlite::Result<()> {
    store.commit()?;
    let reader = file::connect(store.path(), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let (connection, keep) = (store.connection(), store.keep());
    std::thread::scope(|scope| {
        let (sender, results) = sync_channel(BACKLOG);
        let reading = scope.spawn(move || read(&reader, starts, keep, &sender));
        indexes::build(connection)?;
        connection.execute_batch(
            "DELETE FROM _link_texts; DELETE FROM _fragment_texts; DELETE FROM _broken_anchors",
        )?;
        results.into_iter().try_for_each(|result| write(connection, result))?;
        reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    store.commit()
}

fn read(
    reader: &Connection,
    starts: &[UrlId],
    keep: Keep,
    results: &SyncSender<Derived>,
) -> rusqlite::Result<()> {
    reader.execute_batch("PRAGMA cache_size = -8000; BEGIN")?;
    // A closed channel means that the writer has failed, and has the error to tell.
    let scores = if keep == Keep::Faults { Vec::new() } else { graph::scores(reader, starts)? };
    if results.send(Derived::Scores(scores)).is_ok() {
        let with_texts = keep == Keep::Everything;
        incoming::for_each(reader, with_texts, |found| {
            drop(results.send(Derived::Incoming(found)))
        })?;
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
        Derived::Incoming(Incoming::Texts(target, lines)) => {
            let statement = "INSERT INTO _link_texts VALUES (?, ?)";
            connection.prepare_cached(statement)?.execute((target, lines))?;
        }
        Derived::Incoming(Incoming::FragmentTexts(target, lines)) => {
            let statement = "INSERT INTO _fragment_texts VALUES (?, ?)";
            connection.prepare_cached(statement)?.execute((target, lines))?;
        }
        Derived::Incoming(Incoming::BrokenAnchor(anchor)) => anchor.insert(connection)?,
    }
    Ok(())
}
