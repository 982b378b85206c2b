//! The reasons not to request an address: the user's patterns, and the signs of a trap in
//! the address itself.

use regex::Regex;

use super::CrawlOptions;
use crate::Error;
use crate::options::patterns;
use crate::resource::{ErrorKind, Failure};
use crate::site::Address;

const MAX_ADDRESS_BYTES: usize = 2048;
const MAX_SEGMENT_REPEATS: usize = 5;

/// Judges an address by its text alone.
#[derive(Clone)]
pub(super) struct Filter {
    include: Vec<Regex>,
    exclude: Vec<Regex>,
}

impl Filter {
    pub(super) fn new(options: &CrawlOptions) -> Result<Self, Error> {
        Ok(Self {
            include: patterns("--include", &options.include)?,
            exclude: patterns("--exclude", &options.exclude)?,
        })
    }

    pub(super) fn excluded(&self, name: &str) -> Option<Failure> {
        let pattern = self.exclude.iter().find(|pattern| pattern.is_match(name))?;
        Some(Failure::new(ErrorKind::Excluded, format!("matches --exclude {pattern}")))
    }

    /// Why an address must not be requested, if it must not.
    pub(super) fn refusal(&self, name: &str) -> Option<Failure> {
        if !self.include.is_empty() && !self.include.iter().any(|pattern| pattern.is_match(name)) {
            return Some(Failure::new(ErrorKind::Excluded, "matches no --include"));
        }
        self.excluded(name).or_else(|| trap(name))
    }
}

fn trap(name: &str) -> Option<Failure> {
    if name.len() > MAX_ADDRESS_BYTES {
        return Some(Failure::new(
            ErrorKind::Trap,
            format!("an address of over {MAX_ADDRESS_BYTES} bytes"),
        ));
    }
    let mut segments: Vec<&str> = Address::of(name).path().split('/').collect();
    segments.sort_unstable();
    let repeated = segments.chunk_by(|a, b| a == b).find(|run| run.len() > MAX_SEGMENT_REPEATS)?;
    let cause =
        format!("'{}' occurs more than {MAX_SEGMENT_REPEATS} times in the path", repeated[0]);
    Some(Failure::new(ErrorKind::Trap, cause))
}
