//! Gets what pages ask for from the crawl's own source, so that all its rules apply, and keeps the
//! responses for the next page that asks.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use hashbrown::HashMap;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, SET_COOKIE};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use url::Url;

use super::devtools::{PageRequest, Session, lock};
use super::graphql;
use super::tab::refuse;
use crate::crawl::filter::Filter;
use crate::crawl::http::VisitCookies;
use crate::crawl::source::{Body, BrowserRequest, Outage, Reply, Source, Want};
use crate::page::Kind;
use crate::resource::Resource;
use crate::site::{Address, urls};

/// The cache holds two generations of this size.
const GENERATION_BYTES: usize = 48 << 20;
/// What a response counts for beyond its body.
const BYTES_PER_RESPONSE: usize = 2048;
/// How far into a page a browser looks for its encoding.
const PRESCAN_BYTES: usize = 1024;

/// Request headers that are crawlite's to set.
const NOT_SENT: [&str; 5] =
    ["accept-encoding", "cookie", "if-modified-since", "if-none-match", "user-agent"];
/// Response headers that the browser does not get. The body is unpacked already, cookies stay in
/// the crawl's own jar, and the crawl itself follows a refresh.
const NOT_PASSED_ON: [&str; 9] = [
    "cache-control",
    "content-disposition",
    "content-encoding",
    "content-length",
    "content-type",
    "location",
    "refresh",
    "set-cookie",
    "transfer-encoding",
];

/// A response, ready for the browser.
#[derive(Default)]
pub(super) struct Response {
    /// The fields of `Fetch.fulfillRequest` as JSON, or `None` if there was no response.
    fields: Option<String>,
    /// Whether the page should get a link to the address, to show that it is broken or refused.
    pub(super) has_failed: bool,
    /// Whether it failed in a way that may pass, as with a 503.
    pub(super) fails_for_now: bool,
    /// The response's `Set-Cookie` lines, for each page that shares it.
    pub(super) cookies: HeaderMap,
    /// Kept for stylesheets, which the crawl reads too.
    stylesheet: Option<(Resource, Body)>,
}

impl Response {
    fn none() -> Self {
        Self { has_failed: true, ..Self::default() }
    }

    /// A page that names no encoding is UTF-8 if it can be, as it is without a browser.
    pub(super) fn document(body: &Body) -> Self {
        let names_encoding = |bytes: &[u8]| {
            let mut words = bytes[..bytes.len().min(PRESCAN_BYTES)].windows("charset".len());
            words.any(|it| it.eq_ignore_ascii_case(b"charset"))
        };
        let is_named = names_encoding(body.content_type.as_bytes()) || names_encoding(&body.bytes);
        let is_utf8 = !is_named && str::from_utf8(&body.bytes).is_ok();
        let charset = if is_utf8 { "; charset=utf-8" } else { "" };
        Self::new(200, body, &format!("{}{charset}", body.content_type), None)
    }

    /// `location` is the whole address of a redirect.
    fn new(status: u16, body: &Body, content_type: &str, location: Option<Url>) -> Self {
        let header = |name: &str, value: &str| json!({ "name": name, "value": value });
        let passed =
            body.headers.iter().filter(|(name, _)| !NOT_PASSED_ON.contains(&name.as_str()));
        let mut headers: Vec<Value> = passed
            .filter_map(|(name, it)| Some(header(name.as_str(), it.to_str().ok()?)))
            .collect();
        if !content_type.is_empty() {
            headers.push(header(CONTENT_TYPE.as_str(), content_type));
        }
        headers.extend(location.map(|url| header("location", url.as_str())));
        // The phrase is given, since the browser rejects a status that it has none for.
        let phrase = StatusCode::from_u16(status).ok().and_then(|it| it.canonical_reason());
        let phrase = Value::from(phrase.unwrap_or("Unknown"));
        let fields = format!(
            r#""responseCode":{status},"responsePhrase":{phrase},"responseHeaders":{},"body":"{}""#,
            Value::from(headers),
            BASE64_STANDARD.encode(&body.bytes)
        );
        let cookies = body.headers.get_all(SET_COOKIE).iter().map(|it| (SET_COOKIE, it.clone()));
        Self { fields: Some(fields), cookies: cookies.collect(), ..Self::default() }
    }

    pub(super) fn send(&self, session: &Session, request_id: &str) {
        let Some(fields) = &self.fields else { return refuse(session, request_id) };
        let id = Value::from(request_id);
        session.call("Fetch.fulfillRequest", &format_args!(r#"{{"requestId":{id},{fields}}}"#));
    }

    fn bytes(&self) -> usize {
        let stylesheet = self.stylesheet.as_ref().map_or(0, |(_, body)| body.bytes.len());
        BYTES_PER_RESPONSE + self.fields.as_ref().map_or(0, String::len) + stylesheet
    }
}

/// One request, which all the pages that make it share.
pub(super) struct SharedRequest {
    key: String,
    name: String,
    kind: Kind,
    request: Arc<BrowserRequest>,
    response: OnceCell<Arc<Response>>,
}

impl SharedRequest {
    /// Whether it is still waiting for its turn at the host.
    pub(super) fn is_queued(&self) -> bool {
        !self.request.was_sent.load(Ordering::Relaxed) && !self.response.initialized()
    }
}

/// The requests that were made lately. When the newer generation is full, the older is dropped.
#[derive(Default)]
struct Cache {
    newer: HashMap<String, Arc<SharedRequest>>,
    older: HashMap<String, Arc<SharedRequest>>,
    newer_bytes: usize,
}

impl Cache {
    fn get(&mut self, key: &str) -> Option<Arc<SharedRequest>> {
        let Some(shared) = self.older.remove(key) else { return self.newer.get(key).cloned() };
        self.newer.insert(key.to_owned(), shared.clone());
        self.grow(shared.response.get().map_or(0, |response| response.bytes()));
        Some(shared)
    }

    fn grow(&mut self, bytes: usize) {
        self.newer_bytes += bytes;
        if self.newer_bytes > GENERATION_BYTES {
            (self.older, self.newer_bytes) = (std::mem::take(&mut self.newer), 0);
        }
    }
}

/// The requests of all the pages of a run.
pub(super) struct Requests {
    source: Arc<dyn Source>,
    filter: Filter,
    cache: Mutex<Cache>,
    /// What each address answered, so that checking a link to it takes no second request.
    statuses: Mutex<HashMap<String, Resource>>,
}

impl Requests {
    pub(super) fn new(source: Arc<dyn Source>, filter: Filter) -> Self {
        Self { source, filter, cache: Mutex::default(), statuses: Mutex::default() }
    }

    /// `None` for a request that is never sent, such as one that could change something. With
    /// `is_repeat` the page wants news, so an earlier response will not do.
    pub(super) fn prepare(
        &self,
        head: &PageRequest,
        kind: Kind,
        is_repeat: bool,
        cookies: &VisitCookies,
    ) -> Option<Arc<SharedRequest>> {
        let method: Method = head.method.parse().ok()?;
        let body = match method {
            Method::GET | Method::HEAD | Method::OPTIONS => None,
            Method::POST => Some(head.body.clone().filter(|it| graphql::is_query(it))?),
            _ => return None,
        };
        let url = urls::bare(urls::web(&head.url)?);
        let own_origin = url.origin().ascii_serialization();
        let name = self.source.name(url);
        let (mut key, mut headers) = (format!("{method} {name}"), HeaderMap::new());
        for (header, value) in &head.headers {
            let header = header.to_ascii_lowercase();
            if NOT_SENT.contains(&header.as_str()) || header.starts_with("sec-") {
                continue;
            }
            let may_change_response = match header.as_str() {
                "origin" => *value != own_origin,
                "referer" => false,
                _ => kind == Kind::Asset,
            };
            if may_change_response {
                key.extend(["\n", &header, ":", value]);
            }
            let parsed = HeaderName::try_from(header).ok().zip(HeaderValue::from_str(value).ok());
            headers.extend(parsed);
        }
        key.extend(body.iter().flat_map(|body| ["\n\n", body]));
        let mut cache = lock(&self.cache);
        if let Some(shared) = cache.get(&key).filter(|_| !is_repeat) {
            return Some(shared);
        }
        let (cookies, was_sent) = (cookies.clone(), false.into());
        let request = Arc::new(BrowserRequest { method, headers, body, cookies, was_sent });
        let shared =
            Arc::new(SharedRequest { key, name, kind, request, response: OnceCell::new() });
        if !is_repeat {
            cache.newer.insert(shared.key.clone(), shared.clone());
        }
        Some(shared)
    }

    /// The request goes on if its page is closed, so that the next page need not start it anew.
    pub(super) async fn send(self: Arc<Self>, shared: Arc<SharedRequest>) -> Arc<Response> {
        let response = tokio::spawn(async move {
            let fetch = || async { Arc::new(self.fetch(&shared).await) };
            shared.response.get_or_init(fetch).await.clone()
        });
        response.await.unwrap_or_else(|_| Arc::new(Response::none()))
    }

    async fn fetch(&self, shared: &SharedRequest) -> Response {
        let SharedRequest { key, name, kind, request, .. } = shared;
        let Reply { resource, body, .. } = match self.filter.excluded(name) {
            Some(failure) => failure.into(),
            None => self.source.fetch(name, Want::ForBrowser(request.clone())).await,
        };
        let body = body.unwrap_or_default();
        let mut response = match resource.status.filter(|_| resource.failure.is_none()) {
            Some(status) => {
                let location = resource.redirect.as_deref().and_then(|it| self.source.url(it));
                Response::new(status, &body, content_type(name, &body), location)
            }
            None => Response::none(),
        };
        // A refused preflight says nothing about the address itself.
        let tells_status = request.method != Method::OPTIONS;
        response.has_failed = tells_status && (response.has_failed || resource.status >= Some(400));
        if *kind == Kind::Style && resource.status == Some(200) && !response.has_failed {
            response.stylesheet = Some((resource.clone(), body));
        }
        response.fails_for_now = resource.fails_for_now();
        let mut cache = lock(&self.cache);
        // The next page tries again. Another host gets no second chance, since it may be down for good.
        if response.fails_for_now && self.source.is_on_own_host(name) {
            cache.newer.remove(key);
            cache.older.remove(key);
        }
        cache.grow(2 * key.len() + response.bytes());
        let mut statuses = lock(&self.statuses);
        if response.has_failed || (tells_status && !statuses.contains_key(name)) {
            statuses.insert(name.clone(), resource);
        }
        response
    }

    pub(super) fn is_excluded(&self, url: &Url) -> bool {
        let name = self.source.name(urls::bare(url.clone()));
        self.filter.excluded(&name).is_some()
    }

    /// The failure of a request for this address, under the crawl's name for it.
    pub(super) fn outage(&self, url: &str) -> Option<Outage> {
        let mut url = urls::bare(Url::parse(url).ok()?);
        url.set_query(None);
        let address = self.source.name(url);
        Some(Outage { is_on_own_host: self.source.is_on_own_host(&address), address })
    }

    /// What an address answered when a page asked for it.
    pub(super) fn status(&self, name: &str) -> Option<Resource> {
        lock(&self.statuses).get(name).cloned()
    }

    /// A stylesheet that a page has loaded, if it is still at hand.
    pub(super) fn stylesheet(&self, name: &str) -> Option<Reply> {
        let shared = lock(&self.cache).get(&format!("GET {name}"))?;
        let (resource, body) = shared.response.get()?.stylesheet.clone()?;
        Some(Reply { body: Some(body), ..resource.into() })
    }
}

fn content_type<'a>(name: &str, body: &'a Body) -> &'a str {
    let is_untyped_file = body.content_type.is_empty() && !Address::of(name).is_web();
    // Browsers and loaders insist on the type that a web server would give it.
    let guessed = mime_guess::from_path(name).first_raw().filter(|_| is_untyped_file);
    guessed.unwrap_or(&body.content_type)
}
