//! A table as its file spells it, before the types of its columns are settled.

use crate::table::{Column, Error};

/// The kind of file that cells came from, which says how far its own types can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// Every cell is text.
    Delimited(u8),
    /// Each cell has a type, but a column of numbers may hold texts such as `N/A`.
    Workbook,
    /// The same.
    Json,
    /// The file declares each column's type: Parquet, Feather and SQLite.
    Declared,
}

pub(super) struct RawTable {
    pub(super) names: Vec<String>,
    pub(super) columns: Vec<Column>,
    pub(super) origin: Origin,
    /// Each row's line in its file, or its number in its sheet or table.
    pub(super) lines: Vec<u32>,
    /// For a folder, each file's name and first row.
    pub(super) parts: Vec<(String, usize)>,
}

impl RawTable {
    pub(super) fn new(
        names: Vec<String>,
        columns: Vec<Column>,
        origin: Origin,
        lines: Vec<u32>,
    ) -> Self {
        Self { names, columns, origin, lines, parts: Vec::new() }
    }

    /// Where the user finds a row, such as `line 7 of part-2.csv`.
    pub(super) fn place(&self, row: usize) -> String {
        let is_text = matches!(self.origin, Origin::Delimited(_) | Origin::Json);
        let place = format!("{} {}", if is_text { "line" } else { "row" }, self.lines[row]);
        match self.parts.iter().rfind(|&&(_, first_row)| first_row <= row) {
            Some((file, _)) => format!("{place} of {file}"),
            None => place,
        }
    }
}

/// A sheet or a JSON file stores no empty cells, but a table in memory does. This stops a small
/// file of scattered cells from filling the memory.
pub(super) fn check_density(rows: usize, columns: usize, filled: usize) -> Result<(), Error> {
    if rows.saturating_mul(columns) > filled.saturating_mul(100).max(10_000_000) {
        return Err(Error::NotATable(
            "it would have over 10 million cells, more than 99% of them empty; give its rows the \
             same columns",
        ));
    }
    Ok(())
}
