//! What a walk knows of one address.

use super::limits::Refusal;
use super::reach::{Onward, Reach};
use crate::crawl::source::Handling;
use crate::resource::{Likeness, Purpose};
use crate::store::UrlId;

/// What an answer means for the walk.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum Finding {
    Page(Likeness),
    Stylesheet(Likeness),
    /// With whether it names a fragment of its own.
    Redirect(UrlId, bool),
    /// An error, or a file without links.
    #[default]
    Nothing,
}

impl Finding {
    /// The page or stylesheet that a request for this purpose found.
    pub(super) fn document(purpose: Purpose, likeness: Likeness) -> Self {
        match purpose {
            Purpose::Page => Self::Page(likeness),
            Purpose::Stylesheet => Self::Stylesheet(likeness),
            Purpose::Status | Purpose::Anchors => Self::Nothing,
        }
    }

    pub(super) fn is_document(self) -> bool {
        matches!(self, Self::Page(_) | Self::Stylesheet(_))
    }
}

/// An address's answers, which hold for the whole run, and the walk's verdict on it.
#[derive(Default, Clone, Copy)]
pub(super) struct Node {
    pub(super) plan: Option<Handling>,
    pub(super) finding: Finding,
    /// By [`Purpose`].
    is_answered: [bool; 4],
    pub(super) is_in_flight: bool,
    pub(super) visit: Visit,
}

/// The verdict on an address. It is dropped when the walk starts over.
#[derive(Default, Clone, Copy)]
pub(super) struct Visit {
    /// The way that it was last visited by.
    pub(super) reach: Option<Reach>,
    pub(super) admission: Admission,
    /// Whether an answer is needed, if only a status.
    pub(super) is_wanted: bool,
    pub(super) as_page: bool,
    pub(super) as_stylesheet: bool,
    pub(super) for_anchors: bool,
    /// What keeps it from being read. A better way to it may lift that, unless it is barred.
    pub(super) refusal: Option<Refusal>,
    pub(super) is_awaited: bool,
    pub(super) role: Role,
}

/// Whether an address may be requested, however near it is.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum Admission {
    #[default]
    Unjudged,
    Admitted,
    Barred,
}

/// What an answered address is to the crawl.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Page,
    Stylesheet,
    /// A document that is left out as a trap.
    Copy,
    #[default]
    Other,
}

impl Visit {
    pub(super) fn barred(reach: Reach, refusal: Option<Refusal>) -> Self {
        Self { reach: Some(reach), admission: Admission::Barred, refusal, ..Self::default() }
    }

    pub(super) fn refusal(&self) -> Option<Refusal> {
        self.refusal.or((self.role == Role::Copy).then_some(Refusal::Copy))
    }
}

impl Node {
    pub(super) fn has_answer(&self) -> bool {
        self.is_answered.contains(&true)
    }

    pub(super) fn take_answer(&mut self, purpose: Purpose, finding: Finding) {
        self.is_answered[purpose as usize] = true;
        (self.finding, self.is_in_flight) = (finding, false);
    }

    pub(super) fn forget_answer(&mut self) {
        (self.is_answered, self.finding) = Default::default();
    }

    /// The request that has yet to be made, if any.
    pub(super) fn missing_answer(&self) -> Option<Purpose> {
        let lacks = |purpose| !self.is_answered[purpose as usize] && !self.finding.is_document();
        if self.visit.as_page && lacks(Purpose::Page) {
            Some(Purpose::Page)
        } else if self.visit.as_stylesheet && lacks(Purpose::Stylesheet) {
            Some(Purpose::Stylesheet)
        } else if self.visit.for_anchors
            && self.finding == Finding::Nothing
            && lacks(Purpose::Anchors)
        {
            Some(Purpose::Anchors)
        } else {
            (!self.has_answer()).then_some(Purpose::Status)
        }
    }

    /// What its links are offered, if it is a document whose links are to be followed.
    pub(super) fn onward(&self, url: &str) -> Option<Onward> {
        let reach = self.visit.reach?;
        let (clicks, imports, likeness) = match self.finding {
            Finding::Page(it) if self.visit.as_page => (Some(reach.clicks? + 1), 0, it),
            Finding::Stylesheet(it) if self.visit.as_stylesheet => {
                (None, reach.imports?.saturating_add(1), it)
            }
            _ => return None,
        };
        Some(Onward { clicks, imports, ancestry: reach.ancestry.through(url, likeness)? })
    }

    /// Its role, given whether [`Self::onward`] lets its links be followed.
    pub(super) fn role(&self, is_followed: bool) -> Role {
        let role = match self.finding {
            Finding::Page(_) if self.visit.as_page => Role::Page,
            Finding::Stylesheet(_) if self.visit.as_stylesheet => Role::Stylesheet,
            _ => return Role::Other,
        };
        if is_followed { role } else { Role::Copy }
    }
}
