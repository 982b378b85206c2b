//! Requests single addresses from a site that has been crawled, and stores nothing. That is how the
//! old addresses which nothing links to any more get a response.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio::task::JoinSet;

use super::filter::Filter;
use super::session::{runtime, until_stopped};
use super::source::{Handling, Source, Want};
use super::sources::Sources;
use super::{CrawlOptions, Observer, Progress, folder, http};
use crate::Error;
use crate::page::fragment::Viewer;
use crate::page::{Page, Selectors};
use crate::resource::{Resource, Validators};
use crate::site::{Address, Site};

/// An open source.
pub(crate) struct Visitor {
    /// It is there until the visitor is dropped.
    runtime: Option<Runtime>,
    source: Arc<dyn Source>,
    filter: Filter,
    concurrency: usize,
}

/// What one request brought. Redirects are not followed.
pub(crate) struct Visit {
    pub(crate) resource: Resource,
    pub(crate) page: Option<VisitedPage>,
}

/// The little that is kept of a page.
pub(crate) struct VisitedPage {
    pub(crate) look: Look,
    /// One on each line. `None` if only scripts make them.
    pub(crate) anchors: Option<(String, Option<Viewer>)>,
    pub(crate) forward: Option<Redirect>,
}

/// What shows that two addresses give one page. An error page may repeat the address in its text.
#[derive(Default, Clone, PartialEq)]
pub(crate) struct Look {
    pub(crate) title: Option<String>,
    /// As `_PageFacts` has it.
    pub(crate) text_hash: Option<i64>,
}

/// One step of a visitor's browser, by a redirect or by a page that only forwards.
#[derive(Clone)]
pub(crate) struct Redirect {
    pub(crate) target: String,
    /// It replaces the fragment that the visitor came with.
    pub(crate) fragment: Option<String>,
    pub(crate) is_temporary: bool,
}

impl Visitor {
    /// Opens the sources from which `site` was crawled. Returns `None` for an archive or a list, since
    /// these know no address that their crawl does not.
    pub(crate) fn open(
        sources: &[impl AsRef<str>],
        options: &CrawlOptions,
        site: &Site,
        observer: &mut dyn Observer,
    ) -> Result<Option<Self>, Error> {
        let sources = Sources::parse(sources, options)?;
        let base_url = if site.is_of_files() { &site.base_url } else { &options.base_url }.clone();
        let options = &CrawlOptions {
            base_url,
            no_sitemaps: true,
            render: false,
            ..sources.implied(options)
        };
        let (runtime, filter) = (runtime()?, Filter::new(options)?);
        let opened = match &sources {
            Sources::Web(urls) => {
                let opening = http::open(urls, options, &filter, &[], &|_| Validators::default());
                until_stopped(&runtime, observer, opening)?
            }
            Sources::Folder(root) => {
                until_stopped(&runtime, observer, folder::open(root, options, &filter))?
            }
            Sources::Files(paths) => folder::open_files(paths, options)?,
            Sources::Archives(_) | Sources::List(_) => return Ok(None),
        };
        let concurrency = options.concurrency.max(1).into();
        Ok(Some(Self { runtime: Some(runtime), source: opened.source, filter, concurrency }))
    }

    /// The address of a folder that a request for a file with a query string leads to.
    pub(crate) fn address_with_query(&self, file: &str, query: &str) -> Option<String> {
        let mut url = self.source.url(file)?;
        url.set_query(Some(query));
        Some(self.source.name(url))
    }

    /// See [`Source::redirects_plainly`].
    pub(crate) fn redirects_plainly(&self, address: &str) -> bool {
        self.source.redirects_plainly(address)
    }

    /// Requests each address. One on another host, which the crawl would leave alone, has no visit.
    pub(crate) fn visit(
        &self,
        addresses: Vec<String>,
        observer: &mut dyn Observer,
    ) -> Result<Vec<(String, Visit)>, Error> {
        let Some(runtime) = &self.runtime else { return Ok(Vec::new()) };
        let (mut waiting, mut running, mut visits) = (addresses, JoinSet::new(), Vec::new());
        waiting.retain(|address| self.source.handling(address) != Handling::Ignore);
        waiting.reverse();
        while !(waiting.is_empty() && running.is_empty()) {
            while running.len() < self.concurrency
                && let Some(address) = waiting.pop()
            {
                match self.filter.refusal(&address) {
                    Some(refusal) => {
                        let resource = Resource::failed(refusal);
                        visits.push((address, Visit { resource, page: None }));
                    }
                    None => {
                        running.spawn_on(request(self.source.clone(), address), runtime.handle());
                    }
                }
            }
            let next = async {
                tokio::time::timeout(Duration::from_millis(50), running.join_next()).await
            };
            if let Ok(Some(joined)) = runtime.block_on(next) {
                visits.push(
                    joined.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic())),
                );
            }
            let queued = (waiting.len() + running.len()) as u64;
            observer.progress(&Progress { pages: visits.len() as u64, queued, errors: 0 });
            if observer.should_stop() {
                return Err(Error::Interrupted);
            }
        }
        Ok(visits)
    }
}

impl Drop for Visitor {
    /// A name lookup that hangs must not keep the caller waiting.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

async fn request(source: Arc<dyn Source>, address: String) -> (String, Visit) {
    let is_elsewhere = Address::of(&address).is_web() && !source.is_on_own_host(&address);
    let reply =
        source.fetch(&address, if is_elsewhere { Want::Status } else { Want::Anchors }).await;
    let page =
        reply.body.and_then(|body| body.read_page(&*source, &address, &Selectors::default()));
    (address, Visit { resource: reply.resource, page: page.map(VisitedPage::from) })
}

impl From<Page> for VisitedPage {
    fn from(page: Page) -> Self {
        let forward = page.forward_link().map(|link| Redirect {
            target: link.address.clone(),
            fragment: link.href.split_once('#').map(|(_, fragment)| fragment.to_owned()),
            is_temporary: page.forwards_late,
        });
        let look = Look { text_hash: Some(page.text_hash() as i64), title: page.title };
        let anchors = (!page.is_script_shell).then_some((page.anchors, page.viewer));
        Self { look, anchors, forward }
    }
}
