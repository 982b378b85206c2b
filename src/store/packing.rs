//! Compresses what only crawlite reads: lists of names, and a page's references and structure.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::Read;

use postcard::ser_flavors::Flavor;
use rusqlite::types::{FromSqlError, FromSqlResult, Value, ValueRef};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::zstd_safe::{self, CCtx, DCtx, ResetDirective};

/// Shorter lists stay text.
const COMPRESS_FROM: usize = 256;

thread_local! {
    // Making one takes longer than using it on a list.
    static COMPRESSOR: RefCell<CCtx<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::default();
}

/// How hard to compress. The numbers are zstd's levels.
#[derive(Clone, Copy)]
pub(super) enum Effort {
    Normal = 1,
    /// For a file that is soon thrown away.
    Least = -20,
}

/// Lines as they are stored: as text, or as a zstd blob if they are long.
pub(super) fn pack_lines(lines: &str, effort: Effort) -> Value {
    match lines.len() {
        ..COMPRESS_FROM => Value::Text(lines.to_owned()),
        _ => Value::Blob(compress(lines.as_bytes(), effort)),
    }
}

/// Reads what [`pack_lines`] wrote.
pub(crate) fn unpack_lines(value: ValueRef<'_>) -> FromSqlResult<Cow<'_, str>> {
    let ValueRef::Blob(compressed) = value else { return value.as_str().map(Cow::Borrowed) };
    String::from_utf8(decompress(compressed)?).map(Cow::Owned).map_err(FromSqlError::other)
}

/// A value in postcard's format, compressed with zstd. That format names no fields, so the types
/// that are stored this way are part of the file's format.
pub(super) fn pack(value: &impl Serialize, effort: Effort) -> Vec<u8> {
    let bytes = postcard::serialize_with_flavor(value, Buffer(Vec::with_capacity(4096)));
    compress(&bytes.expect("a vector takes any value"), effort)
}

/// Collects postcard's output. Most values are one byte, which its own buffers copy with `memcpy`.
struct Buffer(Vec<u8>);

impl Flavor for Buffer {
    type Output = Vec<u8>;

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match bytes {
            [byte] => self.0.push(*byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}

/// Reads what [`pack`] wrote.
pub(super) fn unpack<T: DeserializeOwned>(value: ValueRef<'_>) -> FromSqlResult<T> {
    postcard::from_bytes(&decompress(value.as_blob()?)?).map_err(FromSqlError::other)
}

fn compress(bytes: &[u8], effort: Effort) -> Vec<u8> {
    let mut compressed = Vec::with_capacity(zstd_safe::compress_bound(bytes.len()));
    COMPRESSOR
        .with_borrow_mut(|context| context.compress(&mut compressed, bytes, effort as i32))
        .expect("there is room for the worst case");
    compressed
}

fn decompress(compressed: &[u8]) -> FromSqlResult<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4 * compressed.len());
    let read = DECOMPRESSOR.with_borrow_mut(|context| {
        // A damaged value leaves the context in the middle of a frame.
        let _ = context.reset(ResetDirective::SessionOnly);
        zstd::Decoder::with_context(compressed, context).read_to_end(&mut bytes)
    });
    read.map(|_| bytes).map_err(FromSqlError::other)
}
