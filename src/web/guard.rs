//! Keeps other sites' pages, open in the same browser, from reading the crawl or putting it to work.

use std::io;
use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, HOST, REFERER, USER_AGENT, X_CONTENT_TYPE_OPTIONS};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rusqlite::Connection;

use super::problem::Problem;

const VIEW_HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'",
    ),
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];
/// `sandbox` stops a crawled file's scripts and forms, and gives it an origin of its own, so that
/// the views treat it as any other site. Its fonts are then foreign to it, and need the last header.
const FILE_HEADERS: [(&str, &str); 3] = [
    (
        "content-security-policy",
        "sandbox; default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
         font-src 'self' data:; media-src 'self'; frame-src 'self'; form-action 'none'; \
         base-uri 'self'",
    ),
    ("referrer-policy", "no-referrer"),
    ("access-control-allow-origin", "*"),
];

/// Decides which requests are answered, and what a browser may do with the answers.
#[derive(Clone)]
pub(super) struct Guard {
    hosts: Hosts,
    /// `/files/KEY/`. A sandboxed page's requests for its styles and images look like those of any
    /// other site, so they are told apart by this random key.
    pub(super) files_root: String,
}

impl Guard {
    /// `name` is what the server was told to listen on, and `bound` the address that it got.
    pub(super) fn new(name: &str, bound: IpAddr) -> io::Result<Self> {
        let random = |connection: Connection| {
            connection.query_row("SELECT lower(hex(randomblob(16)))", [], |row| row.get(0))
        };
        let key: String =
            Connection::open_in_memory().and_then(random).map_err(io::Error::other)?;
        Ok(Self { hosts: Hosts::new(name, bound), files_root: format!("/files/{key}/") })
    }
}

/// The names that the server answers to. Any other may be an attacker's, pointed at this machine
/// so that the browser takes our pages for theirs (DNS rebinding).
#[derive(Clone)]
struct Hosts {
    name: String,
    is_loopback: bool,
}

impl Hosts {
    fn new(name: &str, bound: IpAddr) -> Self {
        Self { name: name.to_owned(), is_loopback: bound.is_loopback() }
    }

    /// The port is not compared, since a tunnel or a container changes it.
    fn allow(&self, header: &str) -> bool {
        let Ok(authority) = header.parse::<Authority>() else { return false };
        let host = authority.host();
        let is_ours = match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.is_loopback,
            Err(_) => ["localhost", &self.name].iter().any(|it| it.eq_ignore_ascii_case(host)),
        };
        is_ours && !header.contains('@')
    }
}

pub(super) async fn protect(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let has_key = request.uri().path().starts_with(&guard.files_root);
    let mut response = if !header(headers, HOST.as_str()).is_some_and(|it| guard.hosts.allow(it)) {
        let message = "crawlite does not answer to this host name. Use the address that \
                       `crawlite serve` printed, or give it the name with --host.\n";
        (axum::http::StatusCode::FORBIDDEN, message).into_response()
    } else if is_embedded_elsewhere(headers) && !has_key {
        Problem::forbidden("Other sites may link here, but not embed or fetch it.").into_response()
    } else {
        next.run(request).await
    };
    // The page that says why a file cannot be shown is one of our own.
    let is_file = has_key && response.status().as_u16() < 400;
    let headers = response.headers_mut();
    for &(name, value) in if is_file { &FILE_HEADERS[..] } else { &VIEW_HEADERS[..] } {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-cache"));
    response
}

fn is_embedded_elsewhere(headers: &HeaderMap) -> bool {
    matches!(header(headers, "sec-fetch-site"), Some("cross-site" | "same-site"))
        && header(headers, "sec-fetch-dest") != Some("document")
}

/// Whether the user made this request, and not a page of another origin.
pub(super) fn is_users_own(headers: &HeaderMap) -> bool {
    if let Some(site) = header(headers, "sec-fetch-site") {
        return matches!(site, "same-origin" | "none");
    }
    // Browsers leave that header out over plain HTTP to another machine. A page can hide its
    // Referer but not forge ours, and cannot make its browser pass for curl.
    let is_browser = header(headers, USER_AGENT.as_str()).is_some_and(|it| it.contains("Mozilla"));
    match header(headers, REFERER.as_str()) {
        Some(referer) => referer.split('/').nth(2) == header(headers, HOST.as_str()),
        None => !is_browser,
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_on_the_network_answers_to_addresses_and_its_own_name_only() {
        let hosts = Hosts::new("crawl.example", IpAddr::from([192, 0, 2, 1]));
        for host in ["192.0.2.1:8080", "[2001:db8::1]:8080", "CRAWL.example", "localhost:1"] {
            assert!(hosts.allow(host), "{host}");
        }
        for host in ["other.example", "crawl.example.other.example", "a@localhost", ""] {
            assert!(!hosts.allow(host), "{host}");
        }
    }
}
