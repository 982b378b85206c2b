//! Spares `check` the rows of the links that cannot be at fault, which are most of a folder's: those
//! to a file that is there, is of the right sort, and has the anchors that they want.

use hashbrown::HashMap;
use percent_encoding::percent_decode_str;
use xxhash_rust::xxh3::xxh3_64;

use super::links::LinkRow;
use super::{Edge, UrlId};
use crate::page::{Format, Kind, Page};
use crate::resource::Resource;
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

/// A file that links can rely on.
pub(super) enum GoodFile {
    /// With the hashes of its anchors, sorted.
    Page(Vec<u64>),
    /// It is no document, so it serves as an image, a script or a download.
    Other,
}

impl GoodFile {
    pub(super) fn page(mut anchors: Vec<u64>) -> Self {
        anchors.sort_unstable();
        Self::Page(anchors)
    }

    /// What a response alone shows a file to be. A document has to be read first.
    pub(super) fn of_response(response: &Resource) -> Option<Self> {
        let format = response.content_type.as_deref().and_then(Format::of_content_type);
        let is_good =
            response.status == Some(200) && response.failure.is_none() && !response.is_catch_all;
        (is_good && format.is_none_or(|format| format == Format::Css)).then_some(Self::Other)
    }

    /// A link that fails this may still find its anchors by a viewer's rules, which are applied later.
    fn serves(&self, row: &LinkRow) -> bool {
        let mut wanted = row.packed.wanted_anchors.iter();
        match self {
            Self::Page(anchors) => {
                row.packed.link.kind == Kind::Link
                    && wanted.all(|anchor| anchors.binary_search(anchor).is_ok())
            }
            Self::Other => wanted.next().is_none(),
        }
    }
}

#[derive(Default)]
pub(super) struct UnstoredValidLinks {
    good_files: HashMap<UrlId, GoodFile>,
    /// The links to each file that may yet turn out good.
    waiting: HashMap<UrlId, Vec<LinkRow>>,
    waiting_count: usize,
    /// By page, since the walk may have to follow them again.
    edges: HashMap<UrlId, Vec<Edge>>,
}

impl UnstoredValidLinks {
    /// Returns the links that were waiting for the file, and need their rows after all.
    pub(super) fn add_file(&mut self, id: UrlId, file: GoodFile) -> Vec<LinkRow> {
        let mut rows = self.waiting.remove(&id).unwrap_or_default();
        self.waiting_count -= rows.len();
        rows.retain(|row| !file.serves(row));
        self.good_files.insert(id, file);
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
            // The other kinds say something of their own page, which audits ask about.
            let is_to_file =
                !matches!(link.kind, Kind::Refresh | Kind::Canonical | Kind::Alternate)
                    && link.parsable
                    && !Address::of(&link.address).is_web();
            match is_to_file.then(|| self.good_files.get(&row.id)) {
                Some(Some(file)) if file.serves(&row) => edges.push(row.edge()),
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

    /// The links whose target never turned out good, which need their rows too.
    pub(super) fn into_unproven(self) -> impl Iterator<Item = Vec<LinkRow>> {
        self.waiting.into_values()
    }
}
