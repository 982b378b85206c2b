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
    /// The file is of a kind that cannot be read.
    #[error("{0}")]
    NotATable(&'static str),
    /// The file has nothing in it.
    #[error("it has no rows; a table needs at least a header line")]
    Empty,
    /// A file that is packed with gzip or zstd cannot be unpacked.
    #[error("its packed data is damaged or cut short ({0}); copy or download it again")]
    Gzip(String),
    /// A compressed file unpacks to more than is allowed.
    #[error(
        "it unpacks to more than the limit of {}; unpack it yourself, or split it",
        bytesize::ByteSize(*.limit).display().si()
    )]
    #[non_exhaustive]
    UnpacksTooFar {
        /// In bytes.
        limit: u64,
    },
    /// A small file's cells repeat so much text that they would fill the memory.
    #[error(
        "its cells come to over {} MB, the limit for a file of its size; if you trust it, save it as CSV",
        limit / 1_000_000
    )]
    #[non_exhaustive]
    RepeatsTooMuch {
        /// In bytes.
        limit: u64,
    },
    /// A JSON file is not valid, or does not hold rows.
    #[error("line {line} {problem}")]
    #[non_exhaustive]
    Json {
        /// Counted from 1.
        line: usize,
        /// What is wrong there, and the remedy.
        problem: String,
    },
    /// A sheet of a workbook, or a file of a zip archive, is damaged.
    #[error("its sheet {name:?} cannot be read ({cause}); save it again, or as CSV")]
    #[non_exhaustive]
    Sheet {
        /// The sheet.
        name: String,
        /// What the decoder found.
        cause: String,
    },
    /// A workbook or a SQLite file has no sheet or table of this name, or none was chosen.
    #[error(
        "{}; choose one of {names:?} with --sheet",
        .name.as_ref().map_or("it is a database of tables".into(), |it| format!("it has no {it:?}"))
    )]
    #[non_exhaustive]
    NoSheet {
        /// The name asked for.
        name: Option<String>,
        /// The names that there are.
        names: Vec<String>,
    },
    /// A SQLite file cannot be read.
    #[error("it is not a readable SQLite file ({0})")]
    Database(String),
    /// One file of a folder or a zip archive cannot be read.
    #[error("in {name}, {cause}")]
    #[non_exhaustive]
    Part {
        /// Its path in the folder or archive.
        name: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// Two files of a folder do not have the same columns.
    #[error(
        "the columns are not those of {first}: only one of them has {column:?}; name one file, or \
         a folder of one table's parts"
    )]
    #[non_exhaustive]
    OtherColumns {
        /// The folder's first file.
        first: String,
        /// A column that only one of the two has.
        column: String,
    },
    /// A cell cannot be read as the type that its column was told to have.
    #[error("{0}")]
    Cell(String),
    /// Dropping the malformed rows would leave none.
    #[error(
        "no row fits the header on line {header}; correct the layout with --delimiter or --skip-rows"
    )]
    #[non_exhaustive]
    NothingFits {
        /// The header's line.
        header: usize,
    },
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
         inside a cell as \"\", read quotes as text with --no-quotes, or drop such rows with \
         --skip-malformed"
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
