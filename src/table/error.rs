//! What can go wrong between a table and a file.

use std::io;

/// A failure to read, reshape or write rows.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The destination refused the bytes.
    #[error("cannot write the rows")]
    Write(#[from] io::Error),
    /// A row given to a sink does not have one cell for each column.
    #[error("a row has {found} cells but the table has {expected} columns")]
    RowWidth {
        /// The number of columns.
        expected: usize,
        /// The number of cells.
        found: usize,
    },
}
