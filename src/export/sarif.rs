//! Findings as SARIF 2.1.0, for code scanning: a rule for each audit, and a result for each link.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Shown, text};
use crate::audit::{AuditResult, Occurrence, Severity, Verdict};
use crate::counts::counted;
use crate::site::{Address, paths};

/// GitHub keeps no more of one run.
const MAX_RESULTS: usize = 5000;

pub(super) fn write(shown: &Shown<'_>, verdict: &Verdict, out: &mut dyn Write) -> io::Result<()> {
    let mut occurrences = super::in_order_of_need(shown).into_iter();
    let results = occurrences.by_ref().take(MAX_RESULTS);
    let results: Vec<Value> =
        results.map(|(rule, it)| sarif_result(rule, shown[rule].0, it, verdict)).collect();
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
    let [why, remedy] = [&audit.why, &audit.remedy].map(|text| text.as_deref().unwrap_or(question));
    json!({
        "id": audit.name(),
        "shortDescription": message(question),
        "fullDescription": message(why),
        "help": message(remedy),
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
        None => (relative_uri(page), occurrence.position()),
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

/// GitHub refuses the whole file for one location that is empty, or whose scheme is not `file`. So
/// a web page is given by its host and path.
fn relative_uri(page: &str) -> String {
    let path = match Address::of(page) {
        Address::Web(url) => paths::decode(url.split_once("://").map_or(url, |(_, rest)| rest)),
        Address::File(file) => file.to_owned(),
    };
    let path = path.trim_start_matches('/');
    paths::encode(if path.is_empty() { paths::INDEX } else { path })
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
