//! Turns what a page writes in `href` into an absolute address, as a browser does.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr, memrchr};
use url::{Position, Url};

use crate::site::Address;
use crate::site::urls::{bare, is_web};

/// What Cloudflare puts in place of a `mailto:` link. Its script turns the link back in the
/// browser, so no visitor meets the 404 that this path answers with.
const MASKED_MAIL: &str = "/cdn-cgi/l/email-protection";

/// What an `href` turns out to be.
#[derive(Debug, PartialEq)]
pub(crate) enum Resolved {
    /// An http or https address, without fragment or credentials.
    Web(Url),
    OtherScheme,
    Unparsable,
}

impl Resolved {
    pub(super) fn web(self) -> Option<Url> {
        if let Self::Web(url) = self { Some(url) } else { None }
    }
}

/// What a page's relative addresses start from.
pub(crate) struct Base {
    url: Url,
    /// Browsers send a query string in the encoding of the page that holds the link.
    encoding: &'static Encoding,
}

impl Base {
    pub(super) fn new(page: &Url, base_href: Option<&str>, encoding: &'static Encoding) -> Self {
        let declared = base_href.and_then(|href| page.join(href).ok());
        let url = declared.filter(|url| !url.cannot_be_a_base()).unwrap_or_else(|| page.clone());
        Self { url, encoding }
    }

    pub(super) fn resolve(&self, href: &str) -> Resolved {
        join(&self.url, href, self.encoding)
    }

    /// A beginning of the base and an ending of `href` which together spell, without parsing, the
    /// address that `href` means. `None` unless `href` is of an everyday sort.
    pub(super) fn absolute_parts<'a>(&'a self, href: &'a str) -> Option<[&'a str; 2]> {
        let href = href.strip_suffix('#').unwrap_or(href);
        // Without an early exit, the compiler tests many bytes at a time.
        if !href.bytes().fold(true, |all, byte| all & byte.is_ascii_graphic() & (byte != b'\\')) {
            return None;
        } else if Address::of(href).is_web() {
            return Some(["", href]);
        } else if href.is_empty()
            || href.starts_with(['?', '#'])
            || memchr(b':', href.as_bytes()).is_some()
        {
            return None;
        }
        let origin = &self.url[..Position::BeforePath];
        if href.starts_with("//") || !is_web(&self.url) {
            return None;
        } else if href.starts_with('/') {
            return Some([origin, href]);
        }
        let up_to_slash = |text: &str| memrchr(b'/', text.as_bytes()).map_or(0, |at| at + 1);
        let path = self.url.path();
        let (mut folder_end, mut rest) = (up_to_slash(path), href);
        while let Some(after) = rest.strip_prefix("../") {
            (folder_end, rest) = (up_to_slash(&path[..folder_end - 1]).max(1), after);
        }
        Some([&self.url.as_str()[..origin.len() + folder_end], rest])
    }
}

/// Resolves an address from a header, a sitemap or the command line.
pub(crate) fn resolve(base: &Url, href: &str) -> Resolved {
    join(base, href, UTF_8)
}

fn join(base: &Url, href: &str, encoding: &'static Encoding) -> Resolved {
    let mut href = Cow::Borrowed(trim(href));
    // Browsers read any run of leading slashes as two; the url crate rejects three.
    let after_slashes = href.trim_start_matches(['/', '\\']);
    if href.len() - after_slashes.len() > 2 {
        href = Cow::Owned(format!("//{after_slashes}"));
    }
    let encode: &dyn Fn(&str) -> Cow<'_, [u8]> = &|query| encoding.encode(query).0;
    let options = Url::options().base_url(Some(base));
    match options.encoding_override((encoding != UTF_8).then_some(encode)).parse(&href) {
        Ok(url) if is_web(&url) && !url.path().ends_with(MASKED_MAIL) => Resolved::Web(bare(url)),
        Ok(_) => Resolved::OtherScheme,
        Err(_) if has_other_scheme(&href) => Resolved::OtherScheme,
        Err(_) => Resolved::Unparsable,
    }
}

/// Drops the spaces and control characters that a browser ignores around an address.
pub(super) fn trim(href: &str) -> &str {
    href.trim_matches(|c| c <= ' ')
}

fn has_other_scheme(href: &str) -> bool {
    let scheme = href.split_once(':').and_then(|(it, _)| Url::parse(&format!("{it}://h")).ok());
    scheme.is_some_and(|url| !is_web(&url))
}
