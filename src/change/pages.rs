//! Compares two versions of one page, field by field.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::excerpt::{MAX_CHARACTERS, excerpts};
use super::tokens::{is_per_request_name, is_random, masked_address, masked_anchor};
use super::{Change, Comparer, Link, PageState};
use crate::site::Address;
use crate::site::urls::with_fragment;

/// The first is a field of its own, and the second changes on every page when a CMS is updated.
const IGNORED_META: [&str; 2] = ["description", "generator"];
/// A change of `Indexable` needs no second row for these.
const ROBOTS_META: [&str; 2] = ["robots", "googlebot"];

type Values = [Option<String>; 2];

impl Comparer {
    pub(crate) fn pages(&self, urls: [&str; 2], pages: &[PageState; 2]) -> Vec<Change> {
        let pages = pages.each_ref();
        let is_older = pages[0].whole.is_some();
        let mut changes = Vec::new();
        let mut add = |field: &str, values| changes.extend(Change::of(field, values));

        add("Title", pages.map(|page| page.title.clone()));
        add("Description", pages.map(|page| page.description.clone()));
        add("Lang", pages.map(|page| page.lang.clone()));
        let canonicals = pages.map(|page| page.canonical.clone());
        if !self.are_same(&canonicals) {
            add("Canonical", canonicals);
        }
        let indexable = [0, 1].map(|side| self.is_indexable(side, urls, pages[side]));
        add("Indexable", indexable.map(|flag| Some(u8::from(flag).to_string())));

        let is_compared = |name: &str| {
            let has_own_row = ROBOTS_META.contains(&name) && indexable[0] != indexable[1];
            let is_noise = IGNORED_META.contains(&name) || is_per_request_name(name);
            !(is_older || has_own_row || is_noise)
        };
        let meta = by_name(pages.map(|page| &page.meta), is_compared).filter(|(_, values)| {
            !values.iter().all(|value| value.as_deref().is_some_and(is_random))
        });
        let is_extracted = |name: &str| self.fields.iter().any(|field| field == name);
        for (name, values) in meta.chain(by_name(pages.map(|page| &page.fields), is_extracted)) {
            if !self.are_same(&values) {
                add(name, shortened(values));
            }
        }

        if self.compares_main_text {
            changes.extend(self.main_texts(urls, pages));
        }
        changes
    }

    /// How the main texts differ, and their links and anchors.
    fn main_texts(&self, urls: [&str; 2], pages: [&PageState; 2]) -> Vec<Change> {
        let ([before, after], mut changes) = (pages, Vec::new());
        let mut add = |field: &str, values| changes.extend(Change::of(field, values));
        let whole = before.whole.as_ref().zip(after.whole.as_ref());
        if whole.is_none_or(|(old, new)| excerpts([&old.text, &new.text]).is_some())
            && let Some(texts) = excerpts([&before.main_text, &after.main_text])
        {
            add("Text", texts.map(Some));
        }
        let anchors = if whole.is_some() { Default::default() } else { unshared_anchors(pages) };
        let links = [0, 1].map(|side| {
            // A heading's permalink changes with its anchor.
            let is_permalink = |(address, fragment): &&Link| {
                address == urls[side] && anchors[side].contains(fragment.as_str())
            };
            let alone = self.unshared_links(side, pages).filter(|link| !is_permalink(link));
            listed(alone.map(|(address, fragment)| with_fragment(address.clone(), fragment)))
        });
        add("Links", links);
        add("Anchors", anchors.map(|names| listed(names.into_iter().map(str::to_owned))));
        changes
    }

    /// A copy on staging that names its twin in production as canonical is indexable once published.
    fn is_indexable(&self, side: usize, urls: [&str; 2], page: &PageState) -> bool {
        let (twin, keys) = (urls[1 - side], &self.keys[1 - side]);
        let names_twin = |url: &String| Address::of(url).is_web() && keys.of(url) == keys.of(twin);
        page.is_indexable
            || (page.canonical.as_ref().is_some_and(names_twin)
                && urls[0] != urls[1]
                && !page.is_noindex_or_forwarding)
    }

    /// What an address on one side has in common with its counterpart on the other. A preview may
    /// link to production in full, where the folder that is published there has a path.
    fn key(&self, side: usize, address: &str) -> String {
        let key = self.keys[side].of(address);
        if Address::of(&key).is_web() { self.keys[1 - side].of(address) } else { key }
    }

    /// Whether two values are equal, but for where each version of the site is published.
    fn are_same(&self, values: &Values) -> bool {
        let [Some(before), Some(after)] = values else { return values[0] == values[1] };
        let without_roots =
            |text: &str| self.keys[0].without_root(&self.keys[1].without_root(text));
        before == after
            || self.key(0, before) == self.key(1, after)
            || without_roots(before) == without_roots(after)
    }

    /// The links on one side that the other has neither as written nor at the same place in its site.
    fn unshared_links<'a>(
        &self,
        side: usize,
        pages: [&'a PageState; 2],
    ) -> impl Iterator<Item = &'a Link> {
        let (own, other) = (&pages[side].links, pages[1 - side]);
        let own = if *own == other.links { &[][..] } else { own };
        let forms = move |side: usize, (address, fragment): &Link| {
            let fragment = masked_anchor(if other.whole.is_some() { "" } else { fragment });
            [address.clone(), self.key(side, address)]
                .map(|address| (masked_address(&address), fragment.clone()))
        };
        let others = other.whole.as_ref().map_or(&other.links, |whole| &whole.links);
        let others = others.iter().filter(|_| !own.is_empty());
        let known: HashSet<Link> = others.flat_map(|link| forms(1 - side, link)).collect();
        own.iter().filter(move |link| !forms(side, link).iter().any(|form| known.contains(form)))
    }
}

fn unshared_anchors(pages: [&PageState; 2]) -> [BTreeSet<&str>; 2] {
    if pages[0].anchors == pages[1].anchors {
        return Default::default();
    }
    [0, 1].map(|side| {
        let known: HashSet<String> =
            pages[1 - side].anchors.iter().map(|name| masked_anchor(name)).collect();
        let own = pages[side].anchors.iter().map(String::as_str);
        own.filter(|name| !known.contains(&masked_anchor(name))).collect()
    })
}

/// Each name that is compared, with all its values on each side.
fn by_name(
    lists: [&Vec<(String, String)>; 2],
    is_compared: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (&str, Values)> {
    let mut named = BTreeMap::<&str, [Vec<String>; 2]>::new();
    for (side, list) in lists.into_iter().enumerate() {
        for (name, value) in list.iter().filter(|(name, _)| is_compared(name)) {
            named.entry(name).or_default()[side].push(value.clone());
        }
    }
    named.into_iter().map(|(name, values)| (name, values.map(|values| listed(values.into_iter()))))
}

fn listed(items: impl Iterator<Item = String>) -> Option<String> {
    let items = Vec::from_iter(items);
    (!items.is_empty()).then(|| items.join(", "))
}

/// Long values, such as JSON-LD, are cut down to where they differ.
fn shortened(values: Values) -> Values {
    let texts = values.each_ref().map(|value| value.as_deref().unwrap_or_default());
    if texts.iter().all(|text| text.chars().count() <= MAX_CHARACTERS) {
        return values;
    }
    let parts = excerpts(texts).unwrap_or_default();
    parts.map(|part| Some(part).filter(|part| !part.is_empty()))
}
