//! Fetches a site's sitemaps and the sitemaps that they name, and accounts for each that fails.

mod parse;

use std::collections::VecDeque;

use hashbrown::HashSet;
use url::Url;

use self::parse::{Entry, Fault, MAX_BYTES};
use super::filter::Filter;
use super::source::{Handling, Source, Want};
use crate::resource::MAX_REDIRECTS;
use crate::site::Sitemaps;
use crate::sort::IndirectSort;

const LIMITS: Limits = Limits { files: 1000, addresses: 2_000_000 };
/// Indexes may not nest at all by the protocol, but real ones do.
const MAX_NESTING: u8 = 3;

/// A sitemap to read. A guessed one may be absent without that being a fault.
pub(super) struct Location {
    pub(super) name: String,
    pub(super) is_guess: bool,
}

pub(super) async fn read(
    source: &dyn Source,
    filter: &Filter,
    locations: Vec<Location>,
) -> Sitemaps {
    Reader::new(source, filter, LIMITS).read_all(locations).await
}

/// How much of a site's sitemaps is read in all.
struct Limits {
    files: usize,
    addresses: usize,
}

struct Reader<'a> {
    source: &'a dyn Source,
    filter: &'a Filter,
    limits: Limits,
    /// Each with the number of indexes above it.
    queue: VecDeque<(Location, u8)>,
    /// The addresses that were ever queued.
    queued: HashSet<String>,
    /// The addresses whose body was read, which a redirect may lead to again.
    read: HashSet<String>,
    found: Sitemaps,
}

/// Why a sitemap was not fetched.
enum Miss {
    /// It is excluded, or was read under another address.
    Unneeded,
    Absent(String),
    FailsForNow(String),
}

impl<'a> Reader<'a> {
    fn new(source: &'a dyn Source, filter: &'a Filter, limits: Limits) -> Self {
        let (queue, queued, read, found) = Default::default();
        Self { source, filter, limits, queue, queued, read, found }
    }

    async fn read_all(mut self, mut locations: Vec<Location>) -> Sitemaps {
        // One that is both named and guessed has to be there.
        locations.indirect_sort_by_key(|location| location.is_guess);
        locations.into_iter().for_each(|location| self.enqueue(location, 0));
        let mut files = 0;
        while let Some((Location { name, is_guess }, nesting)) = self.queue.pop_front() {
            files += 1;
            if files > self.limits.files || self.found.entries.len() >= self.limits.addresses {
                let Limits { files, addresses } = self.limits;
                let limits = format!("{files} sitemaps or {addresses} addresses");
                let error = format!("and later sitemaps are past the limit of {limits}");
                self.found.errors.push((name, error));
                break;
            }
            let errors = match self.fetch(name.clone()).await {
                Ok((url, bytes)) => {
                    self.found.read.insert(name.clone());
                    self.take_entries(&url, bytes, is_guess, nesting)
                }
                Err(Miss::Absent(error)) if !is_guess => vec![error],
                Err(Miss::Absent(_) | Miss::Unneeded) => continue,
                Err(Miss::FailsForNow(error)) => {
                    self.found.add_passing_error(name, error);
                    continue;
                }
            };
            if !errors.is_empty() {
                self.found.errors.push((name, errors.join(", and ")));
            }
        }
        self.found
    }

    /// One more than the limit is queued, so that the limit is reported.
    fn enqueue(&mut self, location: Location, nesting: u8) {
        if self.queued.len() <= self.limits.files
            && self.filter.excluded(&location.name).is_none()
            && self.queued.insert(location.name.clone())
        {
            self.queue.push_back((location, nesting));
        }
    }

    /// Follows a sitemap's redirects to its bytes, and says where they were found.
    async fn fetch(&mut self, mut name: String) -> Result<(Url, Vec<u8>), Miss> {
        for _ in 0..=MAX_REDIRECTS {
            if self.filter.excluded(&name).is_some() || self.read.contains(&name) {
                return Err(Miss::Unneeded);
            }
            let url =
                self.source.url(&name).filter(|_| self.source.handling(&name) != Handling::Ignore);
            let Some(url) = url else {
                let error = "is on another host; add --check-external to read it";
                return Err(Miss::Absent(error.to_owned()));
            };
            let mut reply = self.source.fetch(&name, Want::File(MAX_BYTES + 1)).await;
            match (reply.resource.redirect.take(), reply.body) {
                (Some(target), _) => name = target,
                (None, Some(body)) => {
                    self.read.insert(name);
                    return Ok((url, body.bytes));
                }
                (None, None) if reply.resource.fails_for_now() => {
                    return Err(Miss::FailsForNow(reply.resource.describe()));
                }
                (None, None) => {
                    if reply.resource.is_refused() {
                        self.found.refused.insert(name);
                    }
                    return Err(Miss::Absent(reply.resource.describe()));
                }
            }
        }
        Err(Miss::FailsForNow(format!("redirects in a loop, or more than {MAX_REDIRECTS} times")))
    }

    /// Adds one file's pages and queues its sitemaps. Returns all that is wrong with it.
    fn take_entries(
        &mut self,
        url: &Url,
        bytes: Vec<u8>,
        is_guess: bool,
        nesting: u8,
    ) -> Vec<String> {
        let (mut listed, mut foreign, mut dropped, mut is_too_deep) = (0, 0, 0, false);
        let mut is_last_kept = false;
        let result = parse::parse(bytes, url, |entry, address| {
            let name = self.source.name(address);
            if entry != Entry::Translation {
                (listed, is_last_kept) = (listed + 1, false);
            }
            match (entry, self.source.handling(&name)) {
                (Entry::Translation, Handling::Read) if is_last_kept => {
                    let Sitemaps { entries, translations, .. } = &mut self.found;
                    match translations.len() < self.limits.addresses {
                        true => {
                            translations.extend(entries.last().map(|page| (page.clone(), name)))
                        }
                        false => dropped += 1,
                    }
                }
                (Entry::Translation, _) => {}
                (Entry::Sitemap, _) if nesting >= MAX_NESTING => is_too_deep = true,
                (Entry::Sitemap, _) => {
                    self.enqueue(Location { name, is_guess: false }, nesting + 1)
                }
                (_, Handling::Read) if self.found.entries.len() >= self.limits.addresses => {
                    dropped += 1
                }
                (_, Handling::Read) => {
                    self.found.entries.push(name);
                    is_last_kept = true;
                }
                (_, Handling::Ignore) => foreign += 1,
                _ => {}
            }
        });
        let fault = result.err().filter(|fault| !(is_guess && matches!(fault, Fault::NotASitemap)));
        // A file that is half copied, or a login form in its place, says nothing about the pages.
        if !matches!(fault, None | Some(Fault::TooLarge | Fault::TooDeep)) {
            self.found.failing.insert(url.to_string());
        }
        let limit = self.limits.addresses;
        let errors = [
            fault.map(|fault| fault.to_string()),
            is_too_deep.then(|| format!("nests sitemaps more than {MAX_NESTING} deep")),
            (dropped > 0).then(|| format!("has {dropped} addresses past the limit of {limit}")),
            (foreign > 0)
                .then(|| format!("{foreign} of its {listed} addresses are on another site")),
        ];
        errors.into_iter().flatten().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crawl::CrawlOptions;
    use crate::crawl::source::{Body, Fetch, Reply};

    /// Every address holds a list of three pages.
    struct Lists;

    impl Source for Lists {
        fn name(&self, url: Url) -> String {
            url.into()
        }

        fn handling(&self, _: &str) -> Handling {
            Handling::Read
        }

        fn fetch<'a>(&'a self, name: &'a str, _: Want) -> Fetch<'a> {
            let bytes = format!("{name}/1\n{name}/2\n{name}/3").into_bytes();
            Box::pin(async {
                Reply { body: Some(Body { bytes, ..Body::default() }), ..Reply::default() }
            })
        }
    }

    #[tokio::test]
    async fn whatever_a_limit_leaves_out_is_reported() {
        let filter = Filter::new(&CrawlOptions::default()).unwrap();
        for (files, addresses, entries, error) in [
            (2, 6, 6, None),
            (2, 4, 4, Some("has 2 addresses past the limit of 4")),
            (1, 6, 3, Some("and later sitemaps are past the limit of 1 sitemaps or 6 addresses")),
        ] {
            let location = |name: &str| Location { name: name.to_owned(), is_guess: false };
            let locations = ["http://h/a", "http://h/a", "http://h/b"].map(location).into();
            let reader = Reader::new(&Lists, &filter, Limits { files, addresses });
            let found = reader.read_all(locations).await;
            let expected = error.map(|error| ("http://h/b".to_owned(), error.to_owned()));
            assert_eq!((found.entries.len(), found.errors), (entries, Vec::from_iter(expected)));
        }
    }
}
