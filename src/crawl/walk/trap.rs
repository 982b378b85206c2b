//! Detects a crawler trap in which one page repeats at ever deeper addresses.
//!
//! Some servers return the same page for any address. If that page has a relative link, then `/a/`
//! links to `/a/a/`, and so on without end. Such a copy is recognised by comparing it with its
//! ancestors, the documents whose links led to it. A page that is also linked from a page unlike
//! it is never taken for a trap, whichever response arrives first.

use crate::resource::Likeness;
use crate::site::Address;

/// A copy with the same links and text is read, but a copy of that copy is a trap.
const MAX_EXACT_GENERATION: u16 = 1;
/// Pages with the same relative links but different text may be a real hierarchy, or may differ
/// only in showing the time or their address. They are read until a generation could be this large.
const MAX_GENERATION_SIZE: u32 = 1000;

/// Tracks how many similar documents in a row have led to an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Ancestry {
    same_links: Option<Streak>,
    same_links_and_text: Option<Streak>,
}

/// A chain of documents that link to one another in turn and have the same hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Streak {
    hash: u32,
    length: u16,
    /// An address's nesting is its number of slashes, so it grows by one with each folder.
    min_nesting: u16,
}

impl Ancestry {
    pub(super) const NONE: Self = Self { same_links: None, same_links_and_text: None };

    /// Keeps only what holds for both of two paths to an address.
    pub(super) fn merged(self, other: Self) -> Self {
        let merge = |a: Option<Streak>, b: Option<Streak>| {
            a.zip(b).filter(|(a, b)| a.hash == b.hash).map(|(a, b)| Streak {
                hash: a.hash,
                length: a.length.min(b.length),
                min_nesting: a.min_nesting.max(b.min_nesting),
            })
        };
        Self {
            same_links: merge(self.same_links, other.same_links),
            same_links_and_text: merge(self.same_links_and_text, other.same_links_and_text),
        }
    }

    /// Returns the ancestry of a document's links, or `None` if the document is a trap.
    pub(super) fn through(self, url: &str, document: Likeness) -> Option<Self> {
        if document.relative_links == 0 || !Address::of(url).is_web() {
            return Some(Self::NONE);
        }
        let slashes = Address::of(url).without_query().matches('/').count();
        let nesting = u16::try_from(slashes).unwrap_or(u16::MAX);
        let similar = Streak::extended(self.same_links, document.links_hash, nesting);
        let both_hashes = document.links_hash ^ document.text_hash;
        let exact = Streak::extended(self.same_links_and_text, both_hashes, nesting);

        let generation = similar.generation(nesting);
        let generation_size = document.relative_links.saturating_pow(generation.into());
        let is_trap = exact.generation(nesting) > MAX_EXACT_GENERATION
            || (generation > MAX_EXACT_GENERATION && generation_size >= MAX_GENERATION_SIZE);
        (!is_trap).then_some(Self { same_links: Some(similar), same_links_and_text: Some(exact) })
    }
}

impl Streak {
    /// Adds a document to the streak, or starts a new streak if the document's hash differs.
    fn extended(streak: Option<Self>, hash: u32, nesting: u16) -> Self {
        match streak.filter(|streak| streak.hash == hash) {
            Some(Self { length, min_nesting: min, .. }) => {
                Self { hash, length: length.saturating_add(1), min_nesting: min.min(nesting) }
            }
            None => Self { hash, length: 1, min_nesting: nesting },
        }
    }

    /// Returns 0 for the first page, 1 for its copy, and so on. Only copies in deeper folders
    /// count, so that a long paginated list in one folder is not a trap.
    fn generation(self, nesting: u16) -> u16 {
        (self.length - 1).min(nesting.saturating_sub(self.min_nesting))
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
