//! Recognises a page that repeats at ever deeper addresses.
//!
//! A server that answers every path with the same page has no end if that page has relative links:
//! `/a/` links to `/a/a/`, and so on. Such a copy is known by the pages on the way to it. One that
//! any unlike page links to is never taken for a trap, whichever reply comes first.

use crate::resource::Likeness;
use crate::site::Address;

/// A page with the same links and text is a trap from the copy of a copy on.
const MAX_EXACT_GENERATION: u16 = 1;
/// Pages with the same relative links and other text may be a real hierarchy, or may only show the
/// time or their own path. They are read until one generation could have this many.
const MAX_GENERATION_SIZE: u32 = 1000;

/// The pages that are alike on the way to an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Ancestry {
    same_links: Option<Series>,
    same_links_and_text: Option<Series>,
}

/// Pages in a row that have one hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Series {
    hash: u32,
    length: u16,
    /// The least folder depth among them.
    top_depth: u16,
}

impl Ancestry {
    pub(super) const NONE: Self = Self { same_links: None, same_links_and_text: None };

    /// What is true of both ways to an address.
    pub(super) fn merged(self, other: Self) -> Self {
        let merge = |a: Option<Series>, b: Option<Series>| {
            a.zip(b).filter(|(a, b)| a.hash == b.hash).map(|(a, b)| Series {
                hash: a.hash,
                length: a.length.min(b.length),
                top_depth: a.top_depth.max(b.top_depth),
            })
        };
        Self {
            same_links: merge(self.same_links, other.same_links),
            same_links_and_text: merge(self.same_links_and_text, other.same_links_and_text),
        }
    }

    /// The ancestry of what a document links to, or `None` if the document is one copy too many.
    pub(super) fn through(self, url: &str, document: Likeness) -> Option<Self> {
        if document.relative_links == 0 || !Address::of(url).is_web() {
            return Some(Self::NONE);
        }
        let path = Address::of(url).without_query();
        let depth = u16::try_from(path.matches('/').count()).unwrap_or(u16::MAX);
        let similar = Series::extended(self.same_links, document.links_hash, depth);
        let both_hashes = document.links_hash ^ document.text_hash;
        let exact = Series::extended(self.same_links_and_text, both_hashes, depth);

        let generation = similar.generation(depth);
        let size = document.relative_links.saturating_pow(generation.into());
        let is_trap = exact.generation(depth) > MAX_EXACT_GENERATION
            || (generation > MAX_EXACT_GENERATION && size >= MAX_GENERATION_SIZE);
        (!is_trap).then_some(Self { same_links: Some(similar), same_links_and_text: Some(exact) })
    }
}

impl Series {
    /// The series with one more page, or a new one if that page is unlike the others.
    fn extended(series: Option<Self>, hash: u32, depth: u16) -> Self {
        match series.filter(|series| series.hash == hash) {
            Some(Self { length, top_depth, .. }) => {
                Self { hash, length: length.saturating_add(1), top_depth: top_depth.min(depth) }
            }
            None => Self { hash, length: 1, top_depth: depth },
        }
    }

    /// 0 for the first page, 1 for its copy. Only copies that lead deeper count, so that the pages
    /// of a long list in one folder are no trap.
    fn generation(self, depth: u16) -> u16 {
        (self.length - 1).min(depth.saturating_sub(self.top_depth))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many pages of a chain are read before one is taken for a trap.
    fn pages_read(page: impl Fn(u32) -> (String, Likeness)) -> usize {
        let next = |ancestry: &mut Ancestry, (url, likeness): (String, Likeness)| {
            ancestry.through(&url, likeness).map(|next| *ancestry = next)
        };
        (0..50).map(page).scan(Ancestry::NONE, next).count()
    }

    fn nested(n: u32) -> String {
        format!("http://site/{}", "a/".repeat(n as usize))
    }

    fn likeness(relative_links: u32, text_hash: u32) -> Likeness {
        Likeness { relative_links, links_hash: 7, text_hash }
    }

    #[test]
    fn the_copy_of_a_copy_is_a_trap() {
        assert_eq!(pages_read(|n| (nested(n), likeness(4, 0))), 2);
    }

    #[test]
    fn copies_with_other_text_are_read_for_as_long_as_they_are_few() {
        let read = [1, 2, 4, 100].map(|links| pages_read(|n| (nested(n), likeness(links, n))));
        assert_eq!(read, [50, 10, 5, 2]);
    }

    #[test]
    fn copies_in_one_folder_are_no_trap() {
        assert_eq!(pages_read(|n| (format!("http://site/list?from=/{n}"), likeness(4, 0))), 50);
    }
}
