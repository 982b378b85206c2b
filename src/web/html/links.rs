//! Turns a crawled address into a link.

use maud::{Markup, html};

use super::address::readable;
use super::direction::left_to_right;
use super::location::href;
use crate::site::Site;
use crate::site::urls::with_fragment;

/// Where links lead: to other views, or, from a file that stands alone, only to the site itself.
#[derive(Clone, Copy)]
pub(in crate::web) enum Links<'a> {
    Served,
    Standalone(&'a Site),
}

impl Links<'_> {
    pub(in crate::web) fn is_served(self) -> bool {
        matches!(self, Self::Served)
    }

    pub(in crate::web) fn view(self, path: &str, parameters: &[(&str, &str)]) -> Option<String> {
        self.is_served().then(|| href(path, parameters))
    }

    pub(in crate::web) fn page(self, url: &str) -> Option<String> {
        self.to(url, "")
    }

    /// A crawled address, as a link if it can be one.
    pub(in crate::web) fn address(self, url: &str) -> Markup {
        self.anchor(url, "")
    }

    /// Likewise, with a fragment unless that is empty.
    pub(in crate::web) fn anchor(self, url: &str, fragment: &str) -> Markup {
        let shown = readable(&with_fragment(url.to_owned(), fragment));
        html! { a.address href=[self.to(url, fragment)] { (left_to_right(&shown)) } }
    }

    pub(in crate::web) fn to(self, url: &str, fragment: &str) -> Option<String> {
        match self {
            Self::Served => {
                self.view("/page", &[("url", &with_fragment(url.to_owned(), fragment))])
            }
            Self::Standalone(site) => Some(with_fragment(site.published(url)?, fragment)),
        }
    }
}
