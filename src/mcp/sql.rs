//! The tool `sql`, within the limits of the browser's SQL box.

use std::ops::ControlFlow;

use super::paging::Answer;
use crate::counts::counted;
use crate::query::sql::limits::{self, SQL_ROWS, SQL_SECONDS};
use crate::table::{self, CsvWriter, RowSink, RowWriter, Value};
use crate::{Database, Error};

/// An agent would need a thousand calls to read this much.
const MAX_BYTES: usize = 8_000_000;

/// The rows as CSV.
pub(super) fn run(mut database: Database, query: &str) -> Result<Answer, Error> {
    database.confine()?;
    database.stop_after(SQL_SECONDS, || false)?;
    let mut csv = Vec::new();
    let mut writer = CsvWriter::new(&mut csv).raw(true);
    let mut sink = FirstRows { writer: &mut writer, rows: 0, bytes: 0, is_cut: false };
    database.query(query, &[], &mut sink).map_err(limits::explained)?;
    let FirstRows { rows, is_cut, .. } = sink;
    writer.finish()?;
    drop(writer);
    let note =
        || format!("Only the first {}; narrow the query for the others.", counted(rows, "row"));
    Ok(Answer::new(Vec::from_iter(is_cut.then(note)), String::from_utf8_lossy(&csv).into_owned()))
}

/// Passes rows on until a limit is reached.
struct FirstRows<'a> {
    writer: &'a mut dyn RowWriter,
    rows: usize,
    bytes: usize,
    is_cut: bool,
}

impl RowSink for FirstRows<'_> {
    fn start(&mut self, columns: &[&str]) -> Result<(), table::Error> {
        self.writer.start(columns)
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, table::Error> {
        self.is_cut = self.rows == SQL_ROWS || self.bytes > MAX_BYTES;
        if self.is_cut {
            return Ok(ControlFlow::Break(()));
        }
        self.rows += 1;
        self.bytes += row.iter().map(|value| value.to_string().len()).sum::<usize>();
        self.writer.row(row)
    }
}
