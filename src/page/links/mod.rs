//! A document's links, and the kinds that there are.

mod merge;

use compact_str::CompactString;

pub(super) use self::merge::{LinkRules, Resolver};
use super::references::Reference;
use super::{Page, Place};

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

    /// What `LinkDetails` calls it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Link => "link",
            Self::Frame => "frame",
            Self::Refresh => "refresh",
            Self::Image => "image",
            Self::Script => "script",
            Self::Style => "style",
            Self::Media => "media",
            Self::Canonical => "canonical",
            Self::Alternate => "alternate",
            Self::Asset | Self::ImportedStyle => "asset",
        }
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
    /// Normalised as the crawl's addresses are, or as written if it cannot be parsed.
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
    /// Whether one of them names an anchor that has yet to be found.
    pub(crate) wants_anchor: bool,
    /// How many references there are.
    pub(crate) count: u32,
    /// The first of their texts that is not empty.
    pub(crate) text: CompactString,
    /// The text of the first that stands in the main text.
    pub(crate) main_text: Option<CompactString>,
}

/// One reference, as a finding shows it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Mention {
    pub(crate) kind: Kind,
    pub(crate) place: Option<Place>,
    pub(crate) text: String,
    /// The address as written.
    pub(crate) href: String,
    pub(crate) is_in_main_text: bool,
}

impl Link {
    fn new(address: String, parsable: bool, kind: Kind, place: Option<Place>, href: &str) -> Self {
        Self {
            address,
            parsable,
            kind,
            place,
            href: href.to_owned(),
            nofollow: true,
            is_for_sharing: true,
            lacks_alt: false,
            wants_anchor: false,
            count: 0,
            text: CompactString::default(),
            main_text: None,
        }
    }

    fn add(&mut self, reference: &Reference, text: &str) {
        self.nofollow &= reference.nofollow;
        self.is_for_sharing &= reference.is_for_sharing;
        self.lacks_alt |= reference.lacks_alt;
        self.wants_anchor |= !reference.anchor.is_empty();
        self.count += 1;
        if self.text.is_empty() {
            self.text = text.into();
        }
        if reference.is_in_main_text && self.main_text.is_none() {
            self.main_text = Some(text.into());
        }
    }
}

impl Page {
    /// Drops the links that fail the test. Their references then belong to no link.
    pub(super) fn retain_links(&mut self, mut keep: impl FnMut(&Link) -> bool) {
        let (mut positions, mut next) = (Vec::new(), 0..);
        self.links.retain(|link| {
            let is_kept = keep(link);
            positions.push(if is_kept { next.next() } else { None });
            is_kept
        });
        for (reference, ..) in self.references.iter_mut() {
            reference.link = reference.link.and_then(|old| positions[old as usize]);
        }
    }
}
