//! The scheduler's state for one address. What the address responded is kept apart from what was
//! decided about it, so that the scheduler can decide again without repeating a request.

use super::limits::SkipReason;
use super::link_path::{LinkPath, OutlinkPath};
use crate::crawl::source::Handling;
use crate::resource::{Likeness, Purpose};
use crate::store::UrlId;

/// As much of a response as the walk needs in order to go on.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum ResponseKind {
    Page(Likeness),
    Stylesheet(Likeness),
    Redirect {
        target: UrlId,
        has_fragment: bool,
    },
    /// The response leads nowhere. It is an error, or its links were not read.
    #[default]
    Leaf,
}

impl ResponseKind {
    /// Returns the kind of a document that was requested for `purpose`.
    pub(super) fn document(purpose: Purpose, likeness: Likeness) -> Self {
        match purpose {
            Purpose::Page => Self::Page(likeness),
            Purpose::Stylesheet => Self::Stylesheet(likeness),
            Purpose::Status | Purpose::Anchors => Self::Leaf,
        }
    }

    pub(super) fn is_document(self) -> bool {
        matches!(self, Self::Page(_) | Self::Stylesheet(_))
    }
}

#[derive(Default, Clone, Copy)]
pub(super) struct Node {
    /// The source is consulted on the first visit, and its choice is remembered here.
    pub(super) handling: Option<Handling>,
    /// This is the latest response, or a leaf if there has been none.
    pub(super) response: ResponseKind,
    /// The index is a [`Purpose`], because an address may be requested once for each.
    has_response_for: [bool; 4],
    pub(super) is_in_flight: bool,
    pub(super) visit: Visit,
}

/// What the scheduler has decided about an address. A rewalk resets it.
#[derive(Default, Clone, Copy)]
pub(super) struct Visit {
    /// This is the path of the latest visit, or `None` if the walk has not reached the address.
    pub(super) path: Option<LinkPath>,
    pub(super) admission: Admission,
    /// The crawl needs at least the address's status. The next three fields say what else.
    pub(super) needs_response: bool,
    pub(super) needs_page: bool,
    pub(super) needs_stylesheet: bool,
    pub(super) needs_anchors: bool,
    /// A better path to the address may clear this, unless the address is rejected.
    pub(super) skipped: Option<SkipReason>,
    /// The address is counted in the scheduler's `awaited_count`.
    pub(super) is_awaited: bool,
    pub(super) role: Role,
}

/// The result of the checks that do not depend on the path to an address, and so are made once.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum Admission {
    #[default]
    Undecided,
    Admitted,
    Rejected,
}

/// What the finished crawl keeps an address as.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Page,
    Stylesheet,
    /// The document is left out, because it is part of a crawler [trap](super::trap).
    Trap,
    #[default]
    Other,
}

impl Visit {
    pub(super) fn rejected(path: LinkPath, skipped: Option<SkipReason>) -> Self {
        Self { path: Some(path), admission: Admission::Rejected, skipped, ..Self::default() }
    }

    /// Returns why the address was skipped, whether before its request or afterwards as a trap.
    pub(super) fn skip_reason(&self) -> Option<SkipReason> {
        self.skipped.or((self.role == Role::Trap).then_some(SkipReason::Trap))
    }
}

impl Node {
    pub(super) fn has_response(&self) -> bool {
        self.has_response_for.contains(&true)
    }

    pub(super) fn set_response(&mut self, purpose: Purpose, response: ResponseKind) {
        self.has_response_for[purpose as usize] = true;
        (self.response, self.is_in_flight) = (response, false);
    }

    pub(super) fn forget_responses(&mut self) {
        (self.has_response_for, self.response) = Default::default();
    }

    /// Returns the purpose of the next request that the address needs, if it needs one.
    pub(super) fn next_request(&self) -> Option<Purpose> {
        let lacks =
            |purpose| !self.has_response_for[purpose as usize] && !self.response.is_document();
        let is_leaf = self.response == ResponseKind::Leaf;
        if self.visit.needs_page && lacks(Purpose::Page) {
            Some(Purpose::Page)
        } else if self.visit.needs_stylesheet && lacks(Purpose::Stylesheet) {
            Some(Purpose::Stylesheet)
        } else if self.visit.needs_anchors && is_leaf && lacks(Purpose::Anchors) {
            Some(Purpose::Anchors)
        } else {
            (!self.has_response()).then_some(Purpose::Status)
        }
    }

    /// Returns the path that the document's links continue, if they are to be followed.
    pub(super) fn outlink_path(&self, url: &str) -> Option<OutlinkPath> {
        let path = self.visit.path?;
        let (depth, imports, likeness) = match self.response {
            ResponseKind::Page(likeness) if self.visit.needs_page => {
                (Some(path.depth? + 1), 0, likeness)
            }
            ResponseKind::Stylesheet(likeness) if self.visit.needs_stylesheet => {
                (None, path.imports?.saturating_add(1), likeness)
            }
            _ => return None,
        };
        Some(OutlinkPath { depth, imports, ancestry: path.ancestry.through(url, likeness)? })
    }

    /// A needed document is a trap if [`Self::outlink_path`] gave no path for its links.
    pub(super) fn role(&self, has_outlink_path: bool) -> Role {
        let role = match self.response {
            ResponseKind::Page(_) if self.visit.needs_page => Role::Page,
            ResponseKind::Stylesheet(_) if self.visit.needs_stylesheet => Role::Stylesheet,
            _ => return Role::Other,
        };
        if has_outlink_path { role } else { Role::Trap }
    }
}
