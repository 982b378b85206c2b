//! The cookies of a run, within limits, so that a careless site cannot pile up more than its own
//! server accepts.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cookie_store::{Cookie, CookieDomain};
use hashbrown::HashMap;
use reqwest::header::{HeaderMap, SET_COOKIE};
use url::Url;

use crate::sort::IndirectSort;

/// The limits of browsers, on one cookie's name and value and on a domain's cookies.
const MAX_COOKIE_BYTES: usize = 4096;
const MAX_PER_DOMAIN: usize = 180;
/// nginx and Apache answer 400 to a header line of over 8 KiB.
const MAX_HEADER_BYTES: usize = 8000;

/// Cookies by domain and port, each list from the least to the most recently set. Browsers ignore
/// the port, which would share cookies among all the servers of one machine.
#[derive(Default, Clone)]
pub(super) struct Jar(HashMap<(String, Option<u16>), Vec<Cookie<'static>>>);

/// The cookies that one rendered page and its requests have set. They go with that page's later
/// requests, as on a visitor's first page, and end with it.
#[derive(Default, Clone)]
pub(in crate::crawl) struct VisitCookies(Arc<Mutex<Jar>>);

impl VisitCookies {
    /// Takes the cookies of a response.
    pub(in crate::crawl) fn add(&self, url: &Url, headers: &HeaderMap) {
        self.jar().set_all(url, headers);
    }

    pub(super) fn jar(&self) -> MutexGuard<'_, Jar> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Jar {
    /// Obeys a response's `Set-Cookie` lines. Returns whether they add a cookie.
    pub(super) fn set_all(&mut self, url: &Url, headers: &HeaderMap) -> bool {
        let lines = headers.get_all(SET_COOKIE).into_iter();
        let lines = lines.filter_map(|line| str::from_utf8(line.as_bytes()).ok());
        lines.filter(|line| self.set(url, line)).count() > 0
    }

    /// These cookies, and those of `other` that have other names.
    pub(super) fn joined_with(&self, other: &Self) -> Self {
        let mut all = self.clone();
        for (domain, cookies) in &other.0 {
            let own = all.0.entry(domain.clone()).or_default();
            for cookie in cookies {
                if own.iter().all(|it| it.name() != cookie.name()) {
                    own.push(cookie.clone());
                }
            }
        }
        all
    }

    /// Obeys one `Set-Cookie` line. Returns whether it adds a cookie, as opposed to renewing one.
    fn set(&mut self, url: &Url, line: &str) -> bool {
        let Ok(cookie) = Cookie::parse(line, url).map(Cookie::into_owned) else { return false };
        let domain = String::from(&cookie.domain);
        let is_top_level = matches!(cookie.domain, CookieDomain::Suffix(_))
            && !domain.contains('.')
            && url.host_str() != Some(&domain);
        if is_top_level || cookie.name().len() + cookie.value().len() > MAX_COOKIE_BYTES {
            return false;
        }
        let cookies = self.0.entry((domain, url.port())).or_default();
        let is_same = |old: &Cookie<'_>| old.name() == cookie.name() && *old.path == *cookie.path;
        let is_renewal = cookies.iter().any(is_same);
        cookies.retain(|old| !is_same(old) && !old.is_expired());
        if cookie.is_expired() {
            return false;
        }
        cookies.push(cookie);
        if cookies.len() > MAX_PER_DOMAIN {
            drop_least_needed(cookies);
        }
        !is_renewal
    }

    /// The `Cookie` header for an address. `given` are the user's own `name=value` pairs, each of
    /// which is sent until the site renews it.
    pub(super) fn header(&self, url: &Url, given: &[String]) -> Option<String> {
        let host = url.host_str().unwrap_or_default();
        let parents = host.match_indices('.').map(|(at, _)| &host[at + 1..]);
        let lists = parents.chain([host]).filter_map(|it| self.0.get(&(it.to_owned(), url.port())));
        let mut stored: Vec<_> =
            lists.flatten().filter(|it| !it.is_expired() && it.matches(url)).collect();
        stored.indirect_sort_by_key(|cookie| Reverse(cookie.path.len()));

        let pair = |cookie: &Cookie<'_>| format!("{}={}", cookie.name(), cookie.value());
        let mut pairs = Vec::new();
        for own in given {
            let name = own.split('=').next().unwrap_or_default().trim();
            let renewed = stored.iter().position(|cookie| cookie.name() == name);
            pairs.push(renewed.map_or_else(|| own.clone(), |at| pair(stored.remove(at))));
        }
        let mut others: Vec<String> = stored.into_iter().map(pair).collect();
        let size = |pair: &String| pair.len() + "; ".len();
        let mut bytes: usize = pairs.iter().chain(&others).map(size).sum();
        // A login that is past the limit by itself shows that this server takes more.
        let given_bytes: usize = pairs.iter().map(size).sum();
        let limit = MAX_HEADER_BYTES + if given_bytes > MAX_HEADER_BYTES { given_bytes } else { 0 };
        while bytes > limit && !others.is_empty() {
            bytes -= size(&drop_least_needed(&mut others));
        }
        pairs.append(&mut others);
        (!pairs.is_empty()).then(|| pairs.join("; "))
    }
}

/// Drops the middle one of cookies in order of age. The oldest tend to hold the session, and the
/// newest are what a redirect has just asked for.
fn drop_least_needed<T>(cookies: &mut Vec<T>) -> T {
    cookies.remove(cookies.len() / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    #[test]
    fn a_cookie_goes_to_its_own_domain_port_and_path_until_it_is_deleted() {
        let (mut jar, from) = (Jar::default(), url("https://www.site.test/a/page"));
        for line in ["all=1; Domain=site.test; Path=/", "here=2", "tld=3; Domain=test; Path=/"] {
            jar.set(&from, line);
        }
        for (to, expected) in [
            ("https://www.site.test/a/b", Some("here=2; all=1")),
            ("https://site.test/a/b", Some("all=1")),
            ("https://www.site.test:8443/a/b", None),
            ("https://other.test/", None),
        ] {
            assert_eq!(jar.header(&url(to), &[]).as_deref(), expected, "{to}");
        }
        jar.set(&from, "here=; Max-Age=0");
        assert_eq!(jar.header(&from, &[]).unwrap(), "all=1");
    }

    #[test]
    fn a_renewed_cookie_takes_the_place_of_the_given_one() {
        let (mut jar, site) = (Jar::default(), url("http://h/"));
        assert!(jar.set(&site, "sid=two") && !jar.set(&site, "sid=three"));
        let given = ["sid=one", "lang=en"].map(String::from);
        assert_eq!(jar.header(&site, &given).unwrap(), "sid=three; lang=en");
    }

    #[test]
    fn a_pile_of_cookies_is_cut_to_the_limits_and_keeps_the_first_and_the_last() {
        let (mut jar, site) = (Jar::default(), url("http://h/"));
        assert!(!jar.set(&site, &format!("huge={}", "x".repeat(MAX_COOKIE_BYTES))));
        jar.set(&site, "session=1");
        for number in 0..1000 {
            jar.set(&site, &format!("nonce{number:0100}=N"));
        }
        assert_eq!(jar.0.values().flatten().count(), MAX_PER_DOMAIN);
        let header = jar.header(&site, &[]).unwrap();
        assert!(header.len() <= MAX_HEADER_BYTES);
        assert!(header.starts_with("session=1; ") && header.ends_with("999=N"), "{header}");
    }
}
