//! Gives the addresses of two crawls keys that are equal if they mean the same place in the site.

use url::{Position, Url};

use crate::site::{Address, escapes, paths};

/// Makes the keys of one crawl. By default an address is its own key.
#[derive(Default)]
pub(crate) struct Keys {
    /// The root's host and port, and its normalised path.
    root: Option<(String, String)>,
    /// Whether a folder is compared with a server, which has several addresses for one file.
    is_by_file: bool,
    clean_urls: bool,
}

impl Keys {
    pub(crate) fn new(root: Option<&Url>, is_by_file: bool, clean_urls: bool) -> Self {
        let root = root.map(|url| {
            let host = &url[Position::BeforeHost..Position::AfterPort];
            (host.to_owned(), escapes::normalise(url.path()))
        });
        Self { root, is_by_file, clean_urls }
    }

    /// A text, such as JSON-LD, in which the addresses below the root have become relative.
    pub(super) fn without_root(&self, text: &str) -> String {
        let Some((host, folder)) = &self.root else { return text.to_owned() };
        let root = |scheme| format!("{scheme}://{host}{folder}");
        text.replace("\\/", "/").replace(&root("https"), "").replace(&root("http"), "")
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

    fn keys(root: &str, is_by_file: bool) -> Keys {
        Keys::new(root.parse().ok().as_ref(), is_by_file, is_by_file)
    }

    #[test]
    fn two_servers_pair_by_the_path_below_each_root() {
        let [old, new] = [keys("https://h/docs/", false), keys("http://s:81/v2/", false)];
        assert_eq!(old.of("https://h/docs/caf%c3%a9?x=1"), new.of("http://s:81/v2/caf%C3%A9?x=1"));
        assert_eq!(old.of("https://h/about"), new.of("http://s:81/about"));
        assert_ne!(old.of("https://h/about"), new.of("http://s:81/v2/about"));
        assert_ne!(old.of("https://h/docs/a/"), new.of("http://s:81/v2/a"));
        assert_eq!(old.of("https://h.example/docs/a"), "https://h.example/docs/a");
    }

    #[test]
    fn a_file_pairs_with_each_address_that_serves_it() {
        let [live, folder] = [keys("https://h/docs/", true), keys("", true)];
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
