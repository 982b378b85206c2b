//! Turns an audit's rows into findings: one for each target, with where to mend it. The header of
//! the audit's SQL file says how; `catalogue.rs` describes its lines.

pub(crate) mod changes;
mod confined;
mod evidence;
mod fixes;
mod missing_flag;
mod own;
mod published;
mod row;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::ControlFlow;

use regex::Regex;

pub(crate) use self::confined::Confinement;
pub(crate) use self::evidence::{Evidence, Gap, Unjudged};
use self::row::{Details, Row};
use super::{Database, Report, nearest};
use crate::Error;
use crate::store::Keep;
use crate::table::{self, RowSink, TableBuilder, Value};

/// What `check` runs when no audit is named.
pub(crate) const DEFAULT_AUDITS: [&str; 2] = ["broken-links", "broken-anchors"];

/// The audit of `crawl --list`.
pub(crate) const LISTED: &str = "listed";

/// The name that stands for every built-in audit.
pub(crate) const ALL: &str = "all";

/// Once the problem of a linked target is this long, no more are added to it.
const MAX_PROBLEM_BYTES: usize = 200;

/// All that an audit has against one target.
pub(crate) struct Finding {
    pub(crate) target: String,
    pub(crate) problem: String,
    /// What the links probably should say.
    pub(crate) fix: Option<String>,
    /// Empty if the fault is in the target itself.
    pub(crate) sources: Vec<Source>,
    /// Where in the target itself the fault stands, if that is known.
    pub(crate) place: Option<Place>,
}

/// A page that points at a finding's target.
#[derive(PartialEq)]
pub(crate) struct Source {
    pub(crate) page: String,
    /// The link's text, or empty.
    pub(crate) text: String,
    /// The address that the page has, if it only redirects to the target.
    pub(crate) via: Option<String>,
    /// The address as the page writes it, or empty if that is not stored.
    pub(crate) href: String,
    pub(crate) place: Option<Place>,
}

/// A line and a column of a file, both from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub(crate) line: u32,
    pub(crate) col: Option<u32>,
}

/// How much an audit's findings matter. It orders and colours them; any of them fails a `check`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Severity {
    /// A visitor meets the fault.
    Error,
    /// It costs visitors or search traffic.
    Warning,
    /// Worth a look, and often intended.
    Notice,
}

impl Severity {
    const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Notice];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Notice => "notice",
        }
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.as_str().eq_ignore_ascii_case(name))
    }
}

impl Report {
    /// The header's `Severity`. Without one, an audit's findings are errors.
    pub(crate) fn severity(&self) -> Severity {
        self.tag("Severity").and_then(Severity::named).unwrap_or(Severity::Error)
    }
}

/// The built-in audits, by name.
pub(crate) fn all() -> impl Iterator<Item = Report> {
    Report::all().filter(|report| report.tag("Audit").is_some())
}

/// Whether a name is that of a user's own audit.
pub(crate) fn is_file_name(name: &str) -> bool {
    name.to_lowercase().ends_with(".sql")
}

/// How much of each page a crawl has to keep for these audits.
pub(crate) fn detail_for(audits: &[Report]) -> Keep {
    let detail = |audit: &Report| {
        let sql = audit.sql().to_lowercase();
        match audit.tag("Reads") {
            _ if sql.contains("keywords") || sql.contains("wordcounts") => Keep::Everything,
            Some("faulty links") if audit.is_built_in() => Keep::Faults,
            _ => Keep::Text,
        }
    };
    audits.iter().map(detail).max().unwrap_or(Keep::Faults)
}

/// The built-in audit of this name. The error suggests a near one.
pub(crate) fn named(name: &str) -> Result<Report, Error> {
    let audits: Vec<Report> = all().collect();
    audits.iter().find(|audit| audit.name().eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
        let names: Vec<&str> = audits.iter().map(Report::name).collect();
        let near = nearest(name, names.iter().copied()).map(|it| format!("did you mean {it}?"));
        let remedy = near.unwrap_or_else(|| format!("the audits are {}", names.join(", ")));
        Error::Query(format!("there is no audit named '{name}'; {remedy}"))
    })
}

impl Database {
    /// An audit's findings by target, from the rows that have no cell matching `exclude`.
    pub(crate) fn audit(&self, audit: &Report, exclude: &[Regex]) -> Result<Vec<Finding>, Error> {
        let is_excluded = |text: &String| exclude.iter().any(|pattern| pattern.is_match(text));
        self.audit_where(audit, |finding, cells| {
            !cells.iter().filter(|it| !it.is_empty()).chain([&finding.target]).any(is_excluded)
        })
    }

    /// An audit's findings by target. `keep` sees each row first, as a finding of its own with at
    /// most one source, and as the report's cells.
    pub(crate) fn audit_where(
        &self,
        audit: &Report,
        mut keep: impl FnMut(&Finding, &[String]) -> bool,
    ) -> Result<Vec<Finding>, Error> {
        let mut findings = BTreeMap::<String, Finding>::new();
        let mut add = |new: Finding, cells: &[String]| {
            if keep(&new, cells) {
                match findings.entry(new.target.clone()) {
                    Entry::Occupied(old) => old.into_mut().absorb(new),
                    Entry::Vacant(entry) => drop(entry.insert(new)),
                }
            }
        };
        if let Some(confinement) = &audit.confinement {
            confined::rows(self, audit, confinement)?
                .into_iter()
                .for_each(|(new, cells)| add(new, &cells));
        } else {
            self.for_each_row(audit, usize::MAX, add)?;
        }
        let mut findings: Vec<Finding> = findings.into_values().collect();
        self.read(|connection| fixes::guess(connection, audit, &mut findings))?;
        Ok(findings)
    }

    /// Gives `take` each row that is a finding, with its cells. It is an error if the rows and the
    /// findings need more than `max_bytes`.
    fn for_each_row(
        &self,
        audit: &Report,
        max_bytes: usize,
        mut take: impl FnMut(Finding, &[String]),
    ) -> Result<(), Error> {
        let mut rows = BoundedRows { table: TableBuilder::default(), room: Some(max_bytes) };
        self.report(audit, audit.tag("Audit argument").as_slice(), &mut rows)
            .map_err(|error| self.place_error(audit, error))?;
        let (table, mut room) = (rows.table.finish(), rows.room);
        self.read(|connection| {
            let mut details = Details::prepare(connection, audit, &table)?;
            let header = row::Header::of(audit);
            for number in 0..table.len() {
                let Some(left) = room else { break };
                let row = Row::new(&table, number, details.as_mut())?;
                if let Some(finding) = header.finding(&row) {
                    room = left.checked_sub(finding.bytes());
                    take(finding, row.cells());
                }
            }
            Ok(())
        })?;
        room.map(drop).ok_or_else(|| {
            let (limit, remedy) = (confined::RESULT_MB, confined::REMEDY);
            Error::Query(format!(
                "{}: the settings' audits need over {limit} MB for their rows; {remedy}",
                audit.name()
            ))
        })
    }
}

/// Collects rows for as long as they fit.
struct BoundedRows {
    table: TableBuilder,
    /// The bytes that are left, or `None` once a row did not fit.
    room: Option<usize>,
}

impl RowSink for BoundedRows {
    fn start(&mut self, columns: &[&str]) -> Result<(), table::Error> {
        self.table.start(columns)
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, table::Error> {
        // A cell is held in the table, and again as text.
        let bytes = row.iter().map(|cell| 2 * (size_of::<String>() + cell.heap_bytes())).sum();
        self.room = self.room.and_then(|room| room.checked_sub(bytes));
        if self.room.is_none() { Ok(ControlFlow::Break(())) } else { self.table.row(row) }
    }
}

impl Finding {
    /// Roughly the memory that it takes.
    fn bytes(&self) -> usize {
        let of_source = |Source { page, text, via, href, .. }: &Source| {
            size_of::<Source>()
                + page.len()
                + text.len()
                + href.len()
                + via.as_ref().map_or(0, String::len)
        };
        let texts =
            self.target.len() + self.problem.len() + self.fix.as_ref().map_or(0, String::len);
        size_of::<Self>() + texts + self.sources.iter().map(of_source).sum::<usize>()
    }

    /// Adds another row about the same target.
    fn absorb(&mut self, other: Self) {
        // An audit of one's own may word the problem anew for each of thousands of linking pages.
        let has_room = other.sources.is_empty() || self.problem.len() < MAX_PROBLEM_BYTES;
        let is_said = || match other.sources.is_empty() {
            true => self.problem == other.problem,
            false => self.problem.contains(&other.problem),
        };
        if has_room && !is_said() {
            self.problem.extend(["; ", &other.problem]);
        }
        // One link may have two problems.
        if self.sources.last() != other.sources.last() {
            self.sources.extend(other.sources);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_audit_says_how_much_it_matters_why_and_how_to_mend_it() {
        for audit in all() {
            let name = audit.name();
            assert!(audit.tag("Severity").and_then(Severity::named).is_some(), "{name}");
            assert!(audit.tag("Why").is_some() && audit.tag("Mend").is_some(), "{name}");
            for kind in audit.list("Needs").chain(audit.list("Uses")) {
                assert!(evidence::names().any(|it| it == kind), "{name}: {kind}");
            }
        }
    }
}
