//! When what is stored of an address can stand in for a request.

use super::node::Finding;
use crate::resource::Purpose;
use crate::store::Stored;

/// The rules for reusing stored answers in one run.
pub(super) struct Reuse {
    /// The crawl whose answers need no second request. `None` if asking costs next to nothing.
    pub(super) crawl: Option<i64>,
    /// The hash of the options that documents are parsed with.
    pub(super) options_hash: i64,
}

impl Reuse {
    /// What the stored answer says, if it will do for this purpose.
    pub(super) fn finding(&self, stored: &Stored, purpose: Purpose) -> Option<Finding> {
        self.crawl.filter(|&crawl| stored.settled_in == Some(crawl))?;
        if purpose == Purpose::Status {
            return Some(Finding::Nothing);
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_crawls_answer_to_the_same_question_is_reused() {
        let reuse = Reuse { crawl: Some(2), options_hash: 0 };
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
