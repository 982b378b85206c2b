//! Pairs the addresses of two versions, and finds those that were added, removed or changed.

use std::collections::BTreeMap;

use super::tokens::masked_address;
use super::{AddressState, Change, Difference, Keys, Landing, PageState, Role};
use crate::CrawlOptions;
use crate::page::Selectors;
use crate::site::urls::with_fragment;

/// Compares an old version of a site with a new one. Each pair of values has the old one first.
pub(crate) struct Comparer {
    pub(super) keys: [Keys; 2],
    /// The names of the extracted fields that are compared.
    pub(super) fields: Vec<String>,
    /// Whether the main text is compared, with its links and anchors.
    pub(super) compares_main_text: bool,
}

impl Comparer {
    /// A field counts if both crawls extracted it. Those from headers, such as `Date`, are left out.
    pub(crate) fn new(keys: [Keys; 2], options: [Option<&CrawlOptions>; 2]) -> Self {
        let [old, new] = options.map(|options| {
            let rules = options.map_or(&[][..], |options| &options.extract);
            Selectors::new(&[], &[], rules).map(|it| it.element_fields()).unwrap_or_default()
        });
        let fields = old.into_iter().filter(|name| new.contains(name)).collect();
        Self { keys, fields, compares_main_text: true }
    }

    /// For two crawls of one source. If other options choose the main text, it is not compared, since
    /// every page would seem to have been edited.
    pub(crate) fn of_refresh(options: [Option<&CrawlOptions>; 2]) -> Self {
        let [old, new] = options.map(|it| it.map(|it| (&it.content, &it.ignore_text, it.render)));
        Self { compares_main_text: old == new, ..Self::new(Default::default(), options) }
    }

    /// The differences, in the order of the addresses' paths. Of one version's addresses with the same
    /// key, the last counts. `read_pages` loads a pair of pages, unless they are known to be equal.
    pub(crate) fn differences<E>(
        &self,
        addresses: [Vec<AddressState>; 2],
        mut read_pages: impl FnMut([&str; 2]) -> Result<Option<[PageState; 2]>, E>,
    ) -> Result<Vec<Difference>, E> {
        let mut pairs = BTreeMap::<String, [Option<AddressState>; 2]>::new();
        for (side, addresses) in addresses.into_iter().enumerate() {
            for address in addresses {
                let pair =
                    pairs.entry(masked_address(&self.keys[side].of(&address.url))).or_default();
                pair[side] = Some(address);
            }
        }
        let is_page = |address: &AddressState| address.role == Role::Page;
        let mut differences = Vec::new();
        for pair in pairs.values() {
            let (shown, changes) = match pair {
                _ if pair.iter().flatten().all(|address| address.role == Role::Other) => continue,
                [Some(before), Some(after)] if is_page(before) && is_page(after) => {
                    let urls = [before, after].map(|page| page.url.as_str());
                    let of_content = read_pages(urls)?.map(|pages| self.pages(urls, &pages));
                    let changes = status(before, after).into_iter();
                    (after, changes.chain(of_content.into_iter().flatten()).collect())
                }
                // A page or a file that now redirects or fails, or that used to.
                [Some(before), Some(after)] if status(before, after).is_some() => {
                    let shown = if is_page(after) { after } else { before };
                    (shown, Vec::from_iter(status(before, after)))
                }
                [Some(before), Some(after)] if !is_page(before) && !is_page(after) => {
                    (after, Vec::from_iter(self.landing(before, after).or(size(before, after))))
                }
                [Some(before), after] if is_page(before) || after.is_none() => {
                    (before, vec![Change::Removed])
                }
                [_, Some(after)] => (after, vec![Change::Added]),
                [_, None] => continue,
            };
            let difference = |change| Difference { url: shown.url.clone(), change };
            differences.extend(changes.into_iter().map(difference));
        }
        Ok(differences)
    }

    /// How a listed address that has kept its status differs: in its further redirects, in where it
    /// lands, or in the status that it finds there.
    fn landing(&self, before: &AddressState, after: &AddressState) -> Option<Change> {
        let key = |side: usize, address: &AddressState| {
            let Landing { hops, url, fragment, status } = address.landing.as_ref()?;
            Some((hops.clone(), self.keys[side].of(url), fragment.clone(), status.clone()))
        };
        let describe = |address: &AddressState| {
            let known =
                |status: &Option<String>| status.clone().unwrap_or("not checked".to_owned());
            Some(match &address.landing {
                Some(Landing { hops, url, fragment, status }) => {
                    let url = with_fragment(url.clone(), fragment.as_deref().unwrap_or_default());
                    format!("{hops} to {url} ({})", known(status))
                }
                None => known(&address.status),
            })
        };
        let is_listed_in_both = before.role == Role::Listed && after.role == Role::Listed;
        Change::of("Status", [before, after].map(describe))
            .filter(|_| is_listed_in_both && key(0, before) != key(1, after))
    }
}

fn status(before: &AddressState, after: &AddressState) -> Option<Change> {
    Change::of("Status", [Some(before.status.clone()?), Some(after.status.clone()?)])
}

fn size(before: &AddressState, after: &AddressState) -> Option<Change> {
    Change::of("Bytes", [before.bytes?, after.bytes?].map(|bytes| Some(bytes.to_string())))
}
