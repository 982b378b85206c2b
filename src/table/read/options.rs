//! What a caller can say about a file, where the file itself leaves doubt.

/// Settles doubts about a table. By default everything is worked out from the file.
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
    /// Columns that must be read as a given type. The names ignore case, and need not all exist.
    /// If a column is named twice, the later entry wins.
    pub types: Vec<(String, ColumnType)>,
    /// The character before the fraction of a number.
    pub decimal: Option<DecimalMark>,
    /// More texts that stand for NULL, in any column.
    pub nulls: Vec<String>,
    /// Whether the first row is data. The columns are then `Column1`, `Column2` and so on.
    pub no_header: bool,
    /// Whether a quote is a character like any other.
    pub no_quotes: bool,
    /// Which sheet of a workbook, file of a zip archive or table of a SQLite file to read.
    pub sheet: Option<String>,
    /// Set when the file is read as a list. It recognises the cells that the list is of.
    pub(crate) list_item: Option<fn(&str) -> bool>,
}

/// A type that a column can be told to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnType {
    /// Each cell as it is written.
    Text,
    /// Whole numbers. Percent and currency signs are dropped.
    Integer,
    /// Floating-point numbers. Percent and currency signs are dropped.
    Real,
}

/// The character before the fraction of a number. The other one may then group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}
