//! Findings for people: each target once, with its likely fix and the pages to fix.

use std::io::{self, Write};

use super::{Shown, inert_line};
use crate::audit::{FaultyLink, Finding, Location, Omission, Position, Verdict};
use crate::counts::counted;

/// A link in a footer is on every page, and some of those tell where to look.
const SHOWN_LINKS: usize = 10;

pub(super) fn write(shown: &Shown<'_>, verdict: &Verdict, out: &mut dyn Write) -> io::Result<()> {
    // The limit is spent on the findings that matter most, and not on the first by target.
    let mut room: usize = shown.iter().map(|(_, findings)| findings.len()).sum();
    for result in verdict.results.iter().filter(|result| !result.findings.is_empty()) {
        if room == 0 {
            break;
        }
        let (audit, name) = (&result.audit, inert_line(result.audit.name()));
        let mark = if result.is_warning { ", not failing" } else { "" };
        writeln!(out, "{name} ({}{mark})", result.severity.as_str())?;
        let findings = result.worth_reading();
        for finding in findings.iter().take(room) {
            writeln!(out, "  {}", headline(finding))?;
            for line in details(finding, verdict, SHOWN_LINKS) {
                writeln!(out, "      {line}")?;
            }
        }
        room = room.saturating_sub(findings.len());
        let omissions = result.findings.iter().filter_map(|it| it.triage.omission.as_ref());
        for line in Omission::tally(omissions) {
            writeln!(out, "  Not shown: {}; checking {name} alone lists them", inert_line(&line))?;
        }
        for (heading, text) in audit.advice().filter(|_| !findings.is_empty()) {
            writeln!(out, "  {heading}: {}", inert_line(text))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

pub(super) fn headline(finding: &Finding) -> String {
    inert_line(&format!("{}: {}", located(&finding.target, finding.position), finding.problem))
}

/// The explanations, the likely fix, and up to `most` of the links to the target.
pub(super) fn details(finding: &Finding, verdict: &Verdict, most: usize) -> Vec<String> {
    let mut lines = finding.explanations.clone();
    lines.extend(finding.fix.iter().map(|fix| format!("likely fix: {fix}")));
    for occurrence in finding.ranked_occurrences().into_iter().take(most) {
        lines.extend(occurrence.link.map(|link| format!("from {}", describe(link))));
        if let Some(written) = verdict.source_line(occurrence) {
            let indent = if occurrence.link.is_some() { "  " } else { "" };
            lines.push(format!("{indent}edit {}", file_and_line(&written)));
        }
    }
    if finding.links.len() > most {
        let links = counted(finding.links.len() - most, "more link");
        lines.push(format!("and {links}, which -f csv lists"));
    }
    lines.iter().map(|it| inert_line(it)).collect()
}

/// Where a link stands, what it says, and its address as written.
pub(super) fn describe(FaultyLink { page, text, via, href, position, .. }: &FaultyLink) -> String {
    let text = if text.is_empty() { String::new() } else { format!(" \"{text}\"") };
    let href = if href.is_empty() { String::new() } else { format!(" -> {href}") };
    let via = via.as_ref().map(|link| format!(" via {link}")).unwrap_or_default();
    format!("{}{text}{href}{via}", located(page, *position))
}

pub(super) fn file_and_line(Location { path, position }: &Location) -> String {
    located(&path.to_string_lossy(), *position)
}

/// `page:line:col`, as editors and terminals know it.
pub(crate) fn located(file: &str, position: Option<Position>) -> String {
    match position {
        Some(Position { line, col: Some(col) }) => format!("{file}:{line}:{col}"),
        Some(Position { line, col: None }) => format!("{file}:{line}"),
        None => file.to_owned(),
    }
}
