//! The bounds that keep one page from stalling or bloating a crawl. They count work and never
//! time, so a page meets the same limit on every machine, however busy or suspended.

use std::cell::{Cell, OnceCell};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(super) const MAX_NESTING: usize = 5000;
/// A node takes about 128 bytes, so this bounds a tree at a quarter of a gigabyte.
pub(super) const MAX_NODES: usize = 2_000_000;
/// Each takes a few hundred bytes on its way into the database.
pub(super) const MAX_DISTINCT_WORDS: usize = 1_000_000;
/// A step is a look at one element, of a few nanoseconds. Only work that can grow faster than the
/// page is counted.
pub(super) const MAX_STEPS: u64 = 2_000_000_000;
/// Addresses and fields can be far longer in sum than the page that spells them.
const MAX_EXTRACTED_MB: usize = 64;

/// The limit that kept a document from being read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum TooComplex {
    #[error("elements nest more than {MAX_NESTING} levels deep")]
    Nesting,
    #[error("more than {MAX_NODES} elements and texts")]
    Nodes,
    #[error("more than {MAX_DISTINCT_WORDS} different words")]
    Words,
    #[error("repairing its markup and matching selectors takes more than {MAX_STEPS} steps")]
    Steps,
    #[error("its links and fields add up to more than {MAX_EXTRACTED_MB} MB")]
    Extracted,
}

static OVERSIZED: Mutex<()> = Mutex::new(());

/// The work and memory that one document has left.
pub(super) struct Budget {
    steps: Cell<u64>,
    extracted_bytes: Cell<usize>,
    oversized_turn: OnceCell<MutexGuard<'static, ()>>,
}

impl Budget {
    pub(super) fn new(steps: u64) -> Self {
        Self {
            steps: Cell::new(steps),
            extracted_bytes: Cell::new(MAX_EXTRACTED_MB * 1_000_000),
            oversized_turn: OnceCell::new(),
        }
    }

    /// Waits until no other page is oversized. The crawl bounds the bytes that are parsed at once,
    /// which does not bound trees that are out of proportion to their bytes.
    pub(super) fn become_oversized(&self) {
        self.oversized_turn
            .get_or_init(|| OVERSIZED.lock().unwrap_or_else(PoisonError::into_inner));
    }

    pub(super) fn work(&self, steps: usize) -> Result<(), TooComplex> {
        let left = self.steps.get().checked_sub(steps as u64).ok_or(TooComplex::Steps)?;
        self.steps.set(left);
        Ok(())
    }

    /// Counts bytes that are kept until the page is stored.
    pub(super) fn extract(&self, bytes: usize) -> Result<(), TooComplex> {
        let left = self.extracted_bytes.get().checked_sub(bytes).ok_or(TooComplex::Extracted)?;
        self.extracted_bytes.set(left);
        Ok(())
    }
}
