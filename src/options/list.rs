//! What `crawl --list` is asked to request.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

use super::CrawlOptions;
use crate::page::{fragment, route};
use crate::site::urls;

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
    pub(crate) expected: Option<Expected<Url>>,
}

/// What should become of a listed address.
#[derive(Clone)]
pub(crate) enum Expected<A> {
    LandsOn(A),
    /// It answers 410.
    Gone,
}

/// An entry in the terms of the crawl's tables.
pub(crate) struct NamedEntry {
    pub(crate) address: ListedAddress,
    pub(crate) expected: Option<Expected<ListedAddress>>,
}

/// An address of a list as the crawl's `Url` columns have it, and its fragment.
pub(crate) type ListedAddress = (String, Option<String>);

impl AddressList {
    pub(crate) fn names<'a>(
        &'a self,
        options: &'a CrawlOptions,
    ) -> impl Iterator<Item = NamedEntry> + 'a {
        let name = |url: &Url| {
            let name = urls::strip_params(urls::bare(url.clone()), &options.strip_param);
            let fragment = url.fragment().unwrap_or_default();
            let (route, anchor) = route::split(fragment)
                .filter(|_| options.render)
                .unwrap_or((String::new(), fragment));
            (urls::with_fragment(name.into(), &route), fragment::wanted(anchor).map(str::to_owned))
        };
        self.entries.iter().map(move |entry| NamedEntry {
            address: name(&entry.url),
            expected: entry.expected.as_ref().map(|expected| match expected {
                Expected::LandsOn(url) => Expected::LandsOn(name(url)),
                Expected::Gone => Expected::Gone,
            }),
        })
    }
}
