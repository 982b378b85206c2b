//! Decides what a person should read first, and what not at all. Formats for programs keep every
//! finding, in the order of the targets.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use rusqlite::{Connection, OptionalExtension};

use super::{AuditResult, Finding};
use crate::counts::{counted, grouped};
use crate::sort::IndirectSort;

/// A finding names this many of the other pages that share its title or the like.
const NAMED_SHARERS: usize = 3;

/// How much a finding matters beside the others of its audit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    High,
    #[default]
    Normal,
    /// It is on an archive page, where it is usual.
    Low,
}

/// Why a finding is left out where several audits are shown together.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Omission {
    /// This audit has a finding with the same cause.
    SameCauseAs(String),
    LowPriority,
}

/// What an audit says about the importance of a finding, and what follows from that.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Triage {
    pub(super) priority: Priority,
    /// The audits whose finding on the same page would explain this one.
    pub(super) causes: Vec<String>,
    /// A value that the page has in common with others.
    pub(super) shared: Option<String>,
    /// The next of those, if this page is the first. Audits of copies fault only the others.
    twin: Option<String>,
    /// Its place in the order of reading, from 0.
    pub(crate) rank: usize,
    pub(crate) omission: Option<Omission>,
}

impl Triage {
    pub(super) fn new(priority: &str, causes: &str, shared: Option<String>) -> Self {
        let priority = match priority {
            "high" => Priority::High,
            "low" => Priority::Low,
            _ => Priority::Normal,
        };
        let causes = causes.split(',').map(str::trim).filter(|name| !name.is_empty());
        Self { priority, causes: causes.map(str::to_owned).collect(), shared, ..Self::default() }
    }

    /// Adds that of another row about the same target. A cause has to explain both.
    pub(super) fn absorb(&mut self, other: Self) {
        self.priority = self.priority.min(other.priority);
        self.causes.retain(|cause| other.causes.contains(cause));
        self.shared = self.shared.take().or(other.shared);
    }
}

/// Has the findings that share a value name each other. `sharers` are the pages that have each value.
pub(super) fn name_sharers(findings: &mut [Finding], mut sharers: HashMap<String, Vec<String>>) {
    for pages in sharers.values_mut() {
        pages.indirect_sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    }
    for Finding { target, explanations, triage, .. } in findings {
        let Some(value) = &triage.shared else { continue };
        let pages = &sharers[value];
        let others = pages.iter().filter(|&page| page != target).map(String::as_str);
        let named = Vec::from_iter(others.take(NAMED_SHARERS));
        let more = match pages.len().saturating_sub(1 + named.len()) {
            0 => String::new(),
            count => format!(" and {}", counted(count, "more page")),
        };
        explanations.push(format!("\"{value}\" is also on {}{more}", named.join(", ")));
        triage.twin = pages.get(1).filter(|_| pages[0] == *target).cloned();
    }
}

/// Ranks each audit's findings, and marks those that the other audits make needless.
pub(super) fn rank(connection: &Connection, results: &mut [AuditResult]) -> rusqlite::Result<()> {
    let is_one_audit = results.len() == 1;
    for at in 0..results.len() {
        let omissions = if is_one_audit { Vec::new() } else { omissions(&results[at], results) };
        let findings = &mut results[at].findings;
        findings.iter_mut().zip(omissions).for_each(|(it, omission)| it.triage.omission = omission);

        let mut keys = Vec::new();
        for (number, finding) in findings.iter().enumerate() {
            keys.push((finding.triage.priority, Reverse(reach(connection, finding)?), number));
        }
        keys.indirect_sort_by(Ord::cmp);
        for (rank, (.., number)) in keys.into_iter().enumerate() {
            findings[number].triage.rank = rank;
        }
    }
    Ok(())
}

/// How many pages have the faulty link, or link to the faulty page.
fn reach(connection: &Connection, finding: &Finding) -> rusqlite::Result<i64> {
    if !finding.links.is_empty() {
        return Ok(finding.links.chunk_by(|a, b| a.page == b.page).count() as i64);
    }
    let mut select = connection.prepare_cached("SELECT Rank FROM Ranks WHERE Url = ?")?;
    Ok(select.query_row([&finding.target], |row| row.get(0)).optional()?.unwrap_or_default())
}

/// One for each of the result's findings. None hides behind a less severe audit.
fn omissions(result: &AuditResult, all: &[AuditResult]) -> Vec<Option<Omission>> {
    let named: HashSet<&str> =
        result.findings.iter().flat_map(|it| &it.triage.causes).map(String::as_str).collect();
    let causes = all.iter().filter(|other| {
        named.contains(other.audit.name())
            && other.audit.name() != result.audit.name()
            && other.level() <= result.level()
    });
    let found: HashSet<(&str, &str)> = causes
        .flat_map(|cause| cause.findings.iter().map(|it| (cause.audit.name(), it.target.as_str())))
        .collect();
    let omission = |Finding { target, triage, .. }: &Finding| {
        let mut causes = triage.causes.iter();
        let cause = causes.find(|cause| {
            triage
                .twin
                .iter()
                .chain([target])
                .any(|page| found.contains(&(cause.as_str(), page.as_str())))
        });
        let low = (triage.priority == Priority::Low).then_some(Omission::LowPriority);
        cause.cloned().map(Omission::SameCauseAs).or(low)
    };
    result.findings.iter().map(omission).collect()
}

impl Omission {
    /// A sentence for each kind among these, without capital or full stop.
    pub(crate) fn tally<'a>(omissions: impl Iterator<Item = &'a Self>) -> Vec<String> {
        let mut omissions = Vec::from_iter(omissions);
        omissions.indirect_sort_by(Ord::cmp);
        let describe = |same: &[&Self]| match (same[0], grouped(same.len())) {
            (Self::SameCauseAs(audit), count) => {
                format!("{count} with the same cause as in {audit}")
            }
            (Self::LowPriority, count) => format!("{count} on archive pages, where that is usual"),
        };
        omissions.chunk_by(|a, b| a == b).map(describe).collect()
    }
}
