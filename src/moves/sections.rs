//! Finds where the section of an old anchor has gone.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::Bookmark;
use super::pages::Pages;
use super::pairing::{Successor, Versions};
use super::texts::{self, SectionSketch};
use crate::{Database, Error, parallel};

/// An old anchor whose successor is wanted.
pub(super) struct OldAnchor {
    /// The position of its page among the old addresses.
    pub(super) page: usize,
    pub(super) name: String,
}

/// The sections of some pages, by the page's position in [`Pages`].
type Sections = HashMap<usize, Vec<SectionSketch>>;
/// A page's position in [`Pages`], and a section's on that page.
type SectionId = (usize, usize);

/// The successor of each anchor, and whether that is sure. It looks on the page's own successor
/// first, since many pages may have a section with the same words. Anchors whose pages have one
/// successor must stand together.
pub(super) fn successors(
    [old, new]: [&Database; 2],
    pages: &Pages,
    anchors: &[OldAnchor],
) -> Result<Vec<Option<(Bookmark, bool)>>, Error> {
    let homes: BTreeSet<usize> =
        anchors.iter().filter_map(|it| pages.position_of_sure_home(it.page)).collect();
    let predecessors = homes.iter().filter_map(|&home| pages.predecessor_of(home));
    let old_pages = anchors.iter().map(|anchor| anchor.page).chain(predecessors).collect();
    let mut finder = Finder { pages, old: Sections::new(), new: Sections::new() };
    finder.read([old, new], old_pages, homes)?;
    let mut ids = HashMap::new();
    for (&page, sections) in &finder.old {
        for (position, section) in sections.iter().enumerate().rev() {
            ids.extend(section.anchor.clone().map(|anchor| ((page, anchor), (page, position))));
        }
    }
    let id_of = |anchor: &OldAnchor| ids.get(&(anchor.page, anchor.name.clone())).copied();
    let wanted: Vec<SectionId> = anchors.iter().filter_map(id_of).collect();

    let home_of = |id: &SectionId| pages.position_of_sure_home(id.0);
    let on_own_page = |wanted: &[SectionId]| {
        let Some(home) = home_of(&wanted[0]) else { return Vec::new() };
        let old_pages =
            BTreeSet::from_iter(wanted.iter().map(|id| id.0).chain(pages.predecessor_of(home)));
        finder.pair(&Vec::from_iter(old_pages), &[home], wanted)
    };
    let groups = wanted.chunk_by(|a, b| home_of(a) == home_of(b));
    let mut found: HashMap<SectionId, (SectionId, bool)> =
        parallel::map(groups, on_own_page).into_iter().flatten().collect();

    let is_open = |id: &&SectionId| !found.get(*id).is_some_and(|&(_, is_sure)| is_sure);
    let open: Vec<SectionId> = wanted.iter().filter(is_open).copied().collect();
    if !open.is_empty() {
        let changed_pages = pages.changed_new_pages();
        let predecessors = changed_pages.iter().filter_map(|&page| pages.predecessor_of(page));
        finder.read([old, new], predecessors.collect(), changed_pages)?;
        let sorted =
            |sections: &Sections| Vec::from_iter(BTreeSet::from_iter(sections.keys().copied()));
        found.extend(finder.pair(&sorted(&finder.old), &sorted(&finder.new), &open));
    }
    let place = |anchor: &OldAnchor| {
        let id = id_of(anchor)?;
        let is_title = finder.old[&id.0][id.1].is_title;
        // A page's heading goes with its address, unless another page has taken over the heading.
        let heads_other_page = found.get(&id).is_some_and(|&((page, at), is_sure)| {
            let section = &finder.new[&page][at];
            is_sure && section.is_title && section.anchor.as_ref() == Some(&anchor.name)
        });
        let title = finder.title_of_home(anchor.page).filter(|_| is_title && !heads_other_page);
        let ((page, position), is_sure) = title.map(|it| (it, true)).or(found.get(&id).copied())?;
        let section = &finder.new[&page][position];
        // A section that has become a page is that page, whatever its heading's id.
        let is_page = section.is_title && !is_title;
        let anchor = section.anchor.clone().filter(|_| !is_page);
        Some((Bookmark { address: pages.new[page].clone(), anchor }, is_sure))
    };
    Ok(anchors.iter().map(place).collect())
}

struct Finder<'a> {
    pages: &'a Pages,
    old: Sections,
    new: Sections,
}

impl Finder<'_> {
    /// Reads the sections of those of these pages that have not been read.
    fn read(
        &mut self,
        [old, new]: [&Database; 2],
        mut old_pages: BTreeSet<usize>,
        mut new_pages: BTreeSet<usize>,
    ) -> Result<(), Error> {
        old_pages.retain(|page| !self.old.contains_key(page));
        new_pages.retain(|page| !self.new.contains_key(page));
        let addresses =
            Vec::from_iter(old_pages.iter().map(|&page| self.pages.old[page].stored.as_str()));
        self.old.extend(old_pages.into_iter().zip(texts::of_sections(old, &addresses)?));
        let addresses = Vec::from_iter(new_pages.iter().map(|&page| self.pages.new[page].as_str()));
        self.new.extend(new_pages.into_iter().zip(texts::of_sections(new, &addresses)?));
        Ok(())
    }

    /// The heading of a page's sure successor.
    fn title_of_home(&self, page: usize) -> Option<SectionId> {
        let home = self.pages.position_of_sure_home(page)?;
        self.new[&home].first().filter(|first| first.is_title).map(|_| (home, 0))
    }

    /// The successors of some sections of `old_pages` among those of `new_pages`.
    fn pair(
        &self,
        old_pages: &[usize],
        new_pages: &[usize],
        wanted: &[SectionId],
    ) -> Vec<(SectionId, (SectionId, bool))> {
        let ids = |pages: &[usize], sections: &Sections| -> Vec<SectionId> {
            pages
                .iter()
                .flat_map(|&page| (0..sections[&page].len()).map(move |at| (page, at)))
                .collect()
        };
        let (old_ids, new_ids) = (ids(old_pages, &self.old), ids(new_pages, &self.new));
        // A section has stayed if its page's successor has its anchor, or its heading if it has none.
        let key = |page: usize, section: &'_ SectionSketch| {
            let heading = if section.anchor.is_none() { section.sketch.heading_hash } else { 0 };
            (page, section.anchor.clone(), heading)
        };
        let staying = old_ids.iter().enumerate().filter_map(|(number, &(page, at))| {
            let home = self.pages.position_of_sure_home(page)?;
            Some((key(home, &self.old[&page][at]), number))
        });
        let staying: HashMap<_, usize> = staying.collect();
        let predecessor =
            |&(page, at): &SectionId| staying.get(&key(page, &self.new[&page][at])).copied();
        let parent = |(number, &(page, at)): (usize, &SectionId)| {
            self.new[&page][at].parent.map(|above| number - at + above)
        };
        let texts = Versions {
            old: old_ids.iter().map(|&(page, at)| &self.old[&page][at].sketch).collect(),
            new: new_ids.iter().map(|&(page, at)| &self.new[&page][at].sketch).collect(),
            predecessors: new_ids.iter().map(predecessor).collect(),
            are_of_one_page: matches!((old_pages, new_pages), (&[old], &[new]) if self.pages.position_of_sure_home(old) == Some(new)),
            parents: new_ids.iter().enumerate().map(parent).collect(),
        };
        let numbers = Vec::from_iter(wanted.iter().filter_map(|id| old_ids.binary_search(id).ok()));
        let found = numbers.iter().zip(texts.successors(&numbers));
        let named = |(&number, found): (&usize, Option<Successor>)| {
            found.map(|Successor { position, is_sure, .. }| {
                (old_ids[number], (new_ids[position], is_sure))
            })
        };
        found.filter_map(named).collect()
    }
}
