//! The addresses of a document as they are written, one for each time they occur.

use std::borrow::Cow;
use std::ops::Range;

use super::limits::{Budget, TooComplex};
use super::{Kind, Place, address, css};

/// What each reference counts for beyond its own bytes, towards the limit on extracted data.
const BYTES_PER_REFERENCE: usize = 16;

/// One address as one element, CSS rule or header writes it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Reference {
    pub(crate) kind: Kind,
    /// Where it stands in the source. `None` for a header.
    pub(super) offset: Option<usize>,
    pub(super) nofollow: bool,
    /// Whether it resolves against the document's own address even if there is a `<base>`.
    pub(super) ignores_base: bool,
    /// Whether it names an image for social networks, as `og:image` does.
    pub(crate) is_for_sharing: bool,
    /// Whether it is an `img` that needs an `alt` attribute and has none.
    pub(crate) lacks_alt: bool,
    pub(crate) is_in_main_text: bool,
    /// Whether it is a request that a browser was seen to make, which the markup may explain.
    pub(super) is_observed: bool,
    /// Its line and column. This and the next two are filled in when it is resolved.
    pub(crate) place: Option<Place>,
    /// Its position among the document's links. `None` if it has another scheme than the web's.
    pub(crate) link: Option<u32>,
    /// The bytes of its address that name an anchor which has yet to be found. Empty if none do.
    pub(super) anchor: Range<u32>,
    href: Range<u32>,
    text: Range<u32>,
}

impl Reference {
    pub(super) fn new(kind: Kind, offset: Option<usize>) -> Self {
        Self {
            kind,
            offset,
            nofollow: false,
            ignores_base: offset.is_none(),
            is_for_sharing: false,
            lacks_alt: false,
            is_in_main_text: false,
            is_observed: false,
            place: None,
            link: None,
            anchor: 0..0,
            href: 0..0,
            text: 0..0,
        }
    }

    /// The name of the anchor that has yet to be found, given its address as written.
    pub(crate) fn anchor_in<'a>(&self, href: &'a str) -> Option<&'a str> {
        Some(part(href, &self.anchor)).filter(|anchor| !anchor.is_empty())
    }
}

/// A document's references in order. Their addresses and texts share one string.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct References {
    list: Vec<Reference>,
    strings: String,
}

impl References {
    /// Returns the reference's number, or `None` if it names nothing to load.
    pub(super) fn add(
        &mut self,
        href: &str,
        reference: Reference,
        budget: &Budget,
    ) -> Result<Option<usize>, TooComplex> {
        let href = address::trim(href);
        // An inline image can be megabytes long, and is no link.
        if href.starts_with("data:") || (href.is_empty() && reference.kind != Kind::Link) {
            return Ok(None);
        }
        budget.extract(href.len() + BYTES_PER_REFERENCE)?;
        let href = self.keep(&one_line(href));
        self.list.push(Reference { href, ..reference });
        Ok(Some(self.list.len() - 1))
    }

    /// Adds the addresses of some CSS, which is written in `source` from byte `start` on.
    pub(super) fn add_css(
        &mut self,
        css: &str,
        source: &str,
        start: usize,
        budget: &Budget,
    ) -> Result<(), TooComplex> {
        // Line ends and character references make the CSS shorter than its source. Each address
        // begins with `name(` or `@`, so the two are lined up by counting those marks.
        let marks = |text| memchr::memchr2_iter(b'(', b'@', text);
        let written = source.as_bytes().get(start..).unwrap_or_default();
        let mut pairs = marks(css.as_bytes()).zip(marks(written)).peekable();
        for found in css::addresses(css) {
            while pairs.next_if(|&(in_css, _)| in_css < found.offset).is_some() {}
            let shift =
                pairs.peek().map_or(0, |&(in_css, in_source)| in_source.saturating_sub(in_css));
            let offset = start + found.offset + shift;
            self.add(&found.href, Reference::new(found.kind, Some(offset)), budget)?;
        }
        Ok(())
    }

    pub(super) fn set_text(&mut self, number: usize, text: &str) {
        self.list[number].text = self.keep(text);
    }

    /// Puts each reference where it stands in another text, such as the Markdown behind the HTML.
    pub(super) fn move_offsets(&mut self, to: impl Fn(usize) -> usize) {
        self.list.iter_mut().for_each(|reference| reference.offset = reference.offset.map(&to));
    }

    /// Notes that these references stand in the main text, as far as a reader sees them there.
    pub(super) fn mark_main_text(&mut self, numbers: Range<usize>) {
        for reference in &mut self.list[numbers] {
            reference.is_in_main_text = !reference.is_for_sharing
                && matches!(reference.kind, Kind::Link | Kind::Frame | Kind::Image | Kind::Media);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    pub(super) fn get_mut(&mut self, number: usize) -> Option<&mut Reference> {
        self.list.get_mut(number)
    }

    /// Each reference, with its address as written and its text.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (&Reference, &str, &str)> {
        self.list
            .iter()
            .map(|it| (it, part(&self.strings, &it.href), part(&self.strings, &it.text)))
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (&mut Reference, &str, &str)> {
        self.list.iter_mut().map(|reference| {
            let href = part(&self.strings, &reference.href);
            let text = part(&self.strings, &reference.text);
            (reference, href, text)
        })
    }

    /// Lets `mask` overwrite secrets. It gets each address that has an `@`, and must not change any length.
    pub(super) fn mask_hrefs(&mut self, mut mask: impl FnMut(&mut String)) {
        for Reference { href, .. } in &self.list {
            let written = part(&self.strings, href);
            if written.contains('@') {
                let mut masked = written.to_owned();
                mask(&mut masked);
                self.strings.replace_range(href.start as usize..href.end as usize, &masked);
            }
        }
    }

    /// All addresses and texts as one string, whose lengths must not change either.
    pub(super) fn strings_mut(&mut self) -> &mut String {
        &mut self.strings
    }

    fn keep(&mut self, text: &str) -> Range<u32> {
        self.strings.push_str(text);
        (self.strings.len() - text.len()) as u32..self.strings.len() as u32
    }
}

#[inline]
fn part<'a>(strings: &'a str, range: &Range<u32>) -> &'a str {
    &strings[range.start as usize..range.end as usize]
}

/// Browsers drop tabs and line ends from addresses, which leaves them free as separators.
fn one_line(text: &str) -> Cow<'_, str> {
    match memchr::memchr3(b'\t', b'\n', b'\r', text.as_bytes()) {
        Some(_) => text.replace(['\t', '\n', '\r'], "").into(),
        None => text.into(),
    }
}
