//! Where a crawled site begins: the folder that its pages' paths are counted from.

use url::Url;

use crate::page::address;
use crate::scope::start_folder;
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

impl Database {
    pub(crate) fn root(&self) -> Result<Root, Error> {
        let last = self.last_crawl()?;
        let naming = last.as_ref().map(|it| it.naming()).unwrap_or_default();
        let pages: Vec<String> = self.read(|connection| {
            let query = "SELECT MIN(Url) FROM Pages GROUP BY URL_HOST(Url)";
            connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
        })?;
        let is_folder = pages.iter().any(|page| !address::is_absolute(page));
        let starts = last.map(|it| it.starts).unwrap_or_default();
        let folders: Vec<Url> = if is_folder {
            let base = naming.base_url.map(|it| format!("{}/", it.trim_end_matches('/')));
            base.iter().filter_map(|it| Url::parse(it).ok()).collect()
        } else if starts.is_empty() {
            pages.iter().filter_map(|page| Url::parse(page).ok()?.join("/").ok()).collect()
        } else {
            starts.iter().filter_map(start_folder).collect()
        };
        Ok(Root { url: common_folder(&folders), is_folder, clean_urls: naming.clean_urls })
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
