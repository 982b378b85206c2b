//! Findings for people: each target once, with its likely fix and the pages to mend.

use std::io::{self, Write};

use super::{Outcome, Shown};
use crate::cli::check::files::Files;
use crate::cli::check::location::Occurrence;
use crate::cli::inert_line;
use crate::counts::counted;
use crate::query::audit::{Finding, Place, Source};

/// A link in a footer is on every page, and some of those tell where to look.
const SHOWN_SOURCES: usize = 10;

pub(super) fn write(shown: &Shown<'_>, outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    for &(audited, findings) in shown.iter().filter(|it| !it.1.is_empty()) {
        let audit = &audited.audit;
        let mark = if audited.is_warning { ", not failing" } else { "" };
        writeln!(out, "{} ({}{mark})", inert_line(audit.name()), audit.severity().as_str())?;
        for finding in findings {
            writeln!(out, "  {}", headline(finding))?;
            for line in details(finding, &outcome.files, SHOWN_SOURCES) {
                writeln!(out, "      {line}")?;
            }
        }
        for name in ["Why", "Mend"] {
            if let Some(text) = audit.paragraph(name) {
                writeln!(out, "  {name}: {}", inert_line(&text))?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

pub(super) fn headline(finding: &Finding) -> String {
    inert_line(&format!("{}: {}", located(&finding.target, finding.place), finding.problem))
}

/// The likely fix, and up to `most` of the pages that point at the target.
pub(super) fn details(finding: &Finding, files: &Files, most: usize) -> Vec<String> {
    let mut lines = Vec::from_iter(finding.fix.iter().map(|fix| format!("likely fix: {fix}")));
    for occurrence in Occurrence::all(finding).take(most) {
        lines.extend(occurrence.source.map(|source| format!("from {}", link(source))));
        if let Some(written) = files.written(occurrence) {
            let indent = if occurrence.source.is_some() { "  " } else { "" };
            let file = located(&written.path.to_string_lossy(), written.place);
            lines.push(format!("{indent}edit {file}"));
        }
    }
    if finding.sources.len() > most {
        let pages = counted(finding.sources.len() - most, "more page");
        lines.push(format!("and {pages}, which -f csv lists"));
    }
    lines.iter().map(|it| inert_line(it)).collect()
}

/// Where a link stands, what it says, and its address as written.
pub(super) fn link(Source { page, text, via, href, place }: &Source) -> String {
    let text = if text.is_empty() { String::new() } else { format!(" \"{text}\"") };
    let href = if href.is_empty() { String::new() } else { format!(" -> {href}") };
    let via = via.as_ref().map(|link| format!(" via {link}")).unwrap_or_default();
    format!("{}{text}{href}{via}", located(page, *place))
}

/// `page:line:col`, as editors and terminals know it.
pub(super) fn located(file: &str, place: Option<Place>) -> String {
    match place {
        Some(Place { line, col: Some(col) }) => format!("{file}:{line}:{col}"),
        Some(Place { line, col: None }) => format!("{file}:{line}"),
        None => file.to_owned(),
    }
}
