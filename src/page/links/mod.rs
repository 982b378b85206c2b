//! A document's links, and the kinds that there are.

mod merge;

use std::borrow::Cow;

use compact_str::CompactString;

pub(super) use self::merge::{LinkRules, Resolver};
use super::{Place, fragment};

/// Room for a usual line of `fragment_places`, so that its pieces need one allocation.
const MENTION_BYTES: usize = 16;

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
    Alternate = 8,
    Asset = 9,
    /// An `@import` or a preloaded stylesheet. Users see it as an asset.
    ImportedStyle = 10,
}

impl Kind {
    /// The kind that is stored under a number.
    pub(crate) fn from_number(number: u8) -> Self {
        use Kind::*;
        let all = [
            Link,
            Frame,
            Refresh,
            Image,
            Script,
            Style,
            Media,
            Canonical,
            Alternate,
            ImportedStyle,
        ];
        all.into_iter().find(|&kind| kind as u8 == number).unwrap_or(Asset)
    }

    /// Whether it takes the reader to another page, and so belongs in `Hyperlinks`.
    pub(crate) fn is_hyperlink(self) -> bool {
        matches!(self, Self::Link | Self::Frame | Self::Refresh)
    }

    pub(crate) fn is_stylesheet(self) -> bool {
        matches!(self, Self::Style | Self::ImportedStyle)
    }
}

/// All of a document's references of one kind to one address.
#[derive(Debug, PartialEq)]
pub(crate) struct Link {
    /// In the crawl's spelling, or as written if it cannot be parsed.
    pub(crate) address: String,
    pub(crate) parsable: bool,
    pub(crate) kind: Kind,
    /// Where the first reference stands.
    pub(crate) place: Option<Place>,
    /// The first reference's address as written.
    pub(crate) href: String,
    /// Whether every one of the references says so.
    pub(crate) nofollow: bool,
    /// Whether every one only names an image for social networks, which the page does not load.
    pub(crate) is_for_sharing: bool,
    /// Whether one of them is an `img` that needs an `alt` attribute and has none.
    pub(crate) lacks_alt: bool,
    /// The distinct link texts in page order, one per line.
    pub(crate) texts: CompactString,
    /// The distinct fragments that need an anchor, one per line.
    pub(crate) fragments: String,
    /// For each of those, a line that [`fragment::read_mention`] reads.
    pub(crate) fragment_places: String,
}

/// One reference, as a finding shows it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Mention {
    pub(crate) place: Option<Place>,
    pub(crate) text: String,
    /// The address as written.
    pub(crate) href: String,
}

impl Link {
    fn new(address: String, parsable: bool, kind: Kind, place: Option<Place>, href: &str) -> Self {
        Self {
            address,
            parsable,
            kind,
            place,
            href: one_line(href).into_owned(),
            nofollow: true,
            is_for_sharing: true,
            lacks_alt: false,
            texts: CompactString::default(),
            fragments: String::new(),
            fragment_places: String::new(),
        }
    }

    fn add_text(&mut self, text: &str) {
        if !self.texts.is_empty() {
            self.texts.push('\n');
        }
        self.texts.push_str(&one_line(text));
    }

    fn add_fragment(&mut self, fragment: &str, place: Option<Place>, text_number: u32, href: &str) {
        if !self.fragments.is_empty() {
            self.fragments.push('\n');
        }
        self.fragments.push_str(&one_line(fragment));
        if !self.fragment_places.is_empty() {
            self.fragment_places.push('\n');
        }
        self.fragment_places.reserve(MENTION_BYTES);
        let after_address = href.strip_prefix(fragment::before(&self.href));
        let is_implied = after_address.and_then(|it| it.strip_prefix('#')) == Some(fragment);
        let href = (!is_implied).then(|| one_line(href));
        fragment::write_mention(&mut self.fragment_places, place, text_number, href.as_deref());
    }
}

/// Browsers drop tabs and line ends from addresses, which leaves the newline free as a separator.
fn one_line(text: &str) -> Cow<'_, str> {
    match memchr::memchr3(b'\t', b'\n', b'\r', text.as_bytes()) {
        Some(_) => text.replace(['\t', '\n', '\r'], "").into(),
        None => text.into(),
    }
}
