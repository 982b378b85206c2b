//! The one rule for when a finding is gone: only if everything that it rested on was read again.
//!
//! A fault that an audit no longer reports may be fixed, or merely out of sight. Baselines, trends
//! and the comparison with the crawl before all ask here which it is.

use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};
use rusqlite::{Connection, OptionalExtension};

use super::finding::Fault;
use super::gaps::Facts;
use super::header::Basis;
use super::{Audit, GapKind, split_target};
use crate::page::Format;
use crate::site::{Address, REDIRECTS_FILE, SiteKind, paths};
use crate::store::last_ended_before;
use crate::{Database, Ending, Error};

/// What a crawl has learnt of an address.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// Its page or stylesheet was read.
    Read,
    /// It works, but its content was not read.
    Works,
    /// It answers 404 or 410.
    Deleted,
    /// It redirects for good.
    Moved,
    /// It was refused or not requested, failed, or showed something in place of its page.
    Unread,
    /// Nothing that the crawl read names it.
    Absent,
}

/// When the faults that are asked about were found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FoundWhen {
    /// By the crawl before the latest refresh that met a difference, whose pages and options are known.
    BeforeRefresh,
    /// At any time and with any options, as a baseline's were.
    AnyTime,
}

/// Says what one crawl has judged. It looks the crawl over only when it is first asked.
pub(super) struct Coverage<'a> {
    database: &'a Database,
    found: FoundWhen,
    judge: Option<Judge<'a>>,
}

impl<'a> Coverage<'a> {
    pub(super) fn new(database: &'a Database, found: FoundWhen) -> Self {
        Self { database, found, judge: None }
    }

    /// Whether the audit would have reported this fault if it were still there.
    pub(super) fn has_judged(&mut self, audit: &Audit, fault: Fault<'_>) -> Result<bool, Error> {
        self.ask(|judge| judge.has_judged(audit, fault))
    }

    /// The same for all the faults of one finding.
    pub(super) fn has_judged_all(
        &mut self,
        audit: &Audit,
        faults: &[Fault<'_>],
    ) -> Result<bool, Error> {
        for &fault in faults {
            if !self.has_judged(audit, fault)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the server has withheld the fault's page or its target, as in an outage or with a
    /// login form. Both are then still part of the site, and so is the fault for all one knows.
    pub(super) fn is_withheld(&mut self, fault: Fault<'_>) -> Result<bool, Error> {
        self.ask(|judge| {
            let query = "SELECT 1 FROM _WithheldPages WHERE Url = ?1
                         UNION ALL SELECT 1 FROM _FailingForNow WHERE Url = ?1";
            let mut withheld = judge.facts.connection.prepare_cached(query)?;
            for address in fault.linking_page.into_iter().chain([fault.target]) {
                if judge.stand_ins.contains(address) || withheld.exists([address])? {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    fn ask(
        &mut self,
        question: impl FnOnce(&mut Judge<'a>) -> rusqlite::Result<bool>,
    ) -> Result<bool, Error> {
        self.database.read(|_| {
            question(match &mut self.judge {
                Some(judge) => judge,
                none => none.insert(Judge::load(self.database.connection(), self.found)?),
            })
        })
    }
}

struct Judge<'a> {
    facts: Facts<'a>,
    /// Whether a page that the site had, or may have, was not read for no fault of its links.
    has_lost_pages: bool,
    has_read_sitemap: bool,
    /// Whether the faults may have been found with a `--probe-404` that this crawl lacks.
    lacks_probe: bool,
    /// The addresses for which the server shows something in place of their page.
    stand_ins: HashSet<String>,
    /// Whether a start page or most of the site is not indexable.
    is_hidden_from_search: bool,
    /// The folders whose files could not be listed, each with a final slash.
    unlisted_folders: Vec<String>,
    /// The pages that link to a target, by the target and whether only links with a fragment count.
    linking_pages: HashMap<(String, bool), HashSet<String>>,
}

impl<'a> Judge<'a> {
    fn load(connection: &'a Connection, found: FoundWhen) -> rusqlite::Result<Self> {
        let facts = match found {
            // A refresh that has changed nothing so far may be under way.
            FoundWhen::BeforeRefresh => {
                Facts::of(connection, last_ended_before(connection, i64::MAX)?)
            }
            FoundWhen::AnyTime => Facts::load(connection)?,
        };
        let unlisted = facts.column(
            "SELECT Url FROM Resources WHERE ErrorKind IN ('unreadable', 'symlink', 'trap')",
        )?;
        let unlisted = unlisted.iter().filter_map(|url| url.strip_suffix(paths::INDEX));
        let mut judge = Self {
            has_lost_pages: facts.ending() != Some(Ending::Complete),
            has_read_sitemap: !GapKind::UnreadSitemap.is_in(&facts)?
                && !GapKind::NoSitemap.is_in(&facts)?,
            lacks_probe: found == FoundWhen::AnyTime && GapKind::NoProbe.is_in(&facts)?,
            stand_ins: facts.stand_ins()?,
            is_hidden_from_search: facts.has("_NotIndexable WHERE IsGrave")?,
            unlisted_folders: unlisted.map(str::to_owned).collect(),
            linking_pages: HashMap::new(),
            facts,
        };
        // A refresh knows which pages it has lost. Otherwise any page that is withheld may be one.
        let candidates = match found {
            FoundWhen::BeforeRefresh => {
                "SELECT Url FROM _LatestPageChanges WHERE Change IN ('removed', 'changed')"
            }
            FoundWhen::AnyTime => {
                "SELECT Url FROM _WithheldPages UNION SELECT Url FROM _BehindLogin"
            }
        };
        for page in judge.facts.column(candidates)? {
            judge.has_lost_pages |= matches!(judge.state(&page)?, State::Unread | State::Works);
        }
        Ok(judge)
    }

    fn has_judged(&mut self, audit: &Audit, fault: Fault<'_>) -> rusqlite::Result<bool> {
        let rests_on = |basis| audit.rests_on.contains(&basis);
        if (rests_on(Basis::OtherPages) && self.has_lost_pages)
            || (rests_on(Basis::Sitemap) && !self.has_read_sitemap)
        {
            return Ok(false);
        }
        if rests_on(Basis::OldSite) {
            return Ok(audit.input.as_ref().is_some_and(|input| input.is_whole));
        }
        if rests_on(Basis::Address) {
            return self.has_judged_address(fault.target);
        }
        let is_start = self.facts.site.is_start(fault.target);
        if audit.templates.from.is_some() && fault.linking_page.is_none() && !is_start {
            // Format 2 did not keep which pages had the link, so all must have been read.
            return Ok(!self.has_lost_pages);
        }
        let page = fault.linking_page.unwrap_or(fault.target);
        if page == REDIRECTS_FILE {
            let was_tried = self.facts.site.kind == SiteKind::Folder
                && !self.facts.site.traits.is_repository
                && self.state(page)? == State::Absent;
            let address = split_target(self.facts.connection, fault.target)?
                .map_or(fault.target, |(address, _)| address);
            return Ok(was_tried && self.landing(address)?.1 != State::Unread);
        }
        match self.state(page)? {
            State::Read => {}
            State::Deleted | State::Moved => return Ok(true),
            State::Absent => return Ok(self.is_deleted(page)),
            // A start address that was broken is a fault of no page.
            State::Works | State::Unread => {
                let is_own = is_start && fault.linking_page.is_none();
                return Ok(is_own && self.landing(page)?.1 == State::Read);
            }
        }
        if (rests_on(Basis::IndexablePage) && !self.is_indexable_or_a_copy(page)?)
            || (rests_on(Basis::Depth) && !self.has_depth(page)?)
            || (rests_on(Basis::Probe) && self.lacks_probe)
        {
            return Ok(false);
        }
        match fault.linking_page {
            _ if !rests_on(Basis::Target) => Ok(true),
            Some(page) => self.has_judged_link(page, fault),
            None => self.has_judged_named_pages(page),
        }
    }

    fn state(&self, address: &str) -> rusqlite::Result<State> {
        let query = "SELECT Status, ErrorKind NOT NULL,
                            EXISTS (SELECT 1 FROM _ReadStylesheets WHERE Url = ?1),
                            (SELECT IsScriptShell IS 1 FROM _PageFacts WHERE Url = ?1),
                            EXISTS (SELECT 1 FROM _RedirectEnds CROSS JOIN _WithheldPages ON Url = Target WHERE Link = ?1)
                     FROM (SELECT 1 FROM _Addresses WHERE Url = ?1) LEFT JOIN Resources ON Url = ?1";
        let mut statement = self.facts.connection.prepare_cached(query)?;
        let mut rows = statement.query([address])?;
        let Some(row) = rows.next()? else { return Ok(State::Absent) };
        let (status, is_script_shell): (Option<u16>, Option<bool>) = (row.get(0)?, row.get(3)?);
        let (has_error, is_stylesheet, lands_withheld) = (row.get(1)?, row.get(2)?, row.get(4)?);
        Ok(match (status, is_script_shell) {
            _ if has_error || lands_withheld || self.stand_ins.contains(address) => State::Unread,
            (Some(404 | 410), _) => State::Deleted,
            (Some(301 | 308), _) => State::Moved,
            (Some(200..=299), Some(false)) => State::Read,
            (Some(200..=299), None) if is_stylesheet => State::Read,
            (Some(200..=299), None) => State::Works,
            _ => State::Unread,
        })
    }

    /// Where an address leads, and the state of that. A redirect that failed this time leads nowhere.
    fn landing(&self, address: &str) -> rusqlite::Result<(String, State)> {
        let query = "SELECT Target, EXISTS (SELECT 1 FROM _FailingForNow WHERE Url = Link) FROM _RedirectEnds WHERE Link = ?";
        let mut statement = self.facts.connection.prepare_cached(query)?;
        let end = statement.query_row([address], |row| row.try_into()).optional()?;
        let (landing, has_failed) = end.unwrap_or((address.to_owned(), false));
        let is_unread = has_failed || self.stand_ins.contains(address);
        let state = if is_unread { State::Unread } else { self.state(&landing)? };
        Ok((landing, state))
    }

    /// Whether a page that nothing names is known to be deleted. On a server it may only be out of
    /// reach, but a crawl of a folder reads every file.
    fn is_deleted(&self, page: &str) -> bool {
        let address = Address::of(page);
        match Format::of_file_name(address.without_query()) {
            // A stylesheet that no page loads is no part of the site.
            Some(Format::Css) => !self.has_lost_pages && !self.facts.site.traits.is_repository,
            Some(format) if address.file().is_some_and(|file| !file.starts_with('/')) => {
                self.facts.last.as_ref().is_some_and(|last| last.has_listed_every(format))
                    && !self.unlisted_folders.iter().any(|folder| page.starts_with(folder))
            }
            _ => false,
        }
    }

    /// A page that forwards, or names an indexable one as its canonical, was fixed and not hidden.
    fn is_indexable_or_a_copy(&self, page: &str) -> rusqlite::Result<bool> {
        let query = "SELECT 1 FROM Pages WHERE Url = ?1 AND IIF(EXISTS (SELECT 1 FROM _IndexablePages WHERE Url = ?1), 1,
                         NOT ?2 AND ((SELECT Forwards FROM _PageFacts WHERE Url = ?1)
                                     OR NOT Noindex AND EXISTS (SELECT 1 FROM _IndexablePages AS Named WHERE Named.Url = Canonical)))";
        self.facts.connection.prepare_cached(query)?.exists((page, self.is_hidden_from_search))
    }

    fn has_depth(&self, page: &str) -> rusqlite::Result<bool> {
        let query = "SELECT 1 FROM Pages WHERE Url = ? AND Depth NOT NULL";
        self.facts.connection.prepare_cached(query)?.exists([page])
    }

    fn has_judged_address(&self, target: &str) -> rusqlite::Result<bool> {
        let Some((address, _)) = split_target(self.facts.connection, target)? else {
            // Taking an address off a list does not fix it.
            return Ok(!self.has_lost_pages && self.facts.site.kind != SiteKind::List);
        };
        Ok(match self.landing(address)? {
            (_, State::Unread) => false,
            (page, State::Read) if self.is_hidden_from_search => {
                self.is_indexable_or_a_copy(&page)?
            }
            _ => true,
        })
    }

    /// A page that was read has fixed a link if it no longer has it, or if its target now works.
    fn has_judged_link(&mut self, page: &str, fault: Fault<'_>) -> rusqlite::Result<bool> {
        let connection = self.facts.connection;
        let Some((address, fragment)) =
            split_target(connection, fault.via.unwrap_or(fault.target))?
        else {
            return Ok(true);
        };
        let (landing, state) = self.landing(address)?;
        let has_anchors = || {
            connection
                .prepare_cached("SELECT 1 FROM _AnchorLists WHERE Url = ?")?
                .exists([&landing])
        };
        if matches!(state, State::Read | State::Works) && (fragment.is_empty() || has_anchors()?) {
            return Ok(true);
        }
        let links = if fragment.is_empty() { "LinkDetails" } else { "_FragmentLinks" };
        let pages = match self.linking_pages.entry((landing, !fragment.is_empty())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => {
                // A link to a page that only forwards is a link to where that leads.
                let mut statement = connection.prepare_cached(&format!(
                    "SELECT Url FROM {links} WHERE Target = ?1
                     UNION SELECT Url FROM LinkDetails
                     WHERE Target IN (SELECT Url FROM LinkDetails WHERE Target = ?1 AND Kind = 'refresh')"
                ))?;
                let pages = statement.query_map([&entry.key().0], |row| row.get(0))?;
                entry.insert(pages.collect::<Result<_, _>>()?)
            }
        };
        Ok(!pages.contains(page))
    }

    /// Whether the targets of a page's canonical and alternate links all gave a response.
    fn has_judged_named_pages(&self, page: &str) -> rusqlite::Result<bool> {
        let query = "SELECT Link FROM LinkDetails WHERE Url = ? AND Kind IN ('canonical', 'alternate') AND Target NOT NULL";
        let mut statement = self.facts.connection.prepare_cached(query)?;
        for link in statement.query_map([page], |row| row.get::<_, String>(0))? {
            if self.landing(&link?)?.1 == State::Unread {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
