//! Rows and columns: the in-memory [`Table`], and the readers and writers around it.
//!
//! Whatever yields rows pours them into a [`RowSink`], so any source can fill any format.

mod column;
mod error;
mod memory;
mod sink;
mod value;
mod write;

pub use error::Error;
pub use memory::{Table, TableBuilder};
pub use sink::RowSink;
pub use value::Value;
pub use write::{CsvWriter, GridWriter, JsonWriter, MarkdownWriter, RowWriter};

pub(crate) use value::grouped;
pub(crate) use write::{Highlight, Screen, strip_controls};
