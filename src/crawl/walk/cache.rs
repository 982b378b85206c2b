//! Treats the database as a cache, and decides when a stored response makes a request unnecessary.
//!
//! A resumed crawl reuses the responses that it got before it stopped. With `--recheck-after`, a
//! crawl also reuses recent responses from other hosts. The rest are fetched or revalidated.

use std::time::Duration;

use super::node::ResponseKind;
use crate::resource::Purpose;
use crate::store::Stored;

#[derive(Default)]
pub(super) struct CachePolicy {
    pub(super) current_crawl: i64,
    /// A local source is so cheap to read that a resumed crawl reads it again, and sees any edits.
    pub(super) source_is_local: bool,
    /// A stored document is reused only if it was parsed with options that have this hash.
    pub(super) options_hash: i64,
    pub(super) checks_external_anchors: bool,
    /// A successful response from another host stays fresh for this long, even across crawls.
    pub(super) external_max_age: Option<Duration>,
}

impl CachePolicy {
    /// Returns the stored response, if the current crawl got it and it serves `purpose`.
    pub(super) fn this_crawls_response(
        &self,
        stored: &Stored,
        purpose: Purpose,
    ) -> Option<ResponseKind> {
        let is_from_this_crawl = stored.settled_in == Some(self.current_crawl);
        if self.source_is_local || !is_from_this_crawl || !self.serves(stored, purpose) {
            return None;
        }
        if purpose == Purpose::Status || stored.document.is_none() {
            return Some(ResponseKind::Leaf);
        }
        let version = stored.current(self.options_hash)?;
        Some(ResponseKind::document(purpose, version.fingerprint.likeness))
    }

    /// Returns the stored response of an external address, if it is fresh and serves `purpose`.
    pub(super) fn fresh_external_response(
        &self,
        stored: &Stored,
        purpose: Purpose,
    ) -> Option<ResponseKind> {
        let is_fresh = stored.good_response_age? < self.external_max_age?;
        if !is_fresh || matches!(purpose, Purpose::Page | Purpose::Stylesheet) {
            return None;
        }
        let has_fragment = stored.redirect_fragment.is_some();
        match stored.redirect {
            Some(target) => Some(ResponseKind::Redirect { target, has_fragment }),
            None => self.serves(stored, purpose).then_some(ResponseKind::Leaf),
        }
    }

    /// Any response gives a status. But a crawl that does not check external anchors must replace
    /// a response that was stored with them, or they would stay in the file.
    fn serves(&self, stored: &Stored, purpose: Purpose) -> bool {
        match purpose {
            Purpose::Status => stored.purpose != Purpose::Anchors || self.checks_external_anchors,
            _ => stored.purpose == purpose,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_crawls_response_for_the_same_purpose_is_reused() {
        let cache = CachePolicy { current_crawl: 2, ..CachePolicy::default() };
        let is_reused = |crawl, stored_for, requested_for| {
            let stored = Stored { settled_in: crawl, purpose: stored_for, ..Stored::default() };
            cache.this_crawls_response(&stored, requested_for).is_some()
        };
        assert!(is_reused(Some(2), Purpose::Page, Purpose::Page));
        assert!(is_reused(Some(2), Purpose::Page, Purpose::Status));
        assert!(!is_reused(Some(2), Purpose::Status, Purpose::Page));
        assert!(!is_reused(Some(2), Purpose::Page, Purpose::Stylesheet));
        assert!(!is_reused(Some(1), Purpose::Page, Purpose::Page));
        assert!(!is_reused(None, Purpose::Page, Purpose::Status));
    }
}
