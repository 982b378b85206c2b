//! A whole table in memory, kept column by column.

use std::ops::ControlFlow;

use super::column::{Column, ColumnBuilder};
use super::{Error, RowSink, Value};

/// Named columns of equal length. As in SQLite, one column may hold values of several types.
///
/// ```
/// use crawlite::table::{RowSink, TableBuilder, Value};
///
/// let mut builder = TableBuilder::default();
/// builder.start(&["Word", "Freq"])?;
/// let _ = builder.row(&["paris".into(), 5.into()])?;
/// let table = builder.finish();
/// assert_eq!((table.len(), table.value(0, 1)), (1, Value::Integer(5)));
/// # Ok::<(), crawlite::table::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Table {
    names: Vec<String>,
    columns: Vec<Column>,
    len: usize,
}

impl Table {
    /// The names of the columns.
    pub fn columns(&self) -> &[String] {
        &self.names
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// One cell. Rows and columns count from 0.
    ///
    /// # Panics
    /// If there is no such row or column.
    pub fn value(&self, row: usize, column: usize) -> Value<'_> {
        self.columns[column].get(row)
    }

    /// Gives the sink the column names and then as many rows as it wants.
    pub fn write_to(&self, sink: &mut dyn RowSink) -> Result<(), Error> {
        sink.start(&self.names.iter().map(String::as_str).collect::<Vec<_>>())?;
        let mut values = Vec::with_capacity(self.columns.len());
        for row in 0..self.len {
            values.clear();
            values.extend(self.columns.iter().map(|column| column.get(row)));
            if sink.row(&values)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// The sink that collects rows into a [`Table`].
#[derive(Debug, Default)]
pub struct TableBuilder {
    names: Vec<String>,
    columns: Vec<ColumnBuilder>,
    len: usize,
}

impl TableBuilder {
    /// The rows collected so far.
    pub fn finish(self) -> Table {
        let columns = self.columns.into_iter().map(ColumnBuilder::finish).collect();
        Table { names: self.names, columns, len: self.len }
    }
}

impl RowSink for TableBuilder {
    fn start(&mut self, columns: &[&str]) -> Result<(), Error> {
        self.names = columns.iter().map(|&name| name.to_owned()).collect();
        self.columns = columns.iter().map(|_| ColumnBuilder::default()).collect();
        self.len = 0;
        Ok(())
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, Error> {
        if row.len() != self.columns.len() {
            return Err(Error::RowWidth { expected: self.columns.len(), found: row.len() });
        }
        for (column, &value) in self.columns.iter_mut().zip(row) {
            column.push(value);
        }
        self.len += 1;
        Ok(ControlFlow::Continue(()))
    }
}
