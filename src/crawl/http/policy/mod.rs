//! The rules that every request goes through, whoever makes it: robots.txt, the private-address
//! guard, pacing, credentials and retries. The policy owns the transport, so none can be skipped.

mod cookies;
mod credentials;
mod health;
mod host;
mod once_map;
mod pace;
mod sign_out;

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use reqwest::Method;
use reqwest::header::HeaderMap;
use tokio::time::Instant;
use url::{Origin, Url};

pub(in crate::crawl) use self::cookies::VisitCookies;
use self::credentials::Credentials;
use self::host::{Host, Sockets};
use self::once_map::OnceMap;
use self::pace::MAX_WAIT;
use super::guard::{self, PrivateAddress, Resolver};
use super::robots::{self, Rules};
use super::transport::Transport;
use super::{Access, download, response};
use crate::Error;
use crate::crawl::CrawlOptions;
use crate::crawl::source::{Reply, Want};
use crate::resource::{ErrorKind, Failure, Resource, Validators};
use crate::site::scope::HostKey;

/// Requests a second to a host that is not on loopback.
const DEFAULT_RATE: f64 = 20.0;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);

/// One request, as the crawler or a browser would like it sent.
pub(in crate::crawl) struct Request<'a> {
    pub(in crate::crawl) url: &'a Url,
    /// Many servers get HEAD wrong, so a failure of HEAD counts only if GET agrees.
    pub(in crate::crawl) method: Method,
    /// The policy adds credentials and cookies, and the user's `-H` replaces a header given here.
    pub(in crate::crawl) headers: HeaderMap,
    pub(in crate::crawl) body: Option<&'a str>,
    /// How much of the response to read.
    pub(in crate::crawl) want: &'a Want,
    /// Whether it is for a host outside the site, which is given up if it keeps failing.
    pub(in crate::crawl) is_external: bool,
    /// Whether robots.txt may forbid it. Its `Crawl-delay` holds for the whole host in any case.
    pub(in crate::crawl) obeys_robots: bool,
}

impl<'a> Request<'a> {
    /// A plain GET that obeys robots.txt.
    pub(in crate::crawl) fn get(url: &'a Url, want: &'a Want, is_external: bool) -> Self {
        let (method, headers) = (Method::GET, HeaderMap::new());
        Self { url, method, headers, body: None, want, is_external, obeys_robots: true }
    }
}

/// The only way to the network, shared by all the requests of a run.
pub(in crate::crawl) struct Policy {
    transport: Transport,
    credentials: Credentials,
    options: CrawlOptions,
    access: Access,
    hosts: OnceMap<HostKey, Host>,
    robots: OnceMap<Origin, Rules>,
    external_sockets: Sockets,
}

/// What came of sending a request once.
struct Attempt {
    reply: Reply,
    was_head: bool,
    retry_after: Option<Duration>,
}

impl Policy {
    pub(super) fn new(access: Access, options: &CrawlOptions) -> Result<Self, Error> {
        Ok(Self {
            credentials: Credentials::new(&access, &options.headers)?,
            transport: Transport::new(&access.trusted, options, Resolver::new(&access))?,
            options: options.clone(),
            access,
            hosts: OnceMap::default(),
            robots: OnceMap::default(),
            external_sockets: Sockets::default(),
        })
    }

    /// Sends a request in its turn, or says why it may not be sent. A redirect is reported, not
    /// followed, so that its target is judged like any other address. The reply holds one of the
    /// host's slots until it is dropped.
    pub(in crate::crawl) async fn send(&self, request: &Request<'_>) -> Reply {
        let Request { url, is_external, .. } = *request;
        if self.credentials.would_sign_out(url) {
            let cause = "it looks like a sign-out link, which would end the login; \
                         name it as a source to request it";
            return Failure::new(ErrorKind::SignOut, cause).into();
        }
        if request.obeys_robots
            && !self.options.ignore_robots
            && let Some(refusal) = self.robots(url, is_external).await.refusal(url, is_external)
        {
            return refusal.into();
        }
        self.send_with_retries(request).await
    }

    /// The sitemaps that a page's robots.txt names, or why that is unknown. `--ignore-robots`
    /// lifts the file's rules; where it says the sitemaps are still holds.
    pub(super) async fn sitemaps(&self, page: &Url) -> Result<Vec<Url>, String> {
        self.robots(page, false).await.sitemaps()
    }

    /// Whether the server refuses to show a page's robots.txt.
    pub(super) async fn is_robots_refused(&self, page: &Url) -> bool {
        matches!(*self.robots(page, false).await, Rules::Refused)
    }

    async fn robots(&self, url: &Url, is_external: bool) -> Arc<Rules> {
        // Boxed, so that thousands of waiting requests do not each carry room for this one.
        self.robots.get(url.origin(), || Box::pin(self.read_robots(url, is_external))).await
    }

    async fn read_robots(&self, url: &Url, is_external: bool) -> Rules {
        let want = Want::File(robots::MAX_BYTES);
        let mut next = url.join("/robots.txt").ok();
        for _ in 0..=robots::MAX_REDIRECTS {
            let Some(file) = next else { break };
            let reply = self.send_with_retries(&Request::get(&file, &want, is_external)).await;
            next = reply.resource.redirect.as_deref().and_then(|it| Url::parse(it).ok());
            if next.is_none() {
                let rules = Rules::from_reply(&file, reply, file.origin() == url.origin());
                if let Some(delay) = rules.crawl_delay().filter(|_| !self.options.ignore_robots) {
                    self.host(url).await.obey_crawl_delay(delay);
                }
                return rules;
            }
        }
        Rules::TooManyRedirects
    }

    async fn send_with_retries(&self, request: &Request<'_>) -> Reply {
        let host = self.host(request.url).await;
        // Addresses written as numbers, and requests through a proxy, never reach the resolver.
        let is_typed = |typed: &Url| HostKey::of(typed).has(request.url);
        let is_allowed = self.access.allows_all_private
            || self.access.private_host.as_ref().is_some_and(is_typed);
        if host.is_private && !is_allowed {
            return Failure::new(ErrorKind::Private, PrivateAddress).into();
        }
        let mut method = request.method.clone();
        let mut retries = 0;
        let mut last_response: Option<Resource> = None;
        loop {
            let Attempt { reply, was_head, retry_after } =
                match self.attempt(&host, method.clone(), request).await {
                    Ok(attempt) => attempt,
                    // What the address itself answered says more than that its host was given up.
                    Err(given_up) => return last_response.map_or(given_up.into(), Reply::from),
                };
            let Resource { status, ref failure, .. } = reply.resource;
            if retry_after > Some(MAX_WAIT) || (failure.is_none() && status < Some(400)) {
                return reply;
            }
            if was_head {
                method = Method::GET;
                continue;
            }
            let is_lasting = failure.as_ref().is_some_and(|failure| {
                matches!(failure.kind, ErrorKind::Tls | ErrorKind::Certificate | ErrorKind::Blocked)
            });
            let may_pass =
                reply.resource.fails_for_now() && !is_lasting && !host.is_given_up(request.url);
            if !may_pass || !method.is_safe() || retries >= self.options.retries {
                return reply;
            }
            last_response = Some(reply.resource.clone());
            // Its slot serves other addresses meanwhile.
            drop(reply);
            tokio::time::sleep(retry_after.unwrap_or(FIRST_BACKOFF * (1 << retries.min(6)))).await;
            retries += 1;
        }
    }

    /// Sends a request once, in its turn. Fails if the host has been given up by then.
    async fn attempt(
        &self,
        host: &Host,
        method: Method,
        request: &Request<'_>,
    ) -> Result<Attempt, Failure> {
        let slot = host.turn(request.url).await?;
        let is_one_of_many = request.is_external || self.options.list.is_some();
        let _socket =
            if is_one_of_many { Some(self.external_sockets.take(host).await) } else { None };
        let method = if method == Method::HEAD && host.needs_get(request.url) {
            Method::GET
        } else {
            method
        };
        let was_head = method == Method::HEAD;
        if let Want::ForBrowser(asked) = request.want {
            asked.was_sent.store(true, Ordering::Relaxed);
        }
        let sent = Instant::now();
        let exchanged = Box::pin(self.exchange(method, request)).await;
        let (mut reply, retry_after) = exchanged.unwrap_or_else(|failure| (failure.into(), None));
        reply.resource.millis = sent.elapsed().as_millis().try_into().ok();
        reply.slot = slot;
        let attempt = Attempt { reply, was_head, retry_after };
        host.record(request, &attempt, sent);
        Ok(attempt)
    }

    /// Sends a request with its credentials, and keeps the cookies of the reply. Also returns the
    /// reply's `Retry-After`.
    async fn exchange(
        &self,
        method: Method,
        request: &Request<'_>,
    ) -> Result<(Reply, Option<Duration>), Failure> {
        let Request { url, want, .. } = *request;
        let mut headers = request.headers.clone();
        let visit = if let Want::ForBrowser(asked) = want { Some(&asked.cookies) } else { None };
        self.credentials.attach(url, visit, &mut headers);
        let response = self.transport.send(method, url, headers, request.body).await?;
        let may_be_gate = may_be_gate(request, response.status().as_u16(), response.headers());
        let cookies = self.credentials.remember(url, may_be_gate, response.headers());
        let retry_after =
            response::retry_after(response.headers()).filter(|_| response.status().as_u16() >= 400);
        let mut reply = download::read(url, response, want, &self.options).await?;
        // "Not modified" may come without the cookie, which the rest of a refresh would then lack.
        if let Some(body) = reply.body.as_mut().filter(|_| cookies.has_new) {
            body.validators = Validators::default();
        }
        Ok((Reply { sets_cookie: cookies.has_any, ..reply }, retry_after))
    }

    async fn host(&self, url: &Url) -> Arc<Host> {
        let look_up = || async {
            let addresses = guard::addresses(url).await;
            let is_loopback = !addresses.is_empty() && addresses.iter().all(IpAddr::is_loopback);
            let rate = self.options.rate.unwrap_or(if is_loopback { 0.0 } else { DEFAULT_RATE });
            Host::new(self.options.concurrency, rate, addresses.into_iter().any(guard::is_private))
        };
        self.hosts.get(HostKey::of(url), look_up).await
    }
}

/// Whether a response may be a step of a gate, which sets a cookie and redirects back. A redirect
/// that only sends one of the site's images or downloads on to another host is not.
fn may_be_gate(request: &Request<'_>, status: u16, headers: &HeaderMap) -> bool {
    let Request { url, want, is_external, .. } = *request;
    let leaves_host = || {
        let target = response::resource(url, status, headers).redirect;
        target.and_then(|it| Url::parse(&it).ok()).is_some_and(|it| !HostKey::of(url).has(&it))
    };
    response::is_redirect(status)
        && !(matches!(want, Want::Status | Want::AssetStatus) && !is_external && leaves_host())
}
