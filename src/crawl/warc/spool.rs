//! A temporary file that holds HTTP heads and payloads until the crawl asks for them.
//!
//! The crawl asks in the order in which it follows links. An archive that is gzipped as a whole can
//! only be read from its start, and its pages may not fit in memory, so they are copied here.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use zstd::bulk::Compressor;

use crate::Error;

/// This is zstd's fastest ordinary level. It still shrinks HTML to about a fifth.
const COMPRESSION_LEVEL: i32 = 1;

/// Says where some bytes are in the spool. Each entry is compressed on its own.
#[derive(Clone, Copy)]
pub(super) struct SpoolEntry {
    offset: u64,
    compressed_length: usize,
    pub(super) length: usize,
}

pub(super) struct Spool {
    file: Mutex<File>,
    compressor: Compressor<'static>,
}

impl Spool {
    pub(super) fn new() -> io::Result<Self> {
        let file = Mutex::new(tempfile::tempfile()?);
        Ok(Self { file, compressor: Compressor::new(COMPRESSION_LEVEL)? })
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> io::Result<SpoolEntry> {
        let compressed = self.compressor.compress(bytes)?;
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(&compressed)?;
        Ok(SpoolEntry { offset, compressed_length: compressed.len(), length: bytes.len() })
    }

    pub(super) fn read(&self, entry: SpoolEntry) -> io::Result<Vec<u8>> {
        let mut compressed = vec![0; entry.compressed_length];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(entry.offset))?;
        file.read_exact(&mut compressed)?;
        zstd::bulk::decompress(&compressed, entry.length)
    }
}

/// Tells the user what to do when the spool cannot be created or written.
pub(super) fn write_error(error: io::Error) -> Error {
    let remedy = "an archive's pages wait here, so free some space or set TMPDIR to another folder";
    Error::file(&std::env::temp_dir(), format!("{error}; {remedy}"))
}
