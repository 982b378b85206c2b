//! Merges a document's references into one link for each address and kind.

use std::cell::LazyCell;
use std::hash::BuildHasher;

use encoding_rs::{Encoding, UTF_8};
use hashbrown::hash_map::Entry;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use url::Url;

use super::{Kind, Link, Mention};
use crate::page::address::{Base, Resolved};
use crate::page::flaw::{Flaw, FlawKind};
use crate::page::fragment::{Anchors, Viewer};
use crate::page::limits::{Budget, TooComplex};
use crate::page::markdown::github::{self, Outside};
use crate::page::references::{Reference, References};
use crate::page::{Namer, fragment, is_mdx, places, route};
use crate::site::Address;

/// What each link counts for beyond its address, towards the limit on extracted data.
const BYTES_PER_LINK: usize = 48;
/// A longer link with another scheme holds data or a script, not a mistake.
const MAX_NOTED_BYTES: usize = 2048;

pub(in crate::page) struct Merged {
    pub(in crate::page) links: Vec<Link>,
    pub(in crate::page) noted: Vec<Mention>,
    pub(in crate::page) flaws: Vec<Flaw<usize>>,
}

/// What a document's links can mean besides what a plain web page's do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::page) enum LinkRules {
    Plain,
    /// A fragment such as `#/guide` names a page of its own.
    Routes,
    /// A backslash is no slash. In a folder, `..` can climb out of the top, where in a web address
    /// it would stop.
    Repository,
}

/// Turns the addresses that one document writes into the crawl's names for them.
pub(in crate::page) struct Resolver<'a> {
    url: &'a Url,
    base: Base,
    /// Resolving copies the base, however little of it the result keeps.
    base_bytes: usize,
    namer: Namer<'a>,
    budget: &'a Budget,
    rules: LinkRules,
}

impl<'a> Resolver<'a> {
    pub(in crate::page) fn new(
        url: &'a Url,
        base_href: Option<&str>,
        encoding: &'static Encoding,
        namer: Namer<'a>,
        budget: &'a Budget,
    ) -> Self {
        // Percent-encoding may triple it.
        let base_bytes = url.as_str().len() + 3 * base_href.map_or(0, str::len);
        let base = Base::new(url, base_href, encoding);
        Self { url, base, base_bytes, namer, budget, rules: LinkRules::Plain }
    }

    pub(in crate::page) fn with_rules(self, rules: LinkRules) -> Self {
        Self { rules, ..self }
    }

    /// The crawl's name for an http or https address.
    pub(in crate::page) fn address(&self, href: &str) -> Result<Option<String>, TooComplex> {
        Ok(self.resolve(&self.base, href, "", href)?.map(|(address, _)| address))
    }

    /// The address and whether it could be parsed, or `None` if it has another scheme.
    fn resolve(
        &self,
        base: &Base,
        href: &str,
        route: &str,
        written: &str,
    ) -> Result<Option<(String, bool)>, TooComplex> {
        self.budget.extract(self.base_bytes + href.len() + route.len() + BYTES_PER_LINK)?;
        let escaped = (self.rules == LinkRules::Repository).then(|| href.replace('\\', "%5C"));
        let href = escaped.as_deref().unwrap_or(href);
        let outside = self.outside_repository(href);
        if let Some(parts) = base.absolute_parts(href)
            && (outside.is_none() && route.is_empty())
            && let Some(name) = self.namer.name_of_parts(parts, || base.resolve(href).web())
        {
            return Ok(Some((name, true)));
        }
        Ok(match (outside, base.resolve(href)) {
            (Some(Outside::GitHubPage), _) | (_, Resolved::OtherScheme) => None,
            (Some(Outside::Nowhere), _) | (_, Resolved::Unparsable) => {
                Some((written.to_owned(), false))
            }
            (None, Resolved::Web(mut url)) => {
                url.set_fragment(Some(route).filter(|route| !route.is_empty()));
                Some((self.namer.name(url), true))
            }
        })
    }

    fn outside_repository(&self, href: &str) -> Option<Outside> {
        // MDX's links are for the built site, which has other folders.
        if self.rules != LinkRules::Repository || is_mdx(self.url.path()) {
            return None;
        }
        let outside = github::outside(href, self.url.path().matches('/').count() - 1)?;
        (!Address::of(&self.namer.name(self.url.clone())).is_web()).then_some(outside)
    }

    /// A link's fragment as its route and its anchor, if the link leads to a route.
    fn split_route<'f>(&self, href: &str, fragment: &'f str) -> Option<(String, &'f str)> {
        // A bare `#name` stays on the route that is being shown.
        let own = self.url.fragment().filter(|_| href == "#");
        route::split(fragment).or_else(|| Some((own?.to_owned(), fragment)))
    }

    /// Also tells each reference its place, its link and its anchor. `anchors` are the document's
    /// own, one per line, and `viewer` is what shows it.
    pub(in crate::page) fn merge(
        &self,
        references: &mut References,
        source: &str,
        anchors: &str,
        viewer: Option<Viewer>,
    ) -> Result<Merged, TooComplex> {
        let own = self.namer.name(self.url.clone());
        let anchors = LazyCell::new(|| Anchors::new(anchors, viewer));
        let own_base = LazyCell::new(|| Base::new(self.url, None, UTF_8));
        let places = places::locate(source, references.iter().map(|(it, ..)| it.offset));

        let (mut links, mut noted) = (Links::with_capacity(places.len() / 2), Vec::new());
        // Pages repeat addresses, with and without fragments, and resolving is the costly step.
        let mut by_href = HashMap::with_capacity(places.len() / 2);
        let mut flaws = Vec::new();

        for ((reference, written, text), place) in references.iter_mut().zip(places) {
            let Reference { kind, ignores_base, .. } = *reference;
            // The `#` stays, since a space before it is part of the address.
            let hash = memchr::memchr(b'#', written.as_bytes());
            let (href, fragment) = written.split_at(hash.map_or(written.len(), |at| at + 1));
            let has_routes = self.rules == LinkRules::Routes && kind.is_hyperlink();
            let routed = if has_routes { self.split_route(href, fragment) } else { None };
            let (key, route, fragment) = match &routed {
                Some((route, anchor)) => (written, route.as_str(), *anchor),
                None => (href, "", fragment),
            };
            let index = match by_href.entry((key, kind, ignores_base)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let base = if ignores_base { &own_base } else { &self.base };
                    let resolved = self.resolve(base, href, route, written)?;
                    *new.insert(resolved.map(|(address, parsable)| {
                        links.index_of(address, kind, |address| {
                            Link::new(address, parsable, kind, place, written)
                        })
                    }))
                }
            };
            if reference.is_observed && index.is_some_and(|index| links.list[index].count > 0) {
                continue;
            }
            (reference.place, reference.link) = (place, index.map(|index| index as u32));

            let is_noted = match index.map(|index| &mut links.list[index]) {
                Some(link) => {
                    let is_found = |anchor| link.address == own && anchors.has(anchor);
                    let wanted = fragment::wanted(fragment).filter(|_| kind.is_hyperlink());
                    if let Some(anchor) = wanted.filter(|anchor| !is_found(anchor)) {
                        let start = written.as_bytes().element_offset(&anchor.as_bytes()[0]);
                        let start = start.unwrap_or_default() as u32;
                        reference.anchor = start..start + anchor.len() as u32;
                    }
                    link.add(reference, text);
                    let hides_http = is_http(written) && !is_http(&link.address);
                    hides_http && link.count > 1 && !reference.is_for_sharing
                }
                None if self.outside_repository(href).is_some() => {
                    flaws.push(Flaw::new(FlawKind::GitHubPage, written, reference.offset));
                    false
                }
                None => is_worth_noting(written),
            };
            if is_noted {
                self.budget.extract(written.len() + text.len() + BYTES_PER_LINK)?;
                let (text, href) = (text.to_owned(), written.to_owned());
                noted.push(Mention {
                    kind,
                    place,
                    text,
                    href,
                    is_in_main_text: reference.is_in_main_text,
                });
            }
        }
        Ok(Merged { links: links.list, noted, flaws })
    }
}

/// The links of a document so far, each of which can be found by its address and kind.
struct Links {
    list: Vec<Link>,
    indexes: HashTable<usize>,
    hasher: DefaultHashBuilder,
}

impl Links {
    fn with_capacity(count: usize) -> Self {
        Self {
            list: Vec::with_capacity(count),
            indexes: HashTable::with_capacity(count),
            hasher: DefaultHashBuilder::default(),
        }
    }

    /// Where the link is in the list. It is added if it is new.
    fn index_of(&mut self, address: String, kind: Kind, new: impl FnOnce(String) -> Link) -> usize {
        let Self { list, indexes, hasher } = self;
        let is_same = |&index: &usize| list[index].kind == kind && list[index].address == address;
        let hash_at = |&index: &usize| hasher.hash_one(&list[index].address);
        let entry = indexes.entry(hasher.hash_one(&address), is_same, hash_at);
        let index = *entry.or_insert(list.len()).get();
        if index == list.len() {
            list.push(new(address));
        }
        index
    }
}

fn is_http(href: &str) -> bool {
    href.get(..7).is_some_and(|it| it.eq_ignore_ascii_case("http://"))
}

fn is_worth_noting(href: &str) -> bool {
    let is_script = href.get(..11).is_some_and(|it| it.eq_ignore_ascii_case("javascript:"));
    href.len() <= MAX_NOTED_BYTES && !is_script
}
