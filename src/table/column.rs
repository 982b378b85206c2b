//! One column's cells, eight bytes each, so that copying rows never copies text.

use std::sync::Arc;

use super::Value;
use crate::parallel;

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

impl Type {
    pub(crate) fn of(value: Value<'_>) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Integer(_) => Self::Integer,
            Value::Real(_) => Self::Real,
            Value::Text(_) => Self::Text,
            Value::Blob(_) => Self::Blob,
        }
    }
}

/// Which types occur among some cells.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TypeSet(u8);

impl TypeSet {
    pub(crate) fn add(&mut self, cell_type: Type) {
        self.0 |= 1 << cell_type as u8;
    }

    pub(crate) fn has(self, cell_type: Type) -> bool {
        self.0 & 1 << cell_type as u8 != 0
    }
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
    /// At least the types that occur: a gathered column keeps the set of its source.
    present: TypeSet,
    heap: Arc<Heap>,
}

impl Column {
    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    pub(crate) fn has(&self, wanted: Type) -> bool {
        self.present.has(wanted) && (0..self.len()).any(|row| self.type_at(row) == wanted)
    }

    /// Whether every cell is of this type or NULL.
    pub(crate) fn has_only(&self, wanted: Type) -> bool {
        let types = [Type::Integer, Type::Real, Type::Text, Type::Blob];
        types.into_iter().all(|other| other == wanted || !self.has(other))
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = Value<'_>> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    #[inline]
    pub(crate) fn integer(&self, row: usize) -> Option<i64> {
        (self.type_at(row) == Type::Integer).then(|| self.cells[row] as i64)
    }

    #[inline]
    pub(crate) fn text_bytes(&self, row: usize) -> Option<&[u8]> {
        match self.get(row) {
            Value::Text(text) => Some(text.as_bytes()),
            _ => None,
        }
    }

    pub(crate) fn get_or_null(&self, row: u32) -> Value<'_> {
        if (row as usize) < self.len() { self.get(row as usize) } else { Value::Null }
    }

    /// The cells of the rows that the batches name, in that order, each batch on a thread.
    /// `has_gaps` says that some rows are past the end, and stand for NULL.
    pub(crate) fn gather<T: Sync>(
        &self,
        batches: &[Vec<T>],
        row: impl Fn(&T) -> u32 + Sync,
        has_gaps: bool,
    ) -> Self {
        let row = |item: &T| row(item) as usize;
        let cells = map_batches(batches, |item| self.cells.get(row(item)).copied().unwrap_or(0));
        let types = match self.types {
            Types::All(only) if !has_gaps => Types::All(only),
            _ => Types::Each(map_batches(batches, |item| match row(item) {
                row if row < self.len() => self.type_at(row),
                _ => Type::Null,
            })),
        };
        let mut present = self.present;
        present.add(Type::Null);
        Self { cells, types, present, heap: Arc::clone(&self.heap) }
    }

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

fn map_batches<T: Sync, U: Copy + Default + Send>(
    batches: &[Vec<T>],
    map: impl Fn(&T) -> U + Sync,
) -> Vec<U> {
    let mut all = vec![U::default(); batches.iter().map(Vec::len).sum()];
    let mut rest = &mut all[..];
    let parts: Vec<_> = batches.iter().filter_map(|it| rest.split_off_mut(..it.len())).collect();
    parallel::map(parts.into_iter().zip(batches), |(part, batch)| {
        part.iter_mut().zip(batch).for_each(|(slot, item)| *slot = map(item));
    });
    all
}

#[derive(Debug, Default)]
pub(crate) struct ColumnBuilder {
    cells: Vec<u64>,
    types: Vec<Type>,
    present: TypeSet,
    heap: Heap,
}

impl ColumnBuilder {
    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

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
        self.present.add(cell_type);
        self.types.push(cell_type);
        self.cells.push(cell);
    }

    pub(crate) fn finish(self) -> Column {
        let first = self.types.first().copied().unwrap_or_default();
        let uniform = self.types.iter().all(|&each| each == first);
        let types = if uniform { Types::All(first) } else { Types::Each(self.types) };
        Column { cells: self.cells, types, present: self.present, heap: Arc::new(self.heap) }
    }
}
