//! Findings for GitHub Actions: an annotation for each, and all of them in the job's summary, since
//! a step shows only its first ten annotations of each level.

use std::fs::File;
use std::io::{self, Write};

use super::{Shown, text};
use crate::audit::{Location, Occurrence, Verdict};
use crate::counts::counted;
use crate::sort::IndirectSort;
use crate::table::escape_markdown;

const SHOWN_LINKS: usize = 10;
/// GitHub drops a step's whole summary if it is over 1 MiB. This leaves room for the last lines.
const MAX_SUMMARY_BYTES: usize = 1_000_000;
/// Room for an audit's heading and the head of its table.
const TABLE_HEAD_BYTES: usize = 200;

pub(super) fn write(shown: &Shown<'_>, verdict: &Verdict, out: &mut dyn Write) -> io::Result<()> {
    for &(result, findings) in shown {
        for finding in findings {
            let location = verdict.first_file_to_edit(finding);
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
    // Rows are chosen in one order, and printed in another.
    let shown = verdict.shown(None);
    let needed = super::in_order_of_need(&shown);
    let mut room = room.saturating_sub(summary.len() + TABLE_HEAD_BYTES * shown.len());
    let fitting = needed.iter().map_while(|&(audit, occurrence)| {
        let row = row(occurrence, verdict);
        room = room.checked_sub(row.len())?;
        Some((audit, &occurrence.finding.target, row))
    });
    let mut rows: Vec<_> = fitting.collect();
    rows.indirect_sort_by_key(|&(audit, target, _)| (audit, target));
    for of_audit in rows.chunk_by(|a, b| a.0 == b.0) {
        summary += &format!(
            "\n### {}\n\n| Where | Text | As written | Problem | Likely fix |\n|---|---|---|---|---|\n",
            escape_markdown(shown[of_audit[0].0].0.audit.name())
        );
        summary.extend(of_audit.iter().map(|(.., row)| row.as_str()));
    }
    let left_out = needed.len() - rows.len();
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
