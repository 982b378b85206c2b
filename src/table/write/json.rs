//! JSON: an object for each row, in one array or on a line each.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;

use super::{RowWriter, unique_names};
use crate::table::{Error, RowSink, Value};

/// Writes rows as objects whose members are in column order.
///
/// A repeated column name becomes `name_2`, since parsers would keep only one of the two. NaN and
/// the infinities, which JSON lacks, become `null`; a blob becomes a hexadecimal string.
#[derive(Debug)]
pub(crate) struct JsonWriter<W: Write> {
    out: BufWriter<W>,
    is_array: bool,
    has_rows: bool,
    /// Each column's `"name":`.
    keys: Vec<String>,
    /// The columns whose texts are JSON already.
    nested: Vec<usize>,
}

impl<W: Write> JsonWriter<W> {
    /// Writes one array.
    pub(crate) fn array(out: W) -> Self {
        Self {
            out: BufWriter::new(out),
            is_array: true,
            has_rows: false,
            keys: Vec::new(),
            nested: Vec::new(),
        }
    }

    /// Writes JSON Lines.
    pub(crate) fn lines(out: W) -> Self {
        Self { is_array: false, ..Self::array(out) }
    }
}

pub(crate) fn write_json(out: &mut impl Write, value: Value<'_>) -> io::Result<()> {
    match value {
        Value::Null => out.write_all(b"null"),
        Value::Integer(number) => Ok(serde_json::to_writer(out, &number)?),
        Value::Real(number) => Ok(serde_json::to_writer(out, &number)?),
        Value::Text(text) => Ok(serde_json::to_writer(out, text)?),
        Value::Blob(_) => write!(out, "\"{value}\""),
    }
}

impl<W: Write> RowSink for JsonWriter<W> {
    fn start(&mut self, columns: &[&str]) -> Result<(), Error> {
        let key = |name| format!("{}:", serde_json::Value::String(name));
        self.keys = unique_names(columns).into_iter().map(key).collect();
        Ok(())
    }

    fn nest(&mut self, column: usize) {
        self.nested.push(column);
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, Error> {
        if self.is_array {
            self.out.write_all(if self.has_rows { b",\n" } else { b"[\n" })?;
        }
        self.has_rows = true;
        self.out.write_all(b"{")?;
        for (index, (key, &value)) in self.keys.iter().zip(row).enumerate() {
            if index > 0 {
                self.out.write_all(b",")?;
            }
            self.out.write_all(key.as_bytes())?;
            match value {
                Value::Text(json) if self.nested.contains(&index) => {
                    self.out.write_all(json.as_bytes())?
                }
                _ => write_json(&mut self.out, value)?,
            }
        }
        self.out.write_all(if self.is_array { b"}" } else { b"}\n" })?;
        Ok(ControlFlow::Continue(()))
    }
}

impl<W: Write> RowWriter for JsonWriter<W> {
    fn finish(&mut self) -> Result<(), Error> {
        if self.is_array {
            self.out.write_all(if self.has_rows { b"\n]\n" } else { b"[]\n" })?;
        }
        Ok(self.out.flush()?)
    }
}
