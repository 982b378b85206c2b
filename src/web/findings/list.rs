//! The overview's card of findings, by audit.

use maud::{Markup, html};

use crate::counts::{counted, grouped};
use crate::web::findings::{Audited, Finding, Findings, Source};
use crate::web::html::{Links, capitalised};

/// How many findings of an audit are listed, and how many links of a finding are in plain view.
fn room(links: Links<'_>) -> (usize, usize) {
    if links.is_served() { (5, 2) } else { (1000, 20) }
}

pub(super) fn card(findings: &Findings, links: Links<'_>) -> Markup {
    let (clean, found): (Vec<_>, Vec<_>) =
        findings.audits.iter().partition(|it| it.findings.is_empty());
    html! {
        section.card #findings {
            h2 { "Findings" }
            @for audited in &found { (audit(audited, links)) }
            @if !clean.is_empty() {
                p.passed {
                    strong { @if found.is_empty() && findings.limit().is_none() { "Every audit passed" } @else { "Passed" } ": " }
                    (clean.iter().map(|it| it.name()).collect::<Vec<_>>().join(", "))
                }
            }
            @if let Some(limit) = findings.limit() { p.caption { (limit) } }
        }
    }
}

fn audit(audited: &Audited, links: Links<'_>) -> Markup {
    let (name, (most, _)) = (audited.audit.name(), room(links));
    let argument = audited.audit.tag("Audit argument").unwrap_or_default();
    let report = links.view(&format!("/reports/{name}"), &[("arg", argument)]);
    let hidden = audited.findings.len().saturating_sub(most);
    html! {
        details.audit open[!links.is_served() && audited.is_serious()] {
            summary {
                strong { (capitalised(&audited.name())) } " "
                span.muted { (audited.audit.question()) } " "
                span.count.(audited.tone()) { (grouped(audited.findings.len())) }
            }
            ul.found { @for finding in audited.findings.iter().take(most) {
                li { (finding.target(links)) " " (finding.problem()) (sources(finding, links)) }
            } }
            @if hidden > 0 || report.is_some() {
                p.caption {
                    @if hidden > 0 { "And " (grouped(hidden)) " more. " }
                    @if let Some(report) = report {
                        a href=(report) { "Open the report" }
                    } @else {
                        code { "crawlite check " (name) } " lists them all."
                    }
                }
            }
        }
    }
}

/// The pages that link to a finding's target. The exported page has no other view to leave the
/// rest to, so it folds them away.
fn sources(finding: &Finding, links: Links<'_>) -> Markup {
    let (shown, rest) = finding.sources.split_at(room(links).1.min(finding.sources.len()));
    let lines = |sources: &[Source]| {
        html! { @for source in sources {
            small { "from " (links.address(&source.page)) (source.how_linked(links)) }
        } }
    };
    let more = format!("and {}", counted(rest.len(), "more page"));
    html! {
        (lines(shown))
        @if !rest.is_empty() {
            @if links.is_served() {
                small { a href=[links.to(&finding.address, &finding.fragment).map(|it| it + "#in")] { (more) } }
            } @else {
                details { summary { small { (more) } } (lines(rest)) }
            }
        }
    }
}
