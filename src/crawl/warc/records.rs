//! Cuts an archive into records as it streams by, so that no length in it decides an allocation.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Take};
use std::path::Path;

use super::head::Head;
use crate::unpack::{self, Unpacker};

const BUFFER_BYTES: usize = 1 << 16;
const MAGIC: &[u8] = b"WARC/";

/// Why an archive was not read to its end.
pub(super) enum Fault {
    CutShort,
    /// What should be a record does not begin like one.
    NoRecord,
    Damaged(io::Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::UnexpectedEof => Self::CutShort,
            _ => Self::Damaged(error),
        }
    }
}

pub(super) struct Records<'a> {
    /// Limited to the current record's block.
    input: Take<BufReader<Watched<'a>>>,
    /// A fault that lies past the end of the last record.
    ahead: Option<io::Error>,
}

impl<'a> Records<'a> {
    /// `should_stop` is asked before each read from the file, and ends it with a fault.
    pub(super) fn open(path: &Path, should_stop: &'a mut dyn FnMut() -> bool) -> io::Result<Self> {
        let input = Unpacker::unbounded(File::open(path)?)?;
        let input = BufReader::with_capacity(BUFFER_BYTES, Watched { input, should_stop });
        Ok(Self { input: input.take(0), ahead: None })
    }

    /// Gives the next record's head and block to `read`, and returns the result if the record
    /// turns out whole. `None` is the end of the archive.
    pub(super) fn next<T>(
        &mut self,
        read: impl FnOnce(&Head, &mut dyn BufRead) -> io::Result<T>,
    ) -> Result<Option<T>, Fault> {
        self.ahead.take().map_or(Ok(()), Err)?;
        self.skip_line_ends()?;
        if self.input.get_mut().fill_buf()?.is_empty() {
            return Ok(None);
        }
        let head = Head::read(self.input.get_mut())?;
        if !begins_record(&head.bytes) {
            return Err(Fault::NoRecord);
        }
        let head = head.whole()?;
        let length = head.get("content-length").and_then(|length| length.parse().ok());
        self.input.set_limit(length.ok_or(io::Error::other("a record has no Content-Length"))?);

        let result = read(&head, &mut self.input)?;
        io::copy(&mut self.input, &mut io::sink())?;
        if self.input.limit() > 0 {
            return Err(Fault::CutShort);
        }
        // A packed file's checksum follows the record, so only reading on shows whether it was sound.
        match self.skip_line_ends() {
            Err(error) if unpack::spoils_earlier_bytes(&error) => return Err(error.into()),
            Err(error) => self.ahead = Some(error),
            Ok(2..) => {}
            // A record that was cut off has swallowed the beginning of what was written after it.
            Ok(_) if !begins_record(self.input.get_ref().buffer()) => {
                return Err(io::Error::other("it does not end where its length says").into());
            }
            Ok(_) => {}
        }
        Ok(Some(result))
    }

    /// Moves to the next record, and returns how many lines ended on the way.
    fn skip_line_ends(&mut self) -> io::Result<u64> {
        let (input, mut count) = (self.input.get_mut(), 0);
        while let Some(&byte @ (b'\r' | b'\n')) = input.fill_buf()?.first() {
            count += u64::from(byte == b'\n');
            input.consume(1);
        }
        Ok(count)
    }
}

/// As far as these bytes go.
fn begins_record(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || MAGIC.starts_with(bytes)
}

/// One record may hold gigabytes, so asking between records would not do.
struct Watched<'a> {
    input: Unpacker<File>,
    should_stop: &'a mut dyn FnMut() -> bool,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if (self.should_stop)() {
            return Err(io::Error::other("interrupted"));
        }
        self.input.read(buffer)
    }
}
