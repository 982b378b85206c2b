//! Puts one request on the wire and gets the head of its response, as leniently as a browser.

use std::time::Duration;

use reqwest::header::{ACCEPT_ENCODING, HeaderMap, HeaderValue};
use reqwest::{Method, Response, redirect};
use rustls::ClientConfig;
use tokio::time::Instant;
use url::Url;

use super::guard::Resolver;
use super::{coding, failure, tls};
use crate::Error;
use crate::crawl::CrawlOptions;
use crate::resource::{ErrorKind, Failure};
use crate::site::scope::HostKey;

const USER_AGENT: &str = concat!("crawlite/", env!("CARGO_PKG_VERSION"));
/// Short, so that links to a thousand hosts do not leave a thousand sockets open.
const KEEP_IDLE: Duration = Duration::from_secs(2);
/// Browsers take a head of 256 KiB. Over HTTP/1 the client's own limit is above that already.
const MAX_HEAD_BYTES: u32 = 400 << 10;
/// The client sets aside room for this many on every response.
const MAX_HEADERS: usize = 2000;

/// The connections of a run. It decides nothing: only the policy may call it.
pub(super) struct Transport {
    verified: Clients,
    /// With `--insecure`: the sources' hosts, and the clients that accept any certificate of theirs.
    unverified: Option<(Vec<HostKey>, Clients)>,
    timeout: Duration,
}

struct Clients {
    pooled: reqwest::Client,
    /// Opens a new connection for each request.
    fresh: reqwest::Client,
}

impl Transport {
    pub(super) fn new(
        sources: &[Url],
        options: &CrawlOptions,
        resolver: Resolver,
    ) -> Result<Self, Error> {
        let user_agent = options.user_agent.as_deref().unwrap_or(USER_AGENT);
        let user_agent = HeaderValue::from_str(user_agent).map_err(|_| {
            Error::option("--user-agent", "write it on one line, without control characters")
        })?;
        let certificates = tls::read_certificates(&options.ca_cert)?;
        let clients = |unverified: &[Url]| {
            let config = tls::config(&certificates, unverified)?;
            let build = |idle_connections| {
                builder(config.clone(), resolver.clone())
                    .user_agent(user_agent.clone())
                    .pool_max_idle_per_host(idle_connections)
                    .build()
                    .map_err(|error| Error::source("the network", error.to_string()))
            };
            Ok::<_, Error>(Clients { pooled: build(usize::MAX)?, fresh: build(0)? })
        };
        let unverified = options.insecure.then(|| clients(sources)).transpose()?;
        Ok(Self {
            verified: clients(&[])?,
            unverified: unverified.map(|it| (sources.iter().map(HostKey::of).collect(), it)),
            timeout: options.timeout,
        })
    }

    /// The timeout goes on running while the response's body is read.
    pub(super) async fn send(
        &self,
        method: Method,
        url: &Url,
        headers: HeaderMap,
        body: Option<&str>,
    ) -> Result<Response, Failure> {
        let clients = match &self.unverified {
            Some((hosts, clients)) if hosts.iter().any(|host| host.has(url)) => clients,
            _ => &self.verified,
        };
        let started = Instant::now();
        let send = |client: &reqwest::Client| {
            let mut request = client.request(method.clone(), url.clone()).headers(headers.clone());
            if let Some(body) = body {
                request = request.body(body.to_owned());
            }
            request.timeout(self.timeout.saturating_sub(started.elapsed())).send()
        };
        let explain = |error| failure::explain(&error, self.timeout);
        match send(&clients.pooled).await.map_err(explain) {
            // A server may close a kept-alive connection just as the request goes out. The others
            // in the pool are then likely to be stale too, so the second try takes a new one.
            Err(failure) if failure.kind == ErrorKind::Network && method.is_safe() => {
                send(&clients.fresh).await.map_err(explain)
            }
            result => result,
        }
    }
}

fn builder(tls: ClientConfig, resolver: Resolver) -> reqwest::ClientBuilder {
    let encodings = [(ACCEPT_ENCODING, HeaderValue::from_static(coding::ACCEPTED))];
    reqwest::Client::builder()
        .tls_backend_preconfigured(tls)
        .dns_resolver(resolver)
        .redirect(redirect::Policy::none())
        .pool_idle_timeout(KEEP_IDLE)
        // `coding` unpacks bodies, since these decoders reject much that browsers read.
        .default_headers(HeaderMap::from_iter(encodings))
        .no_gzip()
        .no_deflate()
        .no_brotli()
        .no_zstd()
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_allow_spaces_after_header_name_in_responses(true)
        .http1_ignore_invalid_headers_in_responses(true)
        .http1_max_headers(MAX_HEADERS)
        .http2_max_header_list_size(MAX_HEAD_BYTES)
}
