//! CSV and TSV, safe to open in a spreadsheet.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::ops::ControlFlow;

use super::RowWriter;
use crate::counts::counted;
use crate::table::{Error, RowSink, Value};

/// Writes a header line and then the rows, quoting cells as RFC 4180 does.
#[derive(Debug)]
pub(crate) struct CsvWriter<W: Write> {
    out: csv::Writer<W>,
    raw: bool,
    guarded: u64,
    cell: String,
}

impl<W: Write> CsvWriter<W> {
    /// Separates cells with commas.
    pub(crate) fn new(out: W) -> Self {
        Self::with_delimiter(out, b',')
    }

    /// Separates cells with tabs.
    pub(crate) fn tsv(out: W) -> Self {
        Self::with_delimiter(out, b'\t')
    }

    fn with_delimiter(out: W, delimiter: u8) -> Self {
        let out = csv::WriterBuilder::new().delimiter(delimiter).from_writer(out);
        Self { out, raw: false, guarded: 0, cell: String::new() }
    }

    /// Whether to leave out the `'` before text that a spreadsheet would run as a formula.
    pub(crate) fn raw(mut self, raw: bool) -> Self {
        self.raw = raw;
        self
    }

    /// What to tell the user if any cell has been given that `'`.
    pub(crate) fn note(&self) -> Option<String> {
        let cells = counted(self.guarded, "cell");
        (self.guarded > 0).then(|| {
            format!("Put a ' before {cells} that a spreadsheet would run as a formula; --raw turns this off.")
        })
    }

    fn line<'a>(&mut self, values: impl Iterator<Item = Value<'a>>) -> csv::Result<()> {
        for value in values {
            match value {
                Value::Text(text) if !self.raw && is_formula(text) => {
                    self.guarded += 1;
                    self.out.write_field(format!("'{text}"))
                }
                Value::Text(text) => self.out.write_field(text),
                Value::Integer(number) => self.out.write_field(itoa::Buffer::new().format(number)),
                other => {
                    self.cell.clear();
                    let _ = write!(self.cell, "{other}");
                    self.out.write_field(&self.cell)
                }
            }?;
        }
        self.out.write_record(None::<&[u8]>)
    }
}

/// Spreadsheets may skip white space before the sign. A lone sign or a signed number runs nothing.
fn is_formula(text: &str) -> bool {
    let is_plain = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let trimmed = text.trim_start();
    trimmed.starts_with(['=', '@'])
        || trimmed.strip_prefix(['+', '-']).is_some_and(|rest| !is_plain(rest))
}

/// `csv`'s own conversion hides the kind of an I/O error, and with it a closed pipe.
fn write_error(error: csv::Error) -> Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => Error::Write(error),
        csv::ErrorKind::UnequalLengths { expected_len, len, .. } => {
            Error::RowWidth { expected: expected_len as usize, found: len as usize }
        }
        other => Error::Write(io::Error::other(format!("{other:?}"))),
    }
}

impl<W: Write> RowSink for CsvWriter<W> {
    fn start(&mut self, columns: &[&str]) -> Result<(), Error> {
        if columns.is_empty() {
            return Ok(());
        }
        self.line(columns.iter().copied().map(Value::Text)).map_err(write_error)
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, Error> {
        self.line(row.iter().copied()).map(ControlFlow::Continue).map_err(write_error)
    }
}

impl<W: Write> RowWriter for CsvWriter<W> {
    fn finish(&mut self) -> Result<(), Error> {
        Ok(self.out.flush()?)
    }
}
