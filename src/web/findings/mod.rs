//! What every audit finds. The overview lists it by audit, and an address's view lists its share.

use maud::{Markup, html};
use rusqlite::{Connection, OptionalExtension, Row};

use super::html::{Links, Written, readable, text, with_readable_addresses};
use crate::query::audit::{self, DEFAULT_AUDITS};
use crate::{Database, Ending, Error, Report};

/// The only audits that are true of a crawl's first part, and quick without its indexes.
const WHILE_CRAWLING: [&str; 2] = ["broken-links", "skipped"];

/// The results of the audits that can judge a crawl, those of a plain `check` first.
pub(super) struct Findings {
    pub(super) audits: Vec<Audited>,
    is_running: bool,
    /// Whether nothing was requested, so that nobody knows if a link is broken.
    pub(super) is_imported: bool,
}

/// One audit and its findings, the most linked first.
pub(super) struct Audited {
    pub(super) audit: Report,
    pub(super) findings: Vec<Finding>,
}

/// An audit's finding, with its target split into an address and a fragment.
pub(super) struct Finding {
    /// A `Url` of the crawl.
    pub(super) address: String,
    /// Empty unless the finding is about an anchor.
    pub(super) fragment: String,
    problem: String,
    fix: Option<String>,
    /// The links to the target. Empty if the fault is in the target itself.
    pub(super) sources: Vec<Source>,
}

/// A page's link to a finding's target.
pub(super) struct Source {
    pub(super) page: String,
    /// The address that the page has, if it only redirects to the target.
    pub(super) via: Option<String>,
    text: String,
    written: Written,
}

impl Findings {
    pub(super) fn of(database: &Database) -> Result<Self, Error> {
        let is_running = database.last_crawl()?.is_some_and(|it| it.ending == Ending::Interrupted);
        let evidence = database.evidence()?;
        let applies = |audit: &Report| {
            evidence.lack(audit).is_none()
                && (!is_running || WHILE_CRAWLING.contains(&audit.name()))
        };
        let mut audits = Vec::new();
        for audit in audit::all().filter(applies) {
            let found = database.audit(&audit, &[])?;
            let mut findings: Vec<Finding> = database.read(|connection| {
                found.into_iter().map(|it| Finding::new(connection, it)).collect()
            })?;
            findings.sort_by_key(|finding| std::cmp::Reverse(finding.sources.len()));
            audits.push(Audited { audit, findings });
        }
        let place = |name: &str| DEFAULT_AUDITS.iter().position(|it| *it == name);
        audits.sort_by_key(|it| place(it.audit.name()).unwrap_or(usize::MAX));
        Ok(Self { audits, is_running, is_imported: evidence.is_imported })
    }

    /// Every finding, with the audit that made it.
    pub(super) fn all(&self) -> impl Iterator<Item = (&Audited, &Finding)> {
        self.audits.iter().flat_map(|audited| audited.findings.iter().map(move |it| (audited, it)))
    }

    /// How many findings would fail `crawlite check`, and how many others there are.
    pub(super) fn tally(&self) -> (usize, usize) {
        let count = |is_serious| {
            let audits = self.audits.iter().filter(|it| it.is_serious() == is_serious);
            audits.map(|it| it.findings.len()).sum()
        };
        (count(true), count(false))
    }

    /// Why most audits were not run, if so.
    pub(super) fn limit(&self) -> Option<&'static str> {
        match self {
            Self { is_running: true, .. } => Some("Most audits wait for the crawl to end."),
            Self { is_imported: true, .. } => Some("Most audits cannot judge imported pages."),
            _ => None,
        }
    }
}

impl Audited {
    pub(super) fn name(&self) -> String {
        self.audit.name().replace('-', " ")
    }

    /// Whether its findings fail a plain `crawlite check`.
    pub(super) fn is_serious(&self) -> bool {
        DEFAULT_AUDITS.contains(&self.audit.name())
    }

    /// A class of the style sheet.
    pub(super) fn tone(&self) -> &'static str {
        if self.is_serious() { "bad" } else { "warn" }
    }
}

impl Finding {
    fn new(connection: &Connection, found: audit::Finding) -> rusqlite::Result<Self> {
        let (address, fragment) = split_fragment(connection, &found.target)?;
        let source = |found| Source::new(connection, found, address, fragment);
        Ok(Self {
            address: address.to_owned(),
            fragment: fragment.to_owned(),
            problem: found.problem,
            fix: found.fix,
            sources: found.sources.into_iter().map(source).collect::<Result<_, _>>()?,
        })
    }

    /// The target, as a link.
    pub(super) fn target(&self, links: Links<'_>) -> Markup {
        links.anchor(&self.address, &self.fragment)
    }

    /// What is wrong, and the likely fix.
    pub(super) fn problem(&self) -> Markup {
        html! {
            span { (with_readable_addresses(&self.problem)) }
            @if let Some(fix) = &self.fix { small { "Likely fix: " span.address { (readable(fix)) } } }
        }
    }
}

impl Source {
    fn new(
        connection: &Connection,
        found: audit::Source,
        address: &str,
        fragment: &str,
    ) -> rusqlite::Result<Self> {
        let read =
            |row: &Row<'_>| Ok((row.get::<_, Option<String>>("Text")?, Written::from_row(row)?));
        // A broken fragment has its own place, even if the page links to the same address above it.
        let stored = if fragment.is_empty() {
            let query = "SELECT * FROM LinkDetails WHERE Url = ? AND Link = ? ORDER BY Text <> ?, Line, Col";
            let link = found.via.as_deref().unwrap_or(address);
            connection.prepare_cached(query)?.query_row([&found.page, link, &found.text], read)
        } else {
            let query = "SELECT * FROM _BrokenAnchors WHERE Url = ? AND Link = ? AND Fragment = ?";
            connection.prepare_cached(query)?.query_row([&found.page, address, fragment], read)
        };
        let (text, written) = stored.optional()?.unwrap_or_default();
        Ok(Self { page: found.page, via: found.via, text: text.unwrap_or(found.text), written })
    }

    /// The link's text and place, each part after a space.
    pub(super) fn how_linked(&self, links: Links<'_>) -> Markup {
        html! {
            @if !self.text.is_empty() { " " q dir="auto" { (text(&self.text)) } }
            @if let Some(via) = &self.via { " via " (links.address(via)) }
            (self.written)
        }
    }
}

/// A file's name may hold `#` too, so a fragment begins only after the longest address that the
/// crawl requested.
fn split_fragment<'a>(
    connection: &Connection,
    target: &'a str,
) -> rusqlite::Result<(&'a str, &'a str)> {
    if target.contains('#') {
        let mut requested = connection.prepare_cached("SELECT 1 FROM Resources WHERE Url = ?")?;
        let splits = target.rmatch_indices('#').map(|(at, _)| (&target[..at], &target[at + 1..]));
        for (address, fragment) in [(target, "")].into_iter().chain(splits) {
            if requested.exists([address])? {
                return Ok((address, fragment));
            }
        }
    }
    Ok((target, ""))
}
