//! The addresses of a document as they are written, one for each time they occur.

use std::ops::Range;

use super::limits::{Budget, TooComplex};
use super::{Kind, address, css};

/// What each reference counts for beyond its own bytes, towards the limit on extracted data.
const BYTES_PER_REFERENCE: usize = 16;

/// One address as one element, CSS rule or header writes it.
pub(super) struct Reference {
    pub(super) kind: Kind,
    /// Where it stands in the source. `None` for a header.
    pub(super) offset: Option<usize>,
    pub(super) nofollow: bool,
    /// Whether it resolves against the document's own address even if there is a `<base>`.
    pub(super) ignores_base: bool,
    /// Whether it names an image for social networks, as `og:image` does.
    pub(super) is_for_sharing: bool,
    /// Whether it is an `img` that needs an `alt` attribute and has none.
    pub(super) lacks_alt: bool,
    href: Range<usize>,
    text: Range<usize>,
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
            href: 0..0,
            text: 0..0,
        }
    }
}

/// A document's references in order. Their addresses and texts share one string.
#[derive(Default)]
pub(super) struct References {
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
        let href = self.keep(href);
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

    /// Each reference, with its address as written and its text.
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (&Reference, &str, &str)> {
        let part = |range: &Range<usize>| &self.strings[range.clone()];
        self.list.iter().map(move |it| (it, part(&it.href), part(&it.text)))
    }

    fn keep(&mut self, text: &str) -> Range<usize> {
        self.strings.push_str(text);
        self.strings.len() - text.len()..self.strings.len()
    }
}
