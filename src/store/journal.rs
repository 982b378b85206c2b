//! SQLite's journal modes. A file at rest is in rollback mode, so that it is one file and opens from
//! a read-only folder. A writer puts it in WAL mode, so that readers work during a crawl.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};
use url::Url;

use crate::Error;

const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// With this many pages in the log that the file lacks, another thread starts to copy them.
const CHECKPOINT_PAGES: i64 = 1000;
/// The length of the log at which a commit itself copies the rest, so that the log can start over.
const MAX_LOG_PAGES: i64 = 20_000;

pub(super) fn connect(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    // The leading `./` keeps names such as `:memory:` and `file:x` from meaning more than a file.
    let path = Path::new(".").join(path);
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

/// A read-only connection, in whatever state the last writer has left the file.
pub(super) fn connect_reader(path: &Path) -> rusqlite::Result<Connection> {
    let open = |flags| {
        let connection = connect(path, flags)?;
        connection.execute_batch("PRAGMA schema_version").map(|()| connection)
    };
    let error = match open(OpenFlags::SQLITE_OPEN_READ_ONLY) {
        Err(error) => error,
        opened => return opened,
    };
    match error.sqlite_error().map(|it| it.extended_code.get()) {
        // A writer died in mid-transaction. Only a connection that may write can undo that.
        Some(ffi::SQLITE_READONLY_ROLLBACK) => {
            open(OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            open(OpenFlags::SQLITE_OPEN_READ_ONLY)
        }
        // WAL mode needs files beside the database, even to read. If they cannot be made and there
        // is no log, the database itself is whole and nobody is writing it.
        Some(ffi::SQLITE_CANTOPEN | ffi::SQLITE_READONLY_DIRECTORY) if !has_log(path) => {
            let url = path.canonicalize().ok().and_then(|path| Url::from_file_path(path).ok());
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
                | OpenFlags::SQLITE_OPEN_URI
                | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            Connection::open_with_flags(format!("{}?immutable=1", url.ok_or(error)?), flags)
        }
        _ => Err(error),
    }
}

fn has_log(database: &Path) -> bool {
    beside(database, "-wal").metadata().is_ok_and(|log| log.len() > 0)
}

/// Switches to WAL mode, which needs a moment in which nobody else reads or writes.
pub(super) fn enter_wal(connection: &Connection, path: &Path) -> Result<(), Error> {
    let sqlite = |error| Error::sqlite(path, error);
    // SQLite's own way of waiting would lock new readers out in the meantime.
    connection.busy_timeout(Duration::ZERO).map_err(sqlite)?;
    let began = Instant::now();
    while let Err(error) = connection.execute_batch("PRAGMA journal_mode = WAL") {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) {
            return Err(sqlite(error));
        }
        if began.elapsed() >= BUSY_TIMEOUT {
            // This fails only if the other program is a writer.
            connection.execute_batch("BEGIN IMMEDIATE; ROLLBACK").map_err(sqlite)?;
            return Err(Error::BeingRead(path.to_owned()));
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    connection.busy_timeout(BUSY_TIMEOUT).map_err(sqlite)?;
    connection.pragma_update(None, "wal_autocheckpoint", MAX_LOG_PAGES).map_err(sqlite)
}

/// Copies the log into the file on a thread of its own, so that a crawl does not wait for the disk.
#[derive(Default)]
pub(super) struct Checkpointer(Option<JoinHandle<()>>);

impl Checkpointer {
    /// To be called after a commit. A failure only leaves the work to a later checkpoint.
    pub(super) fn start(&mut self, writer: &Connection, path: &Path) -> rusqlite::Result<()> {
        if pages_to_copy(writer)? >= CHECKPOINT_PAGES {
            let connection = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            let copy = move || drop(connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)"));
            self.0 = std::thread::Builder::new().spawn(copy).ok();
        }
        Ok(())
    }

    /// To be called before a commit, whose own checkpoint could not run beside this one.
    pub(super) fn wait(&mut self) {
        drop(self.0.take().map(JoinHandle::join));
    }
}

fn pages_to_copy(connection: &Connection) -> rusqlite::Result<i64> {
    let (_, logged, copied): (i64, i64, i64) =
        connection.query_row("PRAGMA wal_checkpoint(NOOP)", [], |row| row.try_into())?;
    Ok(logged - copied)
}

/// Whether a commit has just left more in the log than it would have without a reader.
pub(super) fn is_held_up_by_reader(connection: &Connection) -> rusqlite::Result<bool> {
    Ok(pages_to_copy(connection)? > MAX_LOG_PAGES)
}

/// Switches back to rollback mode. An open reader can prevent that; the data is whole either way,
/// so failures are not errors.
pub(super) fn leave_wal(connection: &Connection) {
    let _ = connection.busy_timeout(Duration::from_millis(500));
    let _ = connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
    let _ = connection.execute_batch("PRAGMA journal_mode = DELETE");
}

/// Whether a writer that has closed was kept from switching back to rollback mode.
pub(crate) fn is_left_in_wal_mode(database: &Path) -> bool {
    beside(database, "-wal").exists()
}

/// The path of a file that belongs to the database, such as its `-wal`.
pub(super) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let real = database.canonicalize().unwrap_or_else(|_| database.to_owned());
    let mut path = real.into_os_string();
    path.push(suffix);
    path.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_log_is_put_down_to_a_reader_only_while_there_is_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("web.db");
        let writer = Connection::open(&path).unwrap();
        writer.execute_batch("PRAGMA page_size = 512; CREATE TABLE t (bytes)").unwrap();
        enter_wal(&writer, &path).unwrap();
        let is_held_up_after_writing = || {
            writer.execute("INSERT INTO t VALUES (zeroblob(600 * ?))", [MAX_LOG_PAGES]).unwrap();
            is_held_up_by_reader(&writer).unwrap()
        };
        assert!(!is_held_up_after_writing());
        let reader = connect_reader(&path).unwrap();
        reader.execute_batch("BEGIN; SELECT COUNT(*) FROM t").unwrap();
        assert!(is_held_up_after_writing());
        drop(reader);
        assert!(!is_held_up_after_writing());
    }
}
