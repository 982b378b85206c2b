//! What can go wrong between a table and a file.

use std::io;

use super::strip_controls;

/// A failure to read, reshape or write rows.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The destination refused the bytes.
    #[error("cannot write the rows")]
    Write(#[from] io::Error),
    /// A row given to a sink does not have one cell for each column.
    #[error("a row has {found} cells but the table has {expected} columns")]
    #[non_exhaustive]
    RowWidth {
        /// The number of columns.
        expected: usize,
        /// The number of cells.
        found: usize,
    },
    /// The source did not give its bytes.
    #[error(transparent)]
    Read(io::Error),
    /// The file is of a kind that cannot be read, or has nothing in it.
    #[error("{0}")]
    NotATable(&'static str),
    /// A Parquet or Feather file is damaged, or uses something that cannot be read.
    #[error("it is not a readable {format} file ({cause}); write it again, or as CSV")]
    #[non_exhaustive]
    Columnar {
        /// `Parquet` or `Feather`.
        format: &'static str,
        /// What the decoder found.
        cause: String,
    },
    /// No encoding has this name.
    #[error("{0:?} is not an encoding; try windows-1252, latin2, shift_jis, gbk or utf-16le")]
    UnknownEncoding(String),
    /// The bytes are not text in the expected encoding.
    #[error(
        "line {line} is not {encoding}; name the file's encoding, as in --encoding windows-1252"
    )]
    #[non_exhaustive]
    Encoding {
        /// The first such line, counted from 1.
        line: usize,
        /// The expected encoding.
        encoding: &'static str,
    },
    /// Two delimiters fit the file equally well.
    #[error("either {0:?} or {1:?} could separate its cells; choose with --delimiter")]
    AmbiguousDelimiter(char, char),
    /// A row of a text table has too many or too few cells.
    #[error(
        "line {line} has {found} {} where the header, on line {header}, has {expected}; mend it, \
         drop such rows with --skip-malformed, or correct the layout with --delimiter or --skip-rows",
        if *.found == 1 { "cell" } else { "cells" }
    )]
    #[non_exhaustive]
    CellCount {
        /// Where the row starts, counted from 1.
        line: usize,
        /// The row's cells.
        found: usize,
        /// The header's line.
        header: usize,
        /// The header's cells.
        expected: usize,
    },
    /// A quoted cell does not end as one.
    #[error(
        "line {line} opens a quote that does not close at the end of a cell; write each quote \
         inside a cell as \"\", or drop such rows with --skip-malformed"
    )]
    #[non_exhaustive]
    Quote {
        /// Where the row starts, counted from 1.
        line: usize,
    },
    /// No column has this name.
    #[error("there is no column {name:?}; choose from {}", strip_controls(&.columns.join(", ")))]
    #[non_exhaustive]
    NoColumn {
        /// The name asked for.
        name: String,
        /// The names that there are.
        columns: Vec<String>,
    },
    /// Several columns have this name.
    #[error("several columns are named {0:?}; rename one with AS")]
    AmbiguousColumn(String),
    /// A column to take the largest of has numbers, and text that looks like one.
    #[error("cannot rank {text:?} among the numbers of {column:?}; write it as a plain number")]
    #[non_exhaustive]
    Unrankable {
        /// The column.
        column: String,
        /// The first such text.
        text: String,
    },
}
