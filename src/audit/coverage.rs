//! The one rule for when a finding is gone: only if everything that it rested on was read again.
//!
//! A fault that an audit no longer reports may be mended, or merely out of sight. Baselines and the
//! comparison with the crawl before both ask here which it is.

use hashbrown::{HashMap, HashSet};
use rusqlite::{Connection, OptionalExtension};

use super::finding::Fault;
use super::gaps::Facts;
use super::header::Basis;
use super::{Audit, GapKind, split_target};
use crate::page::Format;
use crate::site::{Address, SiteKind, paths};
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

/// Says what one crawl has judged. It looks the crawl over only when it is first asked.
pub(super) struct Coverage<'a> {
    database: &'a Database,
    judge: Option<Judge<'a>>,
}

impl<'a> Coverage<'a> {
    pub(super) fn new(database: &'a Database) -> Self {
        Self { database, judge: None }
    }

    /// Whether the audit would have reported this fault if it were still there.
    pub(super) fn has_judged(&mut self, audit: &Audit, fault: Fault<'_>) -> Result<bool, Error> {
        self.database.read(|_| {
            let judge = match &mut self.judge {
                Some(judge) => judge,
                none => none.insert(Judge::load(self.database.connection())?),
            };
            judge.has_judged(audit, fault)
        })
    }
}

struct Judge<'a> {
    facts: Facts<'a>,
    /// Whether a page that the site had, or may have, was not read for no fault of its links.
    has_lost_pages: bool,
    has_read_sitemap: bool,
    /// Whether a start page or most of the site is not indexable.
    is_hidden_from_search: bool,
    /// The folders whose files could not be listed, each with a final slash.
    unlisted_folders: Vec<String>,
    /// The pages that link to a target, for each target that has been asked about.
    linking_pages: HashMap<String, HashSet<String>>,
}

impl<'a> Judge<'a> {
    fn load(connection: &'a Connection) -> rusqlite::Result<Self> {
        let facts = Facts::load(connection)?;
        let unlisted = facts.column(
            "SELECT Url FROM Resources WHERE ErrorKind IN ('unreadable', 'symlink', 'trap')",
        )?;
        let unlisted = unlisted.iter().filter_map(|url| url.strip_suffix(paths::INDEX));
        let mut judge = Self {
            has_lost_pages: facts.ending() != Some(Ending::Complete),
            has_read_sitemap: !facts.has_gap(GapKind::UnreadSitemap)?
                && !facts.has_gap(GapKind::NoSitemap)?,
            is_hidden_from_search: facts.has("_NotIndexable WHERE IsGrave")?,
            unlisted_folders: unlisted.map(str::to_owned).collect(),
            linking_pages: HashMap::new(),
            facts,
        };
        // A refresh knows which pages it has lost. A first crawl can only tell which were withheld.
        let is_refresh = judge.facts.last.as_ref().is_some_and(|last| last.id > 1);
        let candidates = match is_refresh {
            true => "SELECT Url FROM _PageChanges WHERE Change = 'removed'",
            false => "SELECT Url FROM _WithheldPages",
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
        if rests_on(Basis::Address) {
            return self.has_judged_address(fault.target);
        }
        let page = fault.linking_page.unwrap_or(fault.target);
        match self.state(page)? {
            State::Read => {}
            State::Deleted | State::Moved => return Ok(true),
            State::Absent => return Ok(self.is_deleted(page)),
            // A start address that was broken is a fault of no page.
            State::Works | State::Unread => {
                return Ok(fault.linking_page.is_none() && self.is_working_start(page)?);
            }
        }
        if rests_on(Basis::IndexablePage) && !self.is_indexable_or_a_copy(page)? {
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
                            (SELECT IsScriptShell IS 1 OR IsLoginForm IS 1 AND NOT IS_LOGIN_ADDRESS(Url)
                             FROM _PageFacts WHERE Url = ?1)
                     FROM (SELECT 1 FROM _Addresses WHERE Url = ?1) LEFT JOIN Resources ON Url = ?1";
        let mut statement = self.facts.connection.prepare_cached(query)?;
        let row: Option<(Option<u16>, bool, bool, Option<bool>)> =
            statement.query_row([address], |row| row.try_into()).optional()?;
        let Some((status, has_error, is_stylesheet, is_stand_in)) = row else {
            return Ok(State::Absent);
        };
        Ok(match (status, is_stand_in) {
            _ if has_error => State::Unread,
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
        let state = if has_failed { State::Unread } else { self.state(&landing)? };
        Ok((landing, state))
    }

    /// Whether a page that nothing names is known to be deleted. On a server it may only be out of
    /// reach, but a crawl of a folder reads every file.
    fn is_deleted(&self, page: &str) -> bool {
        let (address, options) = (Address::of(page), &self.facts.options);
        match Format::of_file_name(address.without_query()) {
            // A stylesheet that no page loads is no part of the site.
            Some(Format::Css) => !self.has_lost_pages,
            Some(format) if address.file().is_some_and(|file| !file.starts_with('/')) => {
                self.facts.site.kind == SiteKind::Folder
                    && self.facts.ending() == Some(Ending::Complete)
                    && options.depth.is_none()
                    && format.is_page(&options.read)
                    && !self.unlisted_folders.iter().any(|folder| page.starts_with(folder))
            }
            _ => false,
        }
    }

    fn is_working_start(&self, address: &str) -> rusqlite::Result<bool> {
        let is_start = self.facts.site.starts.iter().any(|start| start.source == address);
        Ok(is_start && self.landing(address)?.1 == State::Read)
    }

    /// A page that names an indexable one as its canonical, or forwards, has rightly stepped back.
    fn is_indexable_or_a_copy(&self, page: &str) -> rusqlite::Result<bool> {
        let query = "SELECT 1 FROM Pages WHERE Url = ?1 AND IIF(EXISTS (SELECT 1 FROM _IndexablePages WHERE Url = ?1), 1,
                         NOT ?2 AND ((SELECT Forwards FROM _PageFacts WHERE Url = ?1)
                                     OR NOT Noindex AND EXISTS (SELECT 1 FROM _IndexablePages AS Named WHERE Named.Url = Canonical)))";
        self.facts.connection.prepare_cached(query)?.exists((page, self.is_hidden_from_search))
    }

    fn has_judged_address(&self, target: &str) -> rusqlite::Result<bool> {
        let Some((address, _)) = split_target(self.facts.connection, target)? else {
            return Ok(!self.has_lost_pages);
        };
        Ok(match self.landing(address)? {
            (_, State::Unread) => false,
            (page, State::Read) if self.is_hidden_from_search => {
                self.is_indexable_or_a_copy(&page)?
            }
            _ => true,
        })
    }

    /// A page that was read has mended a link if it no longer has it, or if its target now works.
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
        if !self.linking_pages.contains_key(&landing) {
            // A link to a page that only forwards is a link to where that leads.
            let query = "SELECT Url FROM LinkDetails WHERE Target = ?1
                         UNION SELECT Url FROM LinkDetails
                         WHERE Target IN (SELECT Url FROM LinkDetails WHERE Target = ?1 AND Kind = 'refresh')";
            let mut statement = connection.prepare_cached(query)?;
            let pages =
                statement.query_map([&landing], |row| row.get(0))?.collect::<Result<_, _>>()?;
            self.linking_pages.insert(landing.clone(), pages);
        }
        Ok(!self.linking_pages[&landing].contains(page))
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
