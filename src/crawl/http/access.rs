//! Decides which hosts get the user's secrets, and whether private addresses may be requested.
//!
//! Only what the user typed can widen either, since a settings file or a stored crawl may be a
//! stranger's. A typed list counts as a private site if all its hosts are private, but no line of
//! it gets the user's headers.

use hashbrown::HashSet;
use url::{Position, Url};

use super::guard;
use crate::crawl::CrawlOptions;
use crate::options::AddressList;
use crate::site::urls;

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
        let base = base.filter(urls::is_web);
        let has_untrusted_base = base.is_some() && options.untrusted.base_url;
        let is_typed = !options.untrusted.sources && !has_untrusted_base;
        let base = base.filter(|_| !options.untrusted.base_url);
        sources.extend(base.clone());

        let private_host = if are_all_private(&base).await { base.clone() } else { None };
        // A base whose name is unknown here, as behind a proxy, is no private site either.
        let may_be_private = is_typed && base == private_host;
        let allows_all_private =
            options.allow_private || (may_be_private && are_all_private(&sources).await);
        sources.retain(|url| urls::has_login(url) || Some(url) == base.as_ref());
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
    use crate::options::ListEntry;

    #[tokio::test]
    async fn a_typed_base_url_that_is_not_private_keeps_the_guard_up_for_its_list() {
        let entry = ListEntry { url: "http://127.0.0.1/".parse().unwrap(), expected: None };
        let list = AddressList { file: "-".into(), faulty_lines: 0, entries: [entry].into() };
        for (base_url, expected) in [(None, true), (Some("https://site.invalid/".into()), false)] {
            let options = CrawlOptions { base_url, ..CrawlOptions::default() };
            assert_eq!(Access::of_list(&list, &options).await.allows_all_private, expected);
        }
    }

    #[tokio::test]
    async fn one_public_host_keeps_the_guard_up() {
        let [local, public] =
            ["http://127.0.0.1/", "http://192.0.2.1/"].map(|it| it.parse().unwrap());
        assert!(are_all_private([&local]).await);
        assert!(!are_all_private([&local, &public]).await);
    }
}
