//! A nameless temporary file that holds heads and bodies until the crawl asks for them, in an
//! order that a gzipped archive could not serve.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use zstd::bulk::Compressor;

/// The fastest ordinary level, which still shrinks HTML to about a fifth.
const LEVEL: i32 = 1;

/// Where something lies in the spool.
#[derive(Clone, Copy)]
pub(super) struct Span {
    offset: u64,
    packed: usize,
    pub(super) length: usize,
}

pub(super) struct Spool {
    file: Mutex<File>,
    compressor: Compressor<'static>,
}

impl Spool {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self { file: Mutex::new(tempfile::tempfile()?), compressor: Compressor::new(LEVEL)? })
    }

    pub(super) fn put(&mut self, bytes: &[u8]) -> io::Result<Span> {
        let packed = self.compressor.compress(bytes)?;
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(&packed)?;
        Ok(Span { offset, packed: packed.len(), length: bytes.len() })
    }

    pub(super) fn get(&self, span: Span) -> io::Result<Vec<u8>> {
        let mut packed = vec![0; span.packed];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(span.offset))?;
        file.read_exact(&mut packed)?;
        zstd::bulk::decompress(&packed, span.length)
    }
}
