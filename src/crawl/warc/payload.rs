//! Undoes chunking and compression, which an archive keeps as they crossed the wire.
//!
//! Browser-based archivers never see the wire: they store the decoded body under headers that
//! still announce an encoding. So a header is believed only as far as the bytes bear it out.

use std::io::{self, BufRead, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};

use super::head::Head;

/// Enough for a chunk's size and its extensions.
const MAX_SIZE_LINE: u64 = 256;
/// What packing can add to a body that does not shrink, besides a thousandth of its size.
const PACKING_OVERHEAD: u64 = 1024;
const MAX_CODINGS: usize = 4;

/// Why a body is not to be had.
#[derive(Clone, Copy)]
pub(super) enum Refusal {
    TooLarge,
    Garbled,
}

pub(super) struct Payload {
    pub(super) bytes: Result<Vec<u8>, Refusal>,
    /// Whether the archiver got only the beginning.
    pub(super) is_partial: bool,
}

/// Reads the body that follows `head`. No step unpacks more than `limit` bytes.
pub(super) fn read(
    head: &Head,
    block: &mut dyn BufRead,
    limit: u64,
    is_truncated: bool,
) -> io::Result<Payload> {
    let listed = ["content-encoding", "transfer-encoding"].map(|name| head.fields.get_all(name));
    let listed = listed.iter().flatten().filter_map(|it| it.to_str().ok());
    let mut codings: Vec<String> =
        listed.flat_map(|it| it.split(',')).map(|it| it.trim().to_ascii_lowercase()).collect();

    let room = limit.saturating_add(limit / 1000 + PACKING_OVERHEAD);
    let mut bytes = Vec::new();
    let is_whole = if codings.pop_if(|it| it == "chunked").is_some() {
        join_chunks(block, room, &mut bytes)?
    } else {
        block.take(room).read_to_end(&mut bytes)?;
        let declared = head.get("content-length").and_then(|length| length.parse().ok());
        let was_decoded = !codings.is_empty() && !bytes.is_empty() && is_text(&bytes);
        was_decoded || declared.is_none_or(|length: usize| length <= bytes.len())
    };
    if bytes.len() as u64 >= room {
        return Ok(Payload { bytes: Err(Refusal::TooLarge), is_partial: false });
    }

    let is_partial = is_truncated || !is_whole;
    let mut codings = codings.iter().rev().take(MAX_CODINGS);
    let bytes = codings.try_fold(bytes, |bytes, coding| unpack(coding, bytes, limit, is_partial));
    Ok(Payload { bytes: bytes.and_then(|bytes| within(limit, bytes)), is_partial })
}

fn within(limit: u64, bytes: Vec<u8>) -> Result<Vec<u8>, Refusal> {
    if bytes.len() as u64 > limit { Err(Refusal::TooLarge) } else { Ok(bytes) }
}

/// Appends at most about `room` bytes, and returns whether that was the whole body.
fn join_chunks(block: &mut dyn BufRead, room: u64, bytes: &mut Vec<u8>) -> io::Result<bool> {
    let mut line = Vec::new();
    while let left @ 1.. = room.saturating_sub(bytes.len() as u64) {
        line.clear();
        block.take(MAX_SIZE_LINE).read_until(b'\n', &mut line)?;
        let is_size = line.first().is_some_and(u8::is_ascii_hexdigit) && line.ends_with(b"\n");
        // Browsers take a bare line feed too.
        match httparse::parse_chunk_size(&[line.trim_ascii_end(), b"\r\n"].concat()) {
            Ok(httparse::Status::Complete((_, 0))) if is_size => return Ok(true),
            Ok(httparse::Status::Complete((_, size))) if is_size => {
                block.take(size.min(left)).read_to_end(bytes)?;
                block.take(2).skip_until(b'\n')?;
            }
            _ if bytes.is_empty() => {
                line.as_slice().chain(block).take(room).read_to_end(bytes)?;
                return Ok(!bytes.is_empty());
            }
            _ => break,
        }
    }
    Ok(false)
}

fn unpack(coding: &str, packed: Vec<u8>, limit: u64, may_be_cut: bool) -> Result<Vec<u8>, Refusal> {
    let input = packed.as_slice();
    let decoder: Box<dyn Read + '_> = match (coding, input) {
        ("gzip" | "x-gzip", _) => Box::new(GzDecoder::new(input)),
        // `deflate` is meant to have zlib's two-byte header, but many servers leave it out.
        ("deflate", &[a, b, ..]) if a & 0xf == 8 && u16::from_be_bytes([a, b]) % 31 == 0 => {
            Box::new(ZlibDecoder::new(input))
        }
        ("deflate", _) => Box::new(DeflateDecoder::new(input)),
        ("br", _) => Box::new(brotli_decompressor::Decompressor::new(input, 1 << 14)),
        ("zstd", _) => Box::new(zstd::Decoder::with_buffer(input).or(Err(Refusal::Garbled))?),
        ("compress" | "dcb" | "dcz", _) if !is_text(input) => return Err(Refusal::Garbled),
        // `identity`, or a charset in the wrong header.
        _ => return Ok(packed),
    };
    let mut bytes = Vec::new();
    let is_sound = decoder.take(limit.saturating_add(1)).read_to_end(&mut bytes).is_ok();
    if (!is_sound || bytes.is_empty()) && is_text(&packed) {
        Ok(packed)
    } else if is_sound || (may_be_cut && !bytes.is_empty()) {
        within(limit, bytes)
    } else {
        Err(Refusal::Garbled)
    }
}

/// Packed data is full of control characters. So is UTF-16, but it begins with a byte-order mark,
/// and a page with a stray one begins with a tag.
fn is_text(bytes: &[u8]) -> bool {
    let is_plain = |byte: &u8| *byte >= b' ' || byte.is_ascii_whitespace() || *byte == 0x1b;
    encoding_rs::Encoding::for_bom(bytes).is_some()
        || matches!(bytes.trim_ascii_start(), [b'<', b'!' | b'?' | b'a'..=b'z' | b'A'..=b'Z', ..])
        || bytes.iter().take(512).all(is_plain)
}
