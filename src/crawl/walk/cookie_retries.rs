//! Some sites answer a first request with a detour that sets a cookie and redirects back. The
//! address that the detour returns to is then worth a second request.

use hashbrown::HashMap;

use super::node::Node;
use crate::store::UrlId;

/// A server may set a cookie on every reply, so a real loop has to end too.
const MAX_RETRIES: u8 = 2;

/// The addresses that a new cookie has earned another request.
#[derive(Default)]
pub(super) struct CookieRetries(HashMap<UrlId, Retries>);

#[derive(Default)]
struct Retries {
    made: u8,
    is_owed: bool,
}

impl CookieRetries {
    /// Notes that a redirect to an address has set a cookie.
    pub(super) fn note_cookie(&mut self, target: UrlId, node: &Node) {
        if node.is_in_flight || node.has_answer() {
            self.0.entry(target).or_default().is_owed = true;
        }
    }

    /// Whether to request an address again now. If so, the retry counts as made.
    pub(super) fn take(&mut self, id: UrlId, node: &Node) -> bool {
        let Some(retries) = self.0.get_mut(&id).filter(|_| !node.is_in_flight) else {
            return false;
        };
        let is_due = std::mem::take(&mut retries.is_owed)
            && !node.finding.is_document()
            && retries.made < MAX_RETRIES;
        retries.made += u8::from(is_due);
        is_due
    }

    /// Whether an address is being retried, so that its stored answer will not do.
    pub(super) fn is_retried(&self, id: UrlId) -> bool {
        self.0.get(&id).is_some_and(|retries| retries.made > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::super::node::Finding;
    use super::*;
    use crate::resource::{Likeness, Purpose};

    fn retries_earned(finding: Option<Finding>) -> usize {
        let (id, mut node) = (UrlId::new(1), Node::default());
        finding.into_iter().for_each(|finding| node.take_answer(Purpose::Page, finding));
        let mut retries = CookieRetries::default();
        let is_retried = |_: &u8| {
            retries.note_cookie(id, &node);
            retries.take(id, &node)
        };
        (0..5).filter(is_retried).count()
    }

    #[test]
    fn only_an_address_that_gave_no_page_is_retried_and_not_for_ever() {
        assert_eq!(retries_earned(Some(Finding::Nothing)), 2);
        assert_eq!(retries_earned(Some(Finding::Page(Likeness::default()))), 0);
        assert_eq!(retries_earned(None), 0);
    }
}
