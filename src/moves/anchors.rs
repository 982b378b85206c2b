//! Finds the old headings and terms that their page's successor lacks, and where each has gone.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::pages::{Fate, Pages};
use super::pairing::{Successor, Texts};
use super::texts::{self, Section};
use super::{Move, Place, Problem};
use crate::{Database, Error, parallel};

/// An old anchor whose successor is wanted.
struct Lost {
    /// The position of its page among the old addresses.
    page: usize,
    anchor: String,
}

/// The sections of some pages, by the page's position in [`Pages`].
type Sections = HashMap<usize, Vec<Section>>;
/// A page's position in [`Pages`], and a section's on that page.
type SectionId = (usize, usize);

/// The moves of each old page's anchors, by the page's position. Also returns how many pages'
/// anchors could not be judged.
pub(super) fn find(
    [old, new]: [&Database; 2],
    pages: &Pages,
) -> Result<(HashMap<usize, Vec<Move>>, usize), Error> {
    let (mut lost, mut unjudged, mut changed_homes) = (Vec::new(), 0, HashSet::new());
    let mut problems = HashMap::new();
    for (page, fate) in
        pages.fates.iter().enumerate().filter(|(_, fate)| fate.has_anchors_to_judge())
    {
        let names = anchors_of(old, &pages.old[page].stored)?;
        if names.is_empty() {
            continue;
        }
        let present = match fate.home() {
            Some(home) if fate.problem.is_some() => pages.responses.own_anchors(new, home)?,
            Some(_) => pages.responses.anchors_at(new, &fate.landing)?,
            None => None,
        };
        if present.is_none() && fate.problem.is_none() {
            unjudged += 1;
            continue;
        }
        let present = present.as_ref().map(|list| list.anchors()).unwrap_or_default();
        for anchor in names {
            let is_present = present.has(&anchor);
            // A link to a page that was split can be fixed if its own section has a sure place.
            if !is_present || !fate.has_sure_home() {
                problems.insert(
                    (page, anchor.clone()),
                    (!is_present).then(|| fate.problem_of_anchor()),
                );
                changed_homes.extend(pages.position_of_home(page));
                lost.push(Lost { page, anchor });
            }
        }
    }
    let mut moves = HashMap::<_, Vec<_>>::new();
    for (Lost { page, anchor }, found) in
        lost.iter().zip(successors([old, new], pages, &lost, changed_homes)?)
    {
        let (new, is_sure) = found.map_or((None, false), |(place, is_sure)| (Some(place), is_sure));
        let problem: Option<Problem> = problems.remove(&(*page, anchor.clone())).flatten();
        if is_sure || pages.fates[*page].has_sure_home() {
            let old =
                Place { address: pages.old[*page].address.clone(), anchor: Some(anchor.clone()) };
            moves.entry(*page).or_default().push(Move { old, problem, lands: None, new, is_sure });
        }
    }
    Ok((moves, unjudged))
}

/// Those of a page's headings and terms, in its order and each once.
fn anchors_of(database: &Database, page: &str) -> Result<Vec<String>, Error> {
    let query = "SELECT Anchor FROM _SectionAnchors WHERE Url = ? ORDER BY Start";
    let mut names: Vec<String> = database
        .read(|it| it.prepare_cached(query)?.query_map([page], |row| row.get(0))?.collect())?;
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    Ok(names)
}

/// Looks on the page's own successor first, since many pages may have a section with the same words.
fn successors(
    [old, new]: [&Database; 2],
    pages: &Pages,
    lost: &[Lost],
    changed_homes: HashSet<usize>,
) -> Result<Vec<Option<(Place, bool)>>, Error> {
    if lost.is_empty() {
        return Ok(Vec::new());
    }
    let old_pages = lost.iter().map(|lost| lost.page).collect();
    let mut finder = Finder { pages, old: Sections::new(), new: Sections::new() };
    finder.read([old, new], old_pages, changed_homes.into_iter().collect())?;
    let mut ids = HashMap::new();
    for (&page, sections) in &finder.old {
        for (position, section) in sections.iter().enumerate().rev() {
            ids.extend(section.anchor.clone().map(|anchor| ((page, anchor), (page, position))));
        }
    }
    let wanted: Vec<SectionId> =
        lost.iter().filter_map(|it| ids.get(&(it.page, it.anchor.clone())).copied()).collect();

    let on_own_page = |wanted: &[SectionId]| {
        let (page, home) = (wanted[0].0, pages.position_of_home(wanted[0].0));
        let home = home.filter(|_| pages.fates[page].has_sure_home());
        finder.pair(&[page], home.as_slice(), wanted, true)
    };
    let mut found: HashMap<SectionId, (SectionId, bool)> =
        parallel::map(wanted.chunk_by(|a, b| a.0 == b.0), on_own_page)
            .into_iter()
            .flatten()
            .collect();

    let is_open = |id: &&SectionId| !found.get(*id).is_some_and(|&(_, is_sure)| is_sure);
    let open: Vec<SectionId> = wanted.iter().filter(is_open).copied().collect();
    if !open.is_empty() {
        let changed_pages = pages.changed_new_pages([old, new])?;
        let predecessors = changed_pages.iter().filter_map(|&page| pages.predecessor_of(page));
        finder.read([old, new], predecessors.collect(), changed_pages)?;
        let sorted =
            |sections: &Sections| Vec::from_iter(BTreeSet::from_iter(sections.keys().copied()));
        found.extend(finder.pair(&sorted(&finder.old), &sorted(&finder.new), &open, false));
    }
    let place = |lost: &Lost| {
        let id = ids.get(&(lost.page, lost.anchor.clone()))?;
        let is_title = finder.old[&id.0][id.1].is_title;
        let title = finder.title_of_home(lost.page).filter(|_| is_title).map(|title| (title, true));
        let ((page, position), is_sure) = title.or(found.get(id).copied())?;
        let section = &finder.new[&page][position];
        // A section that has become a page is that page, whatever its heading's id.
        let is_page = section.is_title && !is_title;
        let anchor = section.anchor.clone().filter(|_| !is_page);
        Some((Place { address: pages.new[page].clone(), anchor }, is_sure))
    };
    Ok(lost.iter().map(place).collect())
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
        let home =
            self.pages.position_of_home(page).filter(|_| self.pages.fates[page].has_sure_home())?;
        self.new[&home].first().filter(|first| first.is_title).map(|_| (home, 0))
    }

    /// The successors of some sections of `old_pages` among those of `new_pages`.
    fn pair(
        &self,
        old_pages: &[usize],
        new_pages: &[usize],
        wanted: &[SectionId],
        are_of_one_page: bool,
    ) -> Vec<(SectionId, (SectionId, bool))> {
        let ids = |pages: &[usize], sections: &Sections| -> Vec<SectionId> {
            pages
                .iter()
                .flat_map(|&page| (0..sections[&page].len()).map(move |at| (page, at)))
                .collect()
        };
        let (old_ids, new_ids) = (ids(old_pages, &self.old), ids(new_pages, &self.new));
        // A section has stayed if its page's successor has its anchor, or its heading if it has none.
        let key = |page: usize, section: &'_ Section| {
            let heading = if section.anchor.is_none() { section.sketch.heading_hash } else { 0 };
            (page, section.anchor.clone(), heading)
        };
        let staying = old_ids.iter().enumerate().filter_map(|(number, &(page, at))| {
            let home = self
                .pages
                .position_of_home(page)
                .filter(|_| self.pages.fates[page].has_sure_home())?;
            Some((key(home, &self.old[&page][at]), number))
        });
        let staying: HashMap<_, usize> = staying.collect();
        let predecessor =
            |&(page, at): &SectionId| staying.get(&key(page, &self.new[&page][at])).copied();
        let parent = |(number, &(page, at)): (usize, &SectionId)| {
            self.new[&page][at].parent.map(|above| number - at + above)
        };
        let texts = Texts {
            old: old_ids.iter().map(|&(page, at)| &self.old[&page][at].sketch).collect(),
            new: new_ids.iter().map(|&(page, at)| &self.new[&page][at].sketch).collect(),
            predecessors: new_ids.iter().map(predecessor).collect(),
            are_of_one_page,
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

impl Fate {
    /// A redirect that names a fragment of its own takes every visitor there, and the row of a page
    /// that was deleted says it all.
    fn has_anchors_to_judge(&self) -> bool {
        match &self.problem {
            None => self.is_page && self.home().is_some() && self.landing.fragment.is_none(),
            Some(problem) => self.lives_on && !problem.is_uncertain,
        }
    }

    fn problem_of_anchor(&self) -> Problem {
        let text = if self.problem.is_some() { "no such page or anchor" } else { "no such anchor" };
        Problem::certain(text)
    }
}
