//! Findings for a person to read: the target, what is wrong, and where to mend it.

use std::io::{self, Write};

use super::Audited;
use crate::counts::counted;
use crate::query::audit::{Finding, Place, Source};
use crate::table::strip_controls;

/// A link in a footer is on every page, and a few of those tell where to look.
const SHOWN_SOURCES: usize = 5;

pub(super) fn write(results: &[Audited], out: &mut dyn Write) -> io::Result<()> {
    for Audited { audit, findings } in results.iter().filter(|it| !it.findings.is_empty()) {
        writeln!(out, "{} ({})", audit.name(), audit.severity().as_str())?;
        for finding in findings {
            writeln!(out, "  {}", headline(finding))?;
            for line in details(finding, SHOWN_SOURCES) {
                writeln!(out, "      {line}")?;
            }
        }
        for name in ["Why", "Mend"] {
            if let Some(text) = audit.paragraph(name) {
                writeln!(out, "  {name}: {}", strip_controls(&text))?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

pub(super) fn headline(finding: &Finding) -> String {
    let target = located(&finding.target, finding.place);
    strip_controls(&format!("{target}: {}", finding.problem)).into_owned()
}

/// The likely fix, and up to `most` of the pages that point at the target.
pub(super) fn details(finding: &Finding, most: usize) -> Vec<String> {
    let source = |Source { page, text, via, href, place }: &Source| {
        let text = if text.is_empty() { String::new() } else { format!(" \"{text}\"") };
        let href = if href.is_empty() { String::new() } else { format!(" -> {href}") };
        let via = via.as_ref().map(|link| format!(" via {link}")).unwrap_or_default();
        format!("from {}{text}{href}{via}", located(page, *place))
    };
    let fix = finding.fix.iter().map(|fix| format!("likely fix: {fix}"));
    let hidden = finding.sources.len().saturating_sub(most) as u64;
    let rest = (hidden > 0).then(|| format!("and {}", counted(hidden, "more page")));
    let lines = fix.chain(finding.sources.iter().take(most).map(source)).chain(rest);
    lines.map(|line| strip_controls(&line).into_owned()).collect()
}

/// `page:line:col`, as editors and terminals know it.
fn located(file: &str, place: Option<Place>) -> String {
    match place {
        Some(Place { line, col: Some(col) }) => format!("{file}:{line}:{col}"),
        Some(Place { line, col: None }) => format!("{file}:{line}"),
        None => file.to_owned(),
    }
}
