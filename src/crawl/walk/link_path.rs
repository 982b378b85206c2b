//! Sums up the chain of links and redirects that leads from a seed to an address. The limits and
//! the trap check judge an address by this path.

use super::trap::Ancestry;
use crate::store::Edge;

/// When several paths lead to an address, each field is [merged](Self::merged) separately, so the
/// order in which the paths are found makes no difference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct LinkPath {
    /// Counts the hyperlinks from a seed. It is `None` if no hyperlink leads to the address.
    pub(super) depth: Option<u32>,
    /// Counts the `@import`s from a page. It is `None` unless the address is used as a stylesheet.
    pub(super) imports: Option<u8>,
    /// A document refers to the address other than by a hyperlink, as it does to an image.
    pub(super) is_asset: bool,
    /// It does so to load it, and not just to name it as a canonical link does.
    pub(super) is_loaded: bool,
    /// The last hyperlink, or a redirect after it, names a fragment.
    pub(super) has_fragment: bool,
    /// Counts the redirects since the last link.
    pub(super) redirects: u8,
    pub(super) ancestry: Ancestry,
}

impl LinkPath {
    pub(super) const SEED: Self = Self {
        depth: Some(0),
        imports: None,
        is_asset: false,
        is_loaded: false,
        has_fragment: false,
        redirects: 0,
        ancestry: Ancestry::NONE,
    };

    /// The path to an address of which only the status is wanted.
    pub(super) const CHECKED_SEED: Self = Self { depth: None, is_asset: true, ..Self::SEED };

    pub(super) fn merged(self, other: Self) -> Self {
        Self {
            depth: self.depth.into_iter().chain(other.depth).min(),
            imports: self.imports.into_iter().chain(other.imports).min(),
            is_asset: self.is_asset || other.is_asset,
            is_loaded: self.is_loaded || other.is_loaded,
            has_fragment: self.has_fragment || other.has_fragment,
            redirects: self.redirects.min(other.redirects),
            ancestry: self.ancestry.merged(other.ancestry),
        }
    }

    pub(super) fn after_redirect(self, redirect_has_fragment: bool) -> Self {
        let has_fragment = self.has_fragment || (redirect_has_fragment && self.depth.is_some());
        Self { redirects: self.redirects + 1, has_fragment, ..self }
    }
}

/// The part of a [`LinkPath`] that all the links out of one page or stylesheet share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct OutlinkPath {
    pub(super) depth: Option<u32>,
    pub(super) imports: u8,
    pub(super) ancestry: Ancestry,
}

impl OutlinkPath {
    /// Returns the path to the link's target.
    pub(super) fn along(self, link: Edge) -> LinkPath {
        let is_hyperlink = matches!(link, Edge::Hyperlink(_) | Edge::ToFragment(_));
        LinkPath {
            depth: self.depth.filter(|_| is_hyperlink),
            imports: matches!(link, Edge::Stylesheet(_)).then_some(self.imports),
            is_asset: !is_hyperlink,
            is_loaded: matches!(link, Edge::Asset(_) | Edge::Stylesheet(_)),
            has_fragment: matches!(link, Edge::ToFragment(_)),
            redirects: 0,
            ancestry: self.ancestry,
        }
    }
}
