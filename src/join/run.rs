//! Runs a join, by hand or in SQLite.

use super::resolve::Resolved;
use super::sqlite::Sqlite;
use super::{Algorithm, Error, Explanation, Join, execute};
use crate::table::{RowSink, Table, TableBuilder};

/// A streamed result is held as two row numbers for each row: 800 MB at this limit.
const MAX_ROWS: u64 = 100_000_000;
/// A result kept as a table takes eight bytes a cell: 2 GB at this limit.
const MAX_CELLS: u64 = 250_000_000;

impl Join {
    /// Joins into a new table, which shares its text with the inputs.
    /// A result of over 250 million cells is refused.
    pub fn run(&self, left: &Table, right: &Table) -> Result<Table, Error> {
        let columns = (left.columns().len() + right.columns().len()).max(1) as u64;
        let resolved = Resolved::new(self, left, right, MAX_ROWS.min(MAX_CELLS / columns))?;
        if self.algorithm != Algorithm::Sqlite {
            return execute::to_table(&resolved);
        }
        let mut builder = TableBuilder::default();
        Sqlite::write_to(&resolved, &mut builder)?;
        Ok(builder.finish())
    }

    /// Joins into a sink. A result of over 100 million rows is refused.
    pub fn write_to(
        &self,
        left: &Table,
        right: &Table,
        sink: &mut dyn RowSink,
    ) -> Result<(), Error> {
        self.write_explained(left, right, sink).map(drop)
    }

    pub(crate) fn write_explained(
        &self,
        left: &Table,
        right: &Table,
        sink: &mut dyn RowSink,
    ) -> Result<Explanation, Error> {
        let resolved = Resolved::new(self, left, right, MAX_ROWS)?;
        match self.algorithm {
            Algorithm::Sqlite => Sqlite::write_to(&resolved, sink),
            _ => execute::write_to(&resolved, sink),
        }
    }
}
