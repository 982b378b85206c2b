//! The crawl's names for addresses. A site's pages mostly link to the same few thousand, and
//! parsing and naming an address costs far more than looking it up.

use std::cell::RefCell;

use hashbrown::HashMap;
use url::Url;

/// A cache that holds more than this, in bytes of addresses and names, starts over.
const MAX_CACHED_BYTES: usize = 2 << 20;

/// The names that one parser has lately worked out. It serves one crawl only.
#[derive(Default)]
pub(crate) struct NameCache {
    by_address: HashMap<Box<str>, Box<str>>,
    bytes: usize,
    /// The address that is being looked up.
    key: String,
}

/// Normalises absolute addresses to the form that the crawl's `Url` columns have.
#[derive(Clone, Copy)]
pub(crate) struct Namer<'a> {
    normalise: &'a dyn Fn(Url) -> String,
    cache: &'a RefCell<NameCache>,
}

impl<'a> Namer<'a> {
    pub(crate) fn new(normalise: &'a dyn Fn(Url) -> String, cache: &'a RefCell<NameCache>) -> Self {
        Self { normalise, cache }
    }

    pub(super) fn name(self, url: Url) -> String {
        (self.normalise)(url)
    }

    /// The name of the address that the two `parts` make up, or `None` if it is no valid
    /// web address.
    pub(super) fn name_of_parts(
        self,
        parts: [&str; 2],
        parse: impl FnOnce() -> Option<Url>,
    ) -> Option<String> {
        let NameCache { by_address, bytes, key } = &mut *self.cache.borrow_mut();
        key.clear();
        key.extend(parts);
        if let Some(name) = by_address.get(key.as_str()) {
            return Some(name.to_string());
        }
        let name = self.name(parse()?);
        if *bytes > MAX_CACHED_BYTES {
            by_address.clear();
            *bytes = 0;
        }
        *bytes += key.len() + name.len();
        by_address.insert(key.as_str().into(), name.as_str().into());
        Some(name)
    }
}
