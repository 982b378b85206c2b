//! The findings about an address, and those that have to be mended on it.

use maud::{Markup, html};

use crate::counts::grouped;
use crate::web::findings::{Audited, Finding, Findings};
use crate::web::html::Links;
use crate::web::visit::Visit;

const PROBLEMS_PER_PAGE: usize = 100;

/// The findings that concern one address.
pub(super) struct Problems<'a> {
    url: &'a str,
    /// Those about the address itself come first.
    found: Vec<(&'a Audited, &'a Finding)>,
    limit: Option<&'static str>,
}

impl<'a> Problems<'a> {
    pub(super) fn of(findings: &'a Findings, url: &'a str) -> Self {
        let concerns = |finding: &Finding| {
            let mut sources = finding.sources.iter();
            finding.address == url
                || sources.any(|it| it.page == url || it.via.as_deref() == Some(url))
        };
        let mut found: Vec<_> = findings.all().filter(|(_, finding)| concerns(finding)).collect();
        found.sort_by_key(|(_, finding)| !is_about(finding, url));
        Self { url, found, limit: findings.limit() }
    }

    pub(super) fn len(&self) -> usize {
        self.found.len()
    }

    /// `is_judged` is false for an address that no audit could look at.
    pub(super) fn card(&self, visit: &Visit<'_>, is_judged: bool) -> Markup {
        let paging = visit.paging("problems", PROBLEMS_PER_PAGE);
        html! {
            @if is_judged || !self.found.is_empty() {
                section.card #problems {
                    h2 { "Problems " span.count { (grouped(self.len())) } }
                    @if self.found.is_empty() { p.passed { "No audit finds fault with this address." } }
                    ul.found { @for (audited, finding) in paging.shown(&self.found) {
                        li {
                            span.count.(audited.tone()) { (audited.name()) } " "
                            @if !is_about(finding, self.url) { (finding.target(Links::Served)) " " }
                            (finding.problem())
                            (self.links_to(finding))
                        }
                    } }
                    (paging.links(self.len(), "#problems"))
                    @if let Some(limit) = self.limit { p.caption { (limit) } }
                }
            }
        }
    }

    /// This page's own links to the finding's target.
    fn links_to(&self, finding: &Finding) -> Markup {
        let own = finding.sources.iter().filter(|source| source.page == self.url);
        html! { @for how in own.map(|source| source.how_linked(Links::Served)) {
            @if !how.0.is_empty() { small { "Linked as" (how) } }
        } }
    }
}

fn is_about(finding: &Finding, url: &str) -> bool {
    finding.address == url && finding.fragment.is_empty()
}
