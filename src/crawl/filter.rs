//! The reasons not to request an address: the user's patterns, and the signs of a trap.

use hashbrown::HashMap;
use regex::Regex;
use xxhash_rust::xxh3::xxh3_64;

use super::CrawlOptions;
use crate::Error;
use crate::page::address;
use crate::resource::{ErrorKind, Failure};

const MAX_ADDRESS_BYTES: usize = 2048;
const MAX_SEGMENT_REPEATS: usize = 5;

pub(super) struct Filter {
    include: Vec<Regex>,
    exclude: Vec<Regex>,
    max_variants: u32,
    /// Query strings admitted so far, by the hash of their path.
    variants: HashMap<u64, u32>,
    /// Hashes of the pages at addresses that end in a slash, by the hash of the address.
    folder_pages: HashMap<u64, i64>,
}

impl Filter {
    pub(super) fn new(options: &CrawlOptions) -> Result<Self, Error> {
        Ok(Self {
            include: patterns("--include", &options.include)?,
            exclude: patterns("--exclude", &options.exclude)?,
            max_variants: options.max_variants,
            variants: HashMap::new(),
            folder_pages: HashMap::new(),
        })
    }

    pub(super) fn excluded(&self, name: &str) -> Option<Failure> {
        let pattern = self.exclude.iter().find(|pattern| pattern.is_match(name))?;
        Some(Failure::new(ErrorKind::Excluded, format!("matches --exclude {pattern}")))
    }

    /// Judges an address. Each is to be judged once, since query strings are counted.
    pub(super) fn refusal(&mut self, name: &str) -> Option<Failure> {
        if !self.include.is_empty() && !self.include.iter().any(|pattern| pattern.is_match(name)) {
            return Some(Failure::new(ErrorKind::Excluded, "matches no --include"));
        }
        self.excluded(name).or_else(|| trap(name)).or_else(|| self.one_variant_too_many(name))
    }

    fn one_variant_too_many(&mut self, name: &str) -> Option<Failure> {
        let (path, _query) = name.split_once('?').filter(|_| address::is_absolute(name))?;
        let count = self.variants.entry(xxh3_64(path.as_bytes())).or_default();
        *count += 1;
        (*count > self.max_variants).then(|| {
            let cause = format!(
                "more than {} query strings for one path; see --max-variants",
                self.max_variants
            );
            Failure::new(ErrorKind::Variants, cause)
        })
    }

    /// Judges a page by its bytes. A server that answers every path alike, with relative links,
    /// would otherwise be crawled without end.
    pub(super) fn echo(&mut self, name: &str, body_hash: i64) -> Option<Failure> {
        if !address::is_absolute(name) {
            return None;
        }
        if name.ends_with('/') {
            self.folder_pages.insert(xxh3_64(name.as_bytes()), body_hash);
        }
        let path = without_query(name);
        let mut above = path[..path.len() - 1].rmatch_indices('/').map(|(at, _)| &path[..=at]);
        let is_same =
            |folder: &str| self.folder_pages.get(&xxh3_64(folder.as_bytes())) == Some(&body_hash);
        (is_same(above.next()?) && is_same(above.next()?))
            .then(|| Failure::new(ErrorKind::Trap, "the same page as at the two folders above it"))
    }
}

fn trap(name: &str) -> Option<Failure> {
    if name.len() > MAX_ADDRESS_BYTES {
        return Some(Failure::new(
            ErrorKind::Trap,
            format!("an address of over {MAX_ADDRESS_BYTES} bytes"),
        ));
    }
    let scheme_and_host = if address::is_absolute(name) { 3 } else { 0 };
    let mut segments: Vec<&str> = without_query(name).split('/').skip(scheme_and_host).collect();
    segments.sort_unstable();
    let repeated = segments.chunk_by(|a, b| a == b).find(|run| run.len() > MAX_SEGMENT_REPEATS)?;
    let cause =
        format!("'{}' occurs more than {MAX_SEGMENT_REPEATS} times in the path", repeated[0]);
    Some(Failure::new(ErrorKind::Trap, cause))
}

fn without_query(name: &str) -> &str {
    name.split_once('?').map_or(name, |(path, _)| path)
}

/// Compiles the values of a flag such as `--exclude`.
pub(crate) fn patterns(flag: &str, texts: &[String]) -> Result<Vec<Regex>, Error> {
    let compile = |text: &String| {
        Regex::new(text).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            let remedy = r"write .* for any text, and \ before a literal . ? * + ( or [";
            Error::option(flag, format!("'{text}' is not a regular expression ({cause}); {remedy}"))
        })
    };
    texts.iter().map(compile).collect()
}
