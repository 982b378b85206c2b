//! Decides which hosts get the user's secrets, and whether private addresses may be requested.
//!
//! Only an address that the user typed can widen either. One from a settings file, from a stored
//! crawl or from a line of a list may be a stranger's.

use hashbrown::HashSet;
use url::{Position, Url};

use super::guard;
use crate::crawl::CrawlOptions;
use crate::options::AddressList;
use crate::page::address;

/// What one run may touch.
#[derive(Default)]
pub(in crate::crawl) struct Access {
    /// The sources, each with its password if it has one. A password goes to its own host.
    pub(super) sources: Vec<Url>,
    /// The addresses whose hosts get `-H` and `--insecure`.
    pub(super) trusted: Vec<Url>,
    pub(super) allows_all_private: bool,
    /// Otherwise, the one private host that may be requested.
    pub(super) private_host: Option<Url>,
}

impl Access {
    pub(in crate::crawl) fn of_folder(options: &CrawlOptions) -> Self {
        Self { allows_all_private: options.allow_private, ..Self::default() }
    }

    pub(super) async fn of_site(sources: &[Url], options: &CrawlOptions) -> Self {
        let trusted = if options.untrusted.sources { Vec::new() } else { sources.to_vec() };
        let mut allows_all_private = options.allow_private;
        for source in &trusted {
            allows_all_private |= are_all_private([source]).await;
        }
        Self { sources: sources.to_vec(), trusted, allows_all_private, private_host: None }
    }

    pub(super) async fn of_list(list: &AddressList, options: &CrawlOptions) -> Self {
        // One address for each scheme, login, host and port.
        let mut seen = HashSet::new();
        let urls = list.entries.iter().map(|entry| &entry.url);
        let mut sources: Vec<Url> =
            urls.filter(|&url| seen.insert(&url[..Position::BeforePath])).cloned().collect();
        let base = options.base_url.as_deref().and_then(|text| Url::parse(text).ok());
        let base = base.filter(address::is_web);
        let has_untrusted_base = base.is_some() && options.untrusted.base_url;
        let is_typed = !options.untrusted.sources && !has_untrusted_base;
        let base = base.filter(|_| !options.untrusted.base_url);
        sources.extend(base.clone());

        let allows_all_private =
            options.allow_private || (is_typed && are_all_private(&sources).await);
        let private_host = if are_all_private(&base).await { base.clone() } else { None };
        sources.retain(|url| address::has_login(url) || Some(url) == base.as_ref());
        Self { sources, trusted: Vec::from_iter(base), allows_all_private, private_host }
    }
}

/// Whether these are addresses of a private site. One private host among public ones is not.
async fn are_all_private(urls: impl IntoIterator<Item = &Url>) -> bool {
    let mut is_any_known = false;
    for url in urls {
        for address in guard::addresses(url).await {
            if !guard::is_private(address) {
                return false;
            }
            is_any_known = true;
        }
    }
    is_any_known
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn one_public_host_keeps_the_guard_up() {
        let [local, public] =
            ["http://127.0.0.1/", "http://192.0.2.1/"].map(|it| it.parse().unwrap());
        assert!(are_all_private([&local]).await);
        assert!(!are_all_private([&local, &public]).await);
    }
}
