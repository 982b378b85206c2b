//! Decides which headers, passwords and cookies go with a request.

use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use reqwest::header::{AUTHORIZATION, COOKIE, HeaderMap, HeaderName, HeaderValue, SET_COOKIE};
use url::{Position, Url};

use super::cookies::{Jar, VisitCookies};
use super::sign_out::is_sign_out;
use crate::Error;
use crate::crawl::http::Access;
use crate::site::scope::HostKey;
use crate::site::urls;

/// Headers that log nobody in. Any other that the user gives may.
const NO_LOGIN: [&str; 6] =
    ["accept", "accept-encoding", "accept-language", "cache-control", "referer", "user-agent"];

/// The user's secrets, and the cookies that sites have set during the run.
pub(super) struct Credentials {
    /// With their passwords.
    sources: Vec<Url>,
    /// The addresses whose hosts get the user's headers.
    trusted: Vec<Url>,
    /// The user's headers, except `Cookie`.
    headers: HeaderMap,
    /// The `name=value` pairs of the user's `Cookie` headers.
    given_cookies: Vec<String>,
    jar: Mutex<Jar>,
}

/// Which cookies of a response were kept.
pub(super) struct SetCookies {
    pub(super) has_any: bool,
    /// Whether one was not in the jar before.
    pub(super) has_new: bool,
}

impl Credentials {
    pub(super) fn new(access: &Access, lines: &[String]) -> Result<Self, Error> {
        let (mut headers, mut given_cookies) = (HeaderMap::new(), Vec::new());
        for (number, line) in (1..).zip(lines) {
            // The line may be a secret, so the message only counts to it.
            let problem = format!("header {number} is malformed; write it as 'Name: value'");
            let (name, value) =
                parse_header(line).ok_or_else(|| Error::option("--header", problem))?;
            if name == COOKIE {
                let text = String::from_utf8_lossy(value.as_bytes());
                let pairs = text.split(';').map(str::trim).filter(|pair| !pair.is_empty());
                given_cookies.extend(pairs.map(str::to_owned));
            } else {
                headers.append(name, value);
            }
        }
        let (sources, trusted) = (access.sources.clone(), access.trusted.clone());
        Ok(Self { sources, trusted, headers, given_cookies, jar: Mutex::default() })
    }

    /// Adds all that the address may receive to a request's headers. `visit` are the cookies of
    /// the rendered page that makes the request, if one does.
    pub(super) fn attach(&self, url: &Url, visit: Option<&VisitCookies>, headers: &mut HeaderMap) {
        if let Some(login) = self.own_sources(url).find_map(basic_login) {
            headers.insert(AUTHORIZATION, login);
        }
        let is_trusted = self.is_trusted(url);
        if is_trusted {
            headers.extend(self.headers.clone());
        }
        let given = if is_trusted { &self.given_cookies[..] } else { &[] };
        let cookies = match visit {
            Some(visit) => self.jar().joined_with(&visit.jar()).header(url, given),
            None => self.jar().header(url, given),
        };
        if let Some(cookies) = cookies.as_deref().and_then(secret) {
            headers.insert(COOKIE, cookies);
        }
    }

    /// Keeps a response's cookies if a gate or a login may need them. Any other would make pages
    /// depend on which were requested before them.
    pub(super) fn remember(&self, url: &Url, may_be_gate: bool, headers: &HeaderMap) -> SetCookies {
        let has_any = headers.contains_key(SET_COOKIE) && (may_be_gate || self.has_login(url));
        SetCookies { has_any, has_new: has_any && self.jar().set_all(url, headers) }
    }

    /// Whether requesting the address may end the user's login. A source is requested in any case.
    pub(super) fn would_sign_out(&self, url: &Url) -> bool {
        let path = Position::BeforePath..Position::AfterQuery;
        self.has_login(url)
            && is_sign_out(url)
            && !self.own_sources(url).any(|source| source[path.clone()] == url[path.clone()])
    }

    fn has_login(&self, url: &Url) -> bool {
        let has_login_header = !self.given_cookies.is_empty()
            || self.headers.keys().any(|name| !NO_LOGIN.contains(&name.as_str()));
        (has_login_header && self.is_trusted(url)) || self.own_sources(url).any(urls::has_login)
    }

    fn is_trusted(&self, url: &Url) -> bool {
        self.trusted.iter().any(|trusted| may_receive(trusted, url))
    }

    /// The sources whose secrets may go to the address.
    fn own_sources(&self, url: &Url) -> impl Iterator<Item = &Url> {
        self.sources.iter().filter(move |source| may_receive(source, url))
    }

    fn jar(&self) -> MutexGuard<'_, Jar> {
        self.jar.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn parse_header(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':')?;
    Some((name.trim().parse().ok()?, secret(value.trim())?))
}

/// A header value that is kept out of debug output and of HTTP/2's shared tables.
fn secret(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_bytes(text.as_bytes()).ok()?;
    value.set_sensitive(true);
    Some(value)
}

/// The `Authorization` header for the `user:password@` of a source.
fn basic_login(source: &Url) -> Option<HeaderValue> {
    let written = urls::has_login(source)
        .then(|| format!("{}:{}", source.username(), source.password().unwrap_or_default()))?;
    let bytes: Vec<u8> = percent_decode_str(&written).collect();
    secret(&format!("Basic {}", BASE64_STANDARD.encode(bytes)))
}

/// A source's secrets go to its own host only, and never from https down to http.
fn may_receive(source: &Url, url: &Url) -> bool {
    HostKey::of(source).has(url) && (source.scheme() == "http" || url.scheme() == "https")
}

#[cfg(test)]
mod tests {
    #[test]
    fn secrets_stay_with_their_host_and_never_go_down_to_http() {
        for (source, url, expected) in [
            ("https://h/a", "https://h/b", true),
            ("http://h/", "https://h/", true),
            ("https://h/", "http://h/", false),
            ("https://h/", "https://h:8443/", false),
            ("https://h/", "https://www.h/", false),
        ] {
            assert_eq!(
                super::may_receive(&source.parse().unwrap(), &url.parse().unwrap()),
                expected,
                "{url}"
            );
        }
    }
}
