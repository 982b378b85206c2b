//! Decides where a link at fault should lead. Only a sure answer counts, since it rewrites the link.
//!
//! The answer is final: its address is spelt right and does not redirect, and its anchor is put
//! right in the same step. So a second run finds nothing more to fix.

use std::cell::RefCell;
use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::{Link, Reason, Stop};
use crate::audit::loosely;
use crate::moves::{Landing, Move, Moves, Outcome, Place, Responses};
use crate::page::fragment;
use crate::site::{Address, Site, paths};
use crate::{Database, Error};

pub(super) struct Meanings<'a> {
    database: &'a Database,
    responses: &'a Responses,
    site: Site,
    lost: HashMap<Place, &'a Move>,
    /// For each new page, the old ones that it has surely taken text from.
    origins: HashMap<&'a str, BTreeSet<&'a str>>,
    /// The addresses that work or are lost, by what is left of them without case and extension.
    lookalikes: HashMap<String, BTreeSet<String>>,
    /// The addresses that redirect to a login form, or only by a rule for every path.
    stand_ins: HashSet<String>,
    /// The anchors of each page that has been looked at, by their names in lower case.
    anchors: RefCell<HashMap<String, HashMap<String, BTreeSet<String>>>>,
}

impl<'a> Meanings<'a> {
    pub(super) fn new(
        database: &'a Database,
        responses: &'a Responses,
        moves: Option<&'a Moves>,
    ) -> Result<Self, Error> {
        let (site, lost) =
            (database.site()?, moves.map(Moves::by_broken_target).unwrap_or_default());
        let mut origins = HashMap::<_, BTreeSet<_>>::new();
        for row in moves.into_iter().flat_map(|moves| moves.rows.iter().chain(&moves.kept_anchors))
        {
            if let Some(new) = row.sure_successor().filter(|new| new.address != row.old.address) {
                origins.entry(new.address.as_str()).or_default().insert(row.old.address.as_str());
            }
        }
        let mut lookalikes = HashMap::<_, BTreeSet<_>>::new();
        let lost_pages =
            lost.keys().filter(|old| old.anchor.is_none()).map(|old| old.address.as_str());
        for address in responses.working().chain(lost_pages) {
            lookalikes.entry(loosely(address)).or_default().insert(address.to_owned());
        }
        // The crawl has not met a file that only broken links name, but it has seen it in the folder.
        let query = "SELECT Url, OtherCase FROM _MissingFiles WHERE OtherCase NOT NULL";
        for (missing, file) in database.rows::<(String, String)>(query)? {
            if site.path_of(&file).is_some_and(|path| path.is_file()) {
                lookalikes.entry(loosely(&missing)).or_default().insert(file);
            }
        }
        let stand_ins = database
            .column("SELECT Url FROM _BehindLogin UNION SELECT Url FROM _CaughtAddresses")?;
        Ok(Self {
            database,
            responses,
            site,
            lost,
            origins,
            lookalikes,
            stand_ins,
            anchors: RefCell::default(),
        })
    }

    /// The old pages from which a page's links may have come along.
    pub(super) fn origins_of(&self, page: &str) -> Vec<&'a str> {
        self.origins.get(page).into_iter().flatten().copied().collect()
    }

    /// `readings` are the addresses that the link may be meant for, if the one that it names is missing.
    pub(super) fn of(&self, link: &Link<'_>, readings: &[String]) -> Result<Place, Stop> {
        let (own, anchor) =
            (Place::of(&link.named, link.anchor.as_deref()), link.anchor.as_deref());
        let mut answers = Vec::new();
        for address in self.meant_addresses(&link.named, readings) {
            answers.push(Stop::separate(self.follow(address, anchor))?);
        }
        if link.at.href.starts_with('#') && answers == [Ok(own.clone())] {
            answers.clear();
            for origin in self.origins_of(&link.at.page) {
                let Ok(place) = Stop::separate(self.follow(origin, anchor))? else { continue };
                let is_there = place
                    .anchor
                    .as_deref()
                    .map_or(Ok(true), |it| self.has_anchor(&place.address, it))?;
                answers.extend(is_there.then_some(Ok(place)));
            }
        }
        answers.dedup_by(|a, b| a.as_ref().ok() == b.as_ref().ok());
        match answers.pop() {
            _ if !answers.is_empty() => Err(Reason::SeveralFixes.into()),
            Some(answer) if answer != Ok(own) => Ok(answer?),
            _ => Err(Reason::NoSureFix.into()),
        }
    }

    /// The address that a link names, if the site has or had that. Otherwise those that differ from
    /// one of its readings only in letter case, extension or a final slash.
    fn meant_addresses<'b>(&'b self, named: &'b str, readings: &'b [String]) -> Vec<&'b str> {
        let Landing { outcome, passed, .. } = self.responses.landing(named);
        let is_missing =
            matches!(outcome, Outcome::Broken { may_recover: false, .. }) && passed.is_empty();
        if !is_missing || self.lost.contains_key(&Place::of(named, None)) {
            return vec![named];
        }
        let mut found = Vec::new();
        for reading in readings {
            // Such as an image that no link reaches any more, since its page has moved.
            if reading != named && self.site.file_to_show(reading).is_some() {
                found.push(reading.as_str());
                continue;
            }
            let (alike, query) =
                (self.lookalikes.get(&loosely(reading)), Address::of(reading).query());
            let alike = alike.into_iter().flatten().map(String::as_str);
            found.extend(alike.filter(|address| Address::of(address).query() == query));
        }
        found
    }

    /// Takes an address to its successor or to the end of its redirects.
    fn follow(&self, address: &str, anchor: Option<&str>) -> Result<Place, Stop> {
        let landing = match self.lost.get(&Place::of(address, None)) {
            None => self.responses.landing(address),
            Some(page) => {
                // A section may have a sure place though its page has none.
                if let Some(section) = self.sure_successor(address, anchor) {
                    return Ok(section);
                }
                self.responses
                    .landing(&page.sure_successor().ok_or(Reason::NoSureSuccessor)?.address)
            }
        };
        self.refuse_doubtful(&landing)?;
        // A browser replaces the link's fragment with a redirect's own.
        let replacement = landing.fragment.as_deref().map(fragment::decode);
        let Some(anchor) = replacement.as_deref().or(anchor) else {
            return Ok(Place::of(&landing.address, None));
        };
        if self.has_anchor(&landing.address, anchor)? {
            return Ok(Place::of(&landing.address, Some(anchor)));
        }
        if let Some(section) = self.sure_successor(&landing.address, Some(anchor)) {
            return Ok(section);
        }
        for stub in &landing.passed {
            if self.has_anchor(stub, anchor)? {
                // Only the stub's script knows where it leads, so the link has to go on through it.
                return Ok(Place::of(stub, Some(anchor)));
            }
        }
        Ok(match &self.spellings(&landing.address, anchor)?[..] {
            [other_case] => Place::of(&landing.address, Some(other_case)),
            _ => Place::of(&landing.address, Some(anchor)),
        })
    }

    fn sure_successor(&self, address: &str, anchor: Option<&str>) -> Option<Place> {
        self.lost.get(&Place::of(address, anchor))?.sure_successor().cloned()
    }

    /// Fails unless a landing works, and every redirect on the way says that the page has moved there.
    fn refuse_doubtful(&self, landing: &Landing) -> Result<(), Reason> {
        let end = Address::of(&landing.address);
        let is_front_page =
            self.responses.is_start(&landing.address) || end.is_web() && end.path().is_empty();
        // `http://example.org/index.html` is only another way to write the start page.
        let is_other_page = |first: &String| {
            paths::stem(Address::of(first).path(), true) != paths::stem(end.path(), true)
        };
        let stands_in = landing.passed.iter().any(|address| self.stand_ins.contains(address));
        match landing.outcome {
            _ if landing.is_temporary => Err(Reason::TemporaryRedirect),
            _ if stands_in
                || is_front_page && landing.passed.first().is_some_and(is_other_page) =>
            {
                Err(Reason::RedirectToStart)
            }
            Outcome::Works | Outcome::Unasked => Ok(()),
            _ => Err(Reason::NoSureFix),
        }
    }

    fn has_anchor(&self, page: &str, anchor: &str) -> Result<bool, Error> {
        Ok(self.spellings(page, anchor)?.iter().any(|name| name == anchor))
    }

    /// The anchors of a page that differ from one at most in letter case.
    fn spellings(&self, page: &str, anchor: &str) -> Result<Vec<String>, Error> {
        let mut anchors = self.anchors.borrow_mut();
        if !anchors.contains_key(page) {
            let mut by_lower_case = HashMap::<_, BTreeSet<_>>::new();
            for name in self
                .responses
                .own_anchors(self.database, page)?
                .iter()
                .flat_map(|list| list.names.lines())
            {
                by_lower_case.entry(name.to_lowercase()).or_default().insert(name.to_owned());
            }
            anchors.insert(page.to_owned(), by_lower_case);
        }
        Ok(anchors[page].get(&anchor.to_lowercase()).into_iter().flatten().cloned().collect())
    }
}
