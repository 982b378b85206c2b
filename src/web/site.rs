//! Where the crawled pages themselves can be opened: on the web, or in the folder that was crawled.

use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use crate::page::address;
use crate::store::LastCrawl;

/// What a file's name cannot hold as the path of an address.
const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Default)]
pub(crate) struct Site {
    /// A folder's `--base-url`, with a final slash.
    base_url: Option<String>,
    /// The real path of the crawled folder, if it is on this machine and has no `--base-url`.
    folder: Option<PathBuf>,
    clean_urls: bool,
}

impl Site {
    pub(crate) fn of(crawl: Option<&LastCrawl>) -> Self {
        // An imported crawl has no options, and its source is a file of tables.
        let Some(crawl) = crawl.filter(|crawl| crawl.options.is_some()) else {
            return Self::default();
        };
        let naming = crawl.naming();
        let base_url = naming.base_url.and_then(|it| Url::parse(&it).ok()).filter(address::is_web);
        let base_url =
            base_url.map(|url| format!("{}/", address::bare(url).as_str().trim_end_matches('/')));
        let source = crawl.sources.first().map(Path::new).filter(|it| it.is_absolute());
        let folder = source.and_then(|it| if it.is_file() { it.parent() } else { Some(it) });
        let folder = folder.filter(|_| base_url.is_none()).and_then(|it| it.canonicalize().ok());
        Self { base_url, folder, clean_urls: naming.clean_urls }
    }

    /// The `http` or `https` address of a crawl's `Url`, if it is known. Nothing else is safe as
    /// an `href`: a crawled file may well be named `javascript:…`.
    pub(super) fn published(&self, url: &str) -> Option<String> {
        if address::is_absolute(url) {
            return Url::parse(url).is_ok().then(|| url.to_owned());
        }
        Some(format!("{}{}", self.base_url.as_ref()?, url_path(url)))
    }

    /// The file that a `Url` of a folder crawl names, unless it is hidden or, through a symbolic
    /// link, lies outside the folder.
    pub(super) fn file(&self, url: &str) -> Option<PathBuf> {
        let folder = self.folder.as_ref()?;
        let is_plain = |part| match part {
            Component::Normal(name) => !name.as_encoded_bytes().starts_with(b"."),
            _ => false,
        };
        Path::new(url).components().all(is_plain).then_some(())?;
        folder.join(url).canonicalize().ok().filter(|it| it.starts_with(folder) && it.is_file())
    }

    /// The address at which a browser on this machine finds a page without crawlite's server.
    pub(crate) fn openable(&self, url: &str) -> Option<String> {
        let address = self.published(url).and_then(|it| Url::parse(&it).ok());
        address.or_else(|| Url::from_file_path(self.file(url)?).ok()).map(String::from)
    }

    /// The files that a link to this path may mean, likeliest first.
    pub(super) fn candidates(&self, path: &str) -> Vec<String> {
        let bare = path.trim_end_matches('/');
        let index = format!("{bare}/index.html").trim_start_matches('/').to_owned();
        let clean = self.clean_urls.then(|| format!("{bare}.html"));
        let names = match path.ends_with('/') {
            true => [Some(index), clean, None],
            false => [Some(path.to_owned()), clean, Some(index)],
        };
        names.into_iter().flatten().collect()
    }
}

/// A file's name as the path of an address.
pub(super) fn url_path(name: &str) -> String {
    utf8_percent_encode(name, ESCAPED_IN_PATH).to_string()
}

/// An address with a fragment, unless that is empty.
pub(super) fn with_fragment(address: String, fragment: &str) -> String {
    if fragment.is_empty() { address } else { format!("{address}#{fragment}") }
}
