//! Decodes a response's payload. An archive keeps it as it was sent, so it may be chunked and
//! compressed.
//!
//! An archiver that runs in a browser gets only the decoded payload, and stores it under headers
//! that still announce an encoding. So an encoding is undone only if the bytes really have it.

use std::io::{self, BufRead, Read};

use super::head::Head;
use crate::crawl::http::coding::{BodyError, Codings, is_text, packed_room};

/// The line that gives a chunk's size may be this long, which leaves encoded_limit for chunk
/// extensions.
const MAX_SIZE_LINE: u64 = 256;

pub(super) struct Payload {
    pub(super) bytes: Result<Vec<u8>, BodyError>,
    /// Whether the archive has only the beginning of the payload.
    pub(super) is_partial: bool,
}

/// Reads the payload that follows an HTTP head. One that decodes to more than `limit` bytes is
/// [`BodyError::TooLarge`]. `is_marked_truncated` says that the record declares itself incomplete.
pub(super) fn read(
    head: &Head,
    block: &mut dyn BufRead,
    limit: u64,
    is_marked_truncated: bool,
) -> io::Result<Payload> {
    let codings = Codings::of(&head.fields);
    let transfer_encoding = head.fields.get_all("transfer-encoding").iter().next_back();
    let is_chunked = transfer_encoding.is_some_and(|value| {
        value.as_bytes().trim_ascii().to_ascii_lowercase().ends_with(b"chunked")
    });
    let encoded_limit = packed_room(limit);
    let mut bytes = Vec::new();
    let is_complete = if is_chunked {
        read_chunks(block, encoded_limit, &mut bytes)?
    } else {
        block.take(encoded_limit).read_to_end(&mut bytes)?;
        let declared_length = head.get("content-length").and_then(|length| length.parse().ok());
        // `Content-Length` counts encoded bytes, so it says nothing about a decoded payload.
        let was_decoded = !codings.is_empty() && !bytes.is_empty() && is_text(&bytes);
        was_decoded || declared_length.is_none_or(|length: usize| length <= bytes.len())
    };
    if bytes.len() as u64 >= encoded_limit {
        return Ok(Payload { bytes: Err(BodyError::TooLarge), is_partial: false });
    }

    let is_partial = is_marked_truncated || !is_complete;
    let bytes = codings.unpack(bytes, limit, is_partial);
    Ok(Payload { bytes: bytes.and_then(|bytes| check_size(limit, bytes)), is_partial })
}

fn check_size(limit: u64, bytes: Vec<u8>) -> Result<Vec<u8>, BodyError> {
    if bytes.len() as u64 > limit { Err(BodyError::TooLarge) } else { Ok(bytes) }
}

/// Appends the chunks' data to `bytes`, up to `encoded_limit`. Returns whether the payload was
/// complete.
fn read_chunks(
    block: &mut dyn BufRead,
    encoded_limit: u64,
    bytes: &mut Vec<u8>,
) -> io::Result<bool> {
    let mut line = Vec::new();
    while let remaining @ 1.. = encoded_limit.saturating_sub(bytes.len() as u64) {
        line.clear();
        block.take(MAX_SIZE_LINE).read_until(b'\n', &mut line)?;
        let is_size_line = line.first().is_some_and(u8::is_ascii_hexdigit) && line.ends_with(b"\n");
        // httparse insists on CRLF, but browsers accept a bare line feed, so the ending is
        // replaced.
        match httparse::parse_chunk_size(&[line.trim_ascii_end(), b"\r\n"].concat()) {
            Ok(httparse::Status::Complete((_, 0))) if is_size_line => return Ok(true),
            Ok(httparse::Status::Complete((_, size))) if is_size_line => {
                block.take(size.min(remaining)).read_to_end(bytes)?;
                block.take(2).skip_until(b'\n')?;
            }
            // There is no first chunk, so the archiver stored the payload without chunking.
            _ if bytes.is_empty() => {
                line.as_slice().chain(block).take(encoded_limit).read_to_end(bytes)?;
                return Ok(!bytes.is_empty());
            }
            _ => break,
        }
    }
    Ok(false)
}
