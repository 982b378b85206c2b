//! What `crawl --list` is asked to request.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

use super::CrawlOptions;
use crate::page::{address, route};

/// A list of addresses, of which only the redirects are followed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AddressList {
    /// The absolute path that it was read from, or `-`.
    pub(crate) file: String,
    /// How many of the file's lines could not be used in full.
    pub(crate) faulty_lines: usize,
    /// These have a table of their own.
    #[serde(skip)]
    pub(crate) entries: Arc<[ListEntry]>,
}

pub(crate) struct ListEntry {
    /// With its password, if it has one.
    pub(crate) url: Url,
    /// Where it should land.
    pub(crate) expected: Option<Url>,
}

impl AddressList {
    /// Each address and where it should land, as the crawl's `Url` columns spell them.
    pub(crate) fn names<'a>(
        &'a self,
        options: &'a CrawlOptions,
    ) -> impl Iterator<Item = (String, Option<String>)> + 'a {
        let name = |url: &Url| {
            let name = address::strip_params(address::bare(url.clone()), &options.strip_param);
            match url.fragment().filter(|_| options.render).and_then(route::split) {
                Some((route, _)) if !route.is_empty() => format!("{name}#{route}"),
                _ => name.into(),
            }
        };
        self.entries.iter().map(move |it| (name(&it.url), it.expected.as_ref().map(name)))
    }
}
