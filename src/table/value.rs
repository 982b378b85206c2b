//! One cell, with the five types that SQLite has.

use std::borrow::Cow;
use std::fmt;

use icu_normalizer::ComposingNormalizerBorrowed;
use rusqlite::types::ValueRef;

/// A cell, borrowed from wherever it is kept.
///
/// It displays as it would stand in a CSV file: nothing for NULL, hexadecimal for a blob, and a
/// real with the fewest digits that read back as the same real.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// No value.
    Null,
    /// A whole number.
    Integer(i64),
    /// A floating-point number.
    Real(f64),
    /// Text.
    Text(&'a str),
    /// Bytes.
    Blob(&'a [u8]),
}

impl Value<'_> {
    /// The length of a text or a blob, and 0 for the rest.
    pub(crate) fn heap_bytes(self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Blob(bytes) => bytes.len(),
            _ => 0,
        }
    }

    /// For a number, 80 bits that are equal when the numbers are and sort as they do.
    pub(crate) fn number_order(self) -> Option<u128> {
        let (real, rest) = match self {
            // Past 2^53 several integers share a real, and what is left over tells them apart.
            Value::Integer(whole) => (whole as f64, i128::from(whole) - whole as f64 as i128),
            Value::Real(real) => (real, 0),
            _ => return None,
        };
        let bits = if real < 0.0 { !real.to_bits() } else { real.to_bits() | 1 << 63 };
        Some(u128::from(bits) << 16 | (rest + (1 << 15)) as u128)
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Value::Null => Ok(()),
            Value::Integer(number) => number.fmt(f),
            // Unlike `Display`, this keeps the `.0` of a whole real and does not spell out 1e300.
            Value::Real(number) => fmt::Debug::fmt(&number, f),
            Value::Text(text) => text.fmt(f),
            Value::Blob(bytes) => bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}")),
        }
    }
}

impl From<i64> for Value<'_> {
    fn from(number: i64) -> Self {
        Value::Integer(number)
    }
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Value::Real(number)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Value::Text(text)
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::Null, Into::into)
    }
}

// Not `From` and `ToSql`, which would make rusqlite's version a part of the public API.
impl<'a> Value<'a> {
    /// SQLite lets text be any bytes; text that is not UTF-8 becomes a blob, so that none are lost.
    pub(crate) fn from_sqlite(value: ValueRef<'a>) -> Self {
        match value {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => Value::Integer(number),
            ValueRef::Real(number) => Value::Real(number),
            ValueRef::Text(bytes) => str::from_utf8(bytes).map_or(Value::Blob(bytes), Value::Text),
            ValueRef::Blob(bytes) => Value::Blob(bytes),
        }
    }

    pub(crate) fn to_sqlite(self) -> ValueRef<'a> {
        match self {
            Value::Null => ValueRef::Null,
            Value::Integer(number) => ValueRef::Integer(number),
            Value::Real(number) => ValueRef::Real(number),
            Value::Text(text) => ValueRef::Text(text.as_bytes()),
            Value::Blob(bytes) => ValueRef::Blob(bytes),
        }
    }
}

/// The number that text spells, by the rules of SQLite's numeric affinity.
pub(crate) fn number_in(text: &str) -> Option<Value<'static>> {
    let text = text.trim_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']);
    // Rust would also read `inf` and `NaN`.
    text.bytes().any(|byte| byte.is_ascii_digit()).then_some(())?;
    text.parse().map(Value::Integer).or_else(|_| text.parse().map(Value::Real)).ok()
}

/// Text as the crawl stores its words: in lower case and NFC.
pub(crate) fn fold(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() {
        ComposingNormalizerBorrowed::new_nfc().normalize(&text.to_lowercase()).into_owned().into()
    } else if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

/// A name as SQL must have it, whatever characters it holds.
pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
