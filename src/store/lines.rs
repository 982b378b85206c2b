//! Lists of anchor names and the like, which only crawlite reads. Long ones repeat themselves, and are a
//! fifteenth of a reference manual's file unless they are compressed.

use std::borrow::Cow;
use std::cell::RefCell;

use rusqlite::ToSql;
use rusqlite::types::{Assign, FromSqlError, FromSqlResult, ValueRef};
use zstd::zstd_safe::{self, CCtx, DCtx, ResetDirective};

/// Shorter lists stay text.
const COMPRESS_FROM: usize = 256;

thread_local! {
    // Making one takes longer than using it on a list.
    static COMPRESSOR: RefCell<CCtx<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::default();
}

/// Names, one per line, to be stored as text or as a zstd blob.
pub(super) struct Packed<'a>(pub(super) &'a str);

impl ToSql for Packed<'_> {
    fn to_sql(&self, assign: Assign<'_>) -> rusqlite::Result<()> {
        if self.0.len() < COMPRESS_FROM {
            return self.0.to_sql(assign);
        }
        let mut compressed = Vec::with_capacity(zstd_safe::compress_bound(self.0.len()));
        let result =
            COMPRESSOR.with_borrow_mut(|it| it.compress(&mut compressed, self.0.as_bytes(), 1));
        // Text is as good, should compressing fail.
        if result.is_ok() { compressed.to_sql(assign) } else { self.0.to_sql(assign) }
    }
}

/// Reads what [`Packed`] wrote.
pub(crate) fn unpack(value: ValueRef<'_>) -> FromSqlResult<Cow<'_, str>> {
    let ValueRef::Blob(compressed) = value else { return value.as_str().map(Cow::Borrowed) };
    let lines = DECOMPRESSOR.with_borrow_mut(|context| {
        // A damaged list leaves the context in the middle of a frame.
        let _ = context.reset(ResetDirective::SessionOnly);
        std::io::read_to_string(zstd::Decoder::with_context(compressed, context))
    });
    lines.map(Cow::Owned).map_err(FromSqlError::other)
}
