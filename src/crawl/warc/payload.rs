//! Undoes chunking and compression, which an archive keeps as they crossed the wire.
//!
//! Browser-based archivers never see the wire: they store the decoded body under headers that
//! still announce chunks. So a header is believed only as far as the bytes bear it out.

use std::io::{self, BufRead, Read};

use super::head::Head;
use crate::crawl::http::coding::{BodyError, Codings, is_text, packed_room};

/// Enough for a chunk's size and its extensions.
const MAX_SIZE_LINE: u64 = 256;

/// A response's body, as far as the archive has it.
pub(super) struct Payload {
    pub(super) bytes: Result<Vec<u8>, BodyError>,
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
    let codings = Codings::of(&head.fields);
    let transfer = head.fields.get_all("transfer-encoding").iter().next_back();
    let is_chunked = transfer
        .is_some_and(|it| it.as_bytes().trim_ascii().to_ascii_lowercase().ends_with(b"chunked"));
    let room = packed_room(limit);
    let mut bytes = Vec::new();
    let is_whole = if is_chunked {
        join_chunks(block, room, &mut bytes)?
    } else {
        block.take(room).read_to_end(&mut bytes)?;
        let declared = head.get("content-length").and_then(|length| length.parse().ok());
        let was_decoded = !codings.is_empty() && !bytes.is_empty() && is_text(&bytes);
        was_decoded || declared.is_none_or(|length: usize| length <= bytes.len())
    };
    if bytes.len() as u64 >= room {
        return Ok(Payload { bytes: Err(BodyError::TooLarge), is_partial: false });
    }

    let is_partial = is_truncated || !is_whole;
    let bytes = codings.unpack(bytes, limit, is_partial);
    Ok(Payload { bytes: bytes.and_then(|bytes| within(limit, bytes)), is_partial })
}

fn within(limit: u64, bytes: Vec<u8>) -> Result<Vec<u8>, BodyError> {
    if bytes.len() as u64 > limit { Err(BodyError::TooLarge) } else { Ok(bytes) }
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
