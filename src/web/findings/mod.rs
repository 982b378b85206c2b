//! What every audit finds, and what none could check. The overview lists it by audit and by
//! folder, and an address's view lists its share.

mod changes;
mod finding;
mod folders;
mod list;
mod pages;
mod trend;
mod unchecked;

use std::cmp::Reverse;

use hashbrown::HashSet;
use maud::{Markup, html};
use rusqlite::Connection;

pub(super) use self::finding::{FindingView, Target, how_linked};
use self::folders::Folders;
pub(super) use self::list::{Selection, advice, cut_off};
pub(super) use self::unchecked::Unchecked;
use crate::audit::{Audit, AuditResult, GapKind, Plan, Severity, Trend, Verdict};
use crate::counts::grouped;
use crate::sort::IndirectSort;
use crate::{Database, Error};

/// How many of a list's findings are in plain view.
const FINDINGS_SHOWN: usize = 5;
/// The exported page has no other view to leave the rest to, so it folds them away, up to this many.
pub(super) const FINDINGS_EXPORTED: usize = 1000;

/// Each severity with the heading of its findings, the gravest first.
const SEVERITIES: [(Severity, &str); 3] =
    [(Severity::Error, "Errors"), (Severity::Warning, "Warnings"), (Severity::Notice, "Notices")];

/// A number of findings for each of [`SEVERITIES`].
type SeverityCounts = [usize; SEVERITIES.len()];

/// The results of auditing a crawl.
pub(super) struct Findings {
    /// The audits that could judge it, the gravest first.
    pub(super) audits: Vec<AuditView>,
    pub(super) unchecked: Unchecked,
    /// The addresses that the crawl met and cannot say anything about.
    unjudged: HashSet<String>,
    folders: Folders,
    /// What the ignore rules and the baseline have let pass.
    pub(super) exceptions: Vec<String>,
    /// What the comparison with the crawl before leaves open. `None` if there was no comparison.
    uncompared: Option<Vec<String>>,
    /// How many pages the last refresh found added, changed or removed.
    page_changes: Vec<(String, i64)>,
    /// Empty unless the history has several crawls.
    trend: Trend,
    /// Whether nothing was requested, so that nobody knows if a link is broken.
    pub(super) is_imported: bool,
}

/// One audit and what it found.
pub(super) struct AuditView {
    pub(super) audit: Audit,
    /// Whether the settings only warn of its findings.
    is_warning: bool,
    pub(super) severity: Severity,
    /// The new ones and those with new links first, and then by rank.
    findings: Vec<FindingView>,
    /// What it found in the crawl before this one, and no longer finds.
    fixed: Vec<Target>,
    /// The evidence that it goes by, and lacked.
    pub(super) unchecked: Unchecked,
}

impl Findings {
    pub(super) fn of(database: &Database, plan: &Plan) -> Result<Self, Error> {
        let Verdict { results, gaps, exceptions, uncompared, unfiltered, .. } =
            database.overview(plan)?;
        let views = |connection: &Connection| {
            results.into_iter().map(|result| AuditView::new(connection, result)).collect()
        };
        Ok(Self {
            audits: database.read(views)?,
            is_imported: gaps.iter().any(|gap| gap.kind == GapKind::Imported),
            unchecked: Unchecked(gaps),
            unjudged: database.column("SELECT Url FROM _UncheckedAddresses")?,
            folders: Folders::of(database)?,
            exceptions,
            uncompared,
            page_changes: database.rows("SELECT Change, COUNT(*) FROM _PageChanges GROUP BY 1")?,
            trend: if database.has_trend()? {
                database.trends(plan, unfiltered)?
            } else {
                Trend::default()
            },
        })
    }

    /// Every finding, with the audit that made it.
    pub(super) fn all(&self) -> impl Iterator<Item = (&AuditView, &FindingView)> {
        self.audits.iter().flat_map(|audited| audited.findings.iter().map(move |it| (audited, it)))
    }

    /// Every target that an audit no longer finds fault with.
    pub(super) fn fixed(&self) -> impl Iterator<Item = (&AuditView, &Target)> {
        self.audits.iter().flat_map(|audited| audited.fixed.iter().map(move |it| (audited, it)))
    }

    /// The audit of this name, if it could judge the crawl.
    pub(super) fn audit(&self, name: &str) -> Option<&AuditView> {
        self.audits.iter().find(|it| it.audit.name() == name)
    }

    /// Whether the crawl met this address and did not learn if it works.
    pub(super) fn is_unjudged(&self, url: &str) -> bool {
        self.unjudged.contains(url)
    }
}

impl AuditView {
    fn new(connection: &Connection, result: AuditResult) -> rusqlite::Result<Self> {
        let severity = result.level();
        let AuditResult {
            audit, is_warning, findings: found, gaps, new, mut new_links, fixed, ..
        } = result;
        let mut findings = Vec::new();
        for finding in found {
            let is_new = new.contains(&finding.target);
            let new_pages = new_links.remove(&finding.target).unwrap_or_default();
            findings.push(FindingView::new(connection, finding, is_new, new_pages)?);
        }
        findings.indirect_sort_by_key(|finding| {
            let has_news = finding.is_new || finding.newly_linking_pages().next().is_some();
            (Reverse(has_news), finding.rank)
        });
        let fixed =
            fixed.iter().map(|target| Target::new(connection, target)).collect::<Result<_, _>>()?;
        Ok(Self { audit, is_warning, severity, findings, fixed, unchecked: Unchecked(gaps) })
    }

    /// Its name in words.
    pub(super) fn name(&self) -> String {
        in_words(self.audit.name())
    }

    pub(super) fn len(&self) -> usize {
        self.findings.len()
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
pub(super) fn in_words(name: &str) -> String {
    name.replace('-', " ")
}

/// A table's cell for each severity.
fn count_cells(counts: &SeverityCounts) -> Markup {
    html! { @for (&count, (severity, _)) in counts.iter().zip(SEVERITIES) {
        td.number { @match count {
            0 => span.muted { "–" },
            _ => span.count.(tone(severity)) { (grouped(count)) },
        } }
    } }
}

fn tone(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "bad",
        Severity::Warning => "warn",
        Severity::Notice => "mild",
    }
}
