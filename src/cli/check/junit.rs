//! Findings as JUnit XML: a suite for each audit, and a failed case for each finding.

use std::io::{self, Write};

use quick_xml::escape::escape;

use super::{Audited, text};
use crate::table::strip_controls;

const SHOWN_SOURCES: usize = 100;

pub(super) fn write(results: &[Audited], out: &mut dyn Write) -> io::Result<()> {
    // An audit without findings is one passing case, so that a clean run shows as tested.
    let tests: usize = results.iter().map(|it| it.findings.len().max(1)).sum();
    let failures: usize = results.iter().map(|it| it.findings.len()).sum();
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="crawlite" tests="{tests}" failures="{failures}">"#)?;
    for Audited { audit, findings } in results {
        let (name, failures) = (audit.name(), findings.len());
        writeln!(
            out,
            r#"  <testsuite name="{name}" tests="{}" failures="{failures}">"#,
            failures.max(1)
        )?;
        if findings.is_empty() {
            writeln!(out, r#"    <testcase classname="{name}" name="{name}"/>"#)?;
        }
        for finding in findings {
            let details: Vec<String> =
                text::details(finding, SHOWN_SOURCES).iter().map(|it| xml(it)).collect();
            writeln!(out, r#"    <testcase classname="{name}" name="{}">"#, xml(&finding.target))?;
            writeln!(
                out,
                r#"      <failure message="{}">{}</failure>"#,
                xml(&finding.problem),
                details.join("\n")
            )?;
            writeln!(out, "    </testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

/// XML has no way at all to write control characters, or the last two code points of the BMP.
fn xml(text: &str) -> String {
    escape(strip_controls(text).replace(['\u{fffe}', '\u{ffff}'], "")).into_owned()
}
