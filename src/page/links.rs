//! Merges a page's references into one link for each address and kind.

use hashbrown::{HashMap, HashSet};
use url::Url;

use super::address::{self, Base, Resolved};
use super::fragment;
use super::limits::{Budget, Refusal};

/// How a page refers to an address. The numbers are stored, and named by the `LinkDetails` view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Link = 0,
    Frame = 1,
    Refresh = 2,
    Image = 3,
    Script = 4,
    Style = 5,
    Media = 6,
    Canonical = 7,
}

impl Kind {
    /// Whether it takes the reader to another page, and so belongs in `Hyperlinks`.
    pub(crate) fn is_hyperlink(self) -> bool {
        matches!(self, Self::Link | Self::Frame | Self::Refresh)
    }
}

/// One address as one element writes it.
pub(super) struct Reference<'a> {
    pub(super) href: &'a str,
    pub(super) kind: Kind,
    pub(super) text: String,
    pub(super) nofollow: bool,
}

/// All of a page's references of one kind to one address.
#[derive(Debug)]
pub(crate) struct Link {
    /// In the crawl's spelling, or as written if it cannot be parsed.
    pub(crate) address: String,
    pub(crate) parsable: bool,
    pub(crate) kind: Kind,
    /// Whether every one of the references says so.
    pub(crate) nofollow: bool,
    /// The distinct link texts in page order, one per line.
    pub(crate) texts: String,
    /// The distinct fragments that need an anchor, one per line.
    pub(crate) fragments: String,
}

pub(super) fn merge(
    references: Vec<Reference<'_>>,
    base: &Base,
    name: &dyn Fn(Url) -> String,
    budget: &Budget,
) -> Result<Vec<Link>, Refusal> {
    let mut links: Vec<Link> = Vec::new();
    // Pages repeat addresses, with and without fragments, and resolving is the costly step.
    let mut by_href = HashMap::with_capacity(references.len() / 2);
    let mut by_address = HashMap::with_capacity(references.len() / 2);
    let mut texts = HashSet::with_capacity(references.len());
    let mut fragments = HashSet::new();

    for reference in &references {
        let (kind, written) = (reference.kind, address::trim(reference.href));
        budget.spend(written.len())?;
        // The `#` stays, since a space before it is part of the address.
        let (href, fragment) =
            written.split_at(written.find('#').map_or(written.len(), |at| at + 1));
        let index = *by_href.entry((href, kind)).or_insert_with(|| {
            let (address, parsable) = match base.resolve(href) {
                Resolved::Web(url) => (name(url), true),
                Resolved::Unparsable => (written.to_owned(), false),
                Resolved::OtherScheme => return Ok(None),
            };
            budget.spend(address.len())?;
            Ok(Some(*by_address.entry((address.clone(), kind)).or_insert_with(|| {
                let (texts, fragments) = Default::default();
                links.push(Link { address, parsable, kind, nofollow: true, texts, fragments });
                links.len() - 1
            })))
        });
        let Some(index) = index? else { continue };

        let link = &mut links[index];
        link.nofollow &= reference.nofollow;
        if !reference.text.is_empty() && texts.insert((index, &*reference.text)) {
            push_line(&mut link.texts, &reference.text);
        }
        if let Some(fragment) = fragment::wanted(fragment)
            && kind.is_hyperlink()
            && fragments.insert((index, fragment))
        {
            push_line(&mut link.fragments, fragment);
        }
    }
    Ok(links)
}

/// Keeps of a page's links to itself only what can matter later: the first text and the
/// fragments that point at nothing.
pub(super) fn trim_links_to_self(links: &mut [Link], own: &str, anchors: &[&str]) {
    for link in links.iter_mut().filter(|link| link.address == own) {
        let anchors: HashSet<&str> = anchors.iter().copied().collect();
        let broken = link.fragments.lines().filter(|it| !fragment::is_among(it, &anchors));
        link.fragments = broken.collect::<Vec<_>>().join("\n");
        link.texts.truncate(link.texts.find('\n').unwrap_or(link.texts.len()));
    }
}

/// Browsers drop tabs and line ends from addresses, which leaves the newline free as a separator.
fn push_line(lines: &mut String, line: &str) {
    if !lines.is_empty() {
        lines.push('\n');
    }
    if memchr::memchr3(b'\t', b'\n', b'\r', line.as_bytes()).is_some() {
        lines.extend(line.split(['\t', '\n', '\r']));
    } else {
        lines.push_str(line);
    }
}
