//! Works out what one record means for the crawl. Archivers store a capture as a `response`, a
//! `revisit`, a `resource` or a `conversion` record, and all four become a [`CaptureRecord`] here.

use std::io::{self, BufRead};

use memchr::memmem;
use percent_encoding::{CONTROLS, percent_encode};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::capture::{PayloadKind, Quality};
use super::head::Head;
use super::payload;
use crate::crawl::CrawlOptions;
use crate::crawl::http::coding::BodyError;
use crate::crawl::http::response;
use crate::page::Format;
use crate::resource::Resource;
use crate::site::urls;

/// This is one byte over the sitemap protocol's size limit, so that the sitemap reader can tell
/// when a file passes that limit.
const MAX_SITEMAP_BYTES: u64 = (50 << 20) + 1;

pub(super) enum ParsedRecord {
    Capture(Box<CaptureRecord>),
    /// A request with a method such as POST. Its response is not what a link would lead to.
    NonGetRequest(ExchangeIds),
    /// The record with which an archiver begins an archive.
    Warcinfo,
    /// A `response` record whose block is not an HTTP response.
    NotHttp,
    Ignored,
}

/// A record that says how an address responded.
pub(super) struct CaptureRecord {
    /// The target URI, after [`normalise`].
    pub(super) address: String,
    pub(super) date: WarcDate,
    pub(super) exchange_ids: ExchangeIds,
    pub(super) origin: PayloadOrigin,
    /// This is `None` for a revisit that has no HTTP head, or only that of a 304.
    pub(super) response: Option<ArchivedResponse>,
}

/// A [`Capture`](super::capture::Capture) whose bytes are still in memory.
pub(super) struct ArchivedResponse {
    pub(super) kind: PayloadKind,
    pub(super) quality: Quality,
    pub(super) head: Vec<u8>,
    pub(super) payload: Option<Result<Vec<u8>, BodyError>>,
}

/// Says which record has a capture's payload.
pub(super) enum PayloadOrigin {
    /// The record is an original, and revisits may refer to it by these keys.
    ThisRecord(RecordKeys),
    /// The record is a revisit, and its original has one of these keys.
    OtherRecord(RecordKeys),
}

/// The hash of a value by which one record refers to another. Only hashes are kept, to save memory.
pub(super) type RecordKey = u64;

/// The three ways in which a revisit can identify its original.
pub(super) struct RecordKeys {
    pub(super) record_id: Option<RecordKey>,
    pub(super) uri_and_date: Option<RecordKey>,
    pub(super) payload_digest: Option<RecordKey>,
}

impl RecordKeys {
    /// Yields the keys that are present, the most specific first.
    pub(super) fn iter(&self) -> impl Iterator<Item = RecordKey> + use<> {
        [self.record_id, self.uri_and_date, self.payload_digest].into_iter().flatten()
    }
}

/// The ids that pair a request with its response. Either record may name the other in
/// `WARC-Concurrent-To`, so two records belong together if they have any of these ids in common.
#[derive(Clone, Copy)]
pub(super) struct ExchangeIds {
    record_id: Option<RecordKey>,
    concurrent_to: Option<RecordKey>,
}

impl ExchangeIds {
    pub(super) fn iter(self) -> impl Iterator<Item = RecordKey> {
        [self.record_id, self.concurrent_to].into_iter().flatten()
    }
}

/// A `WARC-Date`, as a number that sorts in order of time. The default sorts before every date.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct WarcDate(u128);

impl WarcDate {
    /// WARC dates are in UTC, with any precision from a year to a nanosecond. So it is enough to
    /// take their digits and pad those with zeros.
    fn parse(text: &str) -> Self {
        let digits = text.chars().filter_map(|c| c.to_digit(10)).chain(std::iter::repeat(0));
        let padded = digits.take("YYYYMMDDhhmmss123456789".len());
        Self(padded.fold(0, |number, digit| number * 10 + u128::from(digit)))
    }
}

/// The types of record that can hold a capture.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CaptureType {
    Response,
    /// The archiver fetched an address and did not store the payload, because it had it already.
    Revisit,
    /// A `resource` record, or a `conversion` to HTML. Its block is a payload with no HTTP head.
    Resource,
}

/// Returns an address as the crawl's `Url` columns have it.
pub(super) fn normalise(url: Url, options: &CrawlOptions) -> String {
    urls::strip_params(url, &options.strip_param).into()
}

/// Reads as much of a record's block as is needed. `warc_head` is the record's own header.
pub(super) fn parse_record(
    warc_head: &Head,
    block: &mut dyn BufRead,
    options: &CrawlOptions,
) -> io::Result<ParsedRecord> {
    let warc_type = warc_head.get("warc-type").unwrap_or_default().to_ascii_lowercase();
    if warc_type == "warcinfo" {
        return Ok(ParsedRecord::Warcinfo);
    }
    let Some(url) = web_url(warc_head, "warc-target-uri") else { return Ok(ParsedRecord::Ignored) };
    let exchange_ids = ExchangeIds {
        record_id: hash_field(warc_head, "warc-record-id"),
        concurrent_to: hash_field(warc_head, "warc-concurrent-to"),
    };
    let content_type = warc_head.get("content-type").unwrap_or_default();
    let is_html = Format::of_content_type(content_type).is_some_and(Format::is_html);
    let capture_type = match warc_type.as_str() {
        "response" => CaptureType::Response,
        "revisit" => CaptureType::Revisit,
        "resource" => CaptureType::Resource,
        "conversion" if is_html => CaptureType::Resource,
        "request" if !is_get_request(block)? => {
            return Ok(ParsedRecord::NonGetRequest(exchange_ids));
        }
        _ => return Ok(ParsedRecord::Ignored),
    };

    let http_head = match capture_type {
        CaptureType::Response | CaptureType::Revisit => read_final_head(block)?,
        CaptureType::Resource => {
            Head::parse(format!("HTTP/1.1 200\nContent-Type: {content_type}").into())
        }
    };
    let response = match http_head.status().filter(|_| !http_head.is_oversized()) {
        None | Some(304) if capture_type == CaptureType::Revisit => None,
        None => return Ok(ParsedRecord::NotHttp),
        // "Partial Content" and "Not Modified" mean nothing without the archiver's earlier copy.
        Some(206 | 304) => return Ok(ParsedRecord::Ignored),
        Some(status) => {
            let reader = ResponseReader { warc_head, capture_type, url: &url, options };
            let Some(response) = reader.read(status, http_head, block)? else {
                return Ok(ParsedRecord::Ignored);
            };
            Some(response)
        }
    };
    Ok(ParsedRecord::Capture(Box::new(CaptureRecord {
        date: warc_head.get("warc-date").map(WarcDate::parse).unwrap_or_default(),
        exchange_ids,
        origin: payload_origin(warc_head, capture_type, &url),
        response,
        address: normalise(url, options),
    })))
}

fn payload_origin(warc_head: &Head, capture_type: CaptureType, url: &Url) -> PayloadOrigin {
    let keys = |id_field: &str, uri: &Url, date_field: &str| RecordKeys {
        record_id: hash_field(warc_head, id_field),
        uri_and_date: warc_head
            .get(date_field)
            .map(|date| xxh3_64(format!("{uri} {}", WarcDate::parse(date).0).as_bytes())),
        payload_digest: hash_field(warc_head, "warc-payload-digest"),
    };
    if capture_type == CaptureType::Revisit {
        let original_url = web_url(warc_head, "warc-refers-to-target-uri");
        let original_url = original_url.as_ref().unwrap_or(url);
        PayloadOrigin::OtherRecord(keys("warc-refers-to", original_url, "warc-refers-to-date"))
    } else {
        PayloadOrigin::ThisRecord(keys("warc-record-id", url, "warc-date"))
    }
}

/// Classifies the HTTP response in one record, and reads its payload if the crawl may need it.
struct ResponseReader<'a> {
    warc_head: &'a Head,
    capture_type: CaptureType,
    url: &'a Url,
    options: &'a CrawlOptions,
}

impl ResponseReader<'_> {
    /// Returns `None` for a response that says nothing about its address.
    fn read(
        &self,
        status: u16,
        http_head: Head,
        block: &mut dyn BufRead,
    ) -> io::Result<Option<ArchivedResponse>> {
        let Self { url, options, .. } = *self;
        let resource = response::resource(url, status, &http_head.fields);
        let mut quality = Quality::Complete;
        if let Some(target) = resource.redirect.as_deref().and_then(|to| Url::parse(to).ok()) {
            if target == *url {
                quality = Quality::LastResort;
            } else if normalise(target, options) == normalise(url.clone(), options) {
                // The redirect only adds or drops a tracking parameter, which the crawl strips.
                return Ok(None);
            }
        }

        // The head gives a first guess at the kind, which decides whether the payload is read.
        let mut kind = self.payload_kind(&resource, &[]);
        if self.capture_type == CaptureType::Revisit
            && response::is_untyped(&resource)
            && Format::of_file_name(url.path()).is_none()
        {
            kind = PayloadKind::Unknown;
        }
        let may_be_page_or_stylesheet =
            kind.is_page_or_stylesheet() || response::is_untyped(&resource);
        let has_sitemap_path = url.path().to_ascii_lowercase().contains("sitemap");
        let is_xml =
            matches!(resource.content_type.as_deref(), Some("text/xml" | "application/xml"));
        let may_be_sitemap = status == 200 && !options.no_sitemaps && (has_sitemap_path || is_xml);

        let mut kept_payload = None;
        if self.capture_type != CaptureType::Revisit
            && (may_be_page_or_stylesheet || may_be_sitemap)
        {
            let limit =
                if may_be_page_or_stylesheet { options.max_body } else { MAX_SITEMAP_BYTES };
            let payload = payload::read(&http_head, block, limit, self.is_marked_truncated())?;
            if payload.is_partial && payload.bytes.as_ref().is_ok_and(Vec::is_empty) {
                // This is the response to a HEAD request, or the connection broke at once.
                return Ok(None);
            }
            let is_undecodable =
                payload.bytes.as_ref().is_err_and(|error| *error != BodyError::TooLarge);
            if payload.is_partial || is_undecodable {
                quality = quality.min(Quality::Partial);
            }
            if let Ok(bytes) = &payload.bytes {
                kind = self.payload_kind(&resource, bytes);
                let is_sitemap = may_be_sitemap && (has_sitemap_path || has_sitemap_root(bytes));
                if is_sitemap && !kind.is_page_or_stylesheet() {
                    kind = PayloadKind::Sitemap;
                }
            }
            if kind.is_page_or_stylesheet() || kind == PayloadKind::Sitemap {
                kept_payload = Some(payload.bytes);
            }
        }
        if kind != PayloadKind::Page
            && (self.capture_type == CaptureType::Resource || resource.fails_for_now())
        {
            quality = Quality::LastResort;
        }
        Ok(Some(ArchivedResponse { kind, quality, head: http_head.bytes, payload: kept_payload }))
    }

    /// A segmented record counts as truncated, because its later segments are not read.
    fn is_marked_truncated(&self) -> bool {
        ["warc-truncated", "warc-segment-number"]
            .iter()
            .any(|field| self.warc_head.get(field).is_some())
    }

    /// Tells every kind apart but sitemaps. `payload` is empty if it has not been read.
    fn payload_kind(&self, resource: &Resource, payload: &[u8]) -> PayloadKind {
        let content_type = resource.content_type.as_deref().unwrap_or_default();
        // Next.js and Turbo use the last two types in responses to their own scripts.
        let has_data_type = ["json", "javascript", "x-component", "turbo-stream.html"]
            .iter()
            .any(|ending| content_type.ends_with(ending));
        match response::format(self.url, resource, payload) {
            Some(Format::Css) => PayloadKind::Stylesheet,
            Some(format) if format.is_page(&self.options.read) => PayloadKind::Page,
            _ if has_data_type || resource.status == Some(204) => PayloadKind::ScriptData,
            _ => PayloadKind::Other,
        }
    }
}

fn hash_field(warc_head: &Head, field: &str) -> Option<RecordKey> {
    warc_head.get(field).map(|value| xxh3_64(value.as_bytes()))
}

/// Parses a field as an HTTP or HTTPS address.
fn web_url(warc_head: &Head, field: &str) -> Option<Url> {
    // Some archivers copy an address's bytes as they were sent, and those need not be UTF-8.
    let escaped = percent_encode(warc_head.get_bytes(field)?, CONTROLS).to_string();
    urls::web(&escaped).map(urls::bare)
}

/// A `request` record with an empty block is assumed to be a GET.
fn is_get_request(block: &mut dyn BufRead) -> io::Result<bool> {
    let request = Head::read(block)?.bytes;
    Ok(request.is_empty() || request.starts_with(b"GET "))
}

/// Skips any interim responses, such as `103 Early Hints`, and returns the head that follows them.
fn read_final_head(block: &mut dyn BufRead) -> io::Result<Head> {
    loop {
        let head = Head::read(&mut *block)?;
        if !matches!(head.status(), Some(100..200)) {
            return Ok(head);
        }
    }
}

fn has_sitemap_root(xml: &[u8]) -> bool {
    let start = &xml[..xml.len().min(2048)];
    ["<urlset", "<sitemapindex"].iter().any(|root| memmem::find(start, root.as_bytes()).is_some())
}
