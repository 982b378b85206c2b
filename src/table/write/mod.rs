//! The output formats, one file each. All stream: memory does not grow with the rows.

mod columnar;
mod csv;
pub(crate) mod fit;
mod grid;
mod json;
mod markdown;
mod parquet;
mod spool;
mod workbook;

use std::collections::{HashMap, HashSet};

pub(crate) use columnar::ColumnarWriter;
pub(crate) use csv::CsvWriter;
pub(crate) use grid::{GridWriter, Highlight, Screen, strip_controls};
pub(crate) use json::{JsonWriter, write_json};
pub(crate) use markdown::{MarkdownWriter, escape as escape_markdown};
pub(crate) use workbook::WorkbookWriter;

use super::{Error, RowSink};

/// A sink that turns rows into bytes. It buffers them itself.
pub(crate) trait RowWriter: RowSink {
    /// Writes whatever follows the last row, and flushes. Without it the output is incomplete.
    fn finish(&mut self) -> Result<(), Error>;
}

/// The names, with `_2`, `_3` and so on after any that repeats an earlier one, case aside.
pub(crate) fn unique_names(names: &[impl AsRef<str>]) -> Vec<String> {
    let mut taken: HashSet<_> = names.iter().map(|name| name.as_ref().to_lowercase()).collect();
    let mut copies = HashMap::new();
    let unique = |name: &str| {
        let copy = copies.entry(name.to_lowercase()).or_insert(0);
        loop {
            *copy += 1;
            if *copy == 1 {
                return name.to_owned();
            }
            let numbered = format!("{name}_{copy}");
            if taken.insert(numbered.to_lowercase()) {
                return numbered;
            }
        }
    };
    names.iter().map(AsRef::as_ref).map(unique).collect()
}
