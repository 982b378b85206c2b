//! The page that a host shows for a missing address.
//!
//! A generator gives `404.html` a canonical, translations and a language menu, as it does every page.
//! These name addresses such as `/404/`, which need not exist, and which no visitor asks for.

use super::{Kind, Page};
use crate::site::{Address, paths};

/// Drops what an error page says of itself. `own` is the page's address.
pub(super) fn drop_links_to_itself(page: &mut Page, own: &str) {
    if names_error_page(own) {
        page.links.retain(|link| link.kind != Kind::Canonical && !names_error_page(&link.address));
        page.meta.retain(|(name, _)| !name.starts_with("hreflang:"));
    }
}

fn names_error_page(address: &str) -> bool {
    // Twice, since some generators write `/404.html/`.
    let stem = paths::stem(paths::stem(Address::of(address).path(), true), true);
    stem.rsplit('/').next() == Some("404")
}
