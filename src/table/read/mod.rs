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
        match extension.to_str().unwrap_or_default() {
            _ if is_feather(&bytes) => arrow::feather(file),
            _ if is_parquet(&bytes) => arrow::parquet(file),
            "parquet" => arrow::parquet(file),
            "feather" | "arrow" => arrow::feather(file),
            "json" | "jsonl" | "html" | "htm" | "xml" => {
                Err(Error::NotATable("only CSV, TSV, Parquet and Feather are read; convert it"))
            }
            extension => {
                refuse_other_kinds(&bytes)?;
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
        refuse_other_kinds(&bytes)?;
        text::read(&bytes, false, options, notes)
    }
}

fn is_feather(start: &[u8]) -> bool {
    start.starts_with(b"ARROW1\0")
}

fn is_parquet(start: &[u8]) -> bool {
    matches!(start, [b'P', b'A', b'R', b'1', ..b' ', ..])
}

/// Read as text, these would only be blamed on their encoding.
fn refuse_other_kinds(start: &[u8]) -> Result<(), Error> {
    Err(Error::NotATable(match start {
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            "it is a workbook or a zip archive; save the sheet as CSV"
        }
        [0x1F, 0x8B, ..] => "it is gzipped; unpack it first",
        _ if start.starts_with(b"SQLite format 3\0") => {
            "it is a database; pass it to --db and name one of its tables"
        }
        _ if is_feather(start) || is_parquet(start) => {
            "Parquet and Feather cannot be read from a stream; name the file"
        }
        _ => return Ok(()),
    }))
}
