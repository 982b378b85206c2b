//! Rows set aside in a temporary file, to be read back as Arrow batches.
//!
//! Parquet and Feather fix each column's type before the first row, while a query may give its
//! first text, or its first value of any kind, in the last one.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::sync::Arc;

use arrow_array::builder::{
    ArrayBuilder, BinaryBuilder, Float64Builder, Int64Builder, StringBuilder,
};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use tempfile::SpooledTempFile;

use crate::table::Value;
use crate::table::column::{Type, TypeSet};

/// Less than this never reaches the disk.
const IN_MEMORY: usize = 16 << 20;
const BATCH_ROWS: usize = 65_536;
const BATCH_BYTES: usize = 16 << 20;

/// Each cell is a type byte and eight more: a number, or the length of the bytes that follow.
#[derive(Debug)]
pub(super) struct Spool {
    file: BufWriter<SpooledTempFile>,
    columns: Vec<Seen>,
    rows: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Seen {
    types: TypeSet,
    /// An integer that a real cannot hold exactly.
    has_huge: bool,
}

impl Seen {
    /// The narrowest type that loses nothing.
    fn data_type(self) -> DataType {
        match [Type::Blob, Type::Text, Type::Real, Type::Integer].map(|it| self.types.has(it)) {
            [true, ..] => DataType::Binary,
            [_, false, false, true] => DataType::Int64,
            [_, false, true, _] if !self.has_huge => DataType::Float64,
            _ => DataType::Utf8,
        }
    }
}

impl Spool {
    /// Each column starts as if it had seen a value of the given type.
    pub(super) fn new(types: impl Iterator<Item = Type>) -> Self {
        let seen = |cell_type| {
            let mut seen = Seen::default();
            seen.types.add(cell_type);
            seen
        };
        let file = BufWriter::new(SpooledTempFile::new(IN_MEMORY));
        Self { file, columns: types.map(seen).collect(), rows: 0 }
    }

    pub(super) fn push(&mut self, row: &[Value<'_>]) -> io::Result<()> {
        for (seen, &value) in self.columns.iter_mut().zip(row) {
            seen.types.add(Type::of(value));
            let (word, bytes): (u64, &[u8]) = match value {
                Value::Null => (0, &[]),
                Value::Integer(whole) => {
                    seen.has_huge |= whole as f64 as i128 != whole.into();
                    (whole as u64, &[])
                }
                Value::Real(real) => (real.to_bits(), &[]),
                Value::Text(text) => (text.len() as u64, text.as_bytes()),
                Value::Blob(bytes) => (bytes.len() as u64, bytes),
            };
            self.file.write_all(&[Type::of(value) as u8])?;
            self.file.write_all(&word.to_le_bytes())?;
            self.file.write_all(bytes)?;
        }
        self.rows += 1;
        Ok(())
    }

    pub(super) fn into_batches(self, names: &[String]) -> io::Result<Batches> {
        let field = |(name, seen): (&String, &Seen)| Field::new(name, seen.data_type(), true);
        let fields: Vec<_> = names.iter().zip(&self.columns).map(field).collect();
        let mut file = self.file.into_inner()?;
        file.rewind()?;
        let schema = Arc::new(Schema::new(fields));
        Ok(Batches { schema, file: BufReader::new(file), rows_left: self.rows })
    }
}

pub(super) struct Batches {
    pub(super) schema: SchemaRef,
    file: BufReader<SpooledTempFile>,
    rows_left: usize,
}

impl Batches {
    pub(super) fn next(&mut self) -> io::Result<Option<RecordBatch>> {
        if self.rows_left == 0 {
            return Ok(None);
        }
        let fields = self.schema.fields().iter();
        let mut builders: Vec<_> = fields.map(|field| Builder::new(field.data_type())).collect();
        let (mut rows, mut size, mut bytes) = (0, 0, Vec::new());
        while rows < self.rows_left.min(BATCH_ROWS) && size < BATCH_BYTES {
            for builder in &mut builders {
                bytes.clear();
                builder.push(read_cell(&mut self.file, &mut bytes)?);
                size += 8 + bytes.len();
            }
            rows += 1;
        }
        self.rows_left -= rows;
        let arrays = builders.iter_mut().map(Builder::finish).collect();
        RecordBatch::try_new(Arc::clone(&self.schema), arrays).map(Some).map_err(io::Error::other)
    }
}

fn read_cell<'a>(file: &mut impl Read, bytes: &'a mut Vec<u8>) -> io::Result<Value<'a>> {
    let mut head = [0; 9];
    file.read_exact(&mut head)?;
    let [tag, word @ ..] = head;
    let word = u64::from_le_bytes(word);
    let is = |cell_type| tag == cell_type as u8;
    if is(Type::Text) || is(Type::Blob) {
        bytes.resize(word as usize, 0);
        file.read_exact(bytes)?;
    }
    Ok(match () {
        () if is(Type::Integer) => Value::Integer(word as i64),
        () if is(Type::Real) => Value::Real(f64::from_bits(word)),
        () if is(Type::Text) => Value::Text(str::from_utf8(bytes).map_err(io::Error::other)?),
        () if is(Type::Blob) => Value::Blob(bytes),
        () => Value::Null,
    })
}

enum Builder {
    Integer(Int64Builder),
    Real(Float64Builder),
    Text(StringBuilder),
    Blob(BinaryBuilder),
}

impl Builder {
    fn new(data_type: &DataType) -> Self {
        match data_type {
            DataType::Int64 => Self::Integer(Int64Builder::new()),
            DataType::Float64 => Self::Real(Float64Builder::new()),
            DataType::Binary => Self::Blob(BinaryBuilder::new()),
            _ => Self::Text(StringBuilder::new()),
        }
    }

    fn push(&mut self, value: Value<'_>) {
        match (self, value) {
            (Self::Integer(cells), Value::Integer(whole)) => cells.append_value(whole),
            (Self::Integer(cells), _) => cells.append_null(),
            (Self::Real(cells), Value::Integer(whole)) => cells.append_value(whole as f64),
            (Self::Real(cells), Value::Real(real)) => cells.append_value(real),
            (Self::Real(cells), _) => cells.append_null(),
            (Self::Text(cells), Value::Null) => cells.append_null(),
            (Self::Text(cells), Value::Text(text)) => cells.append_value(text),
            (Self::Text(cells), number) => cells.append_value(number.to_string()),
            (Self::Blob(cells), Value::Null) => cells.append_null(),
            (Self::Blob(cells), Value::Blob(bytes)) => cells.append_value(bytes),
            (Self::Blob(cells), other) => cells.append_value(other.to_string()),
        }
    }

    fn finish(&mut self) -> ArrayRef {
        match self {
            Self::Integer(cells) => ArrayBuilder::finish(cells),
            Self::Real(cells) => ArrayBuilder::finish(cells),
            Self::Text(cells) => ArrayBuilder::finish(cells),
            Self::Blob(cells) => ArrayBuilder::finish(cells),
        }
    }
}
