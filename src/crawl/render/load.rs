//! One page's load: answer or refuse what it asks for, wait until it has settled, and read it.
//!
//! On a busy machine a page can stand still for seconds without being done. So the wait for it to
//! settle goes by the page's time, not the clock's: one [`TICK`] for each question that it answers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use hashbrown::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval};
use url::{Position, Url};

use super::devtools::{CommandError, Event, PausedRequest};
use super::requests::{Requests, Response, SharedRequest};
use super::tab::{Tab, evaluate, exception_message, refuse};
use crate::crawl::CrawlOptions;
use crate::crawl::http::VisitCookies;
use crate::crawl::source::Outage;
use crate::page::{Kind, Rendering};

/// A page has settled when neither it nor the network has done anything for this long.
const QUIET: Duration = Duration::from_millis(250);
/// For how long after the last request to wait for a timer, for changes to end, or for an empty
/// page to fill.
const PATIENCE: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(50);
/// The time that a page gets to be read once `--timeout` is over.
const READ_TIME: Duration = Duration::from_secs(3);
const MAX_REQUESTS: usize = 1000;
/// A page that asks for one address more often than this is polling, and is not waited for.
const MAX_REPEATS: u32 = 3;
const MAX_MESSAGES: usize = 20;
const MAX_MESSAGE_CHARS: usize = 500;

/// What to load.
pub(super) struct PageLoad<'a> {
    pub(super) url: &'a Url,
    /// The document, which has been fetched already.
    pub(super) document: &'a Response,
    pub(super) requests: &'a Arc<Requests>,
    pub(super) options: &'a CrawlOptions,
}

pub(super) struct Loaded {
    /// `None` if it is larger than `--max-body`.
    pub(super) markup: Option<String>,
    pub(super) rendering: Rendering,
    pub(super) outages: Vec<Outage>,
}

/// Why a page could not be read.
#[derive(Debug, thiserror::Error)]
pub(super) enum LoadError {
    #[error(transparent)]
    Command(#[from] CommandError),
    #[error("it crashed the browser's tab, or ran out of memory")]
    TabCrashed,
    #[error("its scripts were still running after {0} s; see --timeout")]
    Hung(f64),
    #[error("nothing matched --wait-for within {0} s")]
    NoMatch(f64),
}

/// What `page.js` gives for a page.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Dom {
    base: String,
    markup: Option<String>,
    has_shared_worker: bool,
    is_blank: bool,
}

/// The state of one page's load.
struct Load<'a> {
    tab: &'a mut Tab,
    page: &'a PageLoad<'a>,
    has_document: bool,
    cookies: VisitCookies,
    /// Each gives the request's number and its response.
    responses: JoinSet<(usize, Arc<Response>)>,
    pending: HashMap<usize, Pending>,
    request_count: usize,
    /// By address and body.
    times_asked: HashMap<(String, Option<String>), u32>,
    /// The ids of the requests that the page has begun and not yet seen the end of.
    open: HashSet<String>,
    /// The page's time since an awaited request was made or answered.
    since_request: Duration,
    /// The time that counts towards `--timeout`.
    spent: Duration,
    messages: BTreeSet<String>,
    forwards_to: Option<String>,
    /// By address, since responses come in any order and the page's hash must not depend on it.
    answered: BTreeMap<String, Answered>,
}

/// What became of a request of the page.
struct Answered {
    kind: Kind,
    has_failed: bool,
    fails_for_now: bool,
}

/// A request of the page that has no response yet.
struct Pending {
    id: String,
    url: String,
    kind: Kind,
    shared: Arc<SharedRequest>,
    is_awaited: bool,
}

pub(super) async fn load(tab: &mut Tab, page: &PageLoad<'_>) -> Result<Loaded, LoadError> {
    let (session, options) = (tab.session.clone(), page.options);
    let seconds = options.timeout.as_secs_f64();
    let mut load = Load {
        tab,
        page,
        has_document: false,
        cookies: VisitCookies::default(),
        responses: JoinSet::new(),
        pending: HashMap::new(),
        request_count: 0,
        times_asked: HashMap::new(),
        open: HashSet::new(),
        since_request: Duration::ZERO,
        spent: Duration::ZERO,
        messages: BTreeSet::new(),
        forwards_to: None,
        answered: BTreeMap::new(),
    };
    load.cookies.add(page.url, &page.document.cookies);
    let navigation = session.call("Page.navigate", &json!({ "url": page.url.as_str() })).result();
    let navigated = load.serve(navigation, options.timeout).await?;
    if let Some(error) = navigated.ok_or(LoadError::Hung(seconds))??["errorText"].as_str() {
        return Err(CommandError::Refused(error.to_owned()).into());
    }
    let is_ready = load.wait_until_ready().await?;

    let read = format!("__crawlite.read({})", options.max_body);
    let deadline = options.timeout.max(load.spent + READ_TIME);
    let snapshot = load.serve(evaluate(&session, &read), deadline).await?;
    let dom: Dom = serde_json::from_value(snapshot.ok_or(LoadError::Hung(seconds))??)
        .map_err(|error| CommandError::Refused(error.to_string()))?;
    if !is_ready && options.wait_for.is_some() {
        return Err(LoadError::NoMatch(seconds));
    } else if !is_ready {
        load.messages.insert(format!("still loading after {seconds} s, and read as it was then"));
    }
    if dom.has_shared_worker {
        load.note("it started a shared worker, whose requests are not sent");
    }
    load.pending.values().for_each(|request| refuse(&session, &request.id));
    Ok(load.finish(dom, is_ready))
}

/// Whether a request that failed was one of docsify's for a file that a site may leave out: its
/// "not found" page, or a folder's own `_sidebar.md` and the like where another folder's was found.
fn is_probe<'a>(url: &'a str, mut found: impl Iterator<Item = &'a str>) -> bool {
    let file_name = |url: &'a str| url.split('?').next().and_then(|it| it.rsplit('/').next());
    match file_name(url).filter(|name| name.starts_with('_') && name.ends_with(".md")) {
        Some("_404.md") => true,
        Some(name) => found.any(|other| file_name(other) == Some(name)),
        None => false,
    }
}

/// Cuts the query from each quoted address in a message, since it may differ with each visit.
fn without_queries(message: &str) -> String {
    let pieces = message.split('\'').map(|piece| piece.split('?').next().unwrap_or(piece));
    pieces.collect::<Vec<_>>().join("'")
}

impl Load<'_> {
    /// Sums up which requests failed. Unless the page `is_ready`, those still pending count too.
    fn finish(self, Dom { base, markup, is_blank, .. }: Dom, is_ready: bool) -> Loaded {
        let Self { page, answered, pending, forwards_to, mut messages, .. } = self;
        let (failures, found): (Vec<_>, Vec<_>) =
            answered.iter().partition(|(_, it)| it.has_failed);
        let is_fault = |url: &str| !is_probe(url, found.iter().map(|it| it.0.as_str()));
        let failed =
            failures.iter().filter(|it| is_fault(it.0)).map(|it| (it.0.clone(), it.1.kind));
        let refused =
            failures.iter().filter(|it| it.1.fails_for_now).map(|(url, it)| (*url, it.kind));
        let unanswered = pending.values().filter(|_| !is_ready).map(|it| (&it.url, it.kind));
        // A stylesheet adds no text or link.
        let missing = refused.chain(unanswered).filter(|&(_, kind)| kind != Kind::Style);
        let outages: Vec<Outage> =
            missing.filter_map(|(url, _)| page.requests.outage(url)).collect();
        messages.extend(outages.iter().map(|outage| Outage::message_for(&outage.address)));
        // Some causes leave no other trace, such as waiting for a service worker.
        if is_blank && messages.is_empty() && forwards_to.is_none() {
            messages.insert("it was still empty after its scripts had run".to_owned());
        }
        let errors = messages.into_iter().collect();
        let rendering = Rendering { base, failed: failed.collect(), forwards_to, errors };
        Loaded { markup, rendering, outages }
    }

    /// Returns false if `--timeout` came first.
    async fn wait_until_ready(&mut self) -> Result<bool, LoadError> {
        let (session, options) = (self.tab.session.clone(), self.page.options);
        while self.forwards_to.is_none() {
            self.since_request += TICK;
            if self.serve(tokio::time::sleep(TICK), options.timeout).await?.is_none() {
                return Ok(false);
            }
            let asked_at = self.since_request;
            let question = match &options.wait_for {
                Some(selector) => format!("__crawlite.matches({})", Value::from(&**selector)),
                None if self.pending.values().any(|it| it.is_awaited) => continue,
                None => {
                    let times = [TICK, QUIET, asked_at, PATIENCE].map(|it| it.as_millis());
                    format!("__crawlite.isSettled({}, ...{times:?})", self.is_loading())
                }
            };
            let Some(answer) = self.serve(evaluate(&session, &question), options.timeout).await?
            else {
                return Ok(false);
            };
            // What the page did before it answered may have been overtaken by the answer.
            while let Ok(event) = self.tab.events.try_recv() {
                self.handle(event)?;
            }
            let is_quiet = self.since_request == asked_at && !self.is_loading();
            if answer? == true && (options.wait_for.is_some() || is_quiet) {
                break;
            }
        }
        Ok(true)
    }

    /// The end of a request is not waited for long, since a page may never read a response.
    fn is_loading(&self) -> bool {
        !self.open.is_empty() && self.since_request < PATIENCE
    }

    /// Serves the page until `work` is done, or gives `None` once the load has taken `deadline`.
    async fn serve<T>(
        &mut self,
        work: impl Future<Output = T>,
        deadline: Duration,
    ) -> Result<Option<T>, LoadError> {
        let mut work = std::pin::pin!(work);
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while self.spent < deadline {
            // Waiting for a turn under `--rate` is crawlite's delay, and not the page's.
            let is_held_up = self.pending.values().any(|it| it.is_awaited && it.shared.is_queued());
            let started = Instant::now();
            let done = tokio::select! {
                event = self.tab.events.recv() => {
                    self.handle(event.ok_or(CommandError::Closed)?)?;
                    None
                }
                Some(Ok((number, response))) = self.responses.join_next() => {
                    self.respond(number, &response);
                    None
                }
                result = &mut work => Some(result),
                _ = ticks.tick() => None,
            };
            if !is_held_up {
                self.spent += started.elapsed();
            }
            if done.is_some() {
                return Ok(done);
            }
        }
        Ok(None)
    }

    fn handle(&mut self, event: Event) -> Result<(), LoadError> {
        match event {
            Event::Request(paused) => self.request(paused),
            Event::Opened { request_id, loader_id, r#type } => {
                let is_sent =
                    matches!(r#type.as_deref(), Some("Script" | "Stylesheet" | "Fetch" | "XHR"));
                // A worker's script has no loader, and its end is told to the worker alone.
                if is_sent && !loader_id.is_empty() && self.open.len() < MAX_REQUESTS {
                    self.open.insert(request_id);
                }
            }
            Event::Closed { request_id } => _ = self.open.remove(&request_id),
            // The request that follows is refused. The crawl goes there by its own rules instead.
            Event::Navigation { frame_id, reason, url } => {
                let is_elsewhere =
                    url.split('#').next() != self.page.url.as_str().split('#').next();
                if frame_id == self.tab.frame && reason == "scriptInitiated" && is_elsewhere {
                    self.forwards_to = Some(url);
                }
            }
            Event::Dialog { message } => {
                self.tab.session.call("Page.handleJavaScriptDialog", &json!({ "accept": false }));
                self.note(&format!("a dialog was dismissed: {message}"));
            }
            Event::Exception { exception_details } => {
                self.note(&exception_message(&exception_details));
            }
            Event::Socket { url } => self.note_refusal("a socket", &url, "was not connected"),
            // The browser withholds a response with the wrong media type, or without CORS headers.
            Event::Log { entry }
                if entry["source"] == "javascript" && entry["level"] == "error" =>
            {
                self.note(&without_queries(entry["text"].as_str().unwrap_or_default()));
            }
            Event::Log { .. } => {}
            Event::Crashed {} => return Err(LoadError::TabCrashed),
        }
        Ok(())
    }

    fn note(&mut self, message: &str) {
        if self.messages.len() < MAX_MESSAGES {
            self.messages.insert(message.chars().take(MAX_MESSAGE_CHARS).collect());
        }
    }

    /// Notes a request that the page may need, unless the user has ruled it out with `--exclude`.
    /// Another host's paths often hold random ids, which would change the page with each visit.
    fn note_refusal(&mut self, what: &str, url: &str, outcome: &str) {
        let Ok(url) = Url::parse(url) else { return };
        if !self.page.requests.is_excluded(&url) {
            let is_own = url.authority() == self.page.url.authority();
            let place =
                if is_own { url.path() } else { &url[Position::BeforeHost..Position::AfterPort] };
            self.note(&format!("{what} to {place} {outcome}"));
        }
    }

    fn request(&mut self, paused: PausedRequest) {
        let PausedRequest { request_id: id, frame_id, resource_type, request } = paused;
        let accepts = |kind| request.headers.get("Accept").is_some_and(|it| it.starts_with(kind));
        let kind = match resource_type.as_str() {
            "Document" if frame_id == self.tab.frame && !self.has_document => {
                self.has_document = true;
                return self.page.document.send(&self.tab.session, &id);
            }
            // Frames are crawled as pages of their own.
            "Document" => return refuse(&self.tab.session, &id),
            // A page gets no text or link from these.
            "Image" | "Font" | "Media" | "TextTrack" | "Manifest" | "Prefetch" | "Ping"
            | "CSPViolationReport" => return refuse(&self.tab.session, &id),
            // The icon has no type of its own, and neither has a worker or a JSON module.
            "Other" if accepts("image/") => return refuse(&self.tab.session, &id),
            "Other" | "Script" => Kind::Script,
            "Stylesheet" => Kind::Style,
            // It never ends, and a response reaches the browser only once it is whole.
            _ if accepts("text/event-stream") => {
                self.note_refusal("an event stream", &request.url, "was not connected");
                return refuse(&self.tab.session, &id);
            }
            _ => Kind::Asset,
        };
        self.request_count += 1;
        if self.request_count > MAX_REQUESTS {
            self.note(&format!("it made over {MAX_REQUESTS} requests, and the rest were refused"));
            return refuse(&self.tab.session, &id);
        }
        let times =
            self.times_asked.entry((request.url.clone(), request.body.clone())).or_default();
        // A preflight is the browser's own question, and no repeat of the request that follows it.
        *times += u32::from(request.method != "OPTIONS");
        let (is_repeat, is_awaited) = (*times > 1 && kind == Kind::Asset, *times <= MAX_REPEATS);
        let Some(shared) = self.page.requests.prepare(&request, kind, is_repeat, &self.cookies)
        else {
            let what = format!("a {}", request.method);
            self.note_refusal(&what, &request.url, "was not sent, since it could change data");
            return refuse(&self.tab.session, &id);
        };
        let (number, requests) = (self.request_count, self.page.requests.clone());
        let pending = Pending { id, url: request.url, kind, shared: shared.clone(), is_awaited };
        self.pending.insert(number, pending);
        self.responses.spawn(async move { (number, requests.send(shared).await) });
        if is_awaited {
            self.since_request = Duration::ZERO;
        }
    }

    fn respond(&mut self, number: usize, response: &Response) {
        let Some(Pending { id, url, kind, is_awaited, .. }) = self.pending.remove(&number) else {
            return;
        };
        if let Ok(url) = Url::parse(&url) {
            self.cookies.add(&url, &response.cookies);
        }
        response.send(&self.tab.session, &id);
        if is_awaited {
            self.since_request = Duration::ZERO;
        }
        let Response { has_failed, fails_for_now, .. } = *response;
        self.answered.insert(url, Answered { kind, has_failed, fails_for_now });
    }
}
