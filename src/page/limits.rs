//! The bounds that keep one page from stalling or bloating a crawl.

use std::cell::{Cell, OnceCell};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub(super) const MAX_NESTING: usize = 5000;
/// A node takes about 128 bytes, so this bounds a tree at a quarter of a gigabyte.
pub(super) const MAX_NODES: usize = 2_000_000;
/// Each takes a few hundred bytes on its way into the database.
pub(super) const MAX_DISTINCT_WORDS: usize = 1_000_000;
pub(super) const MAX_TIME: Duration = Duration::from_secs(10);
/// Addresses and fields can be far longer in sum than the page that spells them.
const MAX_EXTRACTED_MB: usize = 64;

/// Why a page was not read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("elements nest more than {MAX_NESTING} levels deep")]
    Nesting,
    #[error("more than {MAX_NODES} elements and texts")]
    Nodes,
    #[error("more than {MAX_DISTINCT_WORDS} different words")]
    Words,
    #[error("parsing took more than {} s", MAX_TIME.as_secs())]
    Time,
    #[error("its links and fields add up to more than {MAX_EXTRACTED_MB} MB")]
    Extracted,
}

static OVERSIZED: Mutex<()> = Mutex::new(());

/// The time and memory one page has left.
pub(super) struct Budget {
    deadline: Cell<Instant>,
    turn: OnceCell<MutexGuard<'static, ()>>,
    extracted: Cell<usize>,
}

impl Budget {
    pub(super) fn start(time: Duration) -> Self {
        Self {
            deadline: Cell::new(Instant::now() + time),
            turn: OnceCell::new(),
            extracted: Cell::new(0),
        }
    }

    /// Waits until no other page is oversized. The crawl bounds the bytes that are parsed at once,
    /// which does not bound trees that are out of proportion to their bytes.
    pub(super) fn become_oversized(&self) {
        self.turn.get_or_init(|| {
            let asked = Instant::now();
            let turn = OVERSIZED.lock().unwrap_or_else(PoisonError::into_inner);
            self.deadline.update(|deadline| deadline + asked.elapsed());
            turn
        });
    }

    pub(super) fn check_time(&self) -> Result<(), Refusal> {
        if Instant::now() < self.deadline.get() { Ok(()) } else { Err(Refusal::Time) }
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
