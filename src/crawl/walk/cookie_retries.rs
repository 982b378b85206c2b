//! Some servers redirect a first request to an address that sets a cookie and redirects back. That
//! would look like a redirect loop, so the walk requests the first address again with the cookie.

use hashbrown::HashMap;

use super::node::Node;
use crate::store::UrlId;

/// A server may set a cookie in every response, so a real loop needs a limit to end it.
const MAX_RETRIES: u8 = 2;

#[derive(Default)]
pub(super) struct CookieRetries(HashMap<UrlId, Retries>);

#[derive(Default)]
struct Retries {
    count: u8,
    has_new_cookie: bool,
}

impl CookieRetries {
    /// Notes that a redirect to `target` has set a cookie. That matters only if the target has
    /// already been requested, since a later request carries the cookie anyway.
    pub(super) fn note_cookie(&mut self, target: UrlId, node: &Node) {
        if node.is_in_flight || node.has_response() {
            self.0.entry(target).or_default().has_new_cookie = true;
        }
    }

    /// Returns whether to request an address again, and if so counts the retry.
    pub(super) fn take_retry(&mut self, id: UrlId, node: &Node) -> bool {
        let Some(retries) = self.0.get_mut(&id).filter(|_| !node.is_in_flight) else {
            return false;
        };
        let should_retry = std::mem::take(&mut retries.has_new_cookie)
            && !node.response.is_document()
            && retries.count < MAX_RETRIES;
        retries.count += u8::from(should_retry);
        should_retry
    }

    pub(super) fn was_retried(&self, id: UrlId) -> bool {
        self.0.get(&id).is_some_and(|retries| retries.count > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::super::node::ResponseKind;
    use super::*;
    use crate::resource::{Likeness, Purpose};

    fn retries_earned(response: Option<ResponseKind>) -> usize {
        let (id, mut node) = (UrlId::new(1), Node::default());
        response.into_iter().for_each(|response| node.set_response(Purpose::Page, response));
        let mut retries = CookieRetries::default();
        let is_retried = |_: &u8| {
            retries.note_cookie(id, &node);
            retries.take_retry(id, &node)
        };
        (0..5).filter(is_retried).count()
    }

    #[test]
    fn only_an_address_that_gave_no_page_is_retried_and_not_for_ever() {
        assert_eq!(retries_earned(Some(ResponseKind::Leaf)), 2);
        assert_eq!(retries_earned(Some(ResponseKind::Page(Likeness::default()))), 0);
        assert_eq!(retries_earned(None), 0);
    }
}
