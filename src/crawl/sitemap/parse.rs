//! Reads the addresses in one sitemap: XML, an index, RSS, Atom or plain text, packed or not.

use std::io::{self, ErrorKind};

use quick_xml::events::{BytesStart, Event};
use url::Url;

use crate::page::address::{self, Resolved};
use crate::site::Address;
use crate::unpack;

/// The sitemap protocol's own limit on one file, unpacked.
pub(super) const MAX_BYTES: u64 = 50 << 20;
const MAX_DEPTH: usize = 64;

/// What an address in a sitemap stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Entry {
    Page,
    Sitemap,
    /// A translation of the page before it.
    Translation,
}

/// Why a file was not read to its end, as the end of a sentence that begins with its address.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("is not a sitemap")]
    NotASitemap,
    #[error("cannot be unpacked: {0}")]
    Packing(io::Error),
    #[error("is larger than the {} MiB that a sitemap may have", MAX_BYTES >> 20)]
    TooLarge,
    #[error("is not well-formed XML: {0}")]
    Malformed(quick_xml::Error),
    #[error("nests its elements too deeply")]
    TooDeep,
    #[error("is cut short")]
    CutShort,
}

/// The kinds of XML sitemap.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    UrlSet,
    Index,
    Rss,
    Atom,
}

/// Calls `found` with each address. Those before a fault are still given.
pub(super) fn parse(
    bytes: Vec<u8>,
    base: &Url,
    mut found: impl FnMut(Entry, Url),
) -> Result<(), Fault> {
    let mut emit = |entry, location: &str| match address::resolve(base, location) {
        Resolved::Web(url) if !location.trim().is_empty() => found(entry, url),
        _ => {}
    };
    let bytes = match unpack::whole(bytes, MAX_BYTES) {
        Ok(bytes) if bytes.len() as u64 <= MAX_BYTES => bytes,
        Err(error) if error.kind() != ErrorKind::FileTooLarge => return Err(Fault::Packing(error)),
        _ => return Err(Fault::TooLarge),
    };
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let text = text.trim_start();
    if text.starts_with('<') {
        return parse_xml(text, emit);
    }
    let lines = text.split(['\n', '\r']).map(str::trim);
    let mut lines = lines.filter(|line| Address::of(line).is_web()).peekable();
    lines.peek().ok_or(Fault::NotASitemap)?;
    lines.for_each(|line| emit(Entry::Page, line));
    Ok(())
}

fn parse_xml(text: &str, mut emit: impl FnMut(Entry, &str)) -> Result<(), Fault> {
    let mut reader = quick_xml::Reader::from_str(text);
    // Many generators forget to escape the `&` in a query string.
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().expand_empty_elements = true;
    let dialect = read_root(&mut reader)?;
    let entry = if dialect == Dialect::Index { Entry::Sitemap } else { Entry::Page };
    // For each open element, whether it is one of the file's entries.
    let mut open = vec![false];
    let mut location: Option<String> = None;
    // They may stand before the entry's own address.
    let mut translations = Vec::new();
    while let Some(&is_in_entry) = open.last() {
        match (reader.read_event().map_err(Fault::Malformed)?, &mut location) {
            (Event::Start(_), _) if open.len() >= MAX_DEPTH => return Err(Fault::TooDeep),
            (Event::Start(tag), _) => {
                // Only an entry's own child counts, unlike the `image:loc` or the feed's `link`.
                match (dialect, tag.local_name().as_ref()) {
                    _ if !is_in_entry => {}
                    (Dialect::UrlSet | Dialect::Index, "loc") | (Dialect::Rss, "link") => {
                        location = Some(String::new());
                    }
                    (Dialect::Atom, "link") => location = atom_link(&tag),
                    (Dialect::UrlSet, "link") if attribute(&tag, "hreflang").is_some() => {
                        translations.extend(attribute(&tag, "href"));
                    }
                    _ => {}
                }
                open.push(match dialect {
                    Dialect::UrlSet | Dialect::Index => open.len() == 1,
                    Dialect::Rss | Dialect::Atom => {
                        matches!(tag.local_name().as_ref(), "item" | "entry")
                    }
                });
            }
            (Event::End(_), _) => {
                open.pop();
                location.take().inspect(|location| emit(entry, location));
                if is_in_entry {
                    translations.drain(..).for_each(|address| emit(Entry::Translation, &address));
                }
            }
            (Event::Text(text), Some(location)) => location.push_str(&text),
            (Event::CData(text), Some(location)) => location.push_str(&text),
            (Event::GeneralRef(name), Some(location)) => {
                location.push_str(&unescape(&format!("&{};", &*name)));
            }
            (Event::Eof, _) => return Err(Fault::CutShort),
            _ => {}
        }
    }
    Ok(())
}

/// Reads through the start tag of the root element.
fn read_root(reader: &mut quick_xml::Reader<&[u8]>) -> Result<Dialect, Fault> {
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                return match tag.local_name().as_ref() {
                    "urlset" => Ok(Dialect::UrlSet),
                    "sitemapindex" => Ok(Dialect::Index),
                    "rss" | "RDF" => Ok(Dialect::Rss),
                    "feed" => Ok(Dialect::Atom),
                    _ => Err(Fault::NotASitemap),
                };
            }
            Ok(Event::Eof) | Err(_) => return Err(Fault::NotASitemap),
            Ok(_) => {}
        }
    }
}

/// The address of an Atom link, if it leads to the entry's page rather than to comments or media.
fn atom_link(tag: &BytesStart<'_>) -> Option<String> {
    attribute(tag, "href").filter(|_| attribute(tag, "rel").is_none_or(|rel| rel == "alternate"))
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(unescape(&tag.try_get_attribute(name).ok()??.value))
}

/// What is no entity stays as it is written.
fn unescape(written: &str) -> String {
    quick_xml::escape::unescape(written).unwrap_or(written.into()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feed_gives_the_pages_of_its_entries_and_no_other_link() {
        let rss = "<rss><channel><link>/home</link><image><link>/logo</link></image>\
                   <item><atom:link href='/self'/><link><![CDATA[/a?x=1&y=2]]></link></item>\
                   <item><link> /b </link><comments>/talk</comments></item></channel></rss>";
        let rdf = "<rdf:RDF><channel><link>/home</link></channel>\
                   <item><link>/a?x=1&amp;y=2</link></item><item><link>/b</link></item></rdf:RDF>";
        let atom = "<feed><link href='/home'/><entry><link href='/a?x=1&amp;y=2'/></entry>\
                    <entry><link rel='replies' href='/talk'/><link rel='alternate' href='/b'></link>\
                    <source><link href='/elsewhere'/></source></entry></feed>";
        for feed in [rss, rdf, atom] {
            let mut found = Vec::new();
            let base = "http://h/".parse().unwrap();
            parse(feed.into(), &base, |entry, url| found.push(format!("{entry:?} {url}"))).unwrap();
            assert_eq!(found, ["Page http://h/a?x=1&y=2", "Page http://h/b"], "{feed}");
        }
    }
}
