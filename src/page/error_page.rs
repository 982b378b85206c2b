//! The page that a host shows for a missing address.
//!
//! A generator gives `404.html` a canonical, translations and a language menu, as it does every page.
//! These name addresses such as `/404/`, which need not exist, and which no visitor asks for.

use std::sync::LazyLock;

use regex::Regex;

use super::{Kind, Page};
use crate::site::Address;

/// At the top or in a language's folder. Elsewhere it is a page like `status/404/` or `page/404/`.
static ERROR_PAGE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^([a-z]{2}([-_][A-Za-z]{2,4})?/)?404(\.html)?(/|/index\.html)?$";
    Regex::new(pattern).expect("a valid pattern")
});

/// Drops what an error page says of itself. `own` is the page's address.
pub(super) fn drop_links_to_itself(page: &mut Page, own: &str) {
    let is_error_page = |address: &str| ERROR_PAGE.is_match(Address::of(address).path());
    if own.contains("404") && is_error_page(own) {
        page.retain_links(|link| link.kind != Kind::Canonical && !is_error_page(&link.address));
        page.meta.retain(|(name, _)| !name.starts_with("hreflang:"));
    }
}
