//! Where a crawled site begins: the folder that its pages' paths are counted from.

use url::{Position, Url};

use crate::page::route;
use crate::site::scope::{HostKey, Prefix, start_folder};
use crate::site::{Address, SiteKind, paths, urls};
use crate::{Database, Error};

pub(crate) struct Root {
    /// With a final slash. `None` for a folder without `--base-url`, and for a crawl that starts
    /// on several hosts.
    pub(crate) url: Option<Url>,
    /// Whether pages are named by their paths in a folder, rather than by whole addresses.
    pub(crate) is_folder: bool,
    /// Whether the folder's `about.html` is published as `about`.
    pub(crate) clean_urls: bool,
}

impl Root {
    /// Whether the crawl starts on several hosts, so that no one of them is the root.
    pub(crate) fn has_many_hosts(&self) -> bool {
        self.url.is_none() && !self.is_folder
    }

    /// How a visitor asks for one of the crawl's addresses: `guide/?page=2` below the root, `/about`
    /// elsewhere on its host, or in full if there is no one root. `None` on another host.
    pub(crate) fn reference_to(&self, address: &str) -> Option<String> {
        if let Address::File(name) = Address::of(address) {
            let (file, route) = route::of_name(name);
            let path = paths::encode(paths::visitor_path(file, self.clean_urls));
            return Some(urls::with_fragment(path, route.unwrap_or_default()));
        }
        let Some(root) = &self.url else { return (!self.is_folder).then(|| address.to_owned()) };
        let url = urls::web(address).filter(|url| HostKey::of(root).has(url))?;
        let below = Prefix::new(root.clone()).rest_or_own(&url);
        Some(below.unwrap_or(&url[Position::BeforePath..]).to_owned())
    }

    /// The address that such a reference means on this site, if it is known where that is published.
    pub(crate) fn url_of(&self, reference: &str) -> Option<Url> {
        // Without the dot, a colon in the first segment would end a scheme.
        let dot = if reference.starts_with('/') { "/." } else { "./" };
        urls::web(reference)
            .filter(|_| Address::of(reference).is_web())
            .or_else(|| self.url.as_ref()?.join(&[dot, reference].concat()).ok())
    }
}

impl Database {
    pub(crate) fn root(&self) -> Result<Root, Error> {
        let site = self.site()?;
        let mut is_folder = site.is_of_files();
        let folders: Vec<Url> = match site.kind {
            SiteKind::Folder | SiteKind::Files => Vec::from_iter(site.base()),
            SiteKind::Web | SiteKind::Archive => {
                site.starts.iter().filter_map(start_folder).collect()
            }
            // Without start pages, only the addresses tell.
            SiteKind::List | SiteKind::Imported => {
                let query = "SELECT MIN(Url) FROM (SELECT Url FROM Pages UNION ALL SELECT Url FROM _ListedAddresses)
                             GROUP BY URL_HOST(Url)";
                let samples: Vec<String> = self.column(query)?;
                is_folder = samples.iter().any(|sample| !Address::of(sample).is_web());
                let top = |sample: &String| urls::web(sample)?.join("/").ok();
                samples.iter().filter(|_| !is_folder).filter_map(top).collect()
            }
        };
        Ok(Root { url: common_folder(&folders), is_folder, clean_urls: site.clean_urls })
    }
}

/// The deepest folder that holds all of these, if they are on one host.
fn common_folder(folders: &[Url]) -> Option<Url> {
    let mut common = folders.first()?.clone();
    for folder in folders {
        if folder.authority() != common.authority() {
            return None;
        }
        while !folder.path().starts_with(common.path()) {
            common = common.join("..").ok()?;
        }
    }
    Some(common)
}
