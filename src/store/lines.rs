//! Lists of anchor names, which only crawlite reads. Long ones repeat themselves, and are a
//! fifteenth of a reference manual's file unless they are compressed.

use std::borrow::Cow;

use rusqlite::ToSql;
use rusqlite::types::{Assign, FromSqlError, FromSqlResult, ValueRef};

/// Shorter lists stay text.
const COMPRESS_FROM: usize = 512;

/// Names, one per line, to be stored as text or as a zstd blob.
pub(super) struct Packed<'a>(pub(super) &'a str);

impl ToSql for Packed<'_> {
    fn to_sql(&self, assign: Assign<'_>) -> rusqlite::Result<()> {
        if self.0.len() < COMPRESS_FROM {
            return self.0.to_sql(assign);
        }
        let compressed = zstd::bulk::compress(self.0.as_bytes(), 1);
        compressed
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?
            .to_sql(assign)
    }
}

/// Reads what [`Packed`] wrote.
pub(crate) fn unpack(value: ValueRef<'_>) -> FromSqlResult<Cow<'_, str>> {
    let ValueRef::Blob(compressed) = value else { return value.as_str().map(Cow::Borrowed) };
    let lines = zstd::Decoder::with_buffer(compressed).and_then(std::io::read_to_string);
    lines.map(Cow::Owned).map_err(FromSqlError::other)
}
