//! Runs an audit that a settings file names, and that a stranger may therefore have written, within
//! limits on time and memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::Audit;
use super::cells::Row;
use crate::query::sql::limits;
use crate::table::Table;
use crate::{Database, Error};

const SECONDS: u64 = 10;
/// For SQLite's own work.
const MEMORY_MB: i64 = 256;
/// For the rows and findings of all such audits together.
const RESULT_MB: usize = 128;
const REMEDY: &str = "narrow it, or name it on the command line, which sets no limit";

/// The memory that the confined audits of one run have used for their results. Clones share it.
#[derive(Debug, Clone, Default)]
pub(super) struct Confinement(Arc<AtomicUsize>);

/// The report's rows, and those of them that are findings.
pub(super) fn rows(
    database: &Database,
    audit: &Audit,
    Confinement(spent): &Confinement,
) -> Result<(Table, Vec<Row>), Error> {
    let path = database.path();
    let mut own = Database::open(path)?;
    limits::cap_memory(MEMORY_MB).map_err(|error| Error::sqlite(path, error))?;
    own.confine()?;
    let handle = own.connection().get_interrupt_handle();

    // On a thread of its own, since SQLite cannot be interrupted inside one call of a function.
    let (sender, result) = mpsc::channel();
    let (moved, spent) = (audit.clone(), spent.clone());
    thread::spawn(move || {
        let mut rows = Vec::new();
        let room = (RESULT_MB * 1_000_000).saturating_sub(spent.load(Relaxed));
        let ran = own.for_each_row_within(&moved, room, |row| rows.push(row));
        spent.fetch_add(rows.iter().map(|row| row.finding.bytes()).sum(), Relaxed);
        // Nobody is listening if the time is up.
        let _ = sender.send(ran.map(|table| (table, rows)));
    });
    result.recv_timeout(Duration::from_secs(SECONDS)).unwrap_or_else(|_| {
        handle.interrupt();
        Err(Error::Query(format!("{}: it ran for over {SECONDS} seconds; {REMEDY}", audit.name())))
    })
}

pub(super) fn too_many_rows(audit: &Audit) -> Error {
    let name = audit.name();
    Error::Query(format!(
        "{name}: the settings' audits need over {RESULT_MB} MB for their rows; {REMEDY}"
    ))
}
