//! What makes two keys equal, and the compact forms in which the algorithms see them.
//!
//! A key is an `i64` or a string of bytes. Rows with a NULL in their key never become entries, so
//! no algorithm has to think about them.

use std::fmt::Write;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::fast::FixedState;

use crate::table::{Column, Type, Value, fold, number_in};

pub(super) trait Key: Copy + Ord + Hash + Send + Sync {
    /// The same on every run. Hash tables use its low bits and partitions its high ones.
    fn code(&self) -> u64;
}

impl Key for i64 {
    #[inline]
    fn code(&self) -> u64 {
        foldhash::quality::FixedState::default().hash_one(self)
    }
}

/// Bytes that carry their hash, so that most unequal keys are told apart without being read.
#[derive(Clone, Copy, Eq, PartialOrd, Ord)]
pub(super) struct Bytes<'a> {
    bytes: &'a [u8],
    code: u64,
}

impl<'a> Bytes<'a> {
    #[inline]
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, code: FixedState::default().hash_one(bytes) }
    }
}

impl PartialEq for Bytes<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.code == other.code && self.bytes == other.bytes
    }
}

impl Hash for Bytes<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.code);
    }
}

impl Key for Bytes<'_> {
    #[inline]
    fn code(&self) -> u64 {
        self.code
    }
}

/// A row as the algorithms see it.
#[derive(Clone, Copy)]
pub(super) struct Entry<K> {
    pub(super) key: K,
    pub(super) row: u32,
}

/// The keys of one side.
pub(super) trait Keys: Copy + Send + Sync {
    type Key: Key;

    fn rows(self) -> usize;

    /// `None` if the row can match nothing.
    fn key(self, row: usize) -> Option<Self::Key>;

    fn entries(self, rows: Range<usize>) -> impl Iterator<Item = Entry<Self::Key>> {
        rows.filter_map(move |row| Some(Entry { key: self.key(row)?, row: row as u32 }))
    }

    fn all(self) -> Vec<Entry<Self::Key>> {
        let mut entries = Vec::with_capacity(self.rows());
        entries.extend(self.entries(0..self.rows()));
        entries
    }
}

/// One column of integers, read in place.
#[derive(Clone, Copy)]
pub(super) struct Integers<'a>(pub(super) &'a Column);

impl Keys for Integers<'_> {
    type Key = i64;

    fn rows(self) -> usize {
        self.0.len()
    }

    #[inline]
    fn key(self, row: usize) -> Option<i64> {
        self.0.integer(row)
    }
}

/// One column of text, read in place.
#[derive(Clone, Copy)]
pub(super) struct Texts<'a>(pub(super) &'a Column);

impl<'a> Keys for Texts<'a> {
    type Key = Bytes<'a>;

    fn rows(self) -> usize {
        self.0.len()
    }

    #[inline]
    fn key(self, row: usize) -> Option<Bytes<'a>> {
        self.0.text_bytes(row).map(Bytes::new)
    }
}

/// So many rows with one and the same key, which makes any join a cross join.
#[derive(Clone, Copy)]
pub(super) struct Constant(pub(super) usize);

impl Keys for Constant {
    type Key = i64;

    fn rows(self) -> usize {
        self.0
    }

    fn key(self, _: usize) -> Option<i64> {
        Some(0)
    }
}

/// Any other key, spelt out as bytes that are equal when the keys are and sort as they do.
pub(super) struct Encoded {
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

impl Encoded {
    pub(super) fn new(columns: &[KeyColumn<'_>]) -> Self {
        let (mut bytes, mut starts) = (Vec::new(), vec![0]);
        for row in 0..columns.first().map_or(0, |column| column.cells.len()) {
            let start = bytes.len();
            if !columns.iter().all(|column| column.rule.encode(column.cells.get(row), &mut bytes)) {
                bytes.truncate(start);
            }
            starts.push(bytes.len());
        }
        Self { bytes, starts }
    }
}

impl<'a> Keys for &'a Encoded {
    type Key = Bytes<'a>;

    fn rows(self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    fn key(self, row: usize) -> Option<Bytes<'a>> {
        let bytes = &self.bytes[self.starts[row]..self.starts[row + 1]];
        (!bytes.is_empty()).then(|| Bytes::new(bytes))
    }
}

#[derive(Clone, Copy)]
pub(super) struct KeyColumn<'a> {
    pub(super) cells: &'a Column,
    pub(super) rule: Rule,
}

/// A key as `--explain` shows it.
pub(super) fn spell(columns: &[KeyColumn<'_>], row: usize) -> String {
    let mut text = String::new();
    for column in columns {
        let comma = if text.is_empty() { "" } else { ", " };
        let _ = write!(text, "{comma}{}", column.cells.get(row));
    }
    text
}

/// How the two columns of one part of a key are compared.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    /// Either holds a number, so text that spells a number counts as one.
    pub(super) numeric: bool,
    pub(super) ignore_case: bool,
}

impl Rule {
    pub(super) fn between(left: &Column, right: &Column, ignore_case: bool) -> Self {
        let has_number = |column: &Column| column.has(Type::Integer) || column.has(Type::Real);
        Self { numeric: has_number(left) || has_number(right), ignore_case }
    }

    /// The value that a cell stands for. As in SQLite, NaN is NULL.
    pub(super) fn convert(self, value: Value<'_>) -> Value<'_> {
        match value {
            Value::Text(text) if self.numeric => number_in(text).unwrap_or(value),
            Value::Real(real) if real.is_nan() => Value::Null,
            other => other,
        }
    }

    /// Appends the cell's bytes, or returns false for NULL. Numbers sort before text before blobs.
    pub(super) fn encode(self, value: Value<'_>, out: &mut Vec<u8>) -> bool {
        match self.convert(value) {
            Value::Null => return false,
            number @ (Value::Integer(_) | Value::Real(_)) => {
                out.push(1);
                out.extend(&number.number_order().unwrap_or_default().to_be_bytes()[6..]);
            }
            Value::Text(text) if self.ignore_case => encode_bytes(2, fold(text).as_bytes(), out),
            Value::Text(text) => encode_bytes(2, text.as_bytes(), out),
            Value::Blob(bytes) => encode_bytes(3, bytes, out),
        }
        true
    }
}

/// Two zeros end the bytes, and 0xFF follows any zero among them, so "a", "bc" is not "ab", "c".
fn encode_bytes(tag: u8, bytes: &[u8], out: &mut Vec<u8>) {
    out.push(tag);
    let mut start = 0;
    for zero in memchr::memchr_iter(0, bytes) {
        out.extend(&bytes[start..=zero]);
        out.push(0xFF);
        start = zero + 1;
    }
    out.extend(&bytes[start..]);
    out.extend([0, 0]);
}
