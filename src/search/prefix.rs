//! `--in PREFIX`: finds the pages whose address begins with what the user typed.
//!
//! The page `https://docs.python.org/3/library/os.html`, in a crawl of `https://docs.python.org/3/`,
//! is under `library/`, `/3/library` and `https://docs.python.org/3/lib`.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::corpus::{Corpus, PageId};
use crate::site::{Address, paths};
use crate::store::search::pages;
use crate::{Database, Error, suggest};

/// How many examples the message for a wrong prefix gives.
const EXAMPLES: usize = 5;

impl Corpus<'_> {
    /// Limits the hits to the pages whose address begins with `prefix`, if there is one.
    pub(super) fn within(self, prefix: Option<&str>) -> Result<Self, Error> {
        let Some(prefix) = prefix else { return Ok(self) };
        let pages = pages_under(self.databases(), prefix)?;
        Ok(self.limited_to(pages))
    }
}

/// It is an error if no page of any crawl is under the prefix.
fn pages_under(databases: &[&Database], typed: &str) -> Result<HashSet<PageId>, Error> {
    let prefix = paths::decode(typed);
    let (mut under, mut other_paths) = (HashSet::new(), Vec::new());
    for (crawl, database) in databases.iter().enumerate() {
        let root = database.root()?.url.map(|url| paths::decode(url.as_str())).unwrap_or_default();
        for (id, url) in database.read(pages::addresses)? {
            let address = match Address::of(&url) {
                Address::Web(url) => paths::decode(url),
                Address::File(file) => format!("{root}{}", paths::decode(file)),
            };
            let path = address.strip_prefix(&root).filter(|path| !Address::of(path).is_web());
            let path = path.unwrap_or(path_from_host(&address));
            if is_under(&prefix, &address, path) {
                under.insert(PageId { crawl, id });
            } else if under.is_empty() {
                other_paths.push(path.to_owned());
            }
        }
    }
    match under.is_empty() {
        true => Err(nothing_under(typed, &other_paths)),
        false => Ok(under),
    }
}

/// `address` is the page's whole address if that is known, and `path` its path from the crawl's root.
fn is_under(prefix: &str, address: &str, path: &str) -> bool {
    let host = Address::of(address).host();
    if host.is_some() && without_scheme(prefix).split('/').next() == host {
        return without_scheme(address).starts_with(without_scheme(prefix));
    }
    let relative = prefix.trim_start_matches("./").trim_start_matches('/');
    [path.trim_start_matches('/'), path_from_host(address)]
        .iter()
        .any(|path| path.starts_with(relative))
}

fn without_scheme(address: &str) -> &str {
    address.strip_prefix("https://").or(address.strip_prefix("http://")).unwrap_or(address)
}

fn path_from_host(address: &str) -> &str {
    &address[Address::of(address).origin().map_or(0, str::len)..]
}

/// Suggests the folder that may have been meant, or else shows how the site's paths begin.
fn nothing_under(typed: &str, paths: &[String]) -> Error {
    let folders: BTreeSet<&str> = paths
        .iter()
        .flat_map(|path| path.match_indices('/').map(|(slash, _)| &path[..=slash]))
        .collect();
    let wanted = format!("{}/", typed.trim_start_matches("./").trim_matches('/'));
    let deeper = folders.iter().copied().find(|folder| folder.ends_with(&format!("/{wanted}")));
    let remedy = match deeper.or_else(|| suggest::nearest(&wanted, folders.iter().copied())) {
        Some(folder) => format!("did you mean {folder}?"),
        None if paths.is_empty() => "the crawl has no pages".to_owned(),
        None => {
            let top_folders = folders.into_iter().filter(|folder| folder.matches('/').count() == 1);
            let files = paths
                .iter()
                .map(String::as_str)
                .filter(|path| !path.is_empty() && !path.contains('/'));
            let examples: Vec<&str> = top_folders.chain(files).take(EXAMPLES).collect();
            format!(
                "a prefix is plain text, and the pages' paths begin like {}",
                examples.join(", ")
            )
        }
    };
    Error::Query(format!("no page's address begins with '{typed}'; {remedy}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_web_page_is_under_its_path_from_the_root_or_the_host_and_under_its_address() {
        let is_under = |prefix| {
            super::is_under(prefix, "https://docs.example.org/3/library/os.html", "library/os.html")
        };
        let under = [
            "library/",
            "/library",
            "./lib",
            "/3/library/",
            "http://docs.example.org/3/l",
            "docs.example.org",
        ];
        assert_eq!(under.map(is_under), [true; 6]);
        let beside =
            ["os", "docs", "http", "https://example.org/3/", "https://docs.example.org/library/"];
        assert_eq!(beside.map(is_under), [false; 5]);
    }
}
