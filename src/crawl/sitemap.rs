//! Reads sitemaps and sitemap indexes: XML or plain text, gzipped or not.

use std::collections::VecDeque;
use std::io::Read;

use flate2::read::MultiGzDecoder;
use hashbrown::HashSet;
use quick_xml::events::Event;
use url::Url;

use super::filter::Filter;
use super::source::{Plan, Source, Want};
use crate::page::address::{self, Resolved};

/// The sitemap protocol's own limit on one file, unpacked.
const MAX_BYTES: u64 = 50 << 20;
const MAX_FILES: usize = 1000;
const MAX_ENTRIES: usize = 2_000_000;
/// Indexes may not nest at all by the protocol, but real ones do.
const MAX_NESTING: u8 = 3;
const NOT_A_SITEMAP: &str = "is not a sitemap";

/// What a site's sitemaps say.
#[derive(Default)]
pub(super) struct Sitemaps {
    /// The listed addresses that are in scope.
    pub(super) entries: Vec<String>,
    /// A sitemap, and what is wrong with it.
    pub(super) errors: Vec<(String, String)>,
    /// Whether one could not be fetched for now, so that what it listed before should stay.
    pub(super) fails_for_now: bool,
}

/// A sitemap to read. A guessed one may be absent without that being a fault.
pub(super) struct Location {
    pub(super) name: String,
    pub(super) is_guess: bool,
}

pub(super) async fn read(
    source: &dyn Source,
    filter: &Filter,
    locations: Vec<Location>,
) -> Sitemaps {
    let mut sitemaps = Sitemaps::default();
    let mut queue: VecDeque<_> = locations.into_iter().map(|location| (location, 0)).collect();
    let mut seen = HashSet::new();
    while let Some((location, nesting)) = queue.pop_front() {
        if filter.excluded(&location.name).is_some() || !seen.insert(location.name.clone()) {
            continue;
        }
        if seen.len() > MAX_FILES || sitemaps.entries.len() >= MAX_ENTRIES {
            let limits = format!("{MAX_FILES} sitemaps or {MAX_ENTRIES} addresses");
            sitemaps.errors.push((
                location.name,
                format!("it and later sitemaps are past the limit of {limits}"),
            ));
            break;
        }
        let result = match sitemaps.read_one(source, &location).await {
            Ok(Next::Redirect(name)) => {
                queue.push_front((Location { name, ..location }, nesting));
                continue;
            }
            Ok(Next::Listed(more)) if more.is_empty() => Ok(()),
            Ok(_) if nesting >= MAX_NESTING => {
                Err(format!("nests sitemaps more than {MAX_NESTING} deep"))
            }
            Ok(Next::Listed(more)) => {
                queue.extend(
                    more.into_iter()
                        .take((MAX_FILES + 1).saturating_sub(queue.len()))
                        .map(|it| (it, nesting + 1)),
                );
                Ok(())
            }
            Err(error) => Err(error),
        };
        sitemaps.errors.extend(result.err().map(|error| (location.name, error)));
    }
    sitemaps
}

/// The sitemaps that one leads to.
enum Next {
    Redirect(String),
    Listed(Vec<Location>),
}

impl Sitemaps {
    /// Adds one file's entries.
    async fn read_one(&mut self, source: &dyn Source, location: &Location) -> Result<Next, String> {
        let Location { ref name, is_guess } = *location;
        let absent = |error| if is_guess { Ok(Next::Listed(Vec::new())) } else { Err(error) };
        let Some(url) = source.url(name).filter(|_| source.plan(name) != Plan::Ignore) else {
            return absent("is on another host; add --check-external to read it".to_owned());
        };
        let reply = source.fetch(name, Want::File(MAX_BYTES + 1)).await;
        if let Some(name) = reply.resource.redirect {
            return Ok(Next::Redirect(name));
        }
        let Some(body) = reply.body else {
            let (error, fails_for_now) =
                (reply.resource.describe(), reply.resource.fails_for_now());
            self.fails_for_now |= fails_for_now;
            return if fails_for_now { Err(error) } else { absent(error) };
        };

        let (mut more, mut foreign, mut listed) = (Vec::new(), 0, 0);
        let result = parse(&unpack(body.bytes)?, &url, |entry, is_sitemap| {
            let name = source.name(entry);
            listed += 1;
            match source.plan(&name) {
                _ if is_sitemap && more.len() <= MAX_FILES => {
                    more.push(Location { name, is_guess: false })
                }
                _ if is_sitemap => {}
                Plan::Read if self.entries.len() < MAX_ENTRIES => self.entries.push(name),
                Plan::Ignore => foreign += 1,
                _ => {}
            }
        });
        match result {
            Err(error) if error == NOT_A_SITEMAP => return absent(error),
            Err(error) => self.errors.push((name.clone(), error)),
            Ok(()) if foreign > 0 => {
                self.errors.push((
                    name.clone(),
                    format!("{foreign} of its {listed} addresses are on another site"),
                ));
            }
            Ok(()) => {}
        }
        Ok(Next::Listed(more))
    }
}

/// Servers label gzipped sitemaps in every way, so the leading bytes decide.
fn unpack(mut bytes: Vec<u8>) -> Result<String, String> {
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let packed = std::mem::take(&mut bytes);
        let unpacked = MultiGzDecoder::new(&*packed).take(MAX_BYTES + 1).read_to_end(&mut bytes);
        unpacked.map_err(|error| format!("cannot be unpacked: {error}"))?;
    }
    if bytes.len() as u64 > MAX_BYTES {
        return Err(format!("is larger than the {} MiB that a sitemap may have", MAX_BYTES >> 20));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Calls `found` with each address, and whether it is another sitemap's.
fn parse(text: &str, base: &Url, mut found: impl FnMut(Url, bool)) -> Result<(), String> {
    let mut emit = |location: &str, is_sitemap| match address::resolve(base, location) {
        Resolved::Web(url) if !location.trim().is_empty() => found(url, is_sitemap),
        _ => {}
    };
    let text = text.trim_start();
    if text.starts_with('<') {
        return parse_xml(text, emit);
    }
    let mut lines = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| address::is_absolute(line))
        .peekable();
    lines.peek().ok_or(NOT_A_SITEMAP)?;
    lines.for_each(|line| emit(line, false));
    Ok(())
}

fn parse_xml(text: &str, mut emit: impl FnMut(&str, bool)) -> Result<(), String> {
    let mut reader = quick_xml::Reader::from_str(text);
    // Many generators forget to escape the `&` in a query string.
    reader.config_mut().allow_dangling_amp = true;
    let (mut depth, mut is_index) = (0_usize, false);
    let mut location: Option<String> = None;
    loop {
        let event = reader.read_event().map_err(|error| match depth {
            0 => NOT_A_SITEMAP.to_owned(),
            _ => format!("is not well-formed XML: {error}"),
        })?;
        match (event, &mut location) {
            (Event::Start(tag), _) => {
                depth += 1;
                // The depth tells a page's `loc` from the `image:loc` inside its entry.
                match (depth, tag.local_name().as_ref()) {
                    (1, "urlset") => {}
                    (1, "sitemapindex") => is_index = true,
                    (1, _) => return Err(NOT_A_SITEMAP.to_owned()),
                    (3, "loc") => location = Some(String::new()),
                    (64, _) => return Err("nests its elements too deeply".to_owned()),
                    _ => {}
                }
            }
            (Event::End(_), _) => {
                depth = depth.saturating_sub(1);
                location.take().inspect(|location| emit(location, is_index));
            }
            (Event::Text(text), Some(location)) => location.push_str(&text),
            (Event::CData(text), Some(location)) => location.push_str(&text),
            (Event::GeneralRef(name), Some(location)) => {
                let written = format!("&{};", &*name);
                location.push_str(
                    &quick_xml::escape::unescape(&written).unwrap_or(written.as_str().into()),
                );
            }
            (Event::Eof, _) if depth > 0 => return Err("is cut short".to_owned()),
            (Event::Eof, _) => return Ok(()),
            _ => {}
        }
    }
}
