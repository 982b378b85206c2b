//! Reads what an HTTP response says: where it points, what it holds, and why it failed.

use std::error::Error as _;
use std::time::{Duration, SystemTime};

use reqwest::Response;
use reqwest::header::{self, AsHeaderName, HeaderMap};
use url::Url;

use super::guard::{PrivateAddress, UnknownHost};
use crate::crawl::source::{Body, Reply, Want, too_large};
use crate::page::address::{self, Resolved};
use crate::page::{self, Format};
use crate::resource::{ErrorKind, Failure, Resource, Validators};

fn text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<String> {
    Some(String::from_utf8_lossy(headers.get(name)?.as_bytes()).trim().to_owned())
}

/// What the status line and headers say of an address.
pub(in crate::crawl) fn resource(url: &Url, status: u16, headers: &HeaderMap) -> Resource {
    let mut resource = Resource {
        status: Some(status),
        content_type: text(headers, header::CONTENT_TYPE).map(|it| page::media_type(&it)),
        bytes: text(headers, header::CONTENT_LENGTH).and_then(|length| length.parse().ok()),
        ..Resource::default()
    };
    if matches!(status, 301 | 302 | 303 | 307 | 308) {
        let location = text(headers, header::LOCATION);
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

/// The format of a response's body, if it has one that can be read.
pub(in crate::crawl) fn format(url: &Url, resource: &Resource) -> Option<Format> {
    let content_type = resource.content_type.as_deref().unwrap_or_default();
    Format::of_response(content_type, url.path()).filter(|_| has_body(resource))
}

fn has_body(resource: &Resource) -> bool {
    matches!(resource.status, Some(200..=203 | 206..=299))
}

/// A body, with what the headers say about it.
pub(in crate::crawl) fn body(bytes: Vec<u8>, headers: &HeaderMap) -> Body {
    Body {
        bytes,
        content_type: text(headers, header::CONTENT_TYPE).unwrap_or_default(),
        validators: Validators {
            etag: text(headers, header::ETAG),
            modified: trusted_date(headers),
        },
        headers: headers.clone(),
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

/// Reads as much of a response as is wanted.
pub(super) async fn read(
    url: &Url,
    mut response: Response,
    want: &Want,
    max_body: u64,
) -> reqwest::Result<Reply> {
    let mut resource = resource(url, response.status().as_u16(), response.headers());
    let (limit, may_cut) = match *want {
        _ if format(url, &resource).is_some_and(|it| want.accepts(it)) => (max_body, false),
        Want::File(limit) if has_body(&resource) => (limit, true),
        _ => return Ok(resource.into()),
    };
    // The client removes this header when it has undone the encoding. Some servers put a charset in it.
    let is_packed = |it: &String| {
        ["gzip", "deflate", "br", "zstd", "compress"]
            .iter()
            .any(|name| it.to_lowercase().contains(name))
    };
    if let Some(encoding) = text(response.headers(), header::CONTENT_ENCODING).filter(is_packed) {
        let cause = format!("its Content-Encoding '{encoding}' cannot be unpacked");
        return Ok(Resource {
            failure: Some(Failure::new(ErrorKind::Encoding, cause)),
            ..resource
        }
        .into());
    }
    let declared = resource.bytes.unwrap_or_default();
    let mut is_over = declared > limit && !may_cut;
    let mut bytes = Vec::with_capacity(declared.min(1 << 20) as usize);
    while !is_over && let Some(chunk) = response.chunk().await? {
        let room = usize::try_from(limit).unwrap_or(usize::MAX) - bytes.len();
        is_over = chunk.len() > room;
        bytes.extend_from_slice(&chunk[..chunk.len().min(room)]);
    }
    if is_over && !may_cut {
        return Ok(Resource { failure: Some(too_large(limit)), ..resource }.into());
    }
    resource.bytes = Some(bytes.len() as u64);
    Ok(Reply { body: Some(body(bytes, response.headers())), ..resource.into() })
}

/// Names a failed request by its innermost cause, which holds no address and no secret.
pub(super) fn failure(error: &reqwest::Error, timeout: Duration) -> Failure {
    if error.is_timeout() {
        let cause = format!("no whole answer within {} s; see --timeout", timeout.as_secs_f64());
        return Failure::new(ErrorKind::Timeout, cause);
    }
    let mut innermost = None;
    let mut next = error.source();
    while let Some(cause) = next {
        // `io::Error::source` skips the error that it wraps.
        let wrapped = cause.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref);
        (innermost, next) = (Some(cause), wrapped.map(|it| it as _).or(cause.source()));
    }
    match innermost {
        None => Failure::new(ErrorKind::Network, "the request could not be sent"),
        Some(cause) if cause.is::<PrivateAddress>() => Failure::new(ErrorKind::Private, cause),
        Some(cause) if cause.is::<UnknownHost>() => Failure::new(ErrorKind::Dns, cause),
        Some(cause) if cause.is::<rustls::Error>() => {
            Failure::new(ErrorKind::Tls, format!("TLS failed: {cause}"))
        }
        Some(cause) if error.is_connect() => {
            Failure::new(ErrorKind::Connect, format!("cannot connect: {cause}"))
        }
        Some(cause) => Failure::new(ErrorKind::Network, cause),
    }
}
