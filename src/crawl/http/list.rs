//! A list of addresses on any hosts as a source. It has no start page, scope or sitemap.

use std::sync::Arc;

use url::Url;

use super::{Access, Client};
use crate::Error;
use crate::counts::counted;
use crate::crawl::CrawlOptions;
use crate::crawl::source::{Fetch, Handling, OpenSource, Source, Want};
use crate::options::AddressList;
use crate::site::urls;

struct AnyHost {
    client: Client,
    strip_param: Vec<String>,
}

pub(in crate::crawl) async fn open(
    list: &AddressList,
    options: &CrawlOptions,
) -> Result<OpenSource, Error> {
    let client = Client::new(Access::of_list(list, options).await, options)?;
    let source = Arc::new(AnyHost { client, strip_param: options.strip_param.clone() });
    let scope = format!("a list of {}", counted(list.entries.len(), "URL"));
    let entries = list.names(options).map(|listed| listed.address.0).collect();
    Ok(OpenSource { entries, ..OpenSource::new(source, scope) })
}

impl Source for AnyHost {
    fn name(&self, url: Url) -> String {
        urls::strip_params(url, &self.strip_param).into()
    }

    /// The walk asks for no address that only a link leads to.
    fn handling(&self, _name: &str) -> Handling {
        Handling::Read
    }

    fn is_on_own_host(&self, _name: &str) -> bool {
        false
    }

    fn fetch<'a>(&'a self, name: &'a str, want: Want) -> Fetch<'a> {
        Box::pin(async move { self.client.fetch(name, &want, false).await.renamed_by(self) })
    }
}
