//! Decides which headers, passwords and cookies go with a request.

use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;
use percent_encoding::percent_decode_str;
use reqwest::RequestBuilder;
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{AUTHORIZATION, COOKIE, HeaderMap, HeaderName, HeaderValue, SET_COOKIE};
use url::Url;

use crate::Error;
use crate::crawl::scope::HostKey;

pub(super) struct Credentials {
    /// With their passwords.
    sources: Vec<Url>,
    headers: HeaderMap,
    /// By port: a jar alone would share cookies among all the servers of one machine.
    jars: Mutex<HashMap<Option<u16>, Jar>>,
}

impl Credentials {
    pub(super) fn new(sources: &[Url], lines: &[String]) -> Result<Self, Error> {
        let mut headers = HeaderMap::new();
        for (number, line) in (1..).zip(lines) {
            // The line may be a secret, so the message only counts to it.
            let problem = format!("header {number} is malformed; write it as 'Name: value'");
            let (name, value) =
                parse_header(line).ok_or_else(|| Error::option("--header", problem))?;
            headers.append(name, value);
        }
        Ok(Self { sources: sources.to_vec(), headers, jars: Mutex::default() })
    }

    pub(super) fn attach(&self, url: &Url, mut request: RequestBuilder) -> RequestBuilder {
        let mut own = self.sources.iter().filter(|source| may_receive(source, url)).peekable();
        let mut headers =
            if own.peek().is_some() { self.headers.clone() } else { HeaderMap::new() };
        if let Some(source) =
            own.find(|source| !source.username().is_empty() || source.password().is_some())
            && !headers.contains_key(AUTHORIZATION)
        {
            let decode = |text| percent_decode_str(text).decode_utf8_lossy();
            request = request.basic_auth(decode(source.username()), source.password().map(decode));
        }
        let stored = self.with_jar(url, |jar| jar.cookies(url));
        let cookies: Vec<_> =
            headers.get_all(COOKIE).iter().chain(&stored).map(HeaderValue::as_bytes).collect();
        if !cookies.is_empty()
            && let Ok(all) = HeaderValue::from_bytes(&cookies.join(&b"; "[..]))
        {
            headers.insert(COOKIE, all);
        }
        request.headers(headers)
    }

    /// Keeps a reply's cookies, and returns whether it had any.
    pub(super) fn remember(&self, url: &Url, headers: &HeaderMap) -> bool {
        self.with_jar(url, |jar| jar.set_cookies(&mut headers.get_all(SET_COOKIE).iter(), url));
        headers.contains_key(SET_COOKIE)
    }

    /// How many cookies a request for the address would carry.
    pub(super) fn cookie_count(&self, url: &Url) -> usize {
        let cookies = self.with_jar(url, |jar| jar.cookies(url));
        cookies.map_or(0, |all| all.as_bytes().split(|&byte| byte == b';').count())
    }

    fn with_jar<T>(&self, url: &Url, action: impl FnOnce(&Jar) -> T) -> T {
        action(
            self.jars.lock().unwrap_or_else(PoisonError::into_inner).entry(url.port()).or_default(),
        )
    }
}

fn parse_header(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':')?;
    let mut value = HeaderValue::from_bytes(value.trim().as_bytes()).ok()?;
    value.set_sensitive(true);
    Some((name.trim().parse().ok()?, value))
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
