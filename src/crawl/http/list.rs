//! A list of addresses on any hosts as a source. It has no start page, scope or sitemap.

use std::sync::Arc;

use hashbrown::HashSet;
use url::{Position, Url};

use super::Client;
use super::guard;
use crate::Error;
use crate::counts::counted;
use crate::crawl::CrawlOptions;
use crate::crawl::source::{Fetch, Plan, Site, Sitemaps, Source, Want};
use crate::options::AddressList;
use crate::page::address;

struct AnyHost {
    client: Client,
    strip_param: Vec<String>,
}

pub(in crate::crawl) async fn open(
    list: &AddressList,
    options: &CrawlOptions,
) -> Result<Site, Error> {
    // One address for each scheme, login, host and port.
    let mut seen = HashSet::new();
    let urls = list.entries.iter().map(|entry| &entry.url);
    let origins: Vec<&Url> =
        urls.filter(|&url| seen.insert(&url[..Position::BeforePath])).collect();

    // A list may come from anywhere, so naming a host in it is not enough to get the user's secrets.
    let is_first_host =
        |url: &&&Url| (url.host(), url.port()) == (origins[0].host(), origins[0].port());
    let own: Vec<Url> = origins.iter().filter(is_first_host).map(|&url| url.clone()).collect();
    let allow_private = options.allow_private || are_all_private(&origins).await;
    let client = Client::new(&own, options, allow_private)?;

    let mut scope = format!("a list of {}", counted(list.entries.len(), "URL"));
    if let Some(first) = own.first().filter(|_| own.len() < origins.len())
        && (options.insecure || !options.headers.is_empty())
    {
        let host = &first[Position::BeforeHost..Position::AfterPort];
        scope += &format!("; -H and --insecure hold only for its first host, {host}");
    }
    Ok(Site {
        source: Arc::new(AnyHost { client, strip_param: options.strip_param.clone() }),
        scope,
        entries: list.names(options).map(|(name, _)| name).collect(),
        starts: Vec::new(),
        failed: Vec::new(),
        answered: Vec::new(),
        listed: Vec::new(),
        sitemaps: Sitemaps::default(),
        naming_hash: 0,
        is_local: false,
    })
}

/// Whether the list is of a private site. One private host among public ones does not lift the guard.
async fn are_all_private(origins: &[&Url]) -> bool {
    let mut is_any_known = false;
    for url in origins {
        for address in guard::addresses(url).await {
            if !guard::is_private(address) {
                return false;
            }
            is_any_known = true;
        }
    }
    is_any_known
}

impl Source for AnyHost {
    fn name(&self, url: Url) -> String {
        address::strip_params(url, &self.strip_param).into()
    }

    /// The walk asks for no address that only a link leads to.
    fn plan(&self, _name: &str) -> Plan {
        Plan::Read
    }

    fn is_on_own_host(&self, _name: &str) -> bool {
        false
    }

    fn fetch<'a>(&'a self, name: &'a str, want: Want) -> Fetch<'a> {
        Box::pin(async move { self.client.fetch(name, &want, false).await.renamed_by(self) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn one_public_host_keeps_the_guard_up() {
        let [local, public] =
            ["http://127.0.0.1/", "http://192.0.2.1/"].map(|it| it.parse().unwrap());
        assert!(are_all_private(&[&local]).await);
        assert!(!are_all_private(&[&local, &public]).await);
    }
}
