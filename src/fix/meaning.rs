//! Decides where a link at fault should lead. Only a sure answer counts, since it rewrites the link.
//!
//! The answer is final: its address is spelt right and does not redirect, and its anchor is put
//! right in the same step. So a second run finds nothing more to fix.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::anchors::{Lookup, PageAnchors};
use super::disk::Disk;
use super::{Link, Reason, Stop};
use crate::audit::loosely;
use crate::crawl::Visitor;
use crate::moves::{Bookmark, Landing, Move, Moves, Outcome, Responses};
use crate::page::{Format, fragment};
use crate::site::{Address, Site, paths};
use crate::{Database, Error};

/// How many redirects to a misspelt address one link may pass.
const MAX_REPAIRS: u8 = 3;

pub(super) struct Meanings<'a> {
    database: &'a Database,
    responses: &'a Responses,
    /// A folder that has rules in `_redirects`.
    rules: Option<Visitor>,
    lost: HashMap<Bookmark, &'a Move>,
    /// For each new page, the old ones that it has surely taken text from.
    origins: HashMap<&'a str, BTreeSet<&'a str>>,
    /// The addresses that work or are lost, by what is left of them without case and extension.
    lookalikes: HashMap<String, BTreeSet<String>>,
    disk: Disk,
    /// The addresses that redirect to a login form, or only by a rule for every path.
    stand_ins: HashSet<String>,
    /// A folder's forwarding pages that add a query, for which the names of files have no room.
    stubs_with_query: HashSet<String>,
    anchors: PageAnchors<'a>,
}

impl<'a> Meanings<'a> {
    pub(super) fn new(
        database: &'a Database,
        site: &Site,
        responses: &'a Responses,
        moves: Option<&'a Moves>,
        rules: Option<Visitor>,
    ) -> Result<Self, Error> {
        let lost = moves.map(Moves::by_broken_target).unwrap_or_default();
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
        let stand_ins = "SELECT Url FROM _BehindLogin UNION SELECT Url FROM _CaughtAddresses";
        let stubs_with_query = "SELECT Url FROM _Forwards CROSS JOIN LinkDetails USING (Url, Link)
                                WHERE Kind = 'refresh' AND instr(Href, '?') AND NOT instr(Link, '?')";
        Ok(Self {
            database,
            responses,
            rules,
            lost,
            origins,
            lookalikes,
            disk: Disk::new(site.folder.as_ref().map(Into::into)),
            stand_ins: database.column(stand_ins)?,
            stubs_with_query: database.column(stubs_with_query)?,
            anchors: PageAnchors::new(database, responses),
        })
    }

    /// The old pages from which a page's links may have come along.
    pub(super) fn origins_of(&self, page: &str) -> Vec<&'a str> {
        self.origins.get(page).into_iter().flatten().copied().collect()
    }

    /// `readings` are the addresses that the link may be meant for, if the one that it names is missing.
    pub(super) fn of(&self, link: &Link<'_>, readings: &[String]) -> Result<Bookmark, Stop> {
        let anchor = link.anchor.as_deref();
        let unchanged = Ok(Bookmark::of(&link.named, anchor));
        let mut addresses = match self.is_missing(&link.named) {
            true => readings.iter().flat_map(|reading| self.spelt_like(reading, link)).collect(),
            false => BTreeSet::from([link.named.clone()]),
        };
        if addresses.iter().any(|address| is_page_name(address)) && self.is_asset(link)? {
            addresses.retain(|address| *address == link.named || !is_page_name(address));
        }
        let mut answers = Vec::new();
        for address in &addresses {
            answers.push(Stop::separate(self.follow(address, link, MAX_REPAIRS))?);
        }
        if link.at.href.starts_with('#') && answers == [unchanged.clone()] {
            answers.clear();
            for origin in self.origins_of(&link.at.page) {
                let Ok(target) = Stop::separate(self.follow(origin, link, 0))? else { continue };
                answers.extend((!self.lacks_anchor(&target)?).then_some(Ok(target)));
            }
        }
        answers.dedup_by(|a, b| a.as_ref().ok() == b.as_ref().ok());
        match answers.pop() {
            _ if !answers.is_empty() => Err(Reason::SeveralFixes.into()),
            Some(answer) if answer != unchanged => Ok(answer?),
            _ => Err(Reason::NoSureFix.into()),
        }
    }

    /// Whether a link to this would still be broken.
    pub(super) fn lacks_anchor(&self, target: &Bookmark) -> Result<bool, Error> {
        let Some(anchor) = &target.anchor else { return Ok(false) };
        Ok(!matches!(
            self.anchors.look_up(&target.address, anchor)?,
            Lookup::Found | Lookup::Unknown
        ))
    }

    /// Whether the site has no such address, and never had.
    fn is_missing(&self, address: &str) -> bool {
        let Landing { outcome, passed, .. } = self.responses.landing(address);
        matches!(outcome, Outcome::Broken { may_recover: false, .. })
            && passed.is_empty()
            && !self.lost.contains_key(&Bookmark::of(address, None))
    }

    /// The address itself if the folder has it. Otherwise those that differ from it only in letter
    /// case, extension or a final slash.
    fn spelt_like(&self, address: &str, link: &Link<'_>) -> BTreeSet<String> {
        let (folders, files): (Vec<_>, Vec<_>) =
            self.disk.spellings(address).into_iter().partition(|(_, is_folder)| *is_folder);
        let mut found = BTreeSet::from_iter(files.into_iter().map(|(file, _)| file));
        if found.contains(address) {
            return [address.to_owned()].into();
        }
        let (alike, query) = (self.lookalikes.get(&loosely(address)), Address::of(address).query());
        found.extend(
            alike
                .into_iter()
                .flatten()
                .filter(|other| Address::of(other).query() == query)
                .cloned(),
        );
        // In a repository, a link may lead to a folder.
        if found.is_empty() && Format::of_file_name(&link.at.page) == Some(Format::Markdown) {
            found.extend(folders.into_iter().map(|(folder, _)| folder));
        }
        found
    }

    /// Whether it loads an image, a script or the like, for which a page will not do.
    fn is_asset(&self, link: &Link<'_>) -> Result<bool, Error> {
        let query = "SELECT 1 FROM LinkDetails WHERE Url = ? AND Link = ?
                     AND Kind IN ('image', 'script', 'style', 'media', 'asset')";
        self.database.read(|it| it.prepare_cached(query)?.exists([&link.at.page, &link.named]))
    }

    /// Takes an address to its successor or to the end of its redirects, with the link's anchor.
    fn follow(&self, address: &str, link: &Link<'_>, repairs: u8) -> Result<Bookmark, Stop> {
        let anchor = link.anchor.as_deref();
        let landing = match self.lost.get(&Bookmark::of(address, None)) {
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
        self.refuse_doubtful_redirects(&landing)?;
        if !matches!(landing.outcome, Outcome::Works | Outcome::Unasked) {
            // This run may fix the forwarding page too, and the next one would then follow it.
            let may_repair =
                repairs > 0 && landing.fragment.is_none() && self.is_missing(&landing.address);
            let alike = may_repair.then(|| self.spelt_like(&landing.address, link));
            return match &Vec::from_iter(alike.into_iter().flatten())[..] {
                [only] => self.follow(only, link, repairs - 1),
                _ => Err(Reason::NoSureFix.into()),
            };
        }
        // A browser replaces the link's fragment with a redirect's own.
        let replacement = landing.fragment.as_deref().map(fragment::decode);
        match replacement.as_deref().or(anchor) {
            Some(anchor) => Ok(self.find_anchor(&landing, anchor)?),
            None => Ok(Bookmark::of(&landing.address, None)),
        }
    }

    fn find_anchor(&self, landing: &Landing, anchor: &str) -> Result<Bookmark, Error> {
        let (page, lookup) = (&landing.address, self.anchors.look_up(&landing.address, anchor)?);
        if lookup != Lookup::Found {
            if let Some(section) = self.sure_successor(page, Some(anchor)) {
                return Ok(section);
            }
            for stub in &landing.passed {
                // Only the stub's script knows where it leads, so the link has to go on through it.
                if self.anchors.look_up(stub, anchor)? == Lookup::Found {
                    return Ok(Bookmark::of(stub, Some(anchor)));
                }
            }
        }
        Ok(Bookmark::of(
            page,
            Some(if let Lookup::OtherCase(name) = &lookup { name } else { anchor }),
        ))
    }

    fn sure_successor(&self, address: &str, anchor: Option<&str>) -> Option<Bookmark> {
        self.lost.get(&Bookmark::of(address, anchor))?.sure_successor().cloned()
    }

    /// Fails unless each redirect on the way says to every visitor that the page has moved there.
    fn refuse_doubtful_redirects(&self, landing: &Landing) -> Result<(), Reason> {
        let Some(first) = landing.passed.first() else { return Ok(()) };
        let end = Address::of(&landing.address);
        let is_front_page =
            self.responses.is_start(&landing.address) || end.is_web() && end.path().is_empty();
        // `http://example.org/index.html` is only another way to write the start page.
        let is_other_page =
            paths::stem(Address::of(first).path(), true) != paths::stem(end.path(), true);
        let is_intricate = |address: &String| {
            self.stubs_with_query.contains(address)
                || self.rules.as_ref().is_some_and(|rules| !rules.redirects_plainly(address))
        };
        if landing.is_temporary {
            Err(Reason::TemporaryRedirect)
        } else if is_front_page && is_other_page
            || landing.passed.iter().any(|it| self.stand_ins.contains(it))
        {
            Err(Reason::RedirectToStart)
        } else if landing.passed.iter().any(is_intricate) {
            Err(Reason::ConditionalRedirect)
        } else {
            Ok(())
        }
    }
}

fn is_page_name(address: &str) -> bool {
    Format::of_file_name(address)
        .is_some_and(|format| format.is_html() || format == Format::Markdown)
}
