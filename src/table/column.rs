//! One column's cells, eight bytes each, so that copying rows never copies text.

use std::sync::Arc;

use super::Value;

/// The type of a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Type {
    #[default]
    Null,
    Integer,
    Real,
    Text,
    Blob,
}

/// A text cell is its start in the heap, shifted by this, over its length.
const LENGTH_BITS: u32 = 24;
/// In place of a length: the "start" is an index into `Heap::long`.
const LONG: usize = (1 << LENGTH_BITS) - 1;

/// What does not fit in a cell.
#[derive(Clone, Debug, Default)]
struct Heap {
    text: String,
    long: Vec<Box<str>>,
    blobs: Vec<Box<[u8]>>,
}

/// The type of each cell. Most columns have a single one and need no list.
#[derive(Clone, Debug)]
enum Types {
    All(Type),
    Each(Vec<Type>),
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    cells: Vec<u64>,
    types: Types,
    heap: Arc<Heap>,
}

impl Column {
    #[inline]
    pub(crate) fn get(&self, row: usize) -> Value<'_> {
        let cell = self.cells[row];
        match self.type_at(row) {
            Type::Null => Value::Null,
            Type::Integer => Value::Integer(cell as i64),
            Type::Real => Value::Real(f64::from_bits(cell)),
            Type::Text => {
                Value::Text(match ((cell >> LENGTH_BITS) as usize, cell as usize & LONG) {
                    (index, LONG) => &self.heap.long[index],
                    (start, length) => &self.heap.text[start..start + length],
                })
            }
            Type::Blob => Value::Blob(&self.heap.blobs[cell as usize]),
        }
    }

    #[inline]
    fn type_at(&self, row: usize) -> Type {
        match &self.types {
            Types::All(only) => *only,
            Types::Each(types) => types[row],
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct ColumnBuilder {
    cells: Vec<u64>,
    types: Vec<Type>,
    heap: Heap,
}

impl ColumnBuilder {
    #[inline]
    pub(crate) fn push(&mut self, value: Value<'_>) {
        let heap = &mut self.heap;
        let (cell_type, cell) = match value {
            Value::Null => (Type::Null, 0),
            Value::Integer(number) => (Type::Integer, number as u64),
            Value::Real(number) => (Type::Real, number.to_bits()),
            Value::Text(text) if text.len() < LONG => {
                let start = heap.text.len() as u64;
                heap.text.push_str(text);
                (Type::Text, start << LENGTH_BITS | text.len() as u64)
            }
            Value::Text(text) => {
                heap.long.push(text.into());
                (Type::Text, (heap.long.len() as u64 - 1) << LENGTH_BITS | LONG as u64)
            }
            Value::Blob(bytes) => {
                heap.blobs.push(bytes.into());
                (Type::Blob, heap.blobs.len() as u64 - 1)
            }
        };
        self.types.push(cell_type);
        self.cells.push(cell);
    }

    pub(crate) fn finish(self) -> Column {
        let first = self.types.first().copied().unwrap_or_default();
        let uniform = self.types.iter().all(|&each| each == first);
        let types = if uniform { Types::All(first) } else { Types::Each(self.types) };
        Column { cells: self.cells, types, heap: Arc::new(self.heap) }
    }
}
