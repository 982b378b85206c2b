//! Runs an audit that a settings file names, and that a stranger may therefore have written, within
//! limits on time and memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::Finding;
use crate::query::sql::limits;
use crate::{Database, Error, Report};

const SECONDS: u64 = 10;
/// For SQLite's own work.
const MEMORY_MB: i64 = 256;
/// For the rows and findings of all such audits together.
pub(super) const RESULT_MB: usize = 128;
pub(super) const REMEDY: &str = "narrow it, or name it on the command line, which sets no limit";

/// The memory that the confined audits of one run have used for their results. Clones share it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Confinement(Arc<AtomicUsize>);

/// Each of the audit's findings before they are grouped, with its row's cells.
pub(super) fn rows(
    database: &Database,
    audit: &Report,
    Confinement(spent): &Confinement,
) -> Result<Vec<(Finding, Vec<String>)>, Error> {
    let path = database.path();
    let mut own = Database::open(path)?;
    limits::cap_memory(MEMORY_MB)
        .and_then(|()| limits::confine(own.connection_mut()))
        .map_err(|error| Error::sqlite(path, error))?;
    let handle = own.connection().get_interrupt_handle();

    // On a thread of its own, since SQLite cannot be interrupted inside one call of a function.
    let (sender, result) = mpsc::channel();
    let (moved, spent) = (audit.clone(), spent.clone());
    thread::spawn(move || {
        let mut rows = Vec::new();
        let collect = |finding, cells: &[String]| rows.push((finding, cells.to_vec()));
        let room = (RESULT_MB * 1_000_000).saturating_sub(spent.load(Relaxed));
        let ran = own.for_each_row(&moved, room, collect);
        spent.fetch_add(rows.iter().map(|(finding, _)| finding.bytes()).sum(), Relaxed);
        // Nobody is listening if the time is up.
        let _ = sender.send(ran.map(|()| rows));
    });
    result.recv_timeout(Duration::from_secs(SECONDS)).unwrap_or_else(|_| {
        handle.interrupt();
        Err(Error::Query(format!("{}: it ran for over {SECONDS} seconds; {REMEDY}", audit.name())))
    })
}
