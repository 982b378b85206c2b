//! Keeps other sites' pages, open in the same browser, from reading the crawl or putting it to work.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::header::{HOST, REFERER, USER_AGENT, X_CONTENT_TYPE_OPTIONS};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::problem::Problem;

/// What a response has unless its view says otherwise.
const HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-cache"),
    (
        "content-security-policy",
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'",
    ),
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// The names that the server answers to. Any other may be an attacker's, pointed at this machine
/// so that the browser takes our pages for theirs (DNS rebinding).
#[derive(Clone)]
pub(super) struct Hosts {
    name: String,
    is_loopback: bool,
}

impl Hosts {
    /// `name` is what the server was told to listen on, and `bound` the address that it got.
    pub(super) fn new(name: &str, bound: IpAddr) -> Self {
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

pub(super) async fn protect(State(hosts): State<Hosts>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let mut response = if !header(headers, HOST.as_str()).is_some_and(|it| hosts.allow(it)) {
        let message = "crawlite does not answer to this host name. Use the address that \
                       `crawlite serve` printed, or give it the name with --host.\n";
        (axum::http::StatusCode::FORBIDDEN, message).into_response()
    } else if is_embedded_elsewhere(headers) {
        Problem::forbidden("Other sites may link here, but not embed or fetch it.").into_response()
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    for (name, value) in HEADERS {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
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
