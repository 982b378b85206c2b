//! Decides what has become of each old page and linked file.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::arrivals::Arrivals;
use super::inventory::{self, OldAddress};
use super::pairing::Versions;
use super::responses::{Landing, Outcome, Responses};
use super::{Bookmark, Move, NewSite, Problem, files, texts};
use crate::site::{Address, SiteKind, paths};
use crate::{Database, Error};

/// The two sites' pages, and how they pair.
pub(super) struct Pages {
    pub(super) old: Vec<OldAddress>,
    /// One for each old address.
    pub(super) fates: Vec<Fate>,
    /// The pages that can succeed an old one, sorted.
    pub(super) new: Vec<String>,
    /// For each new page, the position of the old one that it continues.
    predecessors: Vec<Option<usize>>,
    pub(super) responses: Responses,
}

/// What has become of one old address.
pub(super) struct Fate {
    pub(super) is_page: bool,
    pub(super) landing: Landing,
    /// Whether the new site has the address as it stands.
    pub(super) stands: bool,
    /// Whether it has no sure successor, and leads to the start page or a catch-all instead.
    pub(super) is_given_up: bool,
    pub(super) problem: Option<Problem>,
    /// Its likeliest successor, and whether that is sure.
    pub(super) successor: Option<(String, bool)>,
    /// Whether most of its text is found on the new site, though perhaps split over several pages.
    pub(super) text_survives: bool,
}

impl Fate {
    /// The page that should have its anchors: where its visitors arrive, or else its successor.
    pub(super) fn home(&self) -> Option<&str> {
        match self.problem {
            Some(_) => self.successor.as_ref().map(|(address, _)| address.as_str()),
            None => (self.landing.outcome == Outcome::Works).then_some(&self.landing.address),
        }
    }

    pub(super) fn has_sure_home(&self) -> bool {
        self.problem.is_none() || self.has_sure_successor()
    }

    pub(super) fn has_sure_successor(&self) -> bool {
        matches!(self.successor, Some((_, true)))
    }
}

impl Pages {
    pub(super) fn pair(
        old_site: &Database,
        old: Vec<OldAddress>,
        new_version: &NewSite<'_>,
        arrivals: Arrivals,
    ) -> Result<Self, Error> {
        let new_site = new_version.database;
        let error_pages: HashSet<String> = new_site.column("SELECT Url FROM _ErrorPages")?;
        let fates = old.iter().map(|old| first_look(old, &arrivals, &error_pages)).collect();
        let Arrivals { responses, catch_all } = arrivals;
        let new = inventory::new_pages(new_site)?;
        let mut pages = Self { old, fates, predecessors: vec![None; new.len()], new, responses };
        pages.find_predecessors();
        pages.pair_pages([old_site, new_site])?;
        pages.pair_files(new_version)?;
        pages.find_predecessors();
        for fate in pages.fates.iter_mut().filter(|fate| !fate.stands && fate.problem.is_none()) {
            let lands = &fate.landing.address;
            let place = match pages.responses.is_start(lands) {
                true => "the start page",
                false if catch_all.as_ref() == Some(lands) => {
                    "the page that every missing address leads to"
                }
                false => continue,
            };
            match &fate.successor {
                Some((successor, true)) if successor == lands => {}
                Some((_, true)) => {
                    fate.problem = Some(Problem::certain(format!("leads to {place}")))
                }
                _ => fate.is_given_up = true,
            }
        }
        Ok(pages)
    }

    /// The row of an old address, unless the new site has it as it stands.
    pub(super) fn row(&self, position: usize) -> Option<Move> {
        let Fate { landing, stands, problem, successor, .. } = &self.fates[position];
        let place = |address: &String| Bookmark::of(address, None);
        let lands = Bookmark { address: landing.address.clone(), anchor: landing.fragment.clone() };
        (!stands && landing.outcome != Outcome::Excluded).then(|| Move {
            old: place(&self.old[position].address),
            problem: problem.clone(),
            lands: (!landing.passed.is_empty() && landing.outcome != Outcome::Gone)
                .then_some(lands),
            new: successor.as_ref().map(|(address, _)| place(address)),
            is_sure: self.fates[position].has_sure_successor(),
        })
    }

    /// The position among the new pages of an old page's [home](Fate::home), if that is sure.
    pub(super) fn position_of_sure_home(&self, old: usize) -> Option<usize> {
        let home = self.fates[old].home().filter(|_| self.fates[old].has_sure_home())?;
        self.new.binary_search_by(|page| page.as_str().cmp(home)).ok()
    }

    pub(super) fn predecessor_of(&self, new: usize) -> Option<usize> {
        self.predecessors[new]
    }

    /// The positions of the new pages that may have gained a section.
    pub(super) fn changed_new_pages(&self) -> BTreeSet<usize> {
        let is_changed = |&page: &usize| {
            let before = self.predecessors[page].and_then(|old| self.old[old].look.text_hash);
            let now = self.responses.look(&self.new[page]).and_then(|look| look.text_hash);
            before.is_none() || before != now
        };
        (0..self.new.len()).filter(is_changed).collect()
    }

    /// A page that has kept its address comes before one that has moved there.
    fn find_predecessors(&mut self) {
        for (old, fate) in self.fates.iter().enumerate().filter(|(_, fate)| fate.is_page) {
            let continues = if fate.stands {
                Some(&fate.landing.address)
            } else {
                fate.successor.as_ref().filter(|(_, is_sure)| *is_sure).map(|(address, _)| address)
            };
            if let Some(new) = continues.and_then(|address| self.new.binary_search(address).ok()) {
                self.predecessors[new].get_or_insert(old);
            }
        }
    }

    /// The positions of the old pages, or else of the old files, that need a successor.
    fn wanting(&self, is_page: bool) -> Vec<usize> {
        let wants = |&position: &usize| {
            let fate = &self.fates[position];
            fate.is_page == is_page
                && !fate.stands
                && !matches!(fate.landing.outcome, Outcome::Gone | Outcome::Excluded)
        };
        (0..self.old.len()).filter(wants).collect()
    }

    fn pair_pages(&mut self, [old_site, new_site]: [&Database; 2]) -> Result<(), Error> {
        let wanted = self.wanting(true);
        if wanted.is_empty() {
            return Ok(());
        }
        // The pages come before the files, so they keep their positions.
        let old_pages = self.old.iter().take_while(|old| old.file.is_none());
        let old =
            texts::of_pages(old_site, &Vec::from_iter(old_pages.map(|old| old.stored.as_str())))?;
        let new = texts::of_pages(new_site, &Vec::from_iter(self.new.iter().map(String::as_str)))?;
        let predecessors = self.predecessors.clone();
        let texts = Versions {
            old: old.iter().collect(),
            new: new.iter().collect(),
            predecessors,
            parents: vec![None; new.len()],
            are_of_one_page: false,
        };
        for (&position, found) in wanted.iter().zip(texts.successors(&wanted)) {
            self.fates[position].text_survives = found.is_some_and(|it| it.text_survives);
            self.fates[position].successor =
                found.map(|it| (self.new[it.position].clone(), it.is_sure));
        }
        Ok(())
    }

    fn pair_files(&mut self, new: &NewSite<'_>) -> Result<(), Error> {
        let wanted = self.wanting(false);
        if wanted.is_empty() {
            return Ok(());
        }
        let old =
            Vec::from_iter(wanted.iter().filter_map(|&position| self.old[position].file.as_ref()));
        let (mut added, site) = (inventory::linked_files(new.database)?, new.database.site()?);
        // A repository's folder also holds what is never published, such as an earlier build.
        let is_built = site.kind == SiteKind::Folder && !site.traits.is_repository;
        if let Some(folder) = site.folder.filter(|_| is_built && new.origin.is_ok()) {
            added
                .extend(inventory::files_named(&folder, &old.iter().map(|it| it.name()).collect()));
        }
        let mut known: HashSet<String> = self.old.iter().map(|old| old.address.clone()).collect();
        added.retain(|file| known.insert(file.address.clone()));
        for (&position, found) in wanted.iter().zip(files::successors(&old, &added)) {
            self.fates[position].successor =
                found.map(|it| (added[it.position].address.clone(), it.is_sure));
        }
        Ok(())
    }
}

/// What the responses alone say of an old address.
fn first_look(old: &OldAddress, arrivals: &Arrivals, error_pages: &HashSet<String>) -> Fate {
    let Arrivals { responses, catch_all } = arrivals;
    let mut landing = responses.landing(&old.address);
    let looks_like = |page: &str| {
        let (Some(own), Some(other)) = (responses.look(&landing.address), responses.look(page))
        else {
            return false;
        };
        let has_its_title = own.title == other.title && own.title != old.look.title;
        let has_its_text = own.text_hash == other.text_hash && own.text_hash != old.look.text_hash;
        old.file.is_none()
            && page != landing.address
            && own.text_hash.is_some()
            && (has_its_title || has_its_text)
    };
    let is_start = responses
        .starts()
        .any(|start| paths::stem(start, false) == paths::stem(&landing.address, false));
    let is_soft_error = catch_all.as_deref().is_some_and(looks_like) && !is_start;
    // A server that ignores a query shows its start page for `/?p=7`.
    let without_query = Address::of(&landing.address).without_query();
    if let Some(start) =
        responses.starts().find(|&start| start == without_query && looks_like(start))
    {
        landing.passed.push(std::mem::replace(&mut landing.address, start.to_owned()));
    }
    let problem = match &landing.outcome {
        Outcome::Works if is_soft_error => {
            Some(Problem::certain("shows what any missing address shows"))
        }
        Outcome::Works if error_pages.contains(&landing.address) => {
            Some(Problem::certain("leads to the error page"))
        }
        Outcome::Broken { cause, may_recover } => {
            let way = if landing.passed.is_empty() || old.query.is_some() {
                ""
            } else {
                " after a redirect"
            };
            Some(Problem { text: format!("{cause}{way}"), is_uncertain: *may_recover })
        }
        Outcome::Unchecked(cause) => {
            Some(Problem { text: format!("not checked: {cause}"), is_uncertain: true })
        }
        Outcome::Works | Outcome::Gone | Outcome::Excluded | Outcome::Unasked => None,
    };
    let stands =
        landing.passed.is_empty() && landing.outcome == Outcome::Works && problem.is_none();
    Fate {
        is_page: old.file.is_none(),
        landing,
        stands,
        is_given_up: false,
        problem,
        successor: None,
        text_survives: false,
    }
}
