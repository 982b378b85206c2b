//! Undoes the compression of a body, for live responses and archived ones alike.
//!
//! A header is believed only as far as the bytes bear it out: proxies and browser-based archivers
//! pass on a decoded body under headers that still announce an encoding.

use std::io::{self, Read};

use flate2::CrcReader;
use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};
use reqwest::header::{CONTENT_ENCODING, HeaderMap, TRANSFER_ENCODING};

/// The value of `Accept-Encoding`.
pub(super) const ACCEPTED: &str = "gzip, deflate, br, zstd";
/// What packing can add to a body that does not shrink, besides a thousandth of its size.
const PACKING_OVERHEAD: u64 = 1024;
const MAX_CODINGS: usize = 4;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Why a body is not to be had.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::crawl) enum BodyError {
    TooLarge,
    /// The packed data is damaged or cut short.
    Garbled,
    /// It is packed in a way that crawlite cannot undo.
    Unsupported,
}

#[derive(Clone, Copy)]
enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
    Unsupported,
}

/// The codings that a response announces, in the order in which they were applied.
pub(in crate::crawl) struct Codings(Vec<Coding>);

impl Codings {
    pub(in crate::crawl) fn of(headers: &HeaderMap) -> Self {
        let lines = [CONTENT_ENCODING, TRANSFER_ENCODING].map(|name| headers.get_all(name));
        let names = lines.iter().flatten().filter_map(|it| it.to_str().ok());
        let coding = |name: &str| match name.trim().to_ascii_lowercase().as_str() {
            "gzip" | "x-gzip" => Some(Coding::Gzip),
            "deflate" | "x-deflate" => Some(Coding::Deflate),
            "br" => Some(Coding::Brotli),
            "zstd" => Some(Coding::Zstd),
            "compress" | "x-compress" | "dcb" | "dcz" => Some(Coding::Unsupported),
            // `identity`, `chunked`, or a charset in the wrong header.
            _ => None,
        };
        Self(names.flat_map(|it| it.split([',', ';'])).filter_map(coding).collect())
    }

    pub(in crate::crawl) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Unpacks a body as far as one byte past `limit`, which shows the caller that there is more.
    /// With `may_be_cut`, data that breaks off gives what it holds up to there.
    pub(in crate::crawl) fn unpack(
        &self,
        mut bytes: Vec<u8>,
        limit: u64,
        may_be_cut: bool,
    ) -> Result<Vec<u8>, BodyError> {
        if self.0.len() > MAX_CODINGS {
            return Err(BodyError::Unsupported);
        }
        for (inner_codings, &coding) in self.0.iter().enumerate().rev() {
            let room =
                if inner_codings == 0 { limit.saturating_add(1) } else { packed_room(limit) };
            bytes = unpack_one(coding, bytes, room, may_be_cut)?;
            if inner_codings > 0 && bytes.len() as u64 >= room {
                return Err(BodyError::TooLarge);
            }
        }
        Ok(bytes)
    }
}

/// A size that no body of `limit` bytes reaches when it is packed.
pub(in crate::crawl) fn packed_room(limit: u64) -> u64 {
    limit.saturating_add(limit / 1000 + PACKING_OVERHEAD)
}

/// Unpacks at most `room` bytes. Whatever follows the packed stream is ignored.
fn unpack_one(
    coding: Coding,
    packed: Vec<u8>,
    room: u64,
    may_be_cut: bool,
) -> Result<Vec<u8>, BodyError> {
    let (input, mut bytes) = (packed.as_slice(), Vec::new());
    let mut read = |decoder: &mut dyn Read| decoder.take(room).read_to_end(&mut bytes).map(drop);
    let result = match coding {
        Coding::Gzip => gunzip(input, room, &mut bytes),
        Coding::Deflate if has_zlib_header(input) => read(&mut ZlibDecoder::new(input)),
        Coding::Deflate => read(&mut DeflateDecoder::new(input)),
        Coding::Brotli => read(&mut brotli_decompressor::Decompressor::new(input, 1 << 14)),
        Coding::Zstd => unzstd(input, room, &mut bytes),
        Coding::Unsupported if is_text(input) => return Ok(packed),
        Coding::Unsupported => return Err(BodyError::Unsupported),
    };
    if (result.is_err() || bytes.is_empty()) && is_text(&packed) {
        Ok(packed)
    } else if result.is_ok() || (may_be_cut && !bytes.is_empty()) {
        Ok(bytes)
    } else {
        Err(BodyError::Garbled)
    }
}

/// `deflate` is meant to have zlib's two-byte header, but many servers leave it out.
fn has_zlib_header(input: &[u8]) -> bool {
    matches!(*input, [a, b, ..] if a & 0xf == 8 && u16::from_be_bytes([a, b]) % 31 == 0)
}

/// Unpacks one gzip member after another. The checksum at the end may be missing, but not wrong.
fn gunzip(mut input: &[u8], room: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
    loop {
        // Making the decoder reads the member's header.
        GzDecoder::new(&mut input).header().ok_or(io::ErrorKind::InvalidData)?;
        let mut member = CrcReader::new(DeflateDecoder::new(&mut input));
        (&mut member).take(room - bytes.len() as u64).read_to_end(bytes)?;
        let checksum = member.crc().sum().to_le_bytes();
        let trailer = input.split_first_chunk::<8>().filter(|_| (bytes.len() as u64) < room);
        match trailer {
            Some((trailer, _)) if trailer[..4] != checksum => {
                return Err(io::ErrorKind::InvalidData.into());
            }
            Some((_, rest)) if rest.starts_with(&GZIP_MAGIC) => input = rest,
            _ => return Ok(()),
        }
    }
}

/// Unpacks one zstd frame after another.
fn unzstd(mut input: &[u8], room: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
    loop {
        let frame = zstd::Decoder::with_buffer(&mut input)?.single_frame();
        frame.take(room - bytes.len() as u64).read_to_end(bytes)?;
        let has_more = input.starts_with(&zstd::zstd_safe::MAGICNUMBER.to_le_bytes());
        if !has_more || bytes.len() as u64 >= room {
            return Ok(());
        }
    }
}

/// Packed data is full of control characters. So is UTF-16, but it begins with a byte-order mark,
/// and a page with a stray one begins with a tag.
pub(in crate::crawl) fn is_text(bytes: &[u8]) -> bool {
    let is_plain = |byte: &u8| *byte >= b' ' || byte.is_ascii_whitespace() || *byte == 0x1b;
    encoding_rs::Encoding::for_bom(bytes).is_some()
        || matches!(bytes.trim_ascii_start(), [b'<', b'!' | b'?' | b'a'..=b'z' | b'A'..=b'Z', ..])
        || bytes.iter().take(512).all(is_plain)
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::bufread::{DeflateEncoder, GzEncoder, ZlibEncoder};

    use super::*;

    const PAGE: &[u8] = b"<p>The quick brown fox jumps over the lazy dog, and then over it again.";

    fn all(mut encoder: impl Read) -> Vec<u8> {
        let mut bytes = Vec::new();
        encoder.read_to_end(&mut bytes).unwrap();
        bytes
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        all(GzEncoder::new(bytes, Compression::default()))
    }

    fn unpack(header: &str, packed: &[u8], limit: u64) -> Result<Vec<u8>, BodyError> {
        let headers = HeaderMap::from_iter([(CONTENT_ENCODING, header.parse().unwrap())]);
        Codings::of(&headers).unpack(packed.to_vec(), limit, false)
    }

    fn packings() -> Vec<(&'static str, Vec<u8>)> {
        let zstd = |bytes| zstd::encode_all(bytes, 1).unwrap();
        vec![
            ("GZip", gzip(PAGE)),
            ("x-gzip", gzip(PAGE)),
            ("identity, gzip", [gzip(&PAGE[..9]), gzip(&PAGE[9..])].concat()),
            ("gzip, gzip", gzip(&gzip(PAGE))),
            ("deflate", all(ZlibEncoder::new(PAGE, Compression::default()))),
            ("deflate", all(DeflateEncoder::new(PAGE, Compression::default()))),
            ("zstd", [zstd(&PAGE[..9]), zstd(&PAGE[9..])].concat()),
        ]
    }

    #[test]
    fn every_packing_is_undone_whatever_follows_it_and_only_up_to_the_limit() {
        for (header, packed) in packings() {
            for after in ["", "\n<!-- served in 3 ms -->"] {
                let sent = [&packed, after.as_bytes()].concat();
                assert_eq!(unpack(header, &sent, 1000).as_deref(), Ok(PAGE), "{header}");
                assert_eq!(unpack(header, &sent, 20).as_deref(), Ok(&PAGE[..21]), "{header}");
            }
            assert_eq!(unpack(header, PAGE, 1000).as_deref(), Ok(PAGE), "plain as {header}");
        }
    }

    #[test]
    fn a_stream_that_breaks_off_is_not_taken_for_the_whole() {
        for (header, packed) in packings() {
            let cut = &packed[..packed.len() - 20];
            assert_eq!(unpack(header, cut, 1000), Err(BodyError::Garbled), "{header}");
        }
    }

    #[test]
    fn a_gzip_checksum_may_be_missing_but_not_wrong() {
        let mut packed = gzip(PAGE);
        let checksum = packed.len() - 8;
        assert_eq!(unpack("gzip", &packed[..checksum], 1000).as_deref(), Ok(PAGE));
        packed[checksum] ^= 1;
        assert_eq!(unpack("gzip", &packed, 1000), Err(BodyError::Garbled));
    }
}
