//! Pairs the faulty links of a built page with the links that its sources have.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::route::{self, Route};
use super::written::WrittenLink;
use super::{MAX_DOCUMENT_BYTES, SourceDir, is_nearby, key, only};
use crate::audit::{FaultyLink, Location};
use crate::site::Address;
use crate::sort::IndirectSort;
use crate::untrusted;

/// A built link is compared with this many of the written ones that are still unpaired.
const MAX_LINKS_COMPARED: usize = 100;

impl SourceDir {
    /// Fills in `edit` for one page's links to one target. `is_only_page` says that no other page
    /// has such a link.
    pub(in crate::audit) fn trace(&self, links: &mut [FaultyLink], is_only_page: bool) {
        let page = self.path_of(&links[0].page).to_owned();
        let documents = self.documents_of(&page);
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for link in links.iter_mut() {
            by_key.entry(key(&link.href)).or_default().push(link);
        }
        for (key, mut built) in by_key {
            let alike = self.links.get(&key).map_or(&[][..], Vec::as_slice);
            let of_document = |number: &usize| {
                let later = &alike[alike.partition_point(|it| it.0 < *number)..];
                &later[..later.partition_point(|it| it.0 == *number)]
            };
            let names_one = |written: &&[(usize, WrittenLink)]| {
                let is_built =
                    |it| built.iter().take(MAX_LINKS_COMPARED).any(|link| is_same_link(it, link));
                written.iter().take(MAX_LINKS_COMPARED).any(|it| is_built(&it.1))
            };
            if let Some(written) = only(documents.iter().map(of_document).filter(names_one)) {
                self.pair(written, &mut built);
            }
            built.indirect_sort_by_key(|link| !link.is_in_main_text);
            let mut taken = Vec::new();
            for link in built
                .into_iter()
                .filter(|link| is_only_page && link.edit.is_none())
                .take(MAX_LINKS_COMPARED)
            {
                link.edit = self.in_included_file(alike, link).filter(|line| !taken.contains(line));
                taken.extend(link.edit.clone());
            }
        }
        if links.iter().all(|link| link.edit.is_none()) {
            self.trace_copied_file(&page, links);
        }
    }

    /// Pairs a page's links with those of its document in order, each once, and the main text's before
    /// the menus'. So a theme's link gets a line only if the document has one to spare.
    ///
    /// The first round asks for the same text and an address that leads to the same place. A link that
    /// may be sample code comes last in each round.
    fn pair(&self, written: &[(usize, WrittenLink)], built: &mut [&mut FaultyLink]) {
        let mut unpaired = Vec::from_iter(written);
        unpaired.indirect_sort_by_key(|(_, link)| link.may_be_code);
        let mut unpaired = VecDeque::from(unpaired);
        let rounds = [(true, true), (true, false), (false, true), (false, false)];
        for in_main_text in [true, false] {
            for (needs_same_place, needs_same_text) in rounds {
                for link in built
                    .iter_mut()
                    .filter(|it| it.is_in_main_text == in_main_text && it.edit.is_none())
                {
                    let target = route::resolve(&link.page, &link.href).unwrap_or_default();
                    let found =
                        unpaired.iter().take(MAX_LINKS_COMPARED).position(|(number, written)| {
                            let file = &self.documents[*number].path;
                            (!needs_same_text || has_same_text(written, link))
                                && is_same_link(written, link)
                                && (!needs_same_place
                                    || route::is_made_into(&written.address, file, link, &target))
                        });
                    link.edit =
                        found.and_then(|at| unpaired.remove(at)).map(|found| self.location(found));
                }
            }
        }
    }

    /// For an included file, or a page with an address of its own choosing, the link has to be one
    /// of a kind in the folder. Another page's source is out, since a baseline or a rule may have
    /// dropped that page's own link.
    fn in_included_file(
        &self,
        alike: &[(usize, WrittenLink)],
        built: &FaultyLink,
    ) -> Option<Location> {
        let same = |(_, written): &&(usize, WrittenLink)| {
            !built.text.is_empty() && has_same_text(written, built) && is_same_link(written, built)
        };
        let found = only(alike.iter().filter(same)).filter(|it| !self.documents[it.0].has_page);
        found.map(|found| self.location(found))
    }

    fn location(&self, (number, link): &(usize, WrittenLink)) -> Location {
        Location { path: self.documents[*number].path.clone(), position: Some(link.position) }
    }

    /// A stylesheet or an HTML file that the generator copied as it is.
    fn trace_copied_file(&self, page: &str, links: &mut [FaultyLink]) {
        let is_below = !Address::of(page).is_web() && !page.split('/').any(|it| it == "..");
        let path = self.folder.join(page);
        let bytes = (is_below && is_nearby(&self.folder, &path))
            .then(|| untrusted::read_file(&path, MAX_DOCUMENT_BYTES).ok());
        let Some(text) = bytes.flatten().and_then(|bytes| String::from_utf8(bytes).ok()) else {
            return;
        };
        let lines: Vec<&str> = text.lines().collect();
        for on_line in
            links.chunk_by_mut(|a, b| a.position.map(|it| it.line) == b.position.map(|it| it.line))
        {
            let FaultyLink { position, href, .. } = &on_line[0];
            let line = position.and_then(|position| lines.get(position.line as usize - 1));
            if line.is_some_and(|line| !href.is_empty() && line.contains(href)) {
                for link in on_line {
                    link.edit = Some(Location { path: path.clone(), position: link.position });
                }
            }
        }
    }
}

/// For two links with the same key. Where only the ends of their paths agree, their texts must too.
fn is_same_link(written: &WrittenLink, built: &FaultyLink) -> bool {
    let (written_route, built_route) =
        (Route::of_link(&written.address), Route::of_link(&built.href));
    written.address == built.href
        || (written_route == built_route && !Address::of(&written.address).is_web())
        || (written_route.ends_like(&built_route) && has_same_text(written, built))
}

/// Apart from markup and typographic quotes.
fn has_same_text(written: &WrittenLink, built: &FaultyLink) -> bool {
    let letters = |text: &str| text.replace(|it: char| !it.is_alphanumeric(), "");
    letters(&written.text) == letters(&built.text)
}
