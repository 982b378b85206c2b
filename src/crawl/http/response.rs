//! Reads what an HTTP response says, live or archived: where it points and what it holds.

use std::time::{Duration, SystemTime};

use percent_encoding::{CONTROLS, percent_encode};
use reqwest::header::{self, AsHeaderName, HeaderMap};
use url::Url;

use super::coding::is_text;
use crate::crawl::source::Body;
use crate::page::address::{self, Resolved};
use crate::page::{self, Format};
use crate::resource::{ErrorKind, Failure, Resource, Validators};

/// By these, Cloudflare and AWS mark a response that is their own, whatever its status.
const CHALLENGE_HEADERS: [&str; 2] = ["cf-mitigated", "x-amzn-waf-action"];
/// Media types that say nothing.
const NO_TYPE: [&str; 3] = ["unknown/unknown", "application/unknown", "*/*"];
/// What a body must begin with for a browser to take it for HTML, by the MIME Sniffing standard.
const HTML_STARTS: &str =
    "!doctype|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p|!--";

pub(super) fn text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<String> {
    Some(String::from_utf8_lossy(headers.get(name)?.as_bytes()).trim().to_owned())
}

/// What the status line and headers say of an address.
pub(in crate::crawl) fn resource(url: &Url, status: u16, headers: &HeaderMap) -> Resource {
    let mut resource = Resource {
        status: Some(status),
        content_type: content_type(headers).map(|it| page::media_type(&it)),
        bytes: text(headers, header::CONTENT_LENGTH).and_then(|length| length.parse().ok()),
        ..Resource::default()
    };
    if let Some(header) = CHALLENGE_HEADERS.into_iter().find(|&name| headers.contains_key(name)) {
        let cause = format!(
            "a firewall answered with a challenge ({header}); have it let crawlite's user agent \
             or address through"
        );
        resource.failure = Some(Failure::new(ErrorKind::Blocked, cause));
    } else if is_redirect(status) {
        let location = location(headers);
        resource.redirect_fragment =
            location.as_deref().and_then(|it| it.split_once('#')).map(|it| it.1.to_owned());
        match location.map(|location| address::resolve(url, &location)) {
            Some(Resolved::Web(target)) => resource.redirect = Some(target.into()),
            Some(Resolved::OtherScheme) => {}
            _ => {
                resource.failure = Some(Failure::new(
                    ErrorKind::BadRedirect,
                    "a redirect without a valid Location",
                ))
            }
        }
    }
    resource
}

pub(super) fn is_redirect(status: u16) -> bool {
    matches!(status, 301 | 302 | 303 | 307 | 308)
}

/// The `Content-Type` header. Where a script's follows the server's default, the last one counts.
fn content_type(headers: &HeaderMap) -> Option<String> {
    let values = headers.get_all(header::CONTENT_TYPE).into_iter();
    let values = values.map(|it| String::from_utf8_lossy(it.as_bytes()).trim().to_owned());
    values.reduce(|earlier, later| {
        let (old, new) = (page::media_type(&earlier), page::media_type(&later));
        // Repeating the type does not take back its charset.
        if says_nothing(&new) || (old == new && !later.contains('=')) { earlier } else { later }
    })
}

/// The `Content-Type` header, unless it names no type.
pub(in crate::crawl) fn stated_type(headers: &HeaderMap) -> Option<String> {
    content_type(headers).filter(|it| !says_nothing(&page::media_type(it)))
}

/// Whether a browser would look at the body instead of this media type.
fn says_nothing(media_type: &str) -> bool {
    !media_type.contains('/') || NO_TYPE.contains(&media_type)
}

/// The `Location` header. Bytes that are not UTF-8 go back to the server as they came, escaped.
fn location(headers: &HeaderMap) -> Option<String> {
    let bytes = headers.get(header::LOCATION)?.as_bytes().trim_ascii();
    let escaped = |_| percent_encode(bytes, CONTROLS).to_string();
    Some(str::from_utf8(bytes).map_or_else(escaped, str::to_owned))
}

/// The format of a response's body, if it has one that can be read. `start` is the beginning of
/// the body, which matters only if the response [`is_untyped`].
pub(in crate::crawl) fn format(url: &Url, resource: &Resource, start: &[u8]) -> Option<Format> {
    if !is_untyped(resource) {
        let stated = resource.content_type.as_deref().filter(|_| has_body(resource))?;
        return Format::of_response(stated, url.path());
    }
    let guess = Format::of_response("", url.path()).filter(|_| is_text(start));
    let by_name = Format::of_file_name(url.path());
    by_name.or(guess).or(begins_like_html(start).then_some(Format::Html))
}

/// Whether a response has a body and does not say of which type.
pub(in crate::crawl) fn is_untyped(resource: &Resource) -> bool {
    has_body(resource) && says_nothing(resource.content_type.as_deref().unwrap_or_default())
}

pub(super) fn says_html(resource: &Resource) -> bool {
    has_body(resource)
        && resource
            .content_type
            .as_deref()
            .and_then(Format::of_content_type)
            .is_some_and(Format::is_html)
}

/// Whether the beginning of a body is markup, other than an SVG image's.
pub(super) fn is_html_document(start: &[u8]) -> bool {
    let text = encoding_rs::UTF_8.decode(start).0.to_ascii_lowercase();
    let before_svg = text.split_once("<svg").map(|(before, _)| before);
    text.trim_start().starts_with('<') && before_svg.is_none_or(|before| before.contains("html"))
}

fn begins_like_html(start: &[u8]) -> bool {
    let start = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start).trim_ascii_start();
    let Some(tag) = start.strip_prefix(b"<") else { return false };
    let name = tag.split(|&byte| byte.is_ascii_whitespace() || byte == b'>').next();
    let is_named = |known: &str| name.is_some_and(|it| it.eq_ignore_ascii_case(known.as_bytes()));
    HTML_STARTS.split('|').any(is_named)
}

pub(super) fn has_body(resource: &Resource) -> bool {
    matches!(resource.status, Some(200..=203 | 206..=299))
        && !resource.failed_with(ErrorKind::Blocked)
}

/// A body, with what the headers say about it. `format` stands in for a missing `Content-Type`.
pub(in crate::crawl) fn body(bytes: Vec<u8>, headers: &HeaderMap, format: Option<Format>) -> Body {
    let stated = stated_type(headers);
    Body {
        bytes,
        content_type: stated.or(format.map(|it| it.media_type().to_owned())).unwrap_or_default(),
        validators: Validators {
            etag: text(headers, header::ETAG),
            modified: trusted_date(headers),
        },
        headers: headers.clone(),
        rendered: None,
    }
}

/// `Last-Modified`, unless the page was sent in that very second and could change again within it.
fn trusted_date(headers: &HeaderMap) -> Option<String> {
    text(headers, header::LAST_MODIFIED)
        .filter(|_| headers.get(header::DATE) != headers.get(header::LAST_MODIFIED))
}

/// `Retry-After` as seconds or as a date. A date is measured on the server's own clock.
pub(super) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let date = |name| httpdate::parse_http_date(&text(headers, name)?).ok();
    let seconds = text(headers, header::RETRY_AFTER)?.parse().ok().map(Duration::from_secs);
    seconds.or_else(|| {
        let now = date(header::DATE).unwrap_or_else(SystemTime::now);
        Some(date(header::RETRY_AFTER)?.duration_since(now).unwrap_or_default())
    })
}
