//! Rows and columns: the in-memory [`Table`], and how to fill one from a file or a query.
//!
//! Whatever yields rows pours them into a [`RowSink`], so any source can feed any consumer.

mod clean;
mod column;
mod error;
mod memory;
mod read;
mod sink;
mod value;
mod write;

pub use error::Error;
pub use memory::{Table, TableBuilder};
pub use read::{ColumnType, DecimalMark, ReadOptions};
pub use sink::RowSink;
pub use value::Value;

pub(crate) use column::{Column, ColumnBuilder, Type};
pub(crate) use read::{
    LooseRow, delimiter, encoding_named, is_decoding, loose_rows, sqlite_tables,
};
pub(crate) use value::{fold, number_in, quoted};
pub(crate) use write::{
    ColumnarWriter, CsvWriter, GridWriter, JsonWriter, MarkdownWriter, RowWriter, WorkbookWriter,
};
pub(crate) use write::{
    Highlight, Screen, escape_markdown, fit, strip_controls, unique_names, write_json,
};
