//! One polite request: the private-address guard, robots.txt, pacing and retries.

use std::hash::Hash;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hashbrown::HashMap;
use reqwest::header::{ACCEPT, HeaderValue, IF_MODIFIED_SINCE, IF_NONE_MATCH};
use reqwest::{Certificate, Method, redirect};
use tokio::sync::{OnceCell, Semaphore};
use tokio::time::Instant;
use url::{Origin, Url};

use super::credentials::Credentials;
use super::guard::{self, PrivateAddress, Resolver};
use super::pace::{MAX_WAIT, Pace};
use super::response;
use super::robots::{self, Rules};
use crate::Error;
use crate::crawl::CrawlOptions;
use crate::crawl::scope::HostKey;
use crate::crawl::source::{Reply, Want};
use crate::page::address;
use crate::resource::{ErrorKind, Failure, Validators};

const USER_AGENT: &str = concat!("crawlite/", env!("CARGO_PKG_VERSION"));
const DEFAULT_RATE: f64 = 20.0;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// Together these keep a page of links to a thousand hosts from using up the process's sockets.
const MAX_EXTERNAL_REQUESTS: usize = 64;
const KEEP_IDLE: Duration = Duration::from_secs(2);

/// Values that are worked out once for each key, by whichever request needs them first.
struct Shared<K, V>(Mutex<HashMap<K, Arc<OnceCell<Arc<V>>>>>);

impl<K: Hash + Eq, V> Shared<K, V> {
    async fn get(&self, key: K, make: impl Future<Output = V>) -> Arc<V> {
        let cell =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(|| async { Arc::new(make.await) }).await.clone()
    }
}

struct Host {
    pace: Pace,
    is_private: bool,
}

pub(in crate::crawl) struct Client {
    http: reqwest::Client,
    credentials: Credentials,
    options: CrawlOptions,
    allow_private: bool,
    hosts: Shared<HostKey, Host>,
    robots: Shared<Origin, Rules>,
    external: Semaphore,
}

impl Client {
    pub(in crate::crawl) fn new(
        sources: &[Url],
        options: &CrawlOptions,
        allow_private: bool,
    ) -> Result<Self, Error> {
        Ok(Self {
            credentials: Credentials::new(sources, &options.headers)?,
            http: build(options, allow_private)?,
            options: options.clone(),
            allow_private,
            hosts: Shared(Mutex::default()),
            robots: Shared(Mutex::default()),
            external: Semaphore::new(MAX_EXTERNAL_REQUESTS),
        })
    }

    /// Answers for one address. A redirect is reported, not followed.
    pub(in crate::crawl) async fn fetch(
        &self,
        name: &str,
        want: &Want,
        is_external: bool,
    ) -> Reply {
        let url = match Url::parse(name) {
            Ok(url) => url,
            Err(error) => return Failure::new(ErrorKind::Network, error).into(),
        };
        let mut reply = self.obey(&url, want, is_external).await;
        // A redirect that only adds a stripped parameter would look like a loop, so it is taken here.
        if let Some(target) = reply.resource.redirect.as_deref().and_then(|it| Url::parse(it).ok())
            && target != url
            && address::strip_params(target.clone(), &self.options.strip_param) == url
        {
            drop(reply);
            reply = self.obey(&target, want, is_external).await;
        }
        reply.resource.is_external = is_external;
        reply
    }

    async fn obey(&self, url: &Url, want: &Want, is_external: bool) -> Reply {
        if !self.options.ignore_robots
            && let Some(refusal) = self.robots(url, is_external).await.refusal(url, is_external)
        {
            return refusal.into();
        }
        if let Want::Status = want {
            let (reply, wait) = self.attempt(Method::HEAD, url, want, is_external).await;
            // Many servers get HEAD wrong, so a failure counts only if GET agrees.
            if reply.resource.failure.is_none() && reply.resource.status < Some(400)
                || wait > Some(MAX_WAIT)
            {
                return reply;
            }
        }
        self.get(url, want, is_external).await
    }

    pub(super) async fn robots(&self, url: &Url, is_external: bool) -> Arc<Rules> {
        let read = async {
            let mut next = url.join("/robots.txt").ok();
            for _ in 0..=robots::MAX_REDIRECTS {
                let Some(file) = next else { break };
                let reply = self.get(&file, &Want::File(robots::MAX_BYTES), is_external).await;
                next = reply.resource.redirect.as_deref().and_then(|it| Url::parse(it).ok());
                if next.is_none() {
                    let rules = Rules::from_reply(&file, reply, file.origin() == url.origin());
                    if let Some(delay) = rules.crawl_delay().filter(|_| !self.options.ignore_robots)
                    {
                        self.host(url).await.pace.obey_crawl_delay(delay);
                    }
                    return rules;
                }
            }
            Rules::AllowAll
        };
        // Boxed, so that thousands of waiting requests do not each carry room for this one.
        self.robots.get(url.origin(), Box::pin(read)).await
    }

    async fn get(&self, url: &Url, want: &Want, is_external: bool) -> Reply {
        for tries in 0..self.options.retries {
            let (reply, wait) = self.attempt(Method::GET, url, want, is_external).await;
            let is_lasting =
                |it: &Failure| matches!(it.kind, ErrorKind::Tls | ErrorKind::RateLimited);
            if !reply.resource.fails_for_now()
                || reply.resource.failure.as_ref().is_some_and(is_lasting)
                || wait > Some(MAX_WAIT)
            {
                return reply;
            }
            // Its slot serves other addresses meanwhile.
            drop(reply);
            tokio::time::sleep(wait.unwrap_or(FIRST_BACKOFF * (1 << tries.min(6)))).await;
        }
        self.attempt(Method::GET, url, want, is_external).await.0
    }

    /// One request, in its turn. Also returns its `Retry-After`.
    async fn attempt(
        &self,
        method: Method,
        url: &Url,
        want: &Want,
        is_external: bool,
    ) -> (Reply, Option<Duration>) {
        let host = self.host(url).await;
        // Addresses written as numbers, and requests through a proxy, never reach the resolver.
        if host.is_private && !self.allow_private {
            return (Failure::new(ErrorKind::Private, PrivateAddress).into(), None);
        }
        let Some(slot) = host.pace.turn().await else {
            let cause = format!(
                "the host asked for a pause of over {} s; crawl again later",
                MAX_WAIT.as_secs()
            );
            return (Failure::new(ErrorKind::RateLimited, cause).into(), None);
        };
        let _socket = if is_external { self.external.acquire().await.ok() } else { None };
        let sent = Instant::now();
        let result = Box::pin(self.exchange(method, url, want)).await;
        let failed = |error| (response::failure(&error, self.options.timeout).into(), None);
        let (mut reply, wait) = result.unwrap_or_else(failed);
        match reply.resource.status {
            Some(429 | 503) => host.pace.slow_down(sent, wait),
            _ => host.pace.recover(),
        }
        reply.resource.millis = sent.elapsed().as_millis().try_into().ok();
        reply.slot = Some(slot);
        (reply, wait)
    }

    async fn exchange(
        &self,
        method: Method,
        url: &Url,
        want: &Want,
    ) -> reqwest::Result<(Reply, Option<Duration>)> {
        let mut request = self.http.request(method, url.clone());
        if let Want::Page(validators) | Want::Stylesheet(validators) = want {
            let accepted = match want {
                Want::Stylesheet(_) => "text/css,*/*;q=0.1",
                _ => "text/html,application/xhtml+xml,*/*;q=0.8",
            };
            request = request.header(ACCEPT, accepted);
            for (name, value) in
                [(IF_NONE_MATCH, &validators.etag), (IF_MODIFIED_SINCE, &validators.modified)]
            {
                if let Some(value) = value.as_deref().and_then(|it| HeaderValue::from_str(it).ok())
                {
                    request = request.header(name, value);
                }
            }
        }
        let response = self.credentials.attach(url, request).send().await?;
        let cookies_before = self.credentials.cookie_count(url);
        let sets_cookie = self.credentials.remember(url, response.headers());
        let is_new_cookie = sets_cookie
            && (cookies_before == 0 || cookies_before != self.credentials.cookie_count(url));
        let wait =
            response::retry_after(response.headers()).filter(|_| response.status().as_u16() >= 400);
        let mut reply = response::read(url, response, want, self.options.max_body).await?;
        // "Not modified" may come without the cookie, which the rest of a refresh would then lack.
        if let Some(body) = reply.body.as_mut().filter(|_| is_new_cookie) {
            body.validators = Validators::default();
        }
        Ok((Reply { sets_cookie, ..reply }, wait))
    }

    async fn host(&self, url: &Url) -> Arc<Host> {
        let look_up = async {
            let addresses = guard::addresses(url).await;
            let is_loopback = !addresses.is_empty() && addresses.iter().all(IpAddr::is_loopback);
            let rate = self.options.rate.unwrap_or(if is_loopback { 0.0 } else { DEFAULT_RATE });
            Host {
                pace: Pace::new(self.options.concurrency, rate),
                is_private: addresses.into_iter().any(guard::is_private),
            }
        };
        self.hosts.get(HostKey::of(url), look_up).await
    }
}

fn build(options: &CrawlOptions, allow_private: bool) -> Result<reqwest::Client, Error> {
    // This fails only if a provider is installed already, and that one will do.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but its rival is a far larger C build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut certificates = Vec::new();
    for path in &options.ca_cert {
        let fail = |problem| Error::option(format!("--ca-cert {}", path.display()), problem);
        let pem = std::fs::read(path).map_err(|error| fail(error.to_string()))?;
        let found = Certificate::from_pem_bundle(&pem).ok().filter(|found| !found.is_empty());
        certificates.extend(
            found.ok_or_else(|| fail("it holds no certificate; give a PEM file".to_owned()))?,
        );
    }
    let user_agent = HeaderValue::from_str(options.user_agent.as_deref().unwrap_or(USER_AGENT))
        .map_err(|_| {
            Error::option("--user-agent", "write it on one line, without control characters")
        })?;
    let builder = || {
        reqwest::Client::builder()
            .user_agent(user_agent.clone())
            .redirect(redirect::Policy::none())
            .timeout(options.timeout)
            .pool_idle_timeout(KEEP_IDLE)
            .dns_resolver(Resolver::new(allow_private))
    };
    // A system without any certificates, such as a bare container, can still speak plain HTTP.
    let client = builder().tls_certs_merge(certificates.clone()).build();
    let client = client.or_else(|_| builder().tls_certs_only(certificates).build());
    client.map_err(|_| {
        Error::option(
            "--ca-cert",
            "a certificate is malformed; give a PEM file of X.509 certificates",
        )
    })
}
