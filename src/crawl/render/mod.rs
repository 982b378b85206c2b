//! `--render`: a source that wraps another, and answers for each page with what a browser has made
//! of it. The browser has no network; what a page asks for goes back to the wrapped source.
//!
//! [`process`] starts the browser and [`devtools`] talks to it. [`browser`] lends out each [`tab`].
//! [`load`] sees one page through, and [`requests`] gets what that page asks for.

mod browser;
mod devtools;
mod graphql;
mod load;
mod process;
mod requests;
mod tab;

use std::sync::{Arc, Mutex};

use hashbrown::HashSet;
use tokio::sync::Semaphore;
use url::Url;

use self::browser::Browser;
use self::devtools::lock;
use self::load::{Loaded, PageLoad};
use self::requests::{Requests, Response};
use super::CrawlOptions;
use super::filter::Filter;
use super::source::{Body, Fetch, Handling, OpenSource, Rendered, Reply, Source, Want, too_large};
use crate::Error;
use crate::page::{Format, route};
use crate::resource::{ErrorKind, Failure, Resource};
use crate::site::{paths, urls};

/// The most pages that are open at once, whatever the concurrency.
const MAX_TABS: u16 = 16;

/// A running browser, which ends when this is dropped.
pub(super) struct Renderer(Arc<Browser>);

impl Renderer {
    /// Starts the browser, if the options ask for one.
    pub(super) async fn start(options: &CrawlOptions) -> Result<Option<Self>, Error> {
        match (options.render, &options.wait_for) {
            (true, _) => {}
            (false, None) => return Ok(None),
            (false, Some(_)) => return Err(Error::option("--wait-for", "it needs --render")),
        }
        let programs = process::find(options.browser.as_deref())?;
        let renderer = Self(Arc::new(Browser::start_any(&programs).await?));
        if let Some(selector) = &options.wait_for {
            renderer.0.check_selector(selector).await?;
        }
        Ok(Some(renderer))
    }

    /// Makes a source render its pages. `loaded_earlier` are the addresses that pages loaded
    /// before the crawl was interrupted.
    pub(super) async fn wrap(
        &self,
        mut opened: OpenSource,
        options: &CrawlOptions,
        filter: &Filter,
        loaded_earlier: Vec<String>,
    ) -> OpenSource {
        let source = RenderedSource {
            requests: Arc::new(Requests::new(opened.source.clone(), filter.clone())),
            inner: opened.source,
            browser: self.0.clone(),
            options: options.clone(),
            tabs: Semaphore::new(options.concurrency.clamp(1, MAX_TABS).into()),
            loaded_earlier: loaded_earlier.into_iter().collect(),
            document_with_routes: Mutex::default(),
        };
        for (name, reply) in &mut opened.prefetched {
            *reply = source.render(name, std::mem::take(reply)).await;
        }
        // Looking at a page again is no longer cheap, even in a folder.
        OpenSource { source: Arc::new(source), is_local: false, ..opened }
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// A source whose names may end in a route, as in `index.html#/guide`.
struct RenderedSource {
    inner: Arc<dyn Source>,
    browser: Arc<Browser>,
    requests: Arc<Requests>,
    options: CrawlOptions,
    tabs: Semaphore,
    loaded_earlier: HashSet<String>,
    /// The latest document that had routes, so that it is not requested once for each.
    document_with_routes: Mutex<Option<(String, Resource, Body)>>,
}

impl RenderedSource {
    async fn page(&self, name: &str, want: Want) -> Reply {
        // The tab comes first, so that documents do not pile up in memory, nor stand in the host's
        // queue before the scripts that open pages are waiting for.
        let _tab = self.tabs.acquire().await;
        let (document, route) = route::of_name(name);
        let kept = lock(&self.document_with_routes).as_ref().filter(|it| it.0 == document).cloned();
        let mut reply = match kept {
            Some((_, resource, body)) => Reply { body: Some(body), ..resource.into() },
            None => self.inner.fetch(document, want).await,
        };
        // The page's own requests need the host's slots.
        reply.slot = None;
        // A redirect's own route replaces the link's.
        let mut route = route.map(str::to_owned);
        if let Some((own, anchor)) =
            reply.resource.redirect_fragment.as_deref().and_then(route::split)
        {
            route = Some(own).filter(|it| !it.is_empty());
            reply.resource.redirect_fragment = Some(anchor.to_owned());
        }
        let redirect = reply.resource.redirect.take();
        reply.resource.redirect = redirect.map(|it| self.with_route(it, route.as_deref()));
        self.render(name, reply).await
    }

    /// The reply with the browser's markup in place of its HTML, if it has any.
    async fn render(&self, name: &str, mut reply: Reply) -> Reply {
        let is_html = |body: &mut Body| {
            Format::of_content_type(&body.content_type).is_some_and(Format::is_html)
        };
        let Some(url) = self.visitors_url(name) else { return reply };
        let Some(body) = reply.body.take_if(is_html) else { return reply };
        let document = &Response::document(&body);
        let page =
            PageLoad { url: &url, document, requests: &self.requests, options: &self.options };
        match self.browser.load(&page).await {
            Ok(Loaded { markup: Some(markup), rendering, outages }) => {
                let format = Format::of_content_type(&body.content_type).unwrap_or(Format::Html);
                let has_routes =
                    name.contains('#') || markup.contains("#/") || markup.contains("#!/");
                // Without validators, so that a refresh renders it again.
                reply.body = Some(Body {
                    bytes: markup.into_bytes(),
                    content_type: format!("{}; charset=utf-8", format.media_type()),
                    headers: body.headers.clone(),
                    rendered: Some(Arc::new(Rendered { rendering, outages })),
                    ..Body::default()
                });
                if has_routes {
                    let kept = (route::of_name(name).0.to_owned(), reply.resource.clone(), body);
                    *lock(&self.document_with_routes) = Some(kept);
                }
            }
            Ok(_) => reply.resource.failure = Some(too_large(self.options.max_body)),
            Err(error) => reply.resource.failure = Some(Failure::new(ErrorKind::Render, error)),
        }
        reply
    }

    /// Where to load a page. Routers know `a/index.html` as `/a/`, and may know `b.html` as `/b`.
    fn visitors_url(&self, name: &str) -> Option<Url> {
        let (mut url, document) = (self.url(name)?, route::of_name(name).0);
        let path = url.path().to_owned();
        for path in [paths::visitor_path(&path, true), &path] {
            url.set_path(path);
            if self.inner.name(urls::bare(url.clone())) == document {
                break;
            }
        }
        Some(url)
    }

    /// Only a page that is read can have routes.
    fn with_route(&self, document: String, route: Option<&str>) -> String {
        let Some(route) = route.filter(|_| self.inner.handling(&document) == Handling::Read) else {
            return document;
        };
        let name = format!("{document}#{route}");
        if route::of_name(&name).0 == document { name } else { document }
    }
}

impl Source for RenderedSource {
    fn name(&self, mut url: Url) -> String {
        let route = url.fragment().map(str::to_owned);
        url.set_fragment(None);
        self.with_route(self.inner.name(url), route.as_deref())
    }

    fn url(&self, name: &str) -> Option<Url> {
        let (document, route) = route::of_name(name);
        let mut url = self.inner.url(document)?;
        url.set_fragment(route);
        Some(url)
    }

    /// What a page has loaded is judged on any host, since its answer is at hand.
    fn handling(&self, name: &str) -> Handling {
        let was_loaded =
            || self.requests.status(name).is_some() || self.loaded_earlier.contains(name);
        match self.inner.handling(route::of_name(name).0) {
            Handling::Ignore if was_loaded() => Handling::Check,
            plan => plan,
        }
    }

    fn is_on_own_host(&self, name: &str) -> bool {
        self.inner.is_on_own_host(name)
    }

    fn wants_anchors(&self, name: &str) -> bool {
        self.inner.wants_anchors(name)
    }

    fn has_page(&self, name: &str) -> bool {
        self.inner.has_page(name)
    }

    fn fetch<'a>(&'a self, name: &'a str, want: Want) -> Fetch<'a> {
        let at_hand = match want {
            Want::Page(_) => return Box::pin(self.page(name, want)),
            Want::Status | Want::AssetStatus => self.requests.status(name).map(Reply::from),
            Want::Stylesheet(_) => self.requests.stylesheet(name),
            Want::Anchors | Want::File(_) | Want::ForBrowser(_) => None,
        };
        match at_hand {
            Some(reply) => Box::pin(std::future::ready(reply)),
            None => self.inner.fetch(route::of_name(name).0, want),
        }
    }
}
