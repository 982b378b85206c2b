//! The limits of a walk, and the reasons that it gives for leaving an address unread.

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::reach::Reach;
use crate::crawl::CrawlOptions;
use crate::crawl::filter::Filter;
use crate::resource::{ErrorKind, Failure, MAX_REDIRECTS};
use crate::site::Address;

/// Without `--depth`, the number of clicks at which a chain of pages is taken for endless.
const DEFAULT_DEPTH: u32 = 1000;
/// The number of `@import`s in a row at which a chain of stylesheets is taken for endless.
const MAX_IMPORTS: u8 = 10;

/// Why an address is not read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Refusal {
    /// The [`Filter`] rules it out.
    Filter,
    Variants,
    Depth,
    MaxPages,
    Redirects,
    Imports,
    /// It is one of a series of copies; see [`super::copies`].
    Copy,
}

/// The user's limits and ours, with the count of query strings that one of them needs.
#[derive(Clone)]
pub(super) struct Limits {
    filter: Filter,
    /// If not, only the start addresses and their redirects are requested.
    pub(super) follows_links: bool,
    depth: u32,
    pub(super) max_pages: Option<u64>,
    max_variants: u32,
    /// Query strings admitted so far, by the hash of their path.
    variants: HashMap<u64, u32>,
}

impl Limits {
    pub(super) fn new(options: &CrawlOptions, filter: Filter) -> Self {
        Self {
            filter,
            follows_links: options.list.is_none(),
            depth: options.depth.unwrap_or(DEFAULT_DEPTH),
            max_pages: options.max_pages,
            max_variants: options.max_variants,
            variants: HashMap::new(),
        }
    }

    pub(super) fn is_filtered_out(&self, url: &str) -> bool {
        self.filter.refusal(url).is_some()
    }

    /// Counts an address among its path's query strings. Returns whether there was room for it.
    pub(super) fn admit_variant(&mut self, url: &str) -> bool {
        let path = Address::of(url).without_query();
        if path == url {
            return true;
        }
        let count = self.variants.entry(xxh3_64(path.as_bytes())).or_default();
        *count += 1;
        *count <= self.max_variants
    }

    pub(super) fn forget_variants(&mut self) {
        self.variants.clear();
    }

    /// Why a page may not be read, when the walk has `pages` already.
    pub(super) fn page_refusal(&self, clicks: u32, pages: u64) -> Option<Refusal> {
        if clicks > self.depth {
            return Some(Refusal::Depth);
        }
        self.max_pages.filter(|&limit| pages >= limit).map(|_| Refusal::MaxPages)
    }

    /// Why an address is too far away to be requested at all.
    pub(super) fn chain_refusal(reach: &Reach) -> Option<Refusal> {
        if reach.redirects > MAX_REDIRECTS {
            return Some(Refusal::Redirects);
        }
        let is_too_deep = reach.clicks.is_none() && reach.imports > Some(MAX_IMPORTS);
        is_too_deep.then_some(Refusal::Imports)
    }

    /// A refusal as `report skipped` shows it.
    pub(super) fn explain(&self, refusal: Refusal, url: &str) -> Option<Failure> {
        let (kind, cause) = match refusal {
            Refusal::Filter => return self.filter.refusal(url),
            Refusal::Variants => (
                ErrorKind::Variants,
                format!(
                    "more than {} query strings for one path; see --max-variants",
                    self.max_variants
                ),
            ),
            Refusal::Depth => (ErrorKind::Depth, format!("deeper than --depth {}", self.depth)),
            Refusal::MaxPages => {
                (ErrorKind::MaxPages, format!("beyond --max-pages {}", self.max_pages?))
            }
            Refusal::Redirects => {
                (ErrorKind::Redirects, format!("more than {MAX_REDIRECTS} redirects away"))
            }
            Refusal::Imports => {
                (ErrorKind::Trap, format!("more than {MAX_IMPORTS} @imports away from a page"))
            }
            Refusal::Copy => (
                ErrorKind::Trap,
                "it repeats the documents that led to it, whose relative links have no end".into(),
            ),
        };
        Some(Failure::new(kind, cause))
    }
}
