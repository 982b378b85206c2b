//! How an address is reached from the start pages.

use super::copies::Ancestry;
use crate::store::Edge;

/// The best of all known ways to an address. Each field is the best on its own account, so the
/// order in which the ways are found makes no difference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Reach {
    /// The fewest clicks from a start page, if a hyperlink leads here.
    pub(super) clicks: Option<u32>,
    /// The fewest `@import`s from a page, if it is loaded as a stylesheet.
    pub(super) imports: Option<u8>,
    /// Whether something refers to it other than by a hyperlink, as to an image or a script.
    pub(super) is_asset: bool,
    /// Whether a hyperlink, or a redirect on its way, names a fragment there.
    pub(super) has_fragment: bool,
    /// Redirects since the last link.
    pub(super) redirects: u8,
    pub(super) ancestry: Ancestry,
}

impl Reach {
    pub(super) const START: Self = Self {
        clicks: Some(0),
        imports: None,
        is_asset: false,
        has_fragment: false,
        redirects: 0,
        ancestry: Ancestry::NONE,
    };

    pub(super) fn merged(self, other: Self) -> Self {
        Self {
            clicks: self.clicks.into_iter().chain(other.clicks).min(),
            imports: self.imports.into_iter().chain(other.imports).min(),
            is_asset: self.is_asset || other.is_asset,
            has_fragment: self.has_fragment || other.has_fragment,
            redirects: self.redirects.min(other.redirects),
            ancestry: self.ancestry.merged(other.ancestry),
        }
    }

    pub(super) fn after_redirect(self, names_fragment: bool) -> Self {
        let has_fragment = self.has_fragment || (names_fragment && self.clicks.is_some());
        Self { redirects: self.redirects + 1, has_fragment, ..self }
    }
}

/// What a page or a stylesheet hands on to the addresses that it names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Onward {
    pub(super) clicks: Option<u32>,
    pub(super) imports: u8,
    pub(super) ancestry: Ancestry,
}

impl Onward {
    /// The way to the other end of a link.
    pub(super) fn along(self, edge: Edge) -> Reach {
        let is_hyperlink = matches!(edge, Edge::Hyperlink(_) | Edge::ToFragment(_));
        Reach {
            clicks: self.clicks.filter(|_| is_hyperlink),
            imports: matches!(edge, Edge::Stylesheet(_)).then_some(self.imports),
            is_asset: !is_hyperlink,
            has_fragment: matches!(edge, Edge::ToFragment(_)),
            redirects: 0,
            ancestry: self.ancestry,
        }
    }
}
