//! Where the old and new addresses are published, for those who write redirects between them.

use hashbrown::HashMap;
use url::Url;

use super::inventory::OldAddress;
use crate::query::root::Root;
use crate::site::{Address, Preview, UNPUBLISHED};
use crate::{Database, Error};

pub(crate) struct Published {
    /// The new site's. Its `url` is a stand-in if it is not known where that is published.
    root: Root,
    pub(crate) is_known: bool,
    preview: Option<Preview>,
    /// By the address on the new site.
    old: HashMap<String, OldAddress>,
}

impl Published {
    pub(super) fn new(new_site: &Database, old: Vec<OldAddress>) -> Result<Self, Error> {
        let (mut root, site) = (new_site.root()?, new_site.site()?);
        let is_known = site.base_url.is_some() || site.traits.preview.is_some();
        root.url = root.url.or_else(|| Url::parse(UNPUBLISHED).ok().filter(|_| root.is_folder));
        let old = old.into_iter().map(|old| (old.address.clone(), old)).collect();
        Ok(Self { root, is_known, preview: site.traits.preview, old })
    }

    /// How a visitor asks for an old or a new address.
    pub(crate) fn url_of(&self, address: &str) -> Option<Url> {
        let reference = match self.old.get(address) {
            Some(old) => old.reference.clone(),
            None => self.root.reference_to(address)?,
        };
        self.url_of_reference(&reference)
    }

    /// The same for a path from the site's root.
    pub(crate) fn url_of_reference(&self, reference: &str) -> Option<Url> {
        let url = self.root.url_of(reference)?;
        Some(match &self.preview {
            Some(preview) => preview.as_published(url),
            None => url,
        })
    }

    /// How a visitor asked for an old address, from the site's root.
    pub(crate) fn old_reference(&self, address: &str) -> Option<&str> {
        Some(&self.old.get(address)?.reference)
    }

    /// The file that an old address was, if the old site is a folder.
    pub(crate) fn old_file(&self, address: &str) -> Option<&str> {
        Address::of(&self.old.get(address)?.stored).file()
    }
}
