//! What every audit finds, for the whole site or for one address.

use maud::{Markup, html};

use crate::counts::{counted, grouped};
use crate::query::audit::{self, DEFAULT_AUDITS, Finding, Source};
use crate::web::html::{Links, capitalised, text};
use crate::{Database, Ending, Error, Report};

/// The only audits that are true of a crawl's first part, and quick without its indexes.
const WHILE_CRAWLING: [&str; 2] = ["broken-links", "skipped"];

/// How many findings of an audit, and how many pages of a finding, are listed.
fn room(links: Links) -> (usize, usize) {
    match links {
        Links::Served => (5, 2),
        Links::Standalone => (1000, 10),
    }
}

pub(in crate::web) struct Findings {
    audits: Vec<Audited>,
    is_running: bool,
    /// Whether nothing was requested, so that nobody knows if a link is broken.
    pub(super) is_imported: bool,
}

struct Audited {
    audit: Report,
    findings: Vec<Finding>,
}

impl Findings {
    pub(in crate::web) fn of(database: &Database) -> Result<Self, Error> {
        let is_running = database.last_crawl()?.is_some_and(|it| it.ending == Ending::Interrupted);
        let evidence = database.evidence()?;
        let applies = |audit: &Report| {
            evidence.lack(audit).is_none()
                && (!is_running || WHILE_CRAWLING.contains(&audit.name()))
        };
        let mut all = Vec::new();
        for audit in audit::all().filter(applies) {
            let mut findings = database.audit(&audit, &[])?;
            findings.sort_by_key(|finding| std::cmp::Reverse(finding.sources.len()));
            all.push(Audited { audit, findings });
        }
        let place = |name: &str| DEFAULT_AUDITS.iter().position(|it| *it == name);
        all.sort_by_key(|it| place(it.audit.name()).unwrap_or(usize::MAX));
        Ok(Self { audits: all, is_running, is_imported: evidence.is_imported })
    }

    /// How many findings would fail `crawlite check`, and how many others there are.
    pub(super) fn tally(&self) -> (usize, usize) {
        let count = |is_serious| {
            let audits = self.audits.iter().filter(|it| it.is_serious() == is_serious);
            audits.map(|it| it.findings.len()).sum()
        };
        (count(true), count(false))
    }

    /// Why most audits were not run, if so.
    fn limit(&self) -> Option<&'static str> {
        match self {
            Self { is_running: true, .. } => Some("Most audits wait for the crawl to end."),
            Self { is_imported: true, .. } => Some("Most audits cannot judge imported pages."),
            _ => None,
        }
    }

    pub(super) fn render(&self, links: Links) -> Markup {
        let (clean, found): (Vec<_>, Vec<_>) =
            self.audits.iter().partition(|it| it.findings.is_empty());
        html! {
            section.card #findings {
                h2 { "Findings" }
                @for audited in &found { (audited.render(links)) }
                @if !clean.is_empty() {
                    p.passed {
                        strong { @if found.is_empty() && self.limit().is_none() { "Every audit passed" } @else { "Passed" } ": " }
                        (clean.iter().map(|it| it.name()).collect::<Vec<_>>().join(", "))
                    }
                }
                @if let Some(limit) = self.limit() { p.caption { (limit) } }
            }
        }
    }

    /// The findings about an address, and those that have to be mended on it.
    pub(in crate::web) fn of_address(&self, url: &str) -> Markup {
        const SHOWN: usize = 50;
        let mut problems = Vec::new();
        for audited in &self.audits {
            for finding in &audited.findings {
                let source = finding.sources.iter().find(|source| source.page == url);
                if source.is_some() || finding.target == url {
                    problems.push((audited, finding, source));
                }
            }
        }
        html! {
            section.card #problems {
                h2 { "Problems " span.count { (grouped(problems.len())) } }
                @if problems.is_empty() { p.passed { "No audit finds fault with this address." } }
                ul.found { @for (audited, finding, source) in problems.iter().take(SHOWN) {
                    li {
                        span.count.(audited.tone()) { (audited.name()) } " "
                        @if let Some(source) = source {
                            (headline(finding, Links::Served)) (link_text(source))
                        } @else {
                            (text(&finding.problem)) (fix(finding))
                        }
                    }
                } }
                @if problems.len() > SHOWN {
                    p.caption { "And " (grouped(problems.len() - SHOWN)) " more, which the reports list." }
                }
                @if let Some(limit) = self.limit() { p.caption { (limit) } }
            }
        }
    }
}

impl Audited {
    fn name(&self) -> String {
        self.audit.name().replace('-', " ")
    }

    fn is_serious(&self) -> bool {
        DEFAULT_AUDITS.contains(&self.audit.name())
    }

    fn tone(&self) -> &'static str {
        if self.is_serious() { "bad" } else { "warn" }
    }

    fn render(&self, links: Links) -> Markup {
        let (name, (most, most_sources)) = (self.audit.name(), room(links));
        let argument = self.audit.tag("Audit argument").unwrap_or_default();
        let report = links.view(&format!("/reports/{name}"), &[("arg", argument)]);
        let hidden = self.findings.len().saturating_sub(most);
        html! {
            details.audit open[links == Links::Standalone && self.is_serious()] {
                summary {
                    strong { (capitalised(&self.name())) } " "
                    span.muted { (self.audit.question()) } " "
                    span.count.(self.tone()) { (grouped(self.findings.len())) }
                }
                ul.found { @for finding in self.findings.iter().take(most) {
                    li { (headline(finding, links)) (sources(&finding.sources, most_sources, links)) }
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
}

fn headline(finding: &Finding, links: Links) -> Markup {
    html! { (links.address(&finding.target)) " " span { (text(&finding.problem)) } (fix(finding)) }
}

fn fix(finding: &Finding) -> Markup {
    html! { @if let Some(fix) = &finding.fix { small { "Likely fix: " span.address { (text(fix)) } } } }
}

fn link_text(source: &Source) -> Markup {
    html! { @if !source.text.is_empty() { small { "Linked as " q dir="auto" { (text(&source.text)) } } } }
}

fn sources(sources: &[Source], most: usize, links: Links) -> Markup {
    html! {
        @for source in sources.iter().take(most) {
            small {
                "from " (links.address(&source.page))
                @if !source.text.is_empty() { " " q dir="auto" { (text(&source.text)) } }
                @if let Some(via) = &source.via { " via " span.address { (text(via)) } }
            }
        }
        @if sources.len() > most { small { "and " (counted(sources.len() - most, "more page")) } }
    }
}
