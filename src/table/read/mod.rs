//! Tables from files as people and programs save them.
//!
//! `file` tells the format, whose own module gives the cells as they are written (`RawTable`).
//! `parts` stacks those of a folder, and `typing` then decides which columns hold numbers.

mod allowance;
mod archive;
mod arrow;
pub(crate) mod delimiter;
mod file;
mod header;
mod json;
mod layout;
mod loose;
mod number_column;
mod numbers;
mod ods;
mod options;
mod parquet;
mod parts;
mod raw;
mod records;
mod sheets;
mod sqlite;
mod text;
mod typing;
mod workbook;

use std::io::Read;
use std::path::Path;

use super::{Error, Table};
pub(crate) use arrow::is_decoding;
pub(crate) use loose::{LooseRow, loose_rows};
pub use options::{ColumnType, DecimalMark, ReadOptions};
pub(crate) use sqlite::sqlite_tables;
pub(crate) use text::encoding_named;

impl Table {
    /// Reads a CSV, TSV, JSON or JSON Lines file, which may be packed with gzip or zstd; a zip
    /// archive of such files; a workbook; a Parquet, Feather or SQLite file; or a folder whose
    /// files are the parts of one table.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        Self::open_noting(path.as_ref(), options, &mut Vec::new())
    }

    /// Reads text whose cells are separated by commas, semicolons, tabs or pipes.
    pub fn from_csv(source: impl Read, options: &ReadOptions) -> Result<Self, Error> {
        let notes = &mut Vec::new();
        typing::apply(file::read_stream(source, "csv", options, notes)?, options, notes)
    }

    /// Like `open`, adding a sentence to `notes` for each thing left out or open to doubt.
    pub(crate) fn open_noting(
        path: &Path,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let read = if path.is_dir() { parts::read } else { file::read };
        typing::apply(read(path, options, notes)?, options, notes)
    }

    /// Like `open_noting`, for a stream whose format only its content can tell.
    pub(crate) fn from_stream_noting(
        source: impl Read,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        typing::apply(file::read_stream(source, "", options, notes)?, options, notes)
    }
}
