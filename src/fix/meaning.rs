//! Decides where a link at fault should lead. Only a sure answer counts, since it rewrites the link.
//!
//! The answer is final: its address is spelt right and does not redirect, and its fragment is put
//! right in the same step. So a second run finds nothing more to fix.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::{Link, Reason};
use crate::audit::loosely;
use crate::moves::{Move, Moves, Outcome, Place, Responses};
use crate::page::fragment;
use crate::site::{Address, Site, paths};
use crate::{Database, Error};

/// Where a link should lead.
pub(super) struct Target {
    pub(super) address: String,
    pub(super) fragment: Fragment,
}

#[derive(PartialEq)]
pub(super) enum Fragment {
    /// As the link has it.
    Kept,
    /// The name of another anchor, or none.
    Replaced(Option<String>),
}

pub(super) struct Meanings<'a> {
    database: &'a Database,
    responses: &'a Responses,
    site: Site,
    lost: HashMap<Place, &'a Move>,
    /// The old address of each page that has surely moved.
    old_addresses: HashMap<&'a str, &'a str>,
    /// The addresses that work or are lost, by what is left of them without case and extension.
    lookalikes: HashMap<String, BTreeSet<String>>,
    /// The addresses that redirect to a login form, or only by a rule for every path.
    false_redirects: HashSet<String>,
}

impl<'a> Meanings<'a> {
    pub(super) fn new(
        database: &'a Database,
        responses: &'a Responses,
        moves: Option<&'a Moves>,
    ) -> Result<Self, Error> {
        let lost = moves.map(Moves::by_broken_target).unwrap_or_default();
        let pages =
            moves.into_iter().flat_map(|moves| &moves.rows).filter(|row| row.old.anchor.is_none());
        let old_addresses = pages.filter_map(|row| {
            Some((row.sure_successor()?.address.as_str(), row.old.address.as_str()))
        });
        let mut lookalikes = HashMap::<_, BTreeSet<_>>::new();
        let lost_pages =
            lost.keys().filter(|old| old.anchor.is_none()).map(|old| old.address.as_str());
        for address in responses.working().chain(lost_pages) {
            lookalikes.entry(loosely(address)).or_default().insert(address.to_owned());
        }
        // The crawl has met no file that only broken links name, but it has seen them in the folder.
        let query = "SELECT Url, OtherCase FROM _MissingFiles WHERE OtherCase NOT NULL";
        let on_disk: Vec<(String, String)> = database
            .read(|it| it.prepare(query)?.query_map([], |row| row.try_into())?.collect())?;
        let site = database.site()?;
        let is_file =
            |(_, name): &(String, String)| site.path_of(name).is_some_and(|path| path.is_file());
        for (missing, file) in on_disk.into_iter().filter(is_file) {
            lookalikes.entry(loosely(&missing)).or_default().insert(file);
        }
        Ok(Self {
            database,
            responses,
            site,
            lost,
            old_addresses: old_addresses.collect(),
            lookalikes,
            false_redirects: database
                .column("SELECT Url FROM _BehindLogin UNION SELECT Url FROM _CaughtAddresses")?,
        })
    }

    pub(super) fn old_address_of(&self, page: &str) -> Option<&'a str> {
        self.old_addresses.get(page).copied()
    }

    /// `readings` are the addresses that the link may be meant for, if the one that it names is missing.
    pub(super) fn of(
        &self,
        link: &Link<'_>,
        readings: &[String],
    ) -> Result<Result<Target, Reason>, Error> {
        let named = link.named.as_str();
        let fragment = link.at.href.split_once('#').and_then(|(_, it)| fragment::wanted(it));
        let anchor = fragment.map(fragment::decode);
        let mut targets = Vec::new();
        for address in self.meant_addresses(named, readings) {
            targets.push(self.follow(address, anchor.as_deref())?);
        }
        let is_same = |a: &Result<Target, Reason>, b: &Result<Target, Reason>| match (a, b) {
            (Ok(a), Ok(b)) => (&a.address, &a.fragment) == (&b.address, &b.fragment),
            (a, b) => a.is_err() && b.is_err(),
        };
        targets.dedup_by(|a, b| is_same(a, b));
        Ok(match (targets.pop(), targets.is_empty()) {
            (Some(Ok(target)), true)
                if target.address == named && target.fragment == Fragment::Kept =>
            {
                Err(Reason::NoSureFix)
            }
            (Some(target), true) => target,
            (Some(_), false) => Err(Reason::SeveralFixes),
            (None, _) => Err(Reason::NoSureFix),
        })
    }

    /// The address that a link names, if the site has or had that. Otherwise those that differ from
    /// one of its readings only in letter case, extension or a final slash.
    fn meant_addresses<'b>(&'b self, named: &'b str, readings: &'b [String]) -> Vec<&'b str> {
        let landing = self.responses.landing(named);
        let is_missing = matches!(landing.outcome, Outcome::Broken { may_recover: false, .. })
            && landing.passed.is_empty();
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
            let alike =
                self.lookalikes.get(&loosely(reading)).into_iter().flatten().map(String::as_str);
            found
                .extend(alike.filter(|address| {
                    Address::of(address).query() == Address::of(reading).query()
                }));
        }
        found
    }

    /// Takes an address to its successor or to the end of its redirects.
    fn follow(&self, address: &str, anchor: Option<&str>) -> Result<Result<Target, Reason>, Error> {
        let sure_successor = |anchor| {
            self.lost.get(&Place::of(address, anchor)).and_then(|row| row.sure_successor())
        };
        if let Some(Place { address, anchor: new }) =
            anchor.and_then(|anchor| sure_successor(Some(anchor)))
        {
            let fragment = if new.as_deref() == anchor {
                Fragment::Kept
            } else {
                Fragment::Replaced(new.clone())
            };
            return Ok(Ok(Target { address: address.clone(), fragment }));
        }
        let landing = match sure_successor(None) {
            Some(new) => self.responses.landing(&new.address),
            None if self.lost.contains_key(&Place::of(address, None)) => {
                return Ok(Err(Reason::NoSureSuccessor));
            }
            None => self.responses.landing(address),
        };
        let is_redirected = !landing.passed.is_empty();
        let is_front_page = |address: &str| {
            self.responses.is_start(address)
                || Address::of(address).is_web() && Address::of(address).path().is_empty()
        };
        // `http://example.org/index.html` may well be another way to write the start page.
        let is_respelt = || {
            paths::stem(Address::of(address).path(), true)
                == paths::stem(Address::of(&landing.address).path(), true)
        };
        let refusal = match landing.outcome {
            Outcome::Works | Outcome::Unasked if !is_redirected => None,
            _ if landing.is_temporary => Some(Reason::TemporaryRedirect),
            _ if is_front_page(&landing.address) && !is_respelt() => Some(Reason::RedirectToStart),
            _ if landing.passed.iter().any(|it| self.false_redirects.contains(it)) => {
                Some(Reason::RedirectToStart)
            }
            Outcome::Works | Outcome::Unasked => None,
            _ => Some(Reason::NoSureFix),
        };
        if let Some(reason) = refusal {
            return Ok(Err(reason));
        }
        // A browser replaces the link's fragment with a redirect's own.
        let own = landing.fragment.as_deref().map(fragment::decode);
        let wanted = own.as_deref().or(anchor);
        let found = match wanted {
            Some(wanted) => self.find_anchor(&landing.address, &landing.passed, wanted)?,
            None => None,
        };
        let place = found.unwrap_or_else(|| Place::of(&landing.address, wanted));
        let fragment = if place.anchor.as_deref() == anchor {
            Fragment::Kept
        } else {
            Fragment::Replaced(place.anchor)
        };
        Ok(Ok(Target { address: place.address, fragment }))
    }

    /// Where an anchor is that a page lacks, if it differs only in letter case or has surely moved.
    /// `stubs` are the forwarding pages before it, which may each know of a move.
    fn find_anchor(
        &self,
        page: &str,
        stubs: &[String],
        anchor: &str,
    ) -> Result<Option<Place>, Error> {
        let Some(list) = self.responses.own_anchors(self.database, page)? else { return Ok(None) };
        if list.anchors().has(anchor) {
            return Ok(None);
        }
        if let Some(moved) = self.lost.get(&Place::of(page, Some(anchor))) {
            return Ok(moved.sure_successor().cloned());
        }
        for stub in stubs {
            if self
                .responses
                .own_anchors(self.database, stub)?
                .is_some_and(|list| list.anchors().has(anchor))
            {
                // Only the stub's script knows where it leads, so the link has to go on through it.
                return Ok(Some(Place::of(stub, Some(anchor))));
            }
        }
        let lower = anchor.to_lowercase();
        let alike: HashSet<&str> =
            list.names.lines().filter(|name| name.to_lowercase() == lower).collect();
        Ok(alike.iter().next().filter(|_| alike.len() == 1).map(|name| Place::of(page, Some(name))))
    }
}
