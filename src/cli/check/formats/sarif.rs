//! Findings as SARIF 2.1.0, for code scanning: a rule for each audit, and a result for each link.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Audited, Outcome, Shown, text};
use crate::cli::check::files::Files;
use crate::cli::check::location::Occurrence;
use crate::counts::counted;
use crate::site::Address;

/// GitHub refuses a file with more in one run.
const MAX_RESULTS: usize = 25_000;
/// What has to be escaped in the path of a URI.
const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(super) fn write(shown: &Shown<'_>, outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let mut occurrences = shown.iter().enumerate().flat_map(|(rule, &(audited, findings))| {
        findings.iter().flat_map(Occurrence::all).map(move |it| (rule, audited, it))
    });
    let results = occurrences.by_ref().take(MAX_RESULTS);
    let results: Vec<Value> =
        results.map(|(rule, audited, it)| result(rule, audited, it, &outcome.files)).collect();
    let left_out = Some(occurrences.count()).filter(|&count| count > 0);
    let left_out = left_out.map(|count| format!("{} did not fit", counted(count, "more result")));
    let notes = outcome.gaps.iter().map(|gap| format!("Not checked: {gap}")).chain(left_out);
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

fn rule(audited: &Audited) -> Value {
    let audit = &audited.audit;
    let question = Some(audit.question()).filter(|it| !it.is_empty()).unwrap_or(audit.name());
    let [why, mend] =
        ["Why", "Mend"].map(|name| audit.paragraph(name).unwrap_or(question.to_owned()));
    json!({
        "id": audit.name(),
        "shortDescription": message(question),
        "fullDescription": message(&why),
        "help": message(&mend),
        "defaultConfiguration": { "level": audited.level() },
    })
}

fn result(rule: usize, audited: &Audited, occurrence: Occurrence<'_>, files: &Files) -> Value {
    let encoded = |path: &str| utf8_percent_encode(path, RESERVED).to_string();
    let (page, finding) = (occurrence.page(), occurrence.finding);
    let (uri, place) = match files.to_edit(occurrence) {
        Some(file) => match file.path_in_workspace() {
            path if path.starts_with('/') => (format!("file://{}", encoded(&path)), file.place),
            path => (encoded(&path), file.place),
        },
        None if Address::of(page).is_web() => (page.to_owned(), occurrence.place()),
        None => (encoded(page), occurrence.place()),
    };
    let mut location = json!({ "artifactLocation": { "uri": uri } });
    if let Some(place) = place {
        location["region"] =
            json!({ "startLine": place.line, "startColumn": place.col.unwrap_or(1) });
    }
    let mut said = text::headline(finding);
    said.extend(occurrence.source.map(|it| format!("; from {}", text::link(it))));
    said.extend(finding.fix.iter().map(|fix| format!("; likely fix: {fix}")));
    json!({
        "ruleId": audited.audit.name(),
        "ruleIndex": rule,
        "level": audited.level(),
        "message": message(&said),
        "locations": [{ "physicalLocation": location }],
    })
}

/// In a message, `[text](address)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}
