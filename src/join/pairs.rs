//! Collects matching row numbers, and stops a join before they fill the memory.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::Error;

/// Each partition reports to the guard after this many pairs.
const STEP: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pair {
    pub(super) left: u32,
    pub(super) right: u32,
}

impl Pair {
    /// A left row without a partner. No table has this right row, so its cells read as NULL.
    pub(super) fn alone(left: u32) -> Self {
        Self { left, right: u32::MAX }
    }
}

/// Watches all partitions. Counting a result costs as much as a join, so `check`, which does
/// that, is called only once there are more pairs than `expected`.
pub(super) struct Guard<'a> {
    pub(super) expected: usize,
    pub(super) seen: AtomicUsize,
    pub(super) check: &'a (dyn Fn() -> Result<(), Error> + Sync),
}

/// The matches of one partition.
pub(super) struct Pairs<'a> {
    pub(super) found: Vec<Pair>,
    pub(super) guard: &'a Guard<'a>,
}

impl Pairs<'_> {
    #[inline]
    pub(super) fn push(&mut self, left: u32, right: u32) -> Result<(), Error> {
        self.found.push(Pair { left, right });
        if self.found.len().is_multiple_of(STEP) { self.guard.report() } else { Ok(()) }
    }
}

impl Guard<'_> {
    #[cold]
    fn report(&self) -> Result<(), Error> {
        let seen = self.seen.fetch_add(STEP, Ordering::Relaxed);
        if seen > self.expected { (self.check)() } else { Ok(()) }
    }
}
