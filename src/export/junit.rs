//! Findings as JUnit XML: a suite for each audit, and a failed case for each finding. One that only
//! warns is a skipped case, the one other state that CI services show. So is what was not checked,
//! since GitLab shows nothing of a suite but its cases.

use std::io::{self, Write};

use quick_xml::escape::escape;

use super::inert::valid_in_xml;
use super::{Shown, text};
use crate::audit::Verdict;

const SHOWN_LINKS: usize = 100;

pub(super) fn write(shown: &Shown<'_>, verdict: &Verdict, out: &mut dyn Write) -> io::Result<()> {
    // An audit without findings is one passing case, so that a clean run shows as tested.
    let tests: usize = shown.iter().map(|it| it.1.len().max(1)).sum::<usize>() + verdict.gaps.len();
    let failures: usize = shown.iter().filter(|it| !it.0.is_warning).map(|it| it.1.len()).sum();
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="crawlite" tests="{tests}" failures="{failures}">"#)?;
    for &(result, findings) in shown {
        let (name, tests) = (xml(result.audit.name()), findings.len().max(1));
        let (element, failures, skipped) = match result.is_warning {
            true => ("skipped", 0, findings.len()),
            false => ("failure", findings.len(), 0),
        };
        writeln!(
            out,
            r#"  <testsuite name="{name}" tests="{tests}" failures="{failures}" skipped="{skipped}">"#
        )?;
        if findings.is_empty() {
            writeln!(out, r#"    <testcase classname="{name}" name="{name}"/>"#)?;
        }
        for finding in findings {
            let file = verdict.first_file_to_edit(finding);
            let file = file.map(|it| format!(r#" file="{}""#, xml(&it.path_in_workspace())));
            let (target, file) = (xml(&finding.target), file.unwrap_or_default());
            // GitLab shows the body and not the message, so the problem is in both.
            let details = text::details(finding, verdict, SHOWN_LINKS);
            let body = [text::headline(finding)].into_iter().chain(details).map(|it| xml(&it));
            let (problem, body) = (xml(&finding.problem), body.collect::<Vec<_>>().join("\n"));
            writeln!(out, r#"    <testcase classname="{name}" name="{target}"{file}>"#)?;
            writeln!(out, r#"      <{element} message="{problem}">{body}</{element}>"#)?;
            writeln!(out, "    </testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    if let count @ 1.. = verdict.gaps.len() {
        writeln!(
            out,
            r#"  <testsuite name="not-checked" tests="{count}" failures="0" skipped="{count}">"#
        )?;
        for gap in &verdict.gaps {
            let text = xml(&format!("Not checked: {gap}"));
            writeln!(out, r#"    <testcase classname="not-checked" name="{text}">"#)?;
            writeln!(out, r#"      <skipped message="{text}">{text}</skipped>"#)?;
            writeln!(out, "    </testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn xml(text: &str) -> String {
    escape(valid_in_xml(text)).into_owned()
}
