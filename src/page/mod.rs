//! Bytes to a [`Page`]: encoding, links, text and words. Nothing here does I/O.

pub(crate) mod address;
mod attributes;
mod dom;
mod encoding;
mod format;
pub(crate) mod fragment;
mod limits;
mod links;
mod selectors;
mod text;
mod tokens;
mod walk;
pub(crate) mod words;

use std::time::Duration;

use url::Url;

pub(crate) use attributes::lists;
pub(crate) use format::{Format, media_type};
pub(crate) use limits::Refusal;
pub(crate) use links::{Kind, Link};
pub(crate) use selectors::Selectors;

/// An HTML document as it was fetched.
pub(crate) struct Document<'a> {
    pub(crate) bytes: &'a [u8],
    /// The address that its links resolve against.
    pub(crate) url: &'a Url,
    pub(crate) content_type: &'a str,
}

/// Everything that is stored of one document.
#[derive(Debug, Default)]
pub(crate) struct Page {
    pub(crate) title: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) lang: Option<String>,
    pub(crate) canonical: Option<String>,
    pub(crate) noindex: bool,
    /// Whether a meta refresh sends the reader elsewhere.
    pub(crate) forwards: bool,
    pub(crate) text: String,
    pub(crate) words: words::Counts,
    pub(crate) links: Vec<Link>,
    /// The names a fragment can point at, one per line.
    pub(crate) anchors: String,
    pub(crate) fields: Vec<(String, String)>,
}

/// Reads a document. `name` spells an absolute address the way the crawl's `Url` columns do.
pub(crate) fn parse(
    document: &Document<'_>,
    selectors: &Selectors,
    name: &dyn Fn(Url) -> String,
) -> Result<Page, Refusal> {
    parse_within(limits::MAX_TIME, document, selectors, name)
}

fn parse_within(
    time: Duration,
    document: &Document<'_>,
    selectors: &Selectors,
    name: &dyn Fn(Url) -> String,
) -> Result<Page, Refusal> {
    let budget = limits::Budget::start(time);
    let (html, encoding) = dom::build(document, !selectors.is_empty(), &budget)?;
    let found = walk::walk(&html, selectors, &budget)?;
    let base = address::Base::new(document.url, found.base, encoding);
    let own = name(document.url.clone());

    let mut page = found.page;
    page.links = links::merge(found.references, &base, name, &budget)?;
    page.anchors = found.anchors.join("\n");
    links::trim_links_to_self(&mut page.links, &own, &found.anchors);
    let canonical = page.links.iter().find(|link| link.kind == Kind::Canonical);
    page.canonical = canonical.map(|link| link.address.clone());
    page.words = words::count(&page.text)?;
    page.fields = selectors.fields(&html, &budget)?;
    Ok(page)
}

#[cfg(test)]
mod tests;
