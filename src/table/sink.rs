//! The one interface between whatever yields rows and whatever takes them.

use std::ops::ControlFlow;

use super::{Error, Value};

/// Takes one table, a row at a time.
pub trait RowSink {
    /// Names the columns. Called once, before any row.
    fn start(&mut self, columns: &[&str]) -> Result<(), Error>;

    /// Says that the texts of the column at this position are JSON, which a format that can nest
    /// values need not quote. Called after `start`, if at all.
    fn nest(&mut self, _column: usize) {}

    /// Takes a row with one value for each column. `Break` means that no more rows are wanted.
    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, Error>;
}
