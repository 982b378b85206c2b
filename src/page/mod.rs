//! Bytes to a [`Page`]: encoding, links, text, headings and metadata. Nothing here does I/O.
//!
//! One [`reader`] takes in elements and text. [`stream`] feeds it straight from the tokenizer.
//! [`tree`] feeds it from a whole tree, when selectors are given or the markup needs repair.
//! Markdown, PDF and rendered pages come to it as HTML too; see [`origin`].

pub(crate) mod address;
pub(crate) mod content;
mod css;
mod dictionary;
mod element;
mod encoding;
mod error_page;
mod flaw;
mod format;
pub(crate) mod fragment;
mod headers;
mod limits;
mod links;
pub(crate) mod login;
mod markdown;
mod names;
mod origin;
mod passwords;
mod pdf;
mod places;
mod reader;
mod references;
pub(crate) mod route;
mod selectors;
mod stream;
mod syntax;
mod text;
mod tokens;
mod tree;
pub(crate) mod words;

use std::ops::Range;

use encoding_rs::Encoding;
use url::Url;

use self::limits::Budget;
use self::links::Resolver;
use self::origin::Origin;
use self::reader::{Reader, Stop, Unresolved};

pub(crate) use dictionary::{Dictionary, WordCounts};
pub(crate) use flaw::Flaw;
pub use format::DocumentKind;
pub(crate) use format::{Format, is_mdx, media_type};
pub(crate) use headers::Headers;
pub(crate) use limits::TooComplex;
pub(crate) use links::{Kind, Link, Mention};
pub(crate) use names::{NameCache, Namer};
pub(crate) use origin::Rendering;
pub(crate) use passwords::Logins;
pub(crate) use pdf::PdfContents;
pub(crate) use places::{Place, offsets_of};
pub(crate) use reader::is_permalink_mark;
pub(crate) use references::References;
pub(crate) use selectors::Selectors;

/// A meta refresh this quick makes any page a forwarding stub.
const STUB_DELAY_SECONDS: u32 = 5;
/// A page with less text than this is a stub however slow its refresh.
const STUB_TEXT_BYTES: usize = 1000;

/// A document as it was fetched.
pub(crate) struct Document<'a> {
    pub(crate) bytes: &'a [u8],
    /// The address that its links resolve against.
    pub(crate) url: &'a Url,
    pub(crate) content_type: &'a str,
    pub(crate) headers: &'a Headers,
    /// Set if the bytes are the markup that a browser has built.
    pub(crate) rendering: Option<&'a Rendering>,
}

/// Everything that is stored of one page.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Page {
    pub(crate) title: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) lang: Option<String>,
    pub(crate) canonical: Option<String>,
    /// Whether it asks all robots, or crawlite, not to index it.
    pub(crate) noindex: bool,
    /// Whether a search engine would list it under its own address.
    pub(crate) indexable: bool,
    /// Whether it only sends the reader elsewhere, by a meta refresh or a `Refresh` header.
    pub(crate) forwards: bool,
    /// Whether it waits before it forwards. Search engines take that for a temporary redirect.
    pub(crate) forwards_late: bool,
    /// Whether it has scripts, and next to no content without them.
    pub(crate) is_script_shell: bool,
    /// Its first `h1`, wherever that stands. A home page often has its only one in the site's header.
    pub(crate) h1: Option<String>,
    pub(crate) login_signs: login::Signs,
    /// The title and the body, one line per block.
    pub(crate) text: String,
    /// The bytes of `text` that are the page's own content, as opposed to menus and footers.
    pub(crate) main_text: Vec<Range<usize>>,
    /// The headings of the main text.
    pub(crate) sections: Vec<Section>,
    /// The `dt` elements of the main text that have an anchor.
    pub(crate) definitions: Vec<Section>,
    /// The structure of the main text.
    pub(crate) marks: content::Marks,
    /// One for each address and kind.
    pub(crate) links: Vec<Link>,
    /// One for each time that the page writes an address.
    pub(crate) references: References,
    /// What only audits look at: links such as `mailto:` and `file:`, and the `http:` form of an
    /// address that the page has written before.
    pub(crate) noted_links: Vec<Mention>,
    pub(crate) flaws: Vec<Flaw>,
    /// The names a fragment can point at, one per line.
    pub(crate) anchors: String,
    /// What shows it, if that has rules of its own for fragments.
    pub(crate) viewer: Option<fragment::Viewer>,
    /// The rows of `PageMeta`, as names and values.
    pub(crate) meta: Vec<(String, String)>,
    pub(crate) fields: Vec<(String, String)>,
    /// What its scripts threw while a browser loaded it.
    pub(crate) script_errors: Vec<String>,
    /// What its HTML was decoded as.
    pub(crate) encoding: Option<&'static Encoding>,
}

/// A heading or a defined term, where a part of the main text begins.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Section {
    /// 1 to 6 for a heading, and 0 for a term.
    pub(crate) level: u8,
    /// The byte of the page's text at which it begins.
    pub(crate) start: usize,
    /// The fragment that leads there.
    pub(crate) anchor: Option<String>,
    pub(crate) heading: String,
}

impl Page {
    /// Whether [`Dictionary::count`] could fail. Each word takes at least a byte.
    pub(crate) fn may_have_too_many_words(&self) -> bool {
        self.text.len() > limits::MAX_DISTINCT_WORDS
    }

    pub(crate) fn text_hash(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(self.text.as_bytes())
    }

    /// Where it sends the reader, if it only [forwards](Self::forwards).
    pub(crate) fn forward_link(&self) -> Option<&Link> {
        self.links.iter().find(|link| self.forwards && link.kind == Kind::Refresh)
    }

    /// The pieces of its main text.
    pub(crate) fn main_texts(&self) -> impl Iterator<Item = &str> {
        self.main_text.iter().filter_map(|range| self.text.get(range.clone()))
    }
}

impl Document<'_> {
    pub(crate) fn format(&self) -> Option<Format> {
        Format::of_response(&media_type(self.content_type), self.url.path())
    }
}

/// Reads an HTML, XHTML or Markdown document.
pub(crate) fn parse(
    document: &Document<'_>,
    selectors: &Selectors,
    namer: Namer<'_>,
) -> Result<Page, TooComplex> {
    if let Some(rendering) = document.rendering {
        return parse_html(Origin::Browser(rendering), document, selectors, namer);
    }
    if document.format() != Some(Format::Markdown) {
        return parse_html(Origin::Written, document, selectors, namer);
    }
    let certain = encoding::certain(document.bytes, document.content_type, false);
    let (source, _) = encoding::decode(document.bytes, certain);
    // Front matter and MDX are read by lines, which a lone CR may end too.
    let source = if source.contains('\n') { source } else { source.replace('\r', "\n").into() };
    let converted = markdown::convert(&source, is_mdx(document.url.path()));
    parse_converted(Origin::Markdown(&converted), &converted.html, document, selectors, namer)
}

/// Reads a document apart from any crawl. Its links are whole addresses.
pub(crate) fn parse_alone(url: &Url, bytes: &[u8], content_type: &str) -> Option<Page> {
    let document =
        Document { bytes, url, content_type, headers: &Headers::default(), rendering: None };
    let cache = NameCache::default().into();
    parse(&document, &Selectors::default(), Namer::new(&String::from, &cache)).ok()
}

/// Reads a PDF, given what Poppler says is in it.
pub(crate) fn parse_pdf(
    document: &Document<'_>,
    contents: &PdfContents,
    selectors: &Selectors,
    namer: Namer<'_>,
) -> Result<Page, TooComplex> {
    parse_converted(Origin::Pdf, &pdf::convert(contents), document, selectors, namer)
}

fn parse_converted(
    origin: Origin<'_>,
    html: &str,
    document: &Document<'_>,
    selectors: &Selectors,
    namer: Namer<'_>,
) -> Result<Page, TooComplex> {
    let content_type = "text/html; charset=utf-8";
    let document = Document { bytes: html.as_bytes(), content_type, ..*document };
    parse_html(origin, &document, selectors, namer)
}

fn parse_html(
    origin: Origin<'_>,
    document: &Document<'_>,
    selectors: &Selectors,
    namer: Namer<'_>,
) -> Result<Page, TooComplex> {
    let is_xhtml = Format::of_content_type(document.content_type) == Some(Format::Xhtml);
    let feed = if is_xhtml || selectors.need_tree() { Feed::Tree } else { Feed::Stream };
    parse_with(feed, limits::MAX_STEPS, origin, document, selectors, namer)
}

/// Reads a stylesheet, as a page that has nothing but links.
pub(crate) fn parse_stylesheet(
    document: &Document<'_>,
    namer: Namer<'_>,
) -> Result<Page, TooComplex> {
    let encoding = encoding::of_stylesheet(document.bytes, document.content_type);
    let (source, _) = encoding.decode_with_bom_removal(document.bytes);
    let budget = Budget::new(limits::MAX_STEPS);
    let mut references = References::default();
    references.add_css(&source, &source, 0, &budget)?;
    let resolver = Resolver::new(document.url, None, encoding, namer, &budget);
    let links = resolver.merge(&mut references, &source, "", None)?.links;
    Ok(Page { links, references, ..Page::default() })
}

/// The encoding in which a folder's crawl reads a file.
pub(crate) fn encoding_of_file(bytes: &[u8], format: Format) -> &'static Encoding {
    let content_type = format.media_type();
    let declared =
        || parse_alone(&Url::parse(crate::site::UNPUBLISHED).ok()?, bytes, content_type)?.encoding;
    match format {
        Format::Css => encoding::of_stylesheet(bytes, content_type),
        Format::Html | Format::Xhtml => declared().unwrap_or(encoding_rs::UTF_8),
        _ => encoding::decode(bytes, encoding::certain(bytes, content_type, false)).1,
    }
}

/// Where the reader's elements and text come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Feed {
    Stream,
    Tree,
}

/// Starts over if the page names another encoding than was guessed, or turns out to need the tree.
fn parse_with(
    mut feed: Feed,
    max_steps: u64,
    origin: Origin<'_>,
    document: &Document<'_>,
    selectors: &Selectors,
    namer: Namer<'_>,
) -> Result<Page, TooComplex> {
    let is_xhtml = Format::of_content_type(document.content_type) == Some(Format::Xhtml);
    let mut certain = encoding::certain(document.bytes, document.content_type, is_xhtml);
    loop {
        let (source, encoding) = encoding::decode(document.bytes, certain);
        let budget = Budget::new(max_steps);
        let guessed = certain.is_none().then_some(encoding);
        let reader = || {
            let mut reader = Reader::new(&source, guessed, origin.slugs(), &budget);
            if matches!(origin, Origin::Markdown(_) | Origin::Pdf) {
                reader.trust_markup();
            }
            if selectors.skips_structure {
                reader.skip_structure();
            }
            reader
        };
        let reading = match feed {
            Feed::Stream => stream::read(&source, reader()),
            Feed::Tree => tree::read(&source, is_xhtml, selectors, &budget, reader),
        };
        match reading {
            Ok(mut reading) => {
                origin.complete(&mut reading, document.url, &budget)?;
                return assemble(reading, origin, document, &source, encoding, namer, &budget);
            }
            Err(Stop::TooComplex(limit)) => return Err(limit),
            Err(Stop::OtherEncoding(declared)) => certain = Some(declared),
            Err(Stop::NeedsTree) => feed = Feed::Tree,
        }
    }
}

/// Resolves the addresses that were read, and adds what the response headers say.
fn assemble(
    reading: Unresolved,
    origin: Origin<'_>,
    document: &Document<'_>,
    source: &str,
    encoding: &'static Encoding,
    namer: Namer<'_>,
    budget: &Budget,
) -> Result<Page, TooComplex> {
    let Unresolved { mut page, mut references, mut head } = reading;
    let headers = document.headers;
    headers.add_to(&mut references, &mut head, budget)?;
    page.fields.extend_from_slice(&headers.fields);

    let resolver = Resolver::new(document.url, head.base.as_deref(), encoding, namer, budget)
        .with_rules(origin.link_rules());
    let merged =
        resolver.merge(&mut references, origin.source(source), &page.anchors, page.viewer)?;
    (page.links, page.noted_links, page.references) = (merged.links, merged.noted, references);
    head.flaws.extend(merged.flaws);
    page.flaws = flaw::locate(head.flaws, origin.source(source), budget)?;
    if head.robots.nofollow {
        page.links.iter_mut().for_each(|link| link.nofollow = true);
    }
    for &row in &head.hreflang_rows {
        let address = &mut head.meta[row].1;
        *address = resolver.address(address)?.unwrap_or_else(|| address.clone());
    }

    let own = namer.name(document.url.clone());
    let first = |kind| page.links.iter().find(|link| link.kind == kind).map(|link| &link.address);
    let is_stub = head.refresh_delay.is_some_and(|delay| delay <= STUB_DELAY_SECONDS)
        || page.text.len() < STUB_TEXT_BYTES;
    page.forwards = is_stub && first(Kind::Refresh).is_some_and(|target| *target != own);
    page.forwards_late = page.forwards && head.refresh_delay != Some(0);
    page.canonical = first(Kind::Canonical).cloned();
    let names_another = page.canonical.as_ref().is_some_and(|canonical| *canonical != own);
    page.indexable = !(head.robots.unlisted || names_another || page.forwards);
    page.is_script_shell &= !page.forwards;
    (page.noindex, page.meta) = (head.robots.noindex, head.meta);
    (page.title, page.description, page.lang) = (head.title, head.description, head.lang);
    page.encoding = Some(encoding);
    error_page::drop_links_to_itself(&mut page, &own);
    Ok(page)
}

#[cfg(test)]
mod tests;
