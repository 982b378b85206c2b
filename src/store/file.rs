//! The database file: whose it is, who may write it, and how it is left.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::format::{self, APPLICATION_ID};
use super::journal::Checkpointer;
pub(super) use super::journal::connect;
use super::{Keep, indexes, journal, older_formats};
use crate::Error;

/// Opens a crawl for reading. It never creates the file, or changes what was committed to it.
pub(crate) fn open_read_only(path: &Path) -> Result<Connection, Error> {
    let (connection, _) = inspect(path)?.ok_or_else(|| Error::NoDatabase(path.to_owned()))?;
    prepare_for_reading(&connection).map_err(|error| Error::sqlite(path, error))?;
    Ok(connection)
}

/// Makes the connection's temporary views: the internal ones, and stand-ins for what the file lacks.
pub(crate) fn prepare_for_reading(connection: &Connection) -> rusqlite::Result<()> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version as usize != format::CURRENT {
        older_formats::emulate_current(connection)?;
    }
    if !indexes::exist(connection)? {
        indexes::do_without(connection)?;
    }
    format::add_internal_views(connection)
}

/// A read-only connection and the file's version, or `None` if the file is absent or empty.
fn inspect(path: &Path) -> Result<Option<(Connection, usize)>, Error> {
    if path.is_dir() {
        return Err(Error::file(path, "this is a folder; name a file with --db"));
    }
    if !path.exists() {
        return Ok(None);
    }
    let sqlite = |error| Error::sqlite(path, error);
    let connection = journal::connect_reader(path).map_err(sqlite)?;
    let query = "SELECT *, EXISTS (SELECT 1 FROM sqlite_schema) \
                 FROM pragma_application_id, pragma_user_version";
    let identity: (i32, i32, bool) =
        connection.query_row(query, [], |row| row.try_into()).map_err(sqlite)?;
    match identity {
        (APPLICATION_ID, version, _) if version > format::CURRENT as i32 => {
            Err(Error::NewerDatabase(path.to_owned()))
        }
        (APPLICATION_ID, version @ 1.., _) => Ok(Some((connection, version as usize))),
        // SQLite takes a file of one byte for an empty database.
        (0, 0, false) if !fs::metadata(path).is_ok_and(|file| file.len() == 1) => Ok(None),
        _ => Err(Error::ForeignDatabase(path.to_owned())),
    }
}

/// The right to write a database. Whatever is not committed when it drops is undone, and a file
/// that it created and never committed to is removed.
pub(crate) struct Store {
    // Fields drop in this order: the connection must close before its file goes.
    connection: Connection,
    version: usize,
    /// [`Self::edits`] when the user's own statements began.
    edits_before: (u64, i64),
    is_held_up_by_reader: bool,
    checkpointer: Checkpointer,
    /// What a temporary crawl keeps. `None` for one that has to last.
    temporary: Option<Keep>,
    claim: Claim,
}

impl Store {
    /// Claims the file without changing it. A second writer is refused at once.
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let mut claim = Claim::new(path)?;
        let version = inspect(path)?.map_or(0, |(_, version)| version);
        claim.remove_database = !path.exists();
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let connection = connect(path, flags).map_err(|error| Error::sqlite(path, error))?;
        connection.set_prepared_statement_cache_capacity(48);
        Ok(Self {
            connection,
            version,
            edits_before: (0, 0),
            is_held_up_by_reader: false,
            checkpointer: Checkpointer::default(),
            temporary: None,
            claim,
        })
    }

    /// Says that the file will soon be deleted, so that it needs only this much of each page, and
    /// nothing waits for the disk.
    pub(crate) fn make_temporary(&mut self, keep: Keep) {
        self.temporary = Some(keep);
    }

    pub(super) fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }

    pub(super) fn keep(&self) -> Keep {
        self.temporary.unwrap_or_default()
    }

    pub(crate) fn path(&self) -> &Path {
        &self.claim.database
    }

    pub(crate) fn connection(&self) -> &Connection {
        &self.connection
    }

    pub(crate) fn connection_mut(&mut self) -> &mut Connection {
        &mut self.connection
    }

    /// Whether the file has no tables until [`Self::begin`] makes them.
    pub(crate) fn is_new(&self) -> bool {
        self.version == 0
    }

    /// Starts the first transaction, and brings the file to the current format inside it.
    pub(crate) fn begin(&mut self) -> Result<(), Error> {
        if self.is_new() {
            // With SQLite's usual size, many rows of links and text spill into half-empty pages.
            let result = self.connection.pragma_update(None, "page_size", 8192);
            result.map_err(|error| Error::sqlite(self.path(), error))?;
        }
        journal::enter_wal(&self.connection, self.path())?;
        let waits = if self.temporary.is_some() { "OFF" } else { "NORMAL" };
        // SQLite allows at most 8.
        let sorters = rayon::current_num_threads();
        let settings = format!(
            "PRAGMA synchronous = {waits}; PRAGMA cache_size = -24000; PRAGMA threads = {sorters};
             BEGIN IMMEDIATE"
        );
        self.connection
            .execute_batch(&settings)
            .and_then(|()| format::migrate(&self.connection, self.version))
            .and_then(|()| format::add_internal_views(&self.connection))
            .map_err(|error| Error::sqlite(self.path(), error))?;
        self.version = format::CURRENT;
        Ok(())
    }

    /// Commits, and starts the next transaction.
    pub(crate) fn commit(&mut self) -> rusqlite::Result<()> {
        self.checkpointer.wait();
        self.connection.execute_batch("COMMIT")?;
        self.claim.remove_database = false;
        self.is_held_up_by_reader = journal::is_held_up_by_reader(&self.connection)?;
        if !self.is_temporary() {
            self.checkpointer.start(&self.connection, &self.claim.database)?;
        }
        self.connection.execute_batch("BEGIN IMMEDIATE")
    }

    /// Undoes what is not committed, and starts the next transaction.
    pub(super) fn roll_back(&self) -> rusqlite::Result<()> {
        self.connection.execute_batch("ROLLBACK; BEGIN IMMEDIATE")?;
        // A migration may have been undone too.
        let version: u32 =
            self.connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        format::migrate(&self.connection, version as usize)?;
        format::add_internal_views(&self.connection)
    }

    /// Whether, at the last commit, a reader kept the log from being emptied.
    pub(super) fn is_held_up_by_reader(&self) -> bool {
        self.is_held_up_by_reader
    }

    /// Like [`Self::begin`], but leaves transactions to the statements that follow.
    pub(crate) fn begin_autocommit(&mut self) -> Result<(), Error> {
        self.begin()?;
        let edits = self.connection.execute_batch("COMMIT").and_then(|()| self.edits());
        self.edits_before = edits.map_err(|error| Error::sqlite(self.path(), error))?;
        Ok(())
    }

    /// Closes after [`Self::begin_autocommit`]. A file that nothing changed is left as it was.
    pub(crate) fn close_autocommit(self) -> rusqlite::Result<()> {
        if !self.connection.is_autocommit() {
            self.connection.execute_batch("ROLLBACK")?;
        }
        if self.edits()? == self.edits_before {
            return Ok(());
        }
        self.connection.execute_batch("BEGIN IMMEDIATE")?;
        self.close()
    }

    /// Counters of the changes to rows and to the schema.
    fn edits(&self) -> rusqlite::Result<(u64, i64)> {
        let schema =
            self.connection.pragma_query_value(None, "schema_version", |row| row.get(0))?;
        Ok((self.connection.total_changes(), schema))
    }

    /// Commits with fresh statistics, without which the planner picks joins a hundred times slower.
    pub(crate) fn close(mut self) -> rusqlite::Result<()> {
        self.connection.progress_handler(0, None::<fn() -> bool>)?;
        indexes::build(&self.connection)?;
        indexes::analyze(&self.connection)?;
        self.checkpointer.wait();
        self.connection.execute_batch("COMMIT")?;
        self.claim.remove_database = false;
        let query =
            "SELECT 2 * freelist_count > page_count FROM pragma_freelist_count, pragma_page_count";
        // `VACUUM` may renumber rowids, which the user's own tables must keep.
        if self.connection.query_row(query, [], |row| row.get(0))?
            && !has_user_tables(&self.connection)?
        {
            // Only space is lost if there is no room to do this.
            let _ = self.connection.execute_batch("VACUUM");
        }
        Ok(())
    }
}

/// Whether the file has a table that no migration made.
fn has_user_tables(connection: &Connection) -> rusqlite::Result<bool> {
    let tables = |connection: &Connection| -> rusqlite::Result<Vec<String>> {
        let query =
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'";
        connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
    };
    let empty = Connection::open_in_memory()?;
    format::migrate(&empty, 0)?;
    let own = tables(&empty)?;
    Ok(tables(connection)?.iter().any(|name| !own.contains(name)))
}

impl Drop for Store {
    fn drop(&mut self) {
        self.checkpointer.wait();
        let _ = self.connection.execute_batch("ROLLBACK");
        if self.temporary.is_some() {
            // Its one reader may as well read the log, which spares copying that into the file.
            let _ = self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
        } else {
            journal::leave_wal(&self.connection);
        }
    }
}

/// A lock on a file beside the database. SQLite's own lock is given up at every commit, and a
/// second lock on the database itself would disturb it.
struct Claim {
    database: PathBuf,
    remove_database: bool,
    lock_path: PathBuf,
    _lock: File,
}

impl Claim {
    fn new(database: &Path) -> Result<Self, Error> {
        let lock_path = journal::beside(database, "-lock");
        let cannot = |error| {
            Error::file(
                database,
                format!("cannot write there: {error}; name another file with --db"),
            )
        };
        let lock = File::options().create(true).append(true).open(&lock_path).map_err(cannot)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::Busy(database.to_owned())),
            Err(TryLockError::Error(error)) => Err(cannot(error)),
            Ok(()) => Ok(Self {
                database: database.to_owned(),
                remove_database: false,
                lock_path,
                _lock: lock,
            }),
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.remove_database {
            for suffix in ["", "-wal", "-shm"] {
                let _ = fs::remove_file(journal::beside(&self.database, suffix));
            }
        }
        let _ = fs::remove_file(&self.lock_path);
    }
}
