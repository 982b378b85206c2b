//! What one record says about an address, whichever way its archiver chose to say it.

use std::io::{self, BufRead};

use memchr::memmem;
use percent_encoding::{CONTROLS, percent_encode};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::head::Head;
use super::payload;
use crate::crawl::CrawlOptions;
use crate::crawl::http::coding::BodyError;
use crate::crawl::http::response;
use crate::page::Format;
use crate::resource::Resource;
use crate::site::urls;

/// The sitemap protocol's limit on one file, and a byte to tell that it was passed.
const MAX_SITEMAP_BYTES: u64 = (50 << 20) + 1;

/// The hash of something that records name each other by: an id, a digest, an address and a date.
pub(super) type Key = u64;

pub(super) enum Record {
    Answer(Box<Answer>),
    /// The ids of a request other than GET and of its answer, which is not what a link leads to.
    OtherMethod([Option<Key>; 2]),
    /// The `warcinfo` record that an archiver begins a file with.
    Beginning,
    /// A response that is not HTTP.
    Unreadable,
    Other,
}

/// How far a capture can be trusted. The latest wins only among equals.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Worth {
    /// A failure that may pass, a redirect to itself, or a file made from the page.
    Doubtful,
    Partial,
    Whole,
}

/// What an answer holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Page,
    Stylesheet,
    Sitemap,
    /// What a script asks for, such as JSON.
    Data,
    Other,
}

impl Holds {
    pub(super) fn is_document(self) -> bool {
        matches!(self, Self::Page | Self::Stylesheet)
    }
}

/// What a record says that an address answered.
pub(super) struct Answer {
    pub(super) name: String,
    pub(super) date: u128,
    pub(super) worth: Worth,
    pub(super) holds: Holds,
    /// The HTTP head. A revisit need not have one.
    pub(super) head: Option<Vec<u8>>,
    pub(super) body: Option<Result<Vec<u8>, BodyError>>,
    /// Its own id, and that of its request.
    pub(super) ids: [Option<Key>; 2],
    /// What a revisit can know it by or, if it is one, what it knows its original by. Best first.
    pub(super) keys: [Option<Key>; 3],
    pub(super) is_revisit: bool,
}

/// An address as the crawl's `Url` columns spell it.
pub(super) fn name(url: Url, options: &CrawlOptions) -> String {
    urls::strip_params(url, &options.strip_param).into()
}

pub(super) fn read(
    record: &Head,
    block: &mut dyn BufRead,
    options: &CrawlOptions,
) -> io::Result<Record> {
    let kind = record.get("warc-type").unwrap_or_default().to_ascii_lowercase();
    if kind == "warcinfo" {
        return Ok(Record::Beginning);
    }
    let Some(url) = target(record, "warc-target-uri") else { return Ok(Record::Other) };
    let name = name(url.clone(), options);
    let key = |field| record.get(field).map(|value| xxh3_64(value.as_bytes()));
    let ids = [key("warc-record-id"), key("warc-concurrent-to")];
    let content_type = record.get("content-type").unwrap_or_default();
    let is_revisit = kind == "revisit";
    let is_converted_page = Format::of_content_type(content_type).is_some_and(Format::is_html);
    let is_file = kind == "resource" || (kind == "conversion" && is_converted_page);

    let head = match kind.as_str() {
        "request" => {
            let line = Head::read(block)?.bytes;
            let is_get = line.is_empty() || line.starts_with(b"GET ");
            return Ok(if is_get { Record::Other } else { Record::OtherMethod(ids) });
        }
        "response" | "revisit" => final_head(block)?,
        _ if is_file => Head::parse(format!("HTTP/1.1 200\nContent-Type: {content_type}").into()),
        _ => return Ok(Record::Other),
    };
    let (id, uri, date_field) = match is_revisit {
        true => ("warc-refers-to", "warc-refers-to-target-uri", "warc-refers-to-date"),
        false => ("warc-record-id", "warc-target-uri", "warc-date"),
    };
    let when = record.get(date_field).map(|text| {
        let url = target(record, uri).unwrap_or_else(|| url.clone());
        xxh3_64(format!("{url} {}", date(text)).as_bytes())
    });
    let mut answer = Answer {
        name,
        date: record.get("warc-date").map_or(0, date),
        worth: Worth::Whole,
        holds: Holds::Other,
        head: None,
        body: None,
        ids,
        keys: [key(id), when, key("warc-payload-digest")],
        is_revisit,
    };
    let status = match head.status().filter(|_| !head.is_endless()) {
        None | Some(304) if is_revisit => return Ok(Record::Answer(Box::new(answer))),
        None => return Ok(Record::Unreadable),
        // These answer a question about a copy that the archiver already had.
        Some(206 | 304) => return Ok(Record::Other),
        Some(status) => status,
    };

    let resource = response::resource(&url, status, &head.fields);
    let leads_to = resource.redirect.as_deref().and_then(|to| Url::parse(to).ok());
    if let Some(to) = leads_to.filter(|to| self::name(to.clone(), options) == answer.name) {
        if to != url {
            // It only drops a tracking parameter, which the crawl does too.
            return Ok(Record::Other);
        }
        answer.worth = Worth::Doubtful;
    }
    answer.holds = holds(&url, &resource, &[], options);
    let is_named_sitemap = url.path().to_ascii_lowercase().contains("sitemap");
    let is_xml = matches!(resource.content_type.as_deref(), Some("text/xml" | "application/xml"));
    let may_be_sitemap = status == 200 && !options.no_sitemaps && (is_named_sitemap || is_xml);

    let may_be_document = answer.holds.is_document() || response::is_untyped(&resource);
    if !is_revisit && (may_be_document || may_be_sitemap) {
        let is_truncated = record.get("warc-truncated").or(record.get("warc-segment-number"));
        let limit = if may_be_document { options.max_body } else { MAX_SITEMAP_BYTES };
        let payload = payload::read(&head, block, limit, is_truncated.is_some())?;
        if payload.is_partial && payload.bytes.as_ref().is_ok_and(Vec::is_empty) {
            // The answer to HEAD, or a connection that broke at once.
            return Ok(Record::Other);
        }
        let is_garbled = payload.bytes.as_ref().is_err_and(|it| *it != BodyError::TooLarge);
        if payload.is_partial || is_garbled {
            answer.worth = answer.worth.min(Worth::Partial);
        }
        if let Ok(bytes) = &payload.bytes {
            answer.holds = holds(&url, &resource, bytes, options);
            let is_sitemap = may_be_sitemap && (is_named_sitemap || is_sitemap(bytes));
            if is_sitemap && !answer.holds.is_document() {
                answer.holds = Holds::Sitemap;
            }
        }
        let is_needed = answer.holds.is_document() || answer.holds == Holds::Sitemap;
        answer.body = is_needed.then_some(payload.bytes);
    }
    if answer.holds != Holds::Page && (is_file || resource.fails_for_now()) {
        answer.worth = Worth::Doubtful;
    }
    answer.head = Some(head.bytes);
    Ok(Record::Answer(Box::new(answer)))
}

/// What a response holds, sitemaps aside. `start` is as much of its body as is known.
fn holds(url: &Url, resource: &Resource, start: &[u8], options: &CrawlOptions) -> Holds {
    let content_type = resource.content_type.as_deref().unwrap_or_default();
    // The last two are what Next.js and Turbo answer their own scripts with.
    let is_data = ["json", "javascript", "x-component", "turbo-stream.html"]
        .iter()
        .any(|ending| content_type.ends_with(ending));
    match response::format(url, resource, start) {
        Some(Format::Css) => Holds::Stylesheet,
        Some(format) if format.is_page(&options.read) => Holds::Page,
        _ if is_data || resource.status == Some(204) => Holds::Data,
        _ => Holds::Other,
    }
}

fn target(record: &Head, field: &str) -> Option<Url> {
    // Some archivers copy an address as it crossed the wire, in whatever encoding.
    let escaped = percent_encode(record.get_bytes(field)?, CONTROLS).to_string();
    urls::web(&escaped).map(urls::bare)
}

/// The head after any interim ones, such as `103 Early Hints`.
fn final_head(block: &mut dyn BufRead) -> io::Result<Head> {
    loop {
        let head = Head::read(&mut *block)?;
        if !matches!(head.status(), Some(100..200)) {
            return Ok(head);
        }
    }
}

/// A number that sorts as dates do. They are in UTC, to any precision from a year to a nanosecond.
fn date(text: &str) -> u128 {
    let digits = text.chars().filter_map(|c| c.to_digit(10)).chain(std::iter::repeat(0));
    digits.take("YYYYMMDDhhmmss123456789".len()).fold(0, |sum, it| sum * 10 + u128::from(it))
}

fn is_sitemap(xml: &[u8]) -> bool {
    let start = &xml[..xml.len().min(2048)];
    ["<urlset", "<sitemapindex"].iter().any(|root| memmem::find(start, root.as_bytes()).is_some())
}
