//! Gives the addresses of two crawls keys that are equal if they mean the same place in the site.

use url::Position;

use crate::query::root::Root;
use crate::site::{Address, escapes, paths};

/// Makes the keys of one crawl.
pub(super) struct Keys {
    /// The root's host and port, and its normalised path.
    root: Option<(String, String)>,
    /// Whether a folder is compared with a server, which has several addresses for one file.
    is_by_file: bool,
    clean_urls: bool,
}

impl Keys {
    pub(super) fn for_both(roots: [&Root; 2]) -> [Self; 2] {
        let [old, new] = roots;
        // Which of several hosts stands for which cannot be known, so whole addresses are compared.
        let has_many_hosts = roots.iter().any(|it| it.url.is_none() && !it.is_folder);
        let is_by_file = old.is_folder != new.is_folder;
        roots.map(|root| Self {
            root: root.url.as_ref().filter(|_| !has_many_hosts).map(|url| {
                let host = &url[Position::BeforeHost..Position::AfterPort];
                (host.to_owned(), escapes::normalise(url.path()))
            }),
            is_by_file,
            clean_urls: old.clean_urls || new.clean_urls,
        })
    }

    /// The path below the root; elsewhere on its host, the path from `/`; or else the whole address.
    pub(super) fn of(&self, name: &str) -> String {
        if !Address::of(name).is_web() {
            return self.file(name).to_owned();
        }
        let on_own_host = self.root.as_ref().and_then(|(host, folder)| {
            let path = name.split_once("://")?.1.strip_prefix(host.as_str())?;
            path.starts_with('/').then_some((path, folder))
        });
        let Some((path, folder)) = on_own_host else { return name.to_owned() };
        let without_query = path.split_once('?').filter(|_| self.is_by_file);
        let path = escapes::normalise(without_query.map_or(path, |(path, _)| path));
        let is_root = folder.strip_suffix('/') == Some(&path) && self.is_by_file;
        let key = if is_root { "" } else { self.file(path.strip_prefix(folder).unwrap_or(&path)) };
        if self.is_by_file { paths::decode(key) } else { key.to_owned() }
    }

    /// A path without the endings that a server adds or leaves out.
    fn file<'a>(&self, path: &'a str) -> &'a str {
        if !self.is_by_file {
            return path;
        }
        let path = paths::visitor_path(path, self.clean_urls);
        path.strip_suffix('/').filter(|it| !it.is_empty()).unwrap_or(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn root(url: &str, is_folder: bool) -> Root {
        Root { url: url.parse().ok(), is_folder, clean_urls: is_folder }
    }

    #[test]
    fn two_servers_pair_by_the_path_below_each_root() {
        let roots = [&root("https://h/docs/", false), &root("http://s:81/v2/", false)];
        let [old, new] = Keys::for_both(roots);
        assert_eq!(old.of("https://h/docs/caf%c3%a9?x=1"), new.of("http://s:81/v2/caf%C3%A9?x=1"));
        assert_eq!(old.of("https://h/about"), new.of("http://s:81/about"));
        assert_ne!(old.of("https://h/about"), new.of("http://s:81/v2/about"));
        assert_ne!(old.of("https://h/docs/a/"), new.of("http://s:81/v2/a"));
        assert_eq!(old.of("https://h.example/docs/a"), "https://h.example/docs/a");
    }

    #[test]
    fn a_file_pairs_with_each_address_that_serves_it() {
        let [live, folder] = Keys::for_both([&root("https://h/docs/", false), &root("", true)]);
        for (path, file) in [
            ("", "index.html"),
            ("/", "index.html"),
            ("/a/", "a/index.html"),
            ("/a%20b?page=2", "a b.html"),
            ("/reindex", "reindex.html"),
        ] {
            assert_eq!(live.of(&format!("https://h/docs{path}")), folder.of(file), "{path}");
        }
    }
}
