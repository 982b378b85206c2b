//! Unpacks a gzipped archive, and tells a fault in what was just read from one in what follows.

use std::io::{self, BufRead, ErrorKind, Read};

use flate2::bufread::GzDecoder;

/// A fault, such as a wrong checksum, in a gzip member of which bytes were already handed out.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct SpoiltMember(io::Error);

/// Whether an error of [`Members`] means that the bytes read just before it cannot be trusted.
pub(super) fn spoils_earlier_bytes(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<SpoiltMember>())
}

/// The bytes of one gzip member after another.
pub(super) struct Members<R> {
    /// `None` after the last member.
    current: Option<GzDecoder<R>>,
    has_given_bytes: bool,
}

impl<R: BufRead> Members<R> {
    pub(super) fn new(input: R) -> Self {
        Self { current: Some(GzDecoder::new(input)), has_given_bytes: false }
    }
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.current.as_mut().filter(|_| !buffer.is_empty()) {
            match member.read(buffer) {
                Ok(0) => {
                    let is_last = member.get_mut().fill_buf()?.is_empty();
                    let rest = self.current.take().filter(|_| !is_last).map(GzDecoder::into_inner);
                    (self.current, self.has_given_bytes) = (rest.map(GzDecoder::new), false);
                }
                Ok(count) => {
                    self.has_given_bytes = true;
                    return Ok(count);
                }
                Err(error) if self.has_given_bytes && error.kind() != ErrorKind::UnexpectedEof => {
                    return Err(io::Error::new(error.kind(), SpoiltMember(error)));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(0)
    }
}
