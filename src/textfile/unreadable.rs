//! The lines that a reader had to skip.

use std::sync::{Mutex, PoisonError};

use super::SourceId;

/// The most characters of an unreadable line to quote.
const QUOTED_CHARS: usize = 120;

/// A line's source, number and beginning.
type Quote = (SourceId, i64, String);

/// Counts the lines that could not be read, and keeps the first, whichever thread meets it.
#[derive(Default)]
pub(crate) struct Unreadable(Mutex<Option<(u64, Quote)>>);

impl Unreadable {
    pub(crate) fn add(&self, source: SourceId, number: i64, line: &str) {
        let quote = || (source, number, line.chars().take(QUOTED_CHARS).collect());
        let mut tally = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (count, first) = tally.get_or_insert_with(|| (0, quote()));
        *count += 1;
        if (source, number) < (first.0, first.1) {
            *first = quote();
        }
    }

    /// How many there were, and the first.
    pub(crate) fn first(&self) -> Option<(u64, Quote)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
