//! The bounds that keep one page from stalling or bloating a crawl.

use std::cell::Cell;
use std::time::{Duration, Instant};

pub(super) const MAX_NESTING: usize = 5000;
/// A node takes about 128 bytes, so this bounds a tree at a quarter of a gigabyte.
pub(super) const MAX_NODES: usize = 2_000_000;
const MAX_SECONDS: u64 = 10;
/// Addresses and fields can be far longer in sum than the page that spells them.
const MAX_EXTRACTED_MB: usize = 64;

/// Why a page was not read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("elements nest more than {MAX_NESTING} levels deep")]
    Nesting,
    #[error("more than {MAX_NODES} elements and texts")]
    Nodes,
    #[error("parsing took more than {MAX_SECONDS} s")]
    Time,
    #[error("its links and fields add up to more than {MAX_EXTRACTED_MB} MB")]
    Extracted,
}

/// The time and memory one page has left.
pub(super) struct Budget {
    deadline: Instant,
    extracted: Cell<usize>,
}

impl Budget {
    pub(super) fn start() -> Self {
        Self {
            deadline: Instant::now() + Duration::from_secs(MAX_SECONDS),
            extracted: Cell::new(0),
        }
    }

    pub(super) fn check_time(&self) -> Result<(), Refusal> {
        if Instant::now() < self.deadline { Ok(()) } else { Err(Refusal::Time) }
    }

    pub(super) fn spend(&self, bytes: usize) -> Result<(), Refusal> {
        self.extracted.set(self.extracted.get() + bytes);
        if self.extracted.get() <= MAX_EXTRACTED_MB * 1_000_000 {
            Ok(())
        } else {
            Err(Refusal::Extracted)
        }
    }
}
