//! Tells the differences that are changes of the site from those that come of not having looked.
//! A page that a new `--exclude` leaves out has left the crawl, but the history must not call it removed.

use hashbrown::HashMap;

use crate::change::{AddressState, Change, Difference, Role};
use crate::store::LastCrawl;

/// How one crawl was set up to see less than another, before it requested any page.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// Its options may leave out pages of the other.
    selects_less: bool,
    /// It could not read a sitemap that the other may have read. One that neither could read hides
    /// the same pages from both.
    lacks_sitemap: bool,
}

impl Reach {
    pub(super) fn of(own: &LastCrawl, other: &LastCrawl) -> Self {
        let options = own.options.as_ref().zip(other.options.as_ref());
        let missed = [own, other].map(|crawl| &crawl.site.traits.missed_sitemaps);
        Self {
            selects_less: options.is_some_and(|(own, other)| own.may_select_less_than(other)),
            lacks_sitemap: !missed[0].is_subset(missed[1]),
        }
    }
}

/// What the crawl before a refresh and the refresh itself know of the addresses that differ.
/// Each pair has the old crawl first.
pub(super) struct Evidence {
    known: [HashMap<String, Known>; 2],
    /// Whether a crawl has missed a page or a sitemap of the other, and so perhaps all that only it
    /// leads to.
    is_partial: [bool; 2],
    reach: [Reach; 2],
}

/// What one crawl knows of an address.
struct Known {
    is_page: bool,
    /// Whether a response told what is there.
    is_answered: bool,
}

impl Evidence {
    pub(super) fn new(addresses: &[Vec<AddressState>; 2], reach: [Reach; 2]) -> Self {
        let known = addresses.each_ref().map(|addresses| {
            let facts = |&AddressState { ref url, role, is_answered, .. }| {
                (url.clone(), Known { is_page: role == Role::Page, is_answered })
            };
            addresses.iter().map(facts).collect()
        });
        let is_partial = reach.map(|reach| reach.selects_less || reach.lacks_sitemap);
        let mut evidence = Self { known, is_partial, reach };
        for side in [0, 1] {
            let is_missed = |address: &AddressState| {
                let is_gone =
                    matches!(address.status.as_deref(), Some("404" | "410" | "301" | "308"));
                address.role != Role::Page && !is_gone && evidence.is_page(1 - side, &address.url)
            };
            evidence.is_partial[side] |= addresses[side].iter().any(is_missed);
        }
        evidence
    }

    /// Whether an address is a page in the old crawl (0) or the new (1).
    pub(super) fn is_page(&self, side: usize, url: &str) -> bool {
        self.known[side].get(url).is_some_and(|known| known.is_page)
    }

    /// Whether responses bear a difference out.
    pub(super) fn proves(&self, Difference { url, change }: &Difference) -> bool {
        let is_answered = |side: usize| self.known[side].get(url).map(|known| known.is_answered);
        let was_absent = |side: usize| match is_answered(side) {
            Some(is_answered) => is_answered && !self.reach[side].selects_less,
            None => !self.is_partial[side],
        };
        match change {
            Change::Added => was_absent(0),
            Change::Removed => was_absent(1),
            Change::Changed(field, [_, after]) if field == "Status" => {
                // What fails after a firewall's challenge is news, but what works is not.
                let works = after.as_ref().is_some_and(|it| it == "200" || it.ends_with("(200)"));
                is_answered(1) != Some(false) && (is_answered(0) != Some(false) || !works)
            }
            Change::Changed(..) => true,
        }
    }
}
