//! Spares `check` the rows of the links that cannot be at fault, which are most of a folder's: those
//! to a file that is read as a page, and that has the anchors they want.

use hashbrown::HashMap;
use percent_encoding::percent_decode_str;
use xxhash_rust::xxh3::xxh3_64;

use super::links::LinkRow;
use super::{Edge, UrlId};
use crate::page::{Kind, Page};
use crate::site::Address;

/// Further links get their rows at once, so that memory does not grow with the site's links.
const MAX_WAITING_LINKS: usize = 100_000;

/// The hashes of a page's anchors, and of those that each of its links wants.
pub(super) fn anchor_hashes(page: &Page) -> (Vec<u64>, Vec<Vec<u64>>) {
    let mut wanted = vec![Vec::new(); page.links.len()];
    for (reference, href, _) in page.references.iter() {
        if let Some((link, anchor)) = reference.link.zip(reference.anchor_in(href)) {
            let decoded: std::borrow::Cow<'_, [u8]> = percent_decode_str(anchor).into();
            wanted[link as usize].push(xxh3_64(&decoded));
        }
    }
    (page.anchors.split('\n').map(|name| xxh3_64(name.as_bytes())).collect(), wanted)
}

#[derive(Default)]
pub(super) struct UnstoredValidLinks {
    /// The hashes of the anchors of each file that has been read, sorted.
    read_files: HashMap<UrlId, Vec<u64>>,
    /// The links to each file that may yet be read.
    waiting: HashMap<UrlId, Vec<LinkRow>>,
    waiting_count: usize,
    /// By page, since the walk may have to follow them again.
    edges: HashMap<UrlId, Vec<Edge>>,
}

impl UnstoredValidLinks {
    /// Returns the links that were waiting for the file, and need their rows after all.
    pub(super) fn add_read_file(&mut self, id: UrlId, mut anchors: Vec<u64>) -> Vec<LinkRow> {
        anchors.sort_unstable();
        let mut rows = self.waiting.remove(&id).unwrap_or_default();
        self.waiting_count -= rows.len();
        rows.retain(|row| !finds_its_anchors(row, &anchors));
        self.read_files.insert(id, anchors);
        rows
    }

    pub(super) fn edges(&self, page: UrlId) -> &[Edge] {
        self.edges.get(&page).map_or(&[], Vec::as_slice)
    }

    /// Takes those of a page's links that are valid or may turn out so, and returns the others.
    pub(super) fn take(&mut self, page: UrlId, rows: Vec<LinkRow>) -> Vec<LinkRow> {
        let (mut others, edges) = (Vec::new(), self.edges.entry(page).or_default());
        for row in rows {
            let link = &row.packed.link;
            let is_to_file =
                link.kind == Kind::Link && link.parsable && !Address::of(&link.address).is_web();
            match is_to_file.then(|| self.read_files.get(&row.id)) {
                Some(Some(anchors)) if finds_its_anchors(&row, anchors) => edges.push(row.edge()),
                Some(None) if self.waiting_count < MAX_WAITING_LINKS => {
                    edges.push(row.edge());
                    self.waiting.entry(row.id).or_default().push(row);
                    self.waiting_count += 1;
                }
                _ => others.push(row),
            }
        }
        others
    }

    /// The links whose target was never read as a page, which need their rows too.
    pub(super) fn into_unproven(self) -> impl Iterator<Item = Vec<LinkRow>> {
        self.waiting.into_values()
    }
}

/// A link that fails this may still find its anchors by a viewer's rules, which are applied later.
fn finds_its_anchors(row: &LinkRow, anchors: &[u64]) -> bool {
    row.packed.wanted_anchors.iter().all(|wanted| anchors.binary_search(wanted).is_ok())
}
