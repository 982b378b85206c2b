//! Reads as much of a live response's body as is wanted.

use reqwest::header::{CONTENT_ENCODING, CONTENT_LENGTH, TRANSFER_ENCODING};
use reqwest::{Response, Version};
use url::Url;

use super::coding::{BodyError, Codings, packed_room};
use super::{failure, response};
use crate::crawl::CrawlOptions;
use crate::crawl::source::{Reply, Want, too_large};
use crate::resource::{ErrorKind, Failure, Resource};

/// Enough of a body to tell what it is.
pub(super) const SNIFFED_BYTES: u64 = 1024;

pub(super) async fn read(
    url: &Url,
    mut response: Response,
    want: &Want,
    options: &CrawlOptions,
) -> Result<Reply, Failure> {
    let mut resource = response::resource(url, response.status().as_u16(), response.headers());
    if resource.status == Some(304) {
        return Ok(Reply { not_modified: Some(response.headers().clone()), ..resource.into() });
    }
    let codings = Codings::of(response.headers());
    if !codings.is_empty() {
        // `Bytes` is the size after unpacking.
        resource.bytes = None;
    }
    let explain = |error| failure::explain(&error, options.timeout);
    let mut bytes = Vec::new();
    let (limit, format) = match *want {
        Want::File(limit) if response::has_body(&resource) => (limit, None),
        Want::File(_) | Want::Status | Want::AssetStatus => return Ok(resource.into()),
        Want::ForBrowser(_) => (options.max_body, None),
        _ => {
            let mut start = Vec::new();
            if response::is_untyped(&resource) {
                // Some codings give nothing before a whole block has come.
                let enough = if codings.is_empty() { SNIFFED_BYTES } else { SNIFFED_BYTES << 8 };
                fill(&mut response, &mut bytes, enough).await.map_err(explain)?;
                start = codings.unpack(bytes.clone(), SNIFFED_BYTES, true).unwrap_or_default();
            }
            match response::format(url, &resource, &start)
                .filter(|it| want.accepts(*it, &options.read))
            {
                Some(format) => (options.max_body, Some(format)),
                None => return Ok(resource.into()),
            }
        }
    };
    // A document is read whole or not at all. A file is cut off at its limit.
    let is_document = !matches!(want, Want::File(_));
    let refuse = |failure, resource| Ok(Resource { failure: Some(failure), ..resource }.into());
    if is_document && resource.bytes > Some(limit) {
        return refuse(too_large(limit), resource);
    }

    let room = if codings.is_empty() { limit.saturating_add(1) } else { packed_room(limit) };
    bytes.reserve(resource.bytes.unwrap_or_default().min(1 << 20) as usize);
    fill(&mut response, &mut bytes, room).await.map_err(explain)?;
    let is_cut = bytes.len() as u64 >= room;
    let mut bytes = match codings.unpack(bytes, limit, is_cut) {
        Ok(bytes) if !is_document || (!is_cut && bytes.len() as u64 <= limit) => bytes,
        Ok(_) | Err(BodyError::TooLarge) => return refuse(too_large(limit), resource),
        Err(error) => {
            let encoding = response::text(response.headers(), CONTENT_ENCODING).unwrap_or_default();
            let cause = format!("its Content-Encoding '{encoding}' cannot be unpacked");
            // A browser fails on a damaged body too, and the next try may bring a sound one.
            let is_damaged = error == BodyError::Garbled;
            let kind = if is_damaged { ErrorKind::Network } else { ErrorKind::Encoding };
            return refuse(Failure::new(kind, cause), resource);
        }
    };
    bytes.truncate(usize::try_from(limit).unwrap_or(usize::MAX));
    resource.bytes = Some(bytes.len() as u64);
    let body = response::body(bytes, response.headers(), format);
    Ok(Reply { body: Some(body), ..resource.into() })
}

/// Reads on until there are `enough` bytes or the body ends.
async fn fill(response: &mut Response, bytes: &mut Vec<u8>, enough: u64) -> reqwest::Result<()> {
    while (bytes.len() as u64) < enough {
        match response.chunk().await {
            Ok(Some(chunk)) => bytes.extend_from_slice(&chunk),
            Ok(None) => break,
            // Many servers close a TLS connection without saying so first, and browsers let them.
            Err(error) if ends_at_close(response) && failure::is_end_of_stream(&error) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Whether only the closing of the connection marks the end of the body.
fn ends_at_close(response: &Response) -> bool {
    let has_length =
        [CONTENT_LENGTH, TRANSFER_ENCODING].iter().any(|it| response.headers().contains_key(it));
    response.version() <= Version::HTTP_11 && !has_length
}
