//! Why a join can be refused.

use crate::counts::grouped;
use crate::table::{self};

/// A join that cannot be run as asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A key names no column, or more than one.
    #[error("in the {side} table, {cause}")]
    #[non_exhaustive]
    Column {
        /// `left` or `right`.
        side: &'static str,
        /// What is wrong with the name.
        cause: table::Error,
    },
    /// The settings contradict each other.
    #[error("{0}")]
    Settings(&'static str),
    /// A range's bound is text but the key is a number.
    #[error("the bound {0:?} is not a number, but the key is; give numbers, such as 10,20")]
    Bound(String),
    /// The left key of a lateral join looks like JSON but is not a list of plain values.
    #[error(
        "row {row} of the left table has {text:?}, which is not a JSON list of text or numbers; \
         write [\"a\",\"b\"] or a,b"
    )]
    #[non_exhaustive]
    List {
        /// The row, counted from 1.
        row: usize,
        /// How its key starts.
        text: String,
    },
    /// An input or the result has more rows than may be held in memory.
    #[error(
        "the join would hold {} rows in memory, and the limit is {}; add a key column, or \
         filter or dedupe an input",
        grouped(.rows), grouped(.limit)
    )]
    #[non_exhaustive]
    TooLarge {
        /// The exact number of rows.
        rows: u64,
        /// The most that are allowed.
        limit: u64,
    },
    /// The system refused the threads.
    #[error("cannot start the threads ({0}); ask for fewer")]
    Threads(String),
    /// SQLite could not run its version of the join.
    #[error("SQLite cannot run this join: {0}")]
    Sqlite(String),
    /// The sink failed.
    #[error(transparent)]
    Table(#[from] table::Error),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error.to_string())
    }
}
