//! Findings for GitHub Actions: an annotation for each, and all of them in the job's summary, since
//! a step shows only its first ten annotations of each level.

use std::fs::File;
use std::io::{self, Write};

use super::{Outcome, Shown, text};
use crate::cli::check::files::Files;
use crate::cli::check::location::{Location, Occurrence};
use crate::counts::counted;
use crate::table::escape_markdown;

const SHOWN_SOURCES: usize = 10;
/// GitHub drops a step's whole summary if it is over 1 MiB. This leaves room for the last lines.
const MAX_SUMMARY_BYTES: usize = 1_000_000;

pub(super) fn write(shown: &Shown<'_>, outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let files = &outcome.files;
    for &(audited, findings) in shown {
        for finding in findings {
            // A line that the author wrote is worth more than one in a built file.
            let written = Occurrence::all(finding).find_map(|it| files.written(it));
            let location = written.or_else(|| files.to_edit(Occurrence::all(finding).next()?));
            let details = text::details(finding, files, SHOWN_SOURCES);
            writeln!(
                out,
                "::{} {}title={}::{}",
                audited.level(),
                location.as_ref().map(properties).unwrap_or_default(),
                property(audited.audit.name()),
                data(&[vec![text::headline(finding)], details].concat().join("\n"))
            )?;
        }
    }
    Ok(())
}

fn properties(location: &Location) -> String {
    let mut text = format!("file={},", property(&location.path_in_workspace()));
    if let Some(place) = location.place {
        text += &format!("line={},", place.line);
        text.extend(place.col.map(|col| format!("col={col},")));
    }
    text
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace("##vso[", "## vso[")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Does nothing outside a workflow.
pub(super) fn append_summary(outcome: &Outcome) -> io::Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|it| !it.is_empty()) else {
        return Ok(());
    };
    let mut file = File::options().create(true).append(true).open(path)?;
    let room = MAX_SUMMARY_BYTES.saturating_sub(file.metadata()?.len() as usize);
    file.write_all(summary(outcome, room).as_bytes())
}

fn summary(outcome: &Outcome, room: usize) -> String {
    let mut summary = format!("\n## crawlite check\n\n{}\n\n", escape_markdown(&outcome.verdict));
    summary.extend(
        outcome.gaps.iter().map(|gap| format!("- Not checked: {}\n", escape_markdown(gap))),
    );
    let mut left_out = 0;
    for audited in outcome.results.iter().filter(|it| !it.findings.is_empty()) {
        summary += &format!(
            "\n### {}\n\n| Where | Text | As written | Problem | Likely fix |\n|---|---|---|---|---|\n",
            escape_markdown(audited.audit.name())
        );
        for occurrence in audited.findings.iter().flat_map(Occurrence::all) {
            let row = (left_out == 0).then(|| row(occurrence, &outcome.files));
            match row.filter(|row| summary.len() + row.len() <= room) {
                Some(row) => summary += &row,
                None => left_out += 1,
            }
        }
    }
    if left_out > 0 {
        summary +=
            &format!("\n{} did not fit; `-f csv` lists all.\n", counted(left_out, "more row"));
    }
    summary
}

fn row(occurrence: Occurrence<'_>, files: &Files) -> String {
    let Occurrence { finding, source } = occurrence;
    let place = match files.to_edit(occurrence) {
        Some(location) => text::located(&location.path_in_workspace(), location.place),
        None => text::located(occurrence.page(), occurrence.place()),
    };
    let (text, href, problem) = match source {
        Some(source) => (&*source.text, &*source.href, text::headline(finding)),
        None => ("", "", finding.problem.clone()),
    };
    let cells = [&place, text, href, &problem, finding.fix.as_deref().unwrap_or_default()];
    format!("| {} |\n", cells.map(escape_markdown).join(" | "))
}
