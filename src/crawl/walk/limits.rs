//! Keeps a walk finite and within what the user chose, and explains why an address was skipped.

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::link_path::LinkPath;
use crate::crawl::CrawlOptions;
use crate::crawl::filter::Filter;
use crate::resource::{ErrorKind, Failure, MAX_REDIRECTS};
use crate::site::Address;

/// Without `--depth`, a longer chain of pages than this is assumed to be endless.
const DEFAULT_DEPTH: u32 = 1000;
/// A longer chain of `@import`s than this is assumed to be endless.
const MAX_IMPORTS: u8 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum SkipReason {
    Filter,
    /// Too many addresses differ from this one only in their query string.
    Variants,
    Depth,
    MaxPages,
    Redirects,
    Imports,
    Trap,
}

impl SkipReason {
    /// Returns whether the limit is one that the crawl's options control.
    pub(super) fn is_set_by_options(self) -> bool {
        matches!(self, Self::Filter | Self::Variants | Self::Depth | Self::MaxPages)
    }
}

#[derive(Clone)]
pub(super) struct Limits {
    filter: Filter,
    /// This is false for `--list`, which requests only the seeds and their redirects.
    pub(super) follows_links: bool,
    max_depth: u32,
    pub(super) max_pages: Option<u64>,
    max_variants: u32,
    /// Counts the query strings seen so far, by the hash of the address before the query.
    variants: HashMap<u64, u32>,
}

impl Limits {
    pub(super) fn new(options: &CrawlOptions, filter: Filter) -> Self {
        Self {
            filter,
            follows_links: options.list.is_none(),
            max_depth: options.depth.unwrap_or(DEFAULT_DEPTH),
            max_pages: options.max_pages,
            max_variants: options.max_variants,
            variants: HashMap::new(),
        }
    }

    pub(super) fn is_filtered_out(&self, url: &str) -> bool {
        self.filter.refusal(url).is_some()
    }

    /// Counts an address's query string, and returns whether it is within `--max-variants`.
    pub(super) fn admit_variant(&mut self, url: &str) -> bool {
        let base = Address::of(url).without_query();
        if base == url {
            return true;
        }
        let count = self.variants.entry(xxh3_64(base.as_bytes())).or_default();
        *count += 1;
        *count <= self.max_variants
    }

    pub(super) fn forget_variants(&mut self) {
        self.variants.clear();
    }

    pub(super) fn reason_to_skip_page(&self, depth: u32, page_count: u64) -> Option<SkipReason> {
        if depth > self.max_depth {
            return Some(SkipReason::Depth);
        }
        self.max_pages.filter(|&limit| page_count >= limit).map(|_| SkipReason::MaxPages)
    }

    /// An address at the end of too many redirects or `@import`s is not requested at all.
    pub(super) fn reason_to_skip_chain(path: &LinkPath) -> Option<SkipReason> {
        if path.redirects > MAX_REDIRECTS {
            return Some(SkipReason::Redirects);
        }
        let is_too_deep = path.depth.is_none() && path.imports > Some(MAX_IMPORTS);
        is_too_deep.then_some(SkipReason::Imports)
    }

    /// Puts a reason into the words that `report skipped` shows.
    pub(super) fn explain(&self, reason: SkipReason, url: &str) -> Option<Failure> {
        let (kind, cause) = match reason {
            SkipReason::Filter => return self.filter.refusal(url),
            SkipReason::Variants => (
                ErrorKind::Variants,
                format!(
                    "more than {} query strings for one path; see --max-variants",
                    self.max_variants
                ),
            ),
            SkipReason::Depth => {
                (ErrorKind::Depth, format!("deeper than --depth {}", self.max_depth))
            }
            SkipReason::MaxPages => {
                (ErrorKind::MaxPages, format!("beyond --max-pages {}", self.max_pages?))
            }
            SkipReason::Redirects => {
                (ErrorKind::Redirects, format!("more than {MAX_REDIRECTS} redirects away"))
            }
            SkipReason::Imports => {
                (ErrorKind::Trap, format!("more than {MAX_IMPORTS} @imports away from a page"))
            }
            SkipReason::Trap => (
                ErrorKind::Trap,
                "it repeats the documents that led to it, whose relative links have no end".into(),
            ),
        };
        Some(Failure::new(kind, cause))
    }
}
