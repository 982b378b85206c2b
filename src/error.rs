//! What can go wrong in crawling, storing and querying. Each message ends with its remedy.

use std::path::{Path, PathBuf};

/// An error of [`crawl`](crate::crawl) or of a [`Database`](crate::Database).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The database file does not exist, or holds nothing yet.
    #[error(
        "there is no crawl in {0}; make one with `crawlite crawl SOURCE`, or name another file with --db"
    )]
    NoDatabase(PathBuf),
    /// The file belongs to another program.
    #[error(
        "{0} is not a crawlite database, so it was left untouched; name another file with --db"
    )]
    ForeignDatabase(PathBuf),
    /// The file was written by a later release.
    #[error("{0} was written by a newer crawlite, so it was left untouched; upgrade crawlite")]
    NewerDatabase(PathBuf),
    /// Another process is writing the file.
    #[error(
        "another program is writing to {0}; wait for it to end, or name another file with --db"
    )]
    Busy(PathBuf),
    /// Another process is in the middle of reading the file, which a writer has to wait for.
    #[error(
        "another program is reading {0}, such as a query paused in a pager or an open transaction; let it finish or close it, and run the command again"
    )]
    BeingRead(PathBuf),
    /// The database holds a crawl of something else.
    #[error(
        "{db} holds a crawl of {stored}; keep both with --db OTHER.db, or start over with --replace"
    )]
    #[non_exhaustive]
    OtherSources {
        /// The database file.
        db: PathBuf,
        /// What it was crawled from.
        stored: String,
    },
    /// A source cannot be crawled.
    #[error("cannot crawl {name}: {problem}")]
    #[non_exhaustive]
    Source {
        /// The source, without credentials.
        name: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// An option or argument has a value that cannot be used.
    #[error("{name}: {problem}")]
    #[non_exhaustive]
    Option {
        /// The option, as the command line spells it.
        name: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// A SQL statement, a report or a search cannot be run as written.
    #[error("{0}")]
    Query(String),
    /// A check cannot be run as planned, or its result would prove nothing.
    #[error("{0}")]
    Check(String),
    /// A settings file or a baseline has a line that cannot be used.
    #[error("{place}: {problem}")]
    #[non_exhaustive]
    Line {
        /// The file and the line's number, as `file:line`.
        place: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// A small input file, such as a baseline, cannot be read.
    #[error("cannot read {path}: {problem}")]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// The cause and, where one is known, the remedy.
        problem: String,
    },
    /// An output file cannot be written.
    #[error("cannot write {path}: {problem}")]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// The cause and, where one is known, the remedy.
        problem: String,
    },
    /// The caller asked for the work to stop.
    #[error("interrupted")]
    Interrupted,
    /// A file cannot be read or written.
    #[error("{path}: {problem}")]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// The cause and, where one is known, the remedy.
        problem: String,
    },
    /// The rows could not be delivered.
    #[error(transparent)]
    Table(#[from] crate::table::Error),
}

impl Error {
    pub(crate) fn option(name: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Option { name: name.into(), problem: problem.into() }
    }

    pub(crate) fn source(name: impl ToString, problem: impl Into<String>) -> Self {
        Self::Source { name: name.to_string(), problem: problem.into() }
    }

    pub(crate) fn file(path: &Path, problem: impl ToString) -> Self {
        Self::File { path: path.to_owned(), problem: problem.to_string() }
    }

    pub(crate) fn read(path: &Path, problem: impl ToString) -> Self {
        Self::Read { path: path.to_owned(), problem: problem.to_string() }
    }

    pub(crate) fn write(path: &Path, problem: impl ToString) -> Self {
        Self::Write { path: path.to_owned(), problem: problem.to_string() }
    }

    /// A failure of SQLite itself on the file at `path`.
    pub(crate) fn sqlite(path: &Path, error: rusqlite::Error) -> Self {
        use rusqlite::Error::{IntegralValueOutOfRange, InvalidColumnType};
        use rusqlite::ErrorCode::*;
        const DAMAGED: &str = "; restore it from a copy, or delete it and crawl again";
        let remedy = match error.sqlite_error_code() {
            Some(NotADatabase) => return Self::ForeignDatabase(path.to_owned()),
            Some(DatabaseBusy | DatabaseLocked) => return Self::Busy(path.to_owned()),
            Some(OperationInterrupted) => return Self::Interrupted,
            Some(DiskFull | SystemIoFailure) => {
                "; free some disk space and run the command again: what was committed is kept"
            }
            Some(DatabaseCorrupt) => DAMAGED,
            None if matches!(error, InvalidColumnType(..) | IntegralValueOutOfRange(..)) => DAMAGED,
            Some(CannotOpen | ReadOnly | PermissionDenied) => {
                "; check the permissions of the file and its folder, or name another with --db"
            }
            _ => "",
        };
        Self::file(path, format!("{error}{remedy}"))
    }
}
