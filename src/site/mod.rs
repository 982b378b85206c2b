//! What was crawled, and how its addresses, paths and files relate. A crawl stores its [`Site`], so
//! that no later answer has to guess it back or look at today's disk.

mod address;
pub(crate) mod archive;
mod declared;
pub(crate) mod escapes;
pub(crate) mod paths;
mod preview;
pub(crate) mod scope;
pub(crate) mod urls;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use url::Url;

pub(crate) use self::address::Address;
pub(crate) use self::declared::{REDIRECTS_FILE, RuleLine, Sitemaps};
pub(crate) use self::preview::Preview;

/// The query parameters that every crawl drops from addresses.
pub(crate) const TRACKING_PARAMS: [&str; 3] = ["utm_*", "gclid", "fbclid"];

/// Stands in for a folder's `--base-url` while addresses are resolved. No real host has this name.
pub(crate) const UNPUBLISHED: &str = "https://folder.invalid/";

/// Where a crawl's pages came from.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SiteKind {
    /// A folder, all of whose pages were read.
    Folder,
    /// Some files of a folder, and what their links lead to.
    Files,
    Web,
    Archive,
    /// A list of addresses, whose links were not followed.
    List,
    /// Another database's tables. Nothing was requested.
    #[default]
    Imported,
}

/// A source, and the page it led to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Start {
    pub(crate) source: String,
    pub(crate) page: String,
}

impl Start {
    /// Whether the page is at another path than the source, a final slash or index file aside.
    pub(crate) fn was_redirected(&self) -> bool {
        let path = |address| paths::stem(Address::of(address).path(), true);
        path(&self.source) != path(&self.page)
    }
}

/// How many documents there are of each kind, such as "Markdown".
pub(crate) type DocumentCounts = BTreeMap<String, u64>;

/// What a crawl finds out about its source on opening it.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SiteTraits {
    /// Whether the folder holds a project's sources, so that its HTML files are no pages.
    pub(crate) is_repository: bool,
    /// The folder's documents that are no pages.
    pub(crate) passed_over: DocumentCounts,
    pub(crate) preview: Option<Preview>,
    /// Whether the folder has rules in `_redirects`. `None` if that is not known.
    pub(crate) has_rules: Option<bool>,
    /// The sitemaps and robots.txt files that were not read, so that pages may have been missed.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) missed_sitemaps: BTreeSet<String>,
}

/// The site of one crawl.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Site {
    pub(crate) kind: SiteKind,
    /// The folder that files are named from, on the machine that crawled it.
    pub(crate) folder: Option<String>,
    /// Where that folder is published, with a final slash.
    pub(crate) base_url: Option<String>,
    /// Whether the folder's `about.html` is published as `about`.
    pub(crate) clean_urls: bool,
    /// Whether the folder has a `sitemap.xml`, read or not.
    pub(crate) has_sitemap_file: bool,
    /// The query parameters that were dropped from addresses.
    pub(crate) strip_param: Vec<String>,
    pub(crate) traits: SiteTraits,
    /// These have a column of their own.
    #[serde(skip)]
    pub(crate) starts: Vec<Start>,
}

impl Default for Site {
    fn default() -> Self {
        Self {
            kind: SiteKind::default(),
            folder: None,
            base_url: None,
            clean_urls: false,
            has_sitemap_file: false,
            strip_param: TRACKING_PARAMS.map(String::from).into(),
            traits: SiteTraits::default(),
            starts: Vec::new(),
        }
    }
}

impl Site {
    /// Whether its pages are files, which are named by their paths in the folder.
    pub(crate) fn is_of_files(&self) -> bool {
        matches!(self.kind, SiteKind::Folder | SiteKind::Files)
    }

    /// Whether an address is the source of one of its starts.
    pub(crate) fn is_start(&self, address: &str) -> bool {
        self.starts.iter().any(|start| start.source == address)
    }

    /// Where the folder is published.
    pub(crate) fn base(&self) -> Option<Url> {
        urls::folder(self.base_url.as_deref()?)
    }

    /// The scheme, host and port of the first start page, with a final slash. They differ between a
    /// preview and the real site.
    pub(crate) fn origin(&self) -> Option<&str> {
        Address::of(&self.starts.first()?.page).origin()
    }

    /// The `http` or `https` address of one of the crawl's addresses, if it is known. Nothing else is
    /// safe as an `href`, since a crawled file may well be named `javascript:…`.
    pub(crate) fn published(&self, address: &str) -> Option<String> {
        match Address::of(address) {
            Address::Web(url) => Url::parse(url).is_ok().then(|| url.to_owned()),
            Address::File(file) => {
                Some(format!("{}{}", self.base_url.as_ref()?, paths::encode(file)))
            }
        }
    }

    /// Where a file was when it was crawled.
    pub(crate) fn path_of(&self, address: &str) -> Option<PathBuf> {
        Some(Path::new(self.folder.as_ref()?).join(Address::of(address).file()?))
    }

    /// The file to show for an address of a folder. `None` if it is gone or
    /// hidden, or if a symbolic link takes it out of the folder.
    pub(crate) fn file_to_show(&self, address: &str) -> Option<PathBuf> {
        let folder = Path::new(self.folder.as_ref()?).canonicalize().ok()?;
        let is_visible = |part| match part {
            Component::Normal(name) => !name.as_encoded_bytes().starts_with(b"."),
            _ => false,
        };
        Path::new(address).components().all(is_visible).then_some(())?;
        let file = folder.join(address).canonicalize().ok()?;
        (file.starts_with(&folder) && file.is_file()).then_some(file)
    }

    /// The address at which a browser on this machine finds a page without crawlite's server.
    pub(crate) fn openable(&self, address: &str) -> Option<String> {
        let published = self.published(address).and_then(|url| Url::parse(&url).ok());
        let file = || Url::from_file_path(self.file_to_show(address)?).ok();
        published.or_else(file).map(String::from)
    }
}
