//! When what is stored of an address can stand in for a request.

use std::time::Duration;

use hashbrown::HashSet;

use super::node::Finding;
use crate::resource::Purpose;
use crate::store::{Stored, UrlId};

/// The rules for reusing stored answers in one run.
#[derive(Default)]
pub(super) struct Reuse {
    /// The crawl whose answers need no second request. `None` if asking costs next to nothing.
    pub(super) crawl: Option<i64>,
    /// The hash of the options that documents are parsed with.
    pub(super) options_hash: i64,
    /// Whether anchors that were read of pages outside the site may stay in the file.
    pub(super) keeps_anchors: bool,
    /// For how long a good answer from another host holds, whichever crawl got it.
    pub(super) recheck_after: Option<Duration>,
    /// The pages whose anchors are from an earlier crawl, until all links to them are known.
    pub(super) with_old_anchors: Vec<UrlId>,
    /// Those of them that lack an anchor which a link wants. They may have it by now.
    pub(super) doubted: HashSet<UrlId>,
}

impl Reuse {
    /// What the stored answer says, if it will do for this purpose.
    pub(super) fn finding(&self, stored: &Stored, purpose: Purpose) -> Option<Finding> {
        self.crawl.filter(|&crawl| stored.settled_in == Some(crawl))?;
        if purpose == Purpose::Status {
            return self.tells_status(stored).then_some(Finding::Nothing);
        }
        if stored.purpose != purpose {
            return None;
        }
        if stored.document.is_none() {
            return Some(Finding::Nothing);
        }
        let version = stored.current(self.options_hash)?;
        Some(Finding::document(purpose, version.fingerprint.likeness))
    }

    /// The same for an address on another host, whose answer may be from an earlier crawl.
    pub(super) fn recent_finding(&self, stored: &Stored, purpose: Purpose) -> Option<Finding> {
        let is_recent = stored.good_answers_age? < self.recheck_after?;
        let finding = match (purpose, stored.redirect) {
            (Purpose::Page | Purpose::Stylesheet, _) => None,
            (_, Some(target)) => {
                Some(Finding::Redirect(target, stored.redirect_fragment.is_some()))
            }
            (Purpose::Status, None) => self.tells_status(stored).then_some(Finding::Nothing),
            (Purpose::Anchors, None) => (stored.purpose == purpose).then_some(Finding::Nothing),
        };
        finding.filter(|_| is_recent)
    }

    fn tells_status(&self, stored: &Stored) -> bool {
        stored.purpose != Purpose::Anchors || self.keeps_anchors
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_crawls_answer_to_the_same_question_is_reused() {
        let reuse = Reuse { crawl: Some(2), ..Reuse::default() };
        let is_reused = |crawl, stored_for, asked_for| {
            let stored = Stored { settled_in: crawl, purpose: stored_for, ..Stored::default() };
            reuse.finding(&stored, asked_for).is_some()
        };
        assert!(is_reused(Some(2), Purpose::Page, Purpose::Page));
        assert!(is_reused(Some(2), Purpose::Page, Purpose::Status));
        assert!(!is_reused(Some(2), Purpose::Status, Purpose::Page));
        assert!(!is_reused(Some(2), Purpose::Page, Purpose::Stylesheet));
        assert!(!is_reused(Some(1), Purpose::Page, Purpose::Page));
        assert!(!is_reused(None, Purpose::Page, Purpose::Status));
    }
}
