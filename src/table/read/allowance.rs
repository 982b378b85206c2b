//! Limits the text that a file's cells may come to. A workbook or a Parquet file stores a repeated
//! text once, so a few kilobytes can stand for more than any memory holds.

use crate::table::Error;

const BASE_BYTES: u64 = 128_000_000;
const BYTES_PER_FILE_BYTE: u64 = 1000;

/// What a file's cells may still take.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub(super) limit: u64,
    spent: u64,
}

impl Allowance {
    pub(super) fn of_file(bytes: u64) -> Self {
        Self { limit: BASE_BYTES + BYTES_PER_FILE_BYTE.saturating_mul(bytes), spent: 0 }
    }

    pub(super) fn spend(&mut self, bytes: u64) -> Result<(), Error> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > self.limit {
            Err(Error::RepeatsTooMuch { limit: self.limit })
        } else {
            Ok(())
        }
    }
}
