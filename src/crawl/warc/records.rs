//! Splits an archive file into records. A record is a header and a block of `Content-Length` bytes.
//!
//! Each block is handed on as a stream, so a huge or false length never causes a huge allocation.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Take};
use std::path::Path;

use super::head::Head;
use crate::unpack::{self, Unpacker};

const BUFFER_BYTES: usize = 1 << 16;
const MAGIC: &[u8] = b"WARC/";

/// The reason why the next record could not be read.
pub(super) enum RecordError {
    Truncated,
    /// The bytes where a record should start do not begin with `WARC/`.
    NoWarcHeader,
    Damaged(io::Error),
}

impl From<io::Error> for RecordError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::UnexpectedEof => Self::Truncated,
            _ => Self::Damaged(error),
        }
    }
}

pub(super) struct RecordReader<'a> {
    /// The limit ends the stream at the end of the current block. Headers are read past it.
    input: Take<BufReader<Interruptible<'a>>>,
    /// An error that was met after the end of a sound record. The next call returns it.
    ahead: Option<io::Error>,
}

impl<'a> RecordReader<'a> {
    /// `should_stop` is called before each read from the file. If it returns true, the read fails.
    pub(super) fn open(path: &Path, should_stop: &'a mut dyn FnMut() -> bool) -> io::Result<Self> {
        let input = Unpacker::unbounded(File::open(path)?)?;
        let input = BufReader::with_capacity(BUFFER_BYTES, Interruptible { input, should_stop });
        Ok(Self { input: input.take(0), ahead: None })
    }

    /// Calls `parse` with the next record's header and block, and skips what it leaves unread.
    /// Returns its result if the record turns out to be complete, and `None` at the end of the
    /// file.
    pub(super) fn next<T>(
        &mut self,
        parse: impl FnOnce(&Head, &mut dyn BufRead) -> io::Result<T>,
    ) -> Result<Option<T>, RecordError> {
        self.ahead.take().map_or(Ok(()), Err)?;
        self.skip_line_ends()?;
        if self.input.get_mut().fill_buf()?.is_empty() {
            return Ok(None);
        }
        let head = Head::read(self.input.get_mut())?;
        if !begins_record(&head.bytes) {
            return Err(RecordError::NoWarcHeader);
        }
        let head = head.require_complete()?;
        let length = head.get("content-length").and_then(|length| length.parse().ok());
        self.input.set_limit(length.ok_or(io::Error::other("a record has no Content-Length"))?);

        let result = parse(&head, &mut self.input)?;
        io::copy(&mut self.input, &mut io::sink())?;
        if self.input.limit() > 0 {
            return Err(RecordError::Truncated);
        }
        // A packed file's checksum follows the record, so only reading on shows whether it was sound.
        match self.skip_line_ends() {
            Err(error) if unpack::spoils_earlier_bytes(&error) => return Err(error.into()),
            Err(error) => self.ahead = Some(error),
            Ok(2..) => {}
            // Two line ends should follow a block. If they do not and no record follows either, the
            // block was probably truncated, and its length has run into what was written later.
            Ok(_) if !begins_record(self.input.get_ref().buffer()) => {
                return Err(io::Error::other("it does not end where its length says").into());
            }
            Ok(_) => {}
        }
        Ok(Some(result))
    }

    /// Skips the line ends between two records, and returns how many there were.
    fn skip_line_ends(&mut self) -> io::Result<u64> {
        let (input, mut count) = (self.input.get_mut(), 0);
        while let Some(&byte @ (b'\r' | b'\n')) = input.fill_buf()?.first() {
            count += u64::from(byte == b'\n');
            input.consume(1);
        }
        Ok(count)
    }
}

/// Whether the bytes begin with `WARC/`, or with as much of it as they have room for.
fn begins_record(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || MAGIC.starts_with(bytes)
}

/// A reader that fails once the user has asked to stop. One record may hold gigabytes, so checking
/// only between records would be too slow to react.
struct Interruptible<'a> {
    input: Unpacker<File>,
    should_stop: &'a mut dyn FnMut() -> bool,
}

impl Read for Interruptible<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if (self.should_stop)() {
            return Err(io::Error::other("interrupted"));
        }
        self.input.read(buffer)
    }
}
