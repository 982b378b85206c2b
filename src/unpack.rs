//! Unpacks the gzip and zstd files that users give: tables, lists, logs, texts, sitemaps and WARC
//! archives. A small file can unpack to more than any memory holds, so the limits are here too.
//!
//! The first bytes decide how a file is packed, since browsers unpack downloads without renaming
//! them and servers label packed files in every way.

use std::io::{self, BufRead, BufReader, Chain, Cursor, ErrorKind, Read, Take};

use flate2::bufread::GzDecoder;

const BUFFER_BYTES: usize = 1 << 16;
/// A tar archive's signature ends this far into the file, and every other ends sooner.
const SIGNATURE_BYTES: u64 = 265;
/// A bounded stream may unpack to this many megabytes, plus `MAX_RATIO` times its own size. Logs
/// shrink to about a twentieth, so a real one of any size passes and a bomb is stopped early.
const ALLOWANCE_MB: u64 = 256;
const MAX_RATIO: u64 = 100;
/// [`whole`] measures a larger result before it keeps it, so that a refusal costs little memory.
const KEPT_UNMEASURED: u64 = 64_000_000;

/// How a file is packed.
#[derive(Clone, Copy)]
pub(crate) enum Packing {
    Plain,
    Gzip,
    Zstd,
    /// A packing that crawlite does not read, with the message for the user.
    Unsupported(&'static str),
}

impl Packing {
    pub(crate) fn of(start: &[u8]) -> Self {
        Self::Unsupported(match start {
            [0x1f, 0x8b, ..] => return Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] => return Self::Zstd,
            [0xfd, b'7', b'z', b'X', b'Z', ..] => {
                "it is packed with xz, so unpack it first, with `xz -d`"
            }
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
                "it is packed with bzip2, so unpack it first, with `bzip2 -d`"
            }
            [b'P', b'K', 3, 4, ..] => "it is packed with zip, so unpack it first",
            [b'7', b'z', 0xbc, 0xaf, ..] => "it is a 7z archive, so unpack it first",
            _ if start.get(257..263) == Some(b"ustar\0")
                || start.get(257..265) == Some(b"ustar  \0") =>
            {
                "it is a tar archive, so unpack it first, with `tar -xf`"
            }
            _ => return Self::Plain,
        })
    }
}

/// Returns a file's name without a final `.gz` or `.zst`, in any case.
pub(crate) fn plain_name(name: &str) -> &str {
    let is_packed = |suffix: &str| ["gz", "zst"].contains(&&*suffix.to_ascii_lowercase());
    name.rsplit_once('.').filter(|(_, suffix)| is_packed(suffix)).map_or(name, |(stem, _)| stem)
}

/// Unpacks gzip or zstd in memory, and returns any other bytes unchanged. Fails with
/// [`ErrorKind::FileTooLarge`] if they unpack to more than `limit`.
pub(crate) fn whole(packed: Vec<u8>, limit: u64) -> io::Result<Vec<u8>> {
    if !matches!(Packing::of(&packed), Packing::Gzip | Packing::Zstd) {
        return Ok(packed);
    }
    let (mut unpacker, mut bytes) = (Unpacker::unbounded(&packed[..])?, Vec::new());
    unpacker.by_ref().take(KEPT_UNMEASURED.min(limit)).read_to_end(&mut bytes)?;
    let size = bytes.len() as u64 + length_up_to(unpacker, limit)?;
    if size > limit {
        return Err(ErrorKind::FileTooLarge.into());
    }
    if size > bytes.len() as u64 {
        bytes = Vec::with_capacity(size as usize);
        Unpacker::unbounded(&packed[..])?.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Whether a zip archive, such as a workbook, unpacks to more than `limit`. Any other fault is left
/// for the archive's reader to report.
pub(crate) fn zip_exceeds(packed: &[u8], limit: u64) -> bool {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(packed)) else { return false };
    let mut size = 0u64;
    (0..archive.len()).any(|index| {
        let Ok(member) = archive.by_index(index) else { return false };
        // The size that a member declares refuses it at once, but cannot be trusted to pass it.
        size = size.saturating_add(match member.size() {
            declared if declared > limit => declared,
            declared => length_up_to(member, limit).unwrap_or(declared),
        });
        size > limit
    })
}

/// Returns the length of a stream, or one more than the limit.
fn length_up_to(stream: impl Read, limit: u64) -> io::Result<u64> {
    io::copy(&mut stream.take(limit + 1), &mut io::sink())
}

/// The packed bytes. The `Take` counts down from `u64::MAX`, which shows how many have been read.
type Input<R> = BufReader<Take<Chain<Cursor<Vec<u8>>, R>>>;

/// A gzip member or a zstd frame. A file may have many, each with its own checksum.
enum Member<R: Read> {
    Plain(Input<R>),
    Gzip(Box<GzDecoder<Input<R>>>),
    Zstd(zstd::Decoder<'static, Input<R>>),
}

impl<R: Read> Member<R> {
    fn new(packing: Packing, input: Input<R>) -> io::Result<Self> {
        Ok(match packing {
            Packing::Plain => Self::Plain(input),
            Packing::Gzip => Self::Gzip(Box::new(GzDecoder::new(input))),
            Packing::Zstd => Self::Zstd(zstd::Decoder::with_buffer(input)?.single_frame()),
            Packing::Unsupported(why) => return Err(io::Error::new(ErrorKind::Unsupported, why)),
        })
    }

    /// Starts on the member that follows this one.
    fn next(self) -> io::Result<Self> {
        match self {
            Self::Plain(_) => Ok(self),
            Self::Gzip(decoder) => Self::new(Packing::Gzip, decoder.into_inner()),
            Self::Zstd(decoder) => Self::new(Packing::Zstd, decoder.finish()),
        }
    }
}

/// Reads a stream that may be packed. Opening fails with [`ErrorKind::Unsupported`] if it is packed
/// in another way than gzip or zstd.
pub(crate) struct Unpacker<R: Read> {
    /// `None` after the last member.
    member: Option<Member<R>>,
    member_gave_bytes: bool,
    unpacked: u64,
    allowance_mb: Option<u64>,
}

impl<R: Read> Unpacker<R> {
    /// Reading fails with [`ErrorKind::FileTooLarge`] once the stream unpacks out of all proportion.
    pub(crate) fn bounded(source: R) -> io::Result<Self> {
        Ok(Self { allowance_mb: Some(ALLOWANCE_MB), ..Self::unbounded(source)? })
    }

    /// The caller must limit how much of the stream it keeps.
    pub(crate) fn unbounded(mut source: R) -> io::Result<Self> {
        let mut start = Vec::new();
        source.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut start)?;
        let packing = Packing::of(&start);
        let input = Cursor::new(start).chain(source).take(u64::MAX);
        let member = Member::new(packing, BufReader::with_capacity(BUFFER_BYTES, input))?;
        Ok(Self { member: Some(member), member_gave_bytes: false, unpacked: 0, allowance_mb: None })
    }

    fn check_limit(&self, packed: u64) -> io::Result<()> {
        match self.allowance_mb {
            Some(megabytes) if self.unpacked > megabytes * 1_000_000 + MAX_RATIO * packed => {
                let problem = format!(
                    "it unpacks to over {megabytes} MB plus {MAX_RATIO} times its size, which is \
                     the limit; if you trust it, unpack it first"
                );
                Err(io::Error::new(ErrorKind::FileTooLarge, problem))
            }
            _ => Ok(()),
        }
    }
}

impl<R: Read> Read for Unpacker<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.member.as_mut().filter(|_| !buffer.is_empty()) {
            let (result, input) = match member {
                Member::Plain(input) => return input.read(buffer),
                Member::Gzip(decoder) => (decoder.read(buffer), decoder.get_mut()),
                Member::Zstd(decoder) => (decoder.read(buffer), decoder.get_mut()),
            };
            match result {
                Ok(0) => {
                    let has_more = !input.fill_buf()?.is_empty();
                    let ended = self.member.take().filter(|_| has_more);
                    (self.member, self.member_gave_bytes) =
                        (ended.map(Member::next).transpose()?, false);
                }
                Ok(count) => {
                    let packed = u64::MAX - input.get_ref().limit();
                    self.unpacked += count as u64;
                    self.member_gave_bytes = true;
                    return self.check_limit(packed).map(|()| count);
                }
                Err(error)
                    if self.member_gave_bytes && error.kind() != ErrorKind::UnexpectedEof =>
                {
                    return Err(io::Error::new(error.kind(), SpoiltMember(error)));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(0)
    }
}

/// A fault, such as a wrong checksum, in a member of which bytes were already handed out.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct SpoiltMember(io::Error);

/// Whether an error of an [`Unpacker`] means that the bytes read just before it cannot be trusted.
pub(crate) fn spoils_earlier_bytes(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<SpoiltMember>())
}

#[cfg(test)]
mod tests {
    use flate2::{Compression, read::GzEncoder};

    use super::*;

    /// The text in each packing, as a file of `copies` members.
    fn packings(text: &[u8], copies: usize) -> [Vec<u8>; 2] {
        let mut gzip = Vec::new();
        GzEncoder::new(text, Compression::default()).read_to_end(&mut gzip).unwrap();
        [gzip, zstd::encode_all(text, 1).unwrap()].map(|member| member.repeat(copies))
    }

    /// How many bytes come of `copies` of the packed text, with an allowance of 1 MB.
    fn unpack(text: &[u8], copies: usize) -> [Result<u64, ErrorKind>; 2] {
        packings(text, copies).map(|packed| {
            let mut file = Unpacker::bounded(&packed[..]).unwrap();
            file.allowance_mb = Some(1);
            io::copy(&mut file, &mut io::sink()).map_err(|error| error.kind())
        })
    }

    #[test]
    fn a_bomb_is_stopped_and_a_long_log_is_not() {
        assert_eq!(unpack(&[b'\n'; 500_000], 1000), [Err(ErrorKind::FileTooLarge); 2]);
        let log: String = (0..2000).map(|at| format!("GET /{at:05}.html 200\n")).collect();
        assert_eq!(unpack(log.as_bytes(), 100), [Ok(4_000_000); 2]);
    }

    #[test]
    fn a_file_unpacks_up_to_the_limit_over_all_its_members() {
        for packed in packings(&[b'a'; 500], 2) {
            assert_eq!(whole(packed.clone(), 1000).unwrap(), [b'a'; 1000]);
            assert_eq!(whole(packed, 999).unwrap_err().kind(), ErrorKind::FileTooLarge);
        }
    }

    #[test]
    fn a_workbook_is_measured_unpacked() {
        let packed = rust_xlsxwriter::Workbook::new().save_to_buffer().unwrap();
        assert!(!zip_exceeds(&packed, 1_000_000_000));
        assert!(zip_exceeds(&packed, packed.len() as u64));
    }
}
