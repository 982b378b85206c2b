//! Findings as SARIF 2.1.0, for code scanning: a rule for each audit, and a result for each link.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Shown, text};
use crate::audit::{AuditResult, Finding, Occurrence, Severity, Verdict};
use crate::counts::counted;
use crate::site::{Address, paths};

/// GitHub refuses a file with more in one run.
const MAX_RESULTS: usize = 25_000;

pub(super) fn write(shown: &Shown<'_>, verdict: &Verdict, out: &mut dyn Write) -> io::Result<()> {
    let mut occurrences = shown.iter().enumerate().flat_map(|(rule, &(result, findings))| {
        findings.iter().flat_map(Finding::occurrences).map(move |it| (rule, result, it))
    });
    let results = occurrences.by_ref().take(MAX_RESULTS);
    let results: Vec<Value> =
        results.map(|(rule, result, it)| sarif_result(rule, result, it, verdict)).collect();
    let left_out = Some(occurrences.count()).filter(|&count| count > 0);
    let left_out = left_out.map(|count| format!("{} did not fit", counted(count, "more result")));
    let notes = verdict.gaps.iter().map(|gap| format!("Not checked: {gap}")).chain(left_out);
    let notes: Vec<Value> =
        notes.map(|it| json!({ "level": "note", "message": message(&it) })).collect();
    let rules: Vec<Value> = shown.iter().map(|it| rule(it.0)).collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "crawlite", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notes }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    writeln!(out, "{log:#}")
}

fn rule(result: &AuditResult) -> Value {
    let audit = &result.audit;
    let question =
        Some(audit.report.question()).filter(|it| !it.is_empty()).unwrap_or(audit.name());
    let [why, mend] = [&audit.why, &audit.mend].map(|text| text.as_deref().unwrap_or(question));
    json!({
        "id": audit.name(),
        "shortDescription": message(question),
        "fullDescription": message(why),
        "help": message(mend),
        "defaultConfiguration": { "level": level(result) },
    })
}

fn sarif_result(
    rule: usize,
    result: &AuditResult,
    occurrence: Occurrence<'_>,
    verdict: &Verdict,
) -> Value {
    let (page, finding) = (occurrence.page(), occurrence.finding);
    let (uri, place) = match verdict.file_to_edit(occurrence) {
        Some(file) => match file.path_in_workspace() {
            path if path.starts_with('/') => {
                (format!("file://{}", paths::encode(&path)), file.position)
            }
            path => (paths::encode(&path), file.position),
        },
        None if Address::of(page).is_web() => (page.to_owned(), occurrence.position()),
        None => (paths::encode(page), occurrence.position()),
    };
    let mut location = json!({ "artifactLocation": { "uri": uri } });
    if let Some(place) = place {
        location["region"] =
            json!({ "startLine": place.line, "startColumn": place.col.unwrap_or(1) });
    }
    let mut said = text::headline(finding);
    said.extend(occurrence.link.map(|it| format!("; from {}", text::describe(it))));
    said.extend(finding.fix.iter().map(|fix| format!("; likely fix: {fix}")));
    json!({
        "ruleId": result.audit.name(),
        "ruleIndex": rule,
        "level": level(result),
        "message": message(&said),
        "locations": [{ "physicalLocation": location }],
    })
}

fn level(result: &AuditResult) -> &'static str {
    match result.level() {
        Severity::Notice => "note",
        other => other.as_str(),
    }
}

/// In a message, `[text](address)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}
