//! Tables from files: text as people save it, Parquet and Feather.

mod arrow;
mod layout;
mod numbers;
mod records;
mod text;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Error, Table};
pub(crate) use text::encoding_named;

/// Settles doubts about a text table. By default everything is worked out from the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The ASCII character between cells.
    pub delimiter: Option<u8>,
    /// The label of an encoding other than UTF-8. A byte-order mark overrules it.
    pub encoding: Option<String>,
    /// How many lines stand above the header.
    pub skip_rows: Option<usize>,
    /// Whether to drop a row with the wrong number of cells or an open quote, rather than fail.
    pub skip_malformed: bool,
    /// Columns that stay text whatever they hold. The names ignore case.
    pub text_columns: Vec<String>,
}

impl Table {
    /// Reads a CSV, TSV, Parquet or Feather file.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        Self::open_noting(path.as_ref(), options, &mut Vec::new())
    }

    /// Reads text whose cells are separated by commas, semicolons, tabs or pipes.
    pub fn from_csv(source: impl Read, options: &ReadOptions) -> Result<Self, Error> {
        Self::from_csv_noting(source, options, &mut Vec::new())
    }

    /// Like `open`, adding a sentence to `notes` for each thing left out or open to doubt.
    pub(crate) fn open_noting(
        path: &Path,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        if path.is_dir() {
            return Err(Error::NotATable("it is a folder; name a file in it"));
        }
        let mut file = File::open(path).map_err(Error::Read)?;
        let mut bytes = Vec::new();
        file.by_ref().take(16).read_to_end(&mut bytes).map_err(Error::Read)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match (&bytes[..], extension.to_str().unwrap_or_default()) {
            ([b'A', b'R', b'R', b'O', b'W', b'1', 0, ..], _) => arrow::feather(file),
            ([b'P', b'A', b'R', b'1', ..b' ', ..], _) | (_, "parquet") => arrow::parquet(file),
            (_, "feather" | "arrow") => arrow::feather(file),
            (b"SQLite format 3\0", _) => Err(Error::NotATable(
                "it is a database; pass it to --db and name one of its tables",
            )),
            ([b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..], _) => {
                Err(Error::NotATable("it is a workbook or a zip archive; save the sheet as CSV"))
            }
            ([0x1F, 0x8B, ..], _) => Err(Error::NotATable("it is gzipped; unpack it first")),
            (_, "json" | "jsonl" | "html" | "htm" | "xml") => {
                Err(Error::NotATable("only CSV, TSV, Parquet and Feather are read; convert it"))
            }
            (_, extension) => {
                file.read_to_end(&mut bytes).map_err(Error::Read)?;
                text::read(&bytes, matches!(extension, "tsv" | "tab"), options, notes)
            }
        }
    }

    pub(crate) fn from_csv_noting(
        mut source: impl Read,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        source.read_to_end(&mut bytes).map_err(Error::Read)?;
        text::read(&bytes, false, options, notes)
    }
}
