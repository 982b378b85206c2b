//! A whole table in memory, kept column by column.

use std::ops::ControlFlow;

use super::column::{Column, ColumnBuilder};
use super::value::fold;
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
    pub(crate) fn from_columns(names: Vec<String>, columns: Vec<Column>, len: usize) -> Self {
        Self { names, columns, len }
    }

    pub(crate) fn column(&self, position: usize) -> &Column {
        &self.columns[position]
    }

    /// The same table with one more column, which has a cell for each row.
    pub(crate) fn with_column(mut self, name: String, column: Column) -> Self {
        self.names.push(name);
        self.columns.push(column);
        self
    }

    /// A table of these rows alone.
    pub(crate) fn take(&self, rows: impl Iterator<Item = usize>) -> Self {
        let rows = [rows.map(|row| row as u32).collect::<Vec<_>>()];
        let columns = self.columns.iter().map(|column| column.gather(&rows, |&row| row, false));
        Self { names: self.names.clone(), columns: columns.collect(), len: rows[0].len() }
    }

    /// Which column has this name. Case is ignored, unless only case tells two columns apart.
    pub(crate) fn position(&self, name: &str) -> Result<usize, Error> {
        let folded = fold(name.trim());
        let mut found: Vec<_> = (0..self.names.len()).collect();
        found.retain(|&at| self.names[at] == name || fold(&self.names[at]) == folded);
        if found.iter().any(|&at| self.names[at] == name) {
            found.retain(|&at| self.names[at] == name);
        }
        match found[..] {
            [only] => Ok(only),
            [] => Err(Error::NoColumn { name: name.into(), columns: self.names.clone() }),
            _ => Err(Error::AmbiguousColumn(name.into())),
        }
    }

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
