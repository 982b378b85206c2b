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
    /// Where it should land.
    pub(crate) expected: Option<Url>,
}

/// An address of a list as the crawl's `Url` columns have it, and its fragment.
pub(crate) type ListedAddress = (String, Option<String>);

impl AddressList {
    /// Each address, and where it should land.
    pub(crate) fn names<'a>(
        &'a self,
        options: &'a CrawlOptions,
    ) -> impl Iterator<Item = (ListedAddress, Option<ListedAddress>)> + 'a {
        let name = |url: &Url| {
            let name = urls::strip_params(urls::bare(url.clone()), &options.strip_param);
            let fragment = url.fragment().unwrap_or_default();
            let (route, anchor) = route::split(fragment)
                .filter(|_| options.render)
                .unwrap_or((String::new(), fragment));
            (urls::with_fragment(name.into(), &route), fragment::wanted(anchor).map(str::to_owned))
        };
        self.entries.iter().map(move |entry| (name(&entry.url), entry.expected.as_ref().map(name)))
    }
}
