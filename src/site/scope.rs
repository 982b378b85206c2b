//! Which addresses belong to the site being crawled.

use std::fmt;

use url::{Position, Url};

use super::escapes::after_prefix;
use super::{Start, urls};

/// A name and a port, with http and https on their default ports as one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct HostKey(String, Option<u16>);

impl HostKey {
    pub(crate) fn of(url: &Url) -> Self {
        Self(url.host_str().unwrap_or_default().to_owned(), url.port())
    }

    pub(crate) fn has(&self, url: &Url) -> bool {
        url.host_str() == Some(&self.0) && url.port() == self.1
    }
}

/// The addresses of one host that begin alike.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Prefix(Url);

impl Prefix {
    pub(crate) fn new(url: Url) -> Self {
        Self(url)
    }

    /// The scope of a start address that led to `landing`.
    pub(crate) fn of_start(start: &Url, landing: &Url) -> Self {
        let own = Self::folder_of(start);
        if start.path().strip_suffix('/') == Some(landing.path()) {
            let mut folder = landing.clone();
            folder.set_path(start.path());
            Self::folder_of(&folder)
        } else if own.rest(landing).is_some()
            && landing.path().strip_suffix('/') != Some(start.path())
        {
            own
        } else {
            Self::folder_of(landing)
        }
    }

    fn folder_of(url: &Url) -> Self {
        Self(url.join("./").unwrap_or_else(|_| url.clone()))
    }

    pub(crate) fn url(&self) -> &Url {
        &self.0
    }

    /// What follows the prefix in an address, or `None` if the address is outside.
    pub(crate) fn rest<'a>(&self, url: &'a Url) -> Option<&'a str> {
        let same_host = url.host_str() == self.0.host_str() && url.port() == self.0.port();
        let rest = after_prefix(&url[Position::BeforePath..], &self.0[Position::BeforePath..]);
        rest.filter(|_| same_host)
    }

    /// [`Self::rest`], which is also empty for the folder's own address without its final slash.
    pub(crate) fn rest_or_own<'a>(&self, url: &'a Url) -> Option<&'a str> {
        let is_own = url.authority() == self.0.authority()
            && self.0.path().strip_suffix('/') == Some(url.path());
        self.rest(url).or(is_own.then_some(""))
    }
}

/// The folder that a crawl from this start indexes, unless it is given a scope.
pub(crate) fn start_folder(start: &Start) -> Option<Url> {
    let page = Url::parse(&start.page).ok()?;
    let source = urls::web(&start.source);
    let folder = Prefix::of_start(source.as_ref().unwrap_or(&page), &page);
    // With the page's scheme, since an http source often leads to https.
    let mut url = page.join("/").ok()?;
    url.set_path(folder.0.path());
    Some(url)
}

impl fmt::Display for Prefix {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scope_is_the_start_folder_unless_a_redirect_leaves_it() {
        for (start, landing, scope) in [
            ("https://h/docs/a.html?x=1", "https://h/docs/a.html?x=1", "https://h/docs/"),
            ("https://h/docs", "https://h/docs/", "https://h/docs/"),
            ("https://h/docs/", "https://h/docs", "https://h/docs/"),
            ("https://h/docs/", "https://www.h/docs", "https://www.h/docs/"),
            ("https://h/docs/", "https://h/docs/en/intro", "https://h/docs/"),
            ("https://h/old/", "https://h/new/intro", "https://h/new/"),
            ("https://h/", "https://other/en/", "https://other/en/"),
            ("http://h/", "https://h/en/", "http://h/"),
        ] {
            let found = Prefix::of_start(&start.parse().unwrap(), &landing.parse().unwrap());
            assert_eq!(found.to_string(), scope, "{start} to {landing}");
        }
    }

    #[test]
    fn escapes_that_mean_the_same_are_the_same() {
        for (prefix, path, rest) in [
            ("/~ann/", "/%7Eann/%7Ea", Some("%7Ea")),
            ("/%7eann/", "/~ann/a", Some("a")),
            ("/caf%C3%A9/", "/caf%c3%a9/", Some("")),
            ("/a/b/", "/a%2Fb/", None),
            ("/~ann/", "/%7Ean", None),
        ] {
            assert_eq!(after_prefix(path, prefix), rest, "{path} under {prefix}");
        }
    }

    #[test]
    fn http_and_https_are_one_host_on_their_default_ports_only() {
        let prefix = Prefix::new("http://h/docs/".parse().unwrap());
        let inside = |url: &str| prefix.rest(&url.parse().unwrap()).is_some();
        assert!(inside("https://h:443/docs/a"));
        assert!(!inside("https://h:8443/docs/a"));
        assert!(!inside("http://h/docs-old/a"));
    }
}
