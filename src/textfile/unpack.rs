//! Reads a file that may be compressed, and stops one that unpacks out of all proportion.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use flate2::read::MultiGzDecoder;

/// A file may unpack to this many megabytes, plus `MOST_RATIO` times its own size. Logs shrink to
/// about a twentieth, so a real one of any size passes, and a bomb is stopped near its start.
const ALLOWANCE_MB: u64 = 256;
const MOST_RATIO: u64 = 100;

type Bytes = Box<dyn Read + Send>;

/// The bytes of a file, unpacked if it has gzip or zstd. Past the limit, reading fails with
/// [`io::ErrorKind::FileTooLarge`].
pub(super) fn unpacked(file: Bytes) -> io::Result<Bytes> {
    with_allowance(file, ALLOWANCE_MB)
}

fn with_allowance(mut file: Bytes, allowance_mb: u64) -> io::Result<Bytes> {
    let mut start = Vec::new();
    file.by_ref().take(6).read_to_end(&mut start)?;
    let packed = Arc::new(AtomicU64::new(0));
    let whole = Counted { inner: Cursor::new(start.clone()).chain(file), count: packed.clone() };
    let refuse = |tool| {
        Err(io::Error::new(
            io::ErrorKind::Unsupported,
            format!("it is packed with {tool}, so unpack it first"),
        ))
    };
    let inner: Bytes = match start[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(whole)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::new(whole)?),
        [0xfd, b'7', b'z', b'X', b'Z', 0] => return refuse("xz"),
        [b'B', b'Z', b'h', _, b'1', b'A'] => return refuse("bzip2"),
        [b'P', b'K', 3, 4, ..] => return refuse("zip"),
        _ => return Ok(Box::new(whole.inner)),
    };
    Ok(Box::new(Limited { inner, packed, unpacked: 0, allowance_mb }))
}

/// Counts the bytes that a decoder has taken.
struct Counted<R> {
    inner: R,
    count: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&length| _ = self.count.fetch_add(length as u64, Relaxed))
    }
}

/// Sets the bytes that a decoder has given against those it has taken.
struct Limited {
    inner: Bytes,
    packed: Arc<AtomicU64>,
    unpacked: u64,
    allowance_mb: u64,
}

impl Read for Limited {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.unpacked += length as u64;
        if self.unpacked > self.allowance_mb * 1_000_000 + MOST_RATIO * self.packed.load(Relaxed) {
            let problem = format!(
                "it unpacks to over {} MB plus {MOST_RATIO} times its size, which is the limit; if \
                 you trust it, unpack it first",
                self.allowance_mb
            );
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, problem));
        }
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use flate2::{Compression, read::GzEncoder};

    use super::*;

    /// How many bytes come of `copies` of the packed text, with an allowance of 1 MB.
    fn unpack(text: &[u8], copies: usize) -> [Result<u64, io::ErrorKind>; 2] {
        let mut gzip = Vec::new();
        GzEncoder::new(text, Compression::default()).read_to_end(&mut gzip).unwrap();
        [gzip, zstd::encode_all(text, 1).unwrap()].map(|packed| {
            let mut file = with_allowance(Box::new(Cursor::new(packed.repeat(copies))), 1).unwrap();
            io::copy(&mut file, &mut io::sink()).map_err(|error| error.kind())
        })
    }

    #[test]
    fn a_bomb_is_stopped_and_a_long_log_is_not() {
        assert_eq!(unpack(&[b'\n'; 500_000], 1000), [Err(io::ErrorKind::FileTooLarge); 2]);
        let log: String = (0..2000).map(|at| format!("GET /{at:05}.html 200\n")).collect();
        assert_eq!(unpack(log.as_bytes(), 100), [Ok(4_000_000); 2]);
    }
}
