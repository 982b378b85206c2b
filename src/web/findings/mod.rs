//! What every audit finds, and what none could check. The overview lists it by audit and by
//! folder, and an address's view lists its share.

mod changes;
mod finding;
mod folders;
mod list;
mod unchecked;

use hashbrown::HashSet;

pub(super) use self::finding::{Finding, Target, how_linked, linking_pages};
use self::folders::Folders;
pub(super) use self::list::{Selection, advice, cut_off};
pub(super) use self::unchecked::Unchecked;
use crate::query::audit::changes::{Change, EarlierFindings};
use crate::query::audit::{self, DEFAULT_AUDITS, Severity, Unjudged};
use crate::{Database, Ending, Error, Report};

/// The only audits that are true of a crawl's first part, and quick without its indexes.
const WHILE_CRAWLING: [&str; 2] = ["broken-links", "skipped"];

/// How many of a list's findings are in plain view.
const FINDINGS_SHOWN: usize = 5;
/// The exported page has no other view to leave the rest to, so it folds them away, up to this many.
pub(super) const FINDINGS_EXPORTED: usize = 1000;

/// Each severity with the heading of its findings, the gravest first.
const SEVERITIES: [(Severity, &str); 3] =
    [(Severity::Error, "Errors"), (Severity::Warning, "Warnings"), (Severity::Notice, "Notices")];

/// The results of auditing a crawl.
pub(super) struct Findings {
    /// The audits that could judge it, the gravest first.
    pub(super) audits: Vec<Audited>,
    pub(super) unchecked: Unchecked,
    /// The addresses that the crawl met and cannot say anything about.
    unjudged: Unjudged,
    folders: Folders,
    /// Whether there was an earlier crawl to compare with.
    is_compared: bool,
    /// What that comparison leaves open.
    uncompared: Vec<String>,
    /// Whether nothing was requested, so that nobody knows if a link is broken.
    pub(super) is_imported: bool,
}

/// One audit and what it found.
pub(super) struct Audited {
    pub(super) audit: Report,
    pub(super) severity: Severity,
    /// The new ones first, and then the most linked.
    findings: Vec<Finding>,
    /// What it found in the crawl before this one, and no longer finds.
    fixed: Vec<Target>,
    /// The evidence that it goes by, and lacked.
    pub(super) unchecked: Unchecked,
}

impl Findings {
    pub(super) fn of(database: &Database) -> Result<Self, Error> {
        let is_running = database.last_crawl()?.is_some_and(|it| it.ending == Ending::Interrupted);
        let evidence = database.evidence()?;
        let earlier = database.earlier_findings()?;
        let all: Vec<Report> = audit::all().collect();
        let mut audits = Vec::new();
        for audit in &all {
            let must_wait = is_running && !WHILE_CRAWLING.contains(&audit.name());
            if !must_wait && evidence.lack(audit).is_none() {
                let unchecked = Unchecked::of(&evidence, std::slice::from_ref(audit));
                audits.push(Audited::run(database, audit, &earlier, unchecked)?);
            }
        }
        let place = |name: &str| DEFAULT_AUDITS.iter().position(|it| *it == name);
        audits.sort_by_key(|it| (it.severity, place(it.audit.name()).unwrap_or(usize::MAX)));
        Ok(Self {
            audits,
            unchecked: Unchecked::of(&evidence, &all).waiting_if(is_running),
            unjudged: database.unjudged_addresses()?,
            folders: Folders::of(database)?,
            is_compared: !matches!(earlier, EarlierFindings::Unknown(_)),
            uncompared: database.uncompared_findings()?,
            is_imported: evidence.is_imported,
        })
    }

    /// Every finding, with the audit that made it.
    pub(super) fn all(&self) -> impl Iterator<Item = (&Audited, &Finding)> {
        self.audits.iter().flat_map(|audited| audited.findings.iter().map(move |it| (audited, it)))
    }

    /// Every target that an audit no longer finds fault with.
    pub(super) fn fixed(&self) -> impl Iterator<Item = (&Audited, &Target)> {
        self.audits.iter().flat_map(|audited| audited.fixed.iter().map(move |it| (audited, it)))
    }

    /// The audit of this name, if it could judge the crawl.
    pub(super) fn audit(&self, name: &str) -> Option<&Audited> {
        self.audits.iter().find(|it| it.audit.name() == name)
    }

    /// Whether the crawl met this address and did not learn if it works.
    pub(super) fn is_unjudged(&self, url: &str) -> bool {
        self.unjudged.has(url)
    }
}

impl Audited {
    fn run(
        database: &Database,
        audit: &Report,
        earlier: &EarlierFindings,
        unchecked: Unchecked,
    ) -> Result<Self, Error> {
        let found = database.audit(audit, &[])?;
        let changes = earlier.changes(audit, found.iter().map(|it| it.target.as_str()));
        let targets = |change| {
            changes.iter().filter(move |it| it.change == change).map(|it| it.target.as_str())
        };
        let new: HashSet<&str> = targets(Change::New).collect();
        database.read(|connection| {
            let mut findings = Vec::new();
            for found in found {
                let is_new = new.contains(found.target.as_str());
                findings.push(Finding::new(connection, found, is_new)?);
            }
            findings.sort_by_cached_key(|it| std::cmp::Reverse((it.is_new, it.by_page().count())));
            let fixed = targets(Change::Fixed).map(|it| Target::new(connection, it));
            let fixed = fixed.collect::<Result<_, _>>()?;
            let severity = audit.severity();
            Ok(Self { audit: audit.clone(), severity, findings, fixed, unchecked })
        })
    }

    /// Its name in words.
    pub(super) fn name(&self) -> String {
        in_words(&self.audit)
    }

    pub(super) fn is_partial(&self) -> bool {
        !self.unchecked.is_empty()
    }

    pub(super) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// A class of the style sheet.
    pub(super) fn tone(&self) -> &'static str {
        tone(self.severity)
    }
}

/// An audit's name, as a reader would say it.
pub(super) fn in_words(audit: &Report) -> String {
    audit.name().replace('-', " ")
}

fn tone(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "bad",
        Severity::Warning => "warn",
        Severity::Notice => "mild",
    }
}
