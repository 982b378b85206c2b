//! Findings for GitHub Actions: an annotation for each, and all of them in the job's summary, since
//! a step shows only its first ten annotations of each level.

use std::fs::File;
use std::io::{self, Write};

use super::{Shown, text};
use crate::audit::{Finding, Location, Occurrence, Verdict};
use crate::counts::counted;
use crate::table::escape_markdown;

const SHOWN_LINKS: usize = 10;
/// GitHub drops a step's whole summary if it is over 1 MiB. This leaves room for the last lines.
const MAX_SUMMARY_BYTES: usize = 1_000_000;

pub(super) fn write(shown: &Shown<'_>, verdict: &Verdict, out: &mut dyn Write) -> io::Result<()> {
    for &(result, findings) in shown {
        for finding in findings {
            // A line that the author wrote is worth more than one in a built file.
            let written = finding.occurrences().find_map(|it| verdict.source_line(it));
            let location = written.or_else(|| verdict.file_to_edit(finding.occurrences().next()?));
            let details = text::details(finding, verdict, SHOWN_LINKS);
            writeln!(
                out,
                "::{} {}title={}::{}",
                result.level().as_str(),
                location.as_ref().map(properties).unwrap_or_default(),
                property(result.audit.name()),
                data(&[vec![text::headline(finding)], details].concat().join("\n"))
            )?;
        }
    }
    Ok(())
}

fn properties(location: &Location) -> String {
    let mut text = format!("file={},", property(&location.path_in_workspace()));
    if let Some(place) = location.position {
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
pub(crate) fn append_job_summary(verdict: &Verdict) -> io::Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|it| !it.is_empty()) else {
        return Ok(());
    };
    let mut file = File::options().create(true).append(true).open(path)?;
    let room = MAX_SUMMARY_BYTES.saturating_sub(file.metadata()?.len() as usize);
    file.write_all(summary(verdict, room).as_bytes())
}

fn summary(verdict: &Verdict, room: usize) -> String {
    let mut summary = format!("\n## crawlite check\n\n{}\n\n", escape_markdown(&verdict.summary()));
    summary.extend(
        verdict
            .gaps
            .iter()
            .map(|gap| format!("- Not checked: {}\n", escape_markdown(&gap.to_string()))),
    );
    summary.extend(verdict.exceptions.iter().map(|line| format!("- {}\n", escape_markdown(line))));
    let mut left_out = 0;
    for result in verdict.results.iter().filter(|it| !it.findings.is_empty()) {
        summary += &format!(
            "\n### {}\n\n| Where | Text | As written | Problem | Likely fix |\n|---|---|---|---|---|\n",
            escape_markdown(result.audit.name())
        );
        for occurrence in result.findings.iter().flat_map(Finding::occurrences) {
            let row = (left_out == 0).then(|| row(occurrence, verdict));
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

fn row(occurrence: Occurrence<'_>, verdict: &Verdict) -> String {
    let Occurrence { finding, link } = occurrence;
    let place = match verdict.file_to_edit(occurrence) {
        Some(location) => text::located(&location.path_in_workspace(), location.position),
        None => text::located(occurrence.page(), occurrence.position()),
    };
    let (text, href, problem) = match link {
        Some(link) => (&*link.text, &*link.href, text::headline(finding)),
        None => ("", "", finding.problem.clone()),
    };
    let cells = [&place, text, href, &problem, finding.fix.as_deref().unwrap_or_default()];
    format!("| {} |\n", cells.map(escape_markdown).join(" | "))
}
