//! The findings about an address, and those that have to be fixed on it.

use maud::{Markup, html};

use super::links::LINKS_PER_PAGE;
use crate::counts::{counted, grouped};
use crate::sort::IndirectSort;
use crate::web::findings::{
    AuditView, FINDINGS_EXPORTED, FindingView, Findings, cut_off, how_linked,
};
use crate::web::html::{Links, href};
use crate::web::visit::Visit;

const PROBLEMS_PER_PAGE: usize = 100;

/// The findings that concern one address.
pub(super) struct Problems<'a> {
    url: &'a str,
    /// The gravest first, and among equals those about the address itself.
    found: Vec<(&'a AuditView, &'a FindingView)>,
    /// Those that only follow from another finding.
    explained: Vec<(&'a AuditView, &'a FindingView)>,
    /// The audits that found fault with it in the crawl before this one only.
    fixed: Vec<&'a AuditView>,
    findings: &'a Findings,
}

impl<'a> Problems<'a> {
    /// Of an address, or of an address and a fragment.
    pub(super) fn of(findings: &'a Findings, url: &'a str) -> Self {
        let concerns = |finding: &FindingView| {
            let mut sources = finding.sources.iter();
            finding.target.address == url
                || finding.target.is(url)
                || sources.any(|it| it.page == url || it.via.as_deref() == Some(url))
        };
        let found = findings.all().filter(|(_, finding)| concerns(finding));
        let (explained, mut found): (Vec<_>, Vec<_>) =
            found.partition(|(_, it)| it.has_shown_cause());
        found
            .indirect_sort_by_key(|(audited, finding)| (audited.severity, !finding.target.is(url)));
        let fixed = findings.fixed().filter(|(_, it)| it.is(url)).map(|(it, _)| it).collect();
        Self { url, found, explained, fixed, findings }
    }

    pub(super) fn len(&self) -> usize {
        self.found.len()
    }

    /// Whether an audit names the address, or did in the crawl before.
    pub(super) fn are_known(&self) -> bool {
        self.found.len() + self.explained.len() + self.fixed.len() > 0
    }

    /// `is_crawled` is false for an address that the crawl did not request.
    pub(super) fn card(&self, visit: &Visit<'_>, is_crawled: bool) -> Markup {
        let paging = visit.paging("problems", PROBLEMS_PER_PAGE);
        let is_unjudged = self.findings.is_unjudged(self.url);
        let links_audit = self.findings.audit("broken-links").filter(|_| is_unjudged);
        let unchecked = links_audit.map_or(&self.findings.unchecked, |it| &it.unchecked);
        html! {
            @if is_crawled || is_unjudged || self.are_known() {
                section.card #problems {
                    h2 { "Problems" @if !is_unjudged || self.len() > 0 { " " span.count { (grouped(self.len())) } } }
                    @if is_unjudged {
                        p.passed.partly { "Whether this address works was not checked." }
                    } @else if is_crawled && self.found.is_empty() && self.explained.is_empty() {
                        p.passed.partly[!unchecked.is_empty()] {
                            "No audit finds fault with this address"
                            @if !unchecked.is_empty() { ", in what was checked" } "."
                        }
                    }
                    ul.found { @for (audited, finding) in paging.shown(&self.found) { (self.item(audited, finding)) } }
                    (paging.links(self.len(), "#problems"))
                    @if !self.explained.is_empty() {
                        details.rest.omitted {
                            summary { "and " (self.explained.len()) " with the same cause as another finding" }
                            ul.found { @for (audited, finding) in &self.explained { (self.item(audited, finding)) } }
                        }
                    }
                    @if !self.fixed.is_empty() {
                        p.passed {
                            strong { "Fixed since the last crawl: " }
                            (self.fixed.iter().map(|it| it.name()).collect::<Vec<_>>().join(", "))
                        }
                    }
                    @if is_unjudged || !self.are_known() { (unchecked) } @else { (unchecked.folded()) }
                }
            }
        }
    }

    fn item(&self, audited: &AuditView, finding: &FindingView) -> Markup {
        html! { li {
            (label(audited)) " "
            @if !finding.target.is(self.url) { (finding.target.link(Links::Served)) " " }
            (finding.problem())
            (self.links_to(finding))
            @if finding.target.is(self.url) { (all_pages(audited, finding)) }
        } }
    }

    /// This page's own links to the finding's target.
    fn links_to(&self, finding: &FindingView) -> Markup {
        let own = finding.sources.iter().filter(|source| source.page == self.url);
        let more = own.clone().count().saturating_sub(LINKS_PER_PAGE);
        let mark = html! { @if finding.is_new_on(self.url) { " " span.count.new { "new" } } };
        html! {
            @for how in own.take(LINKS_PER_PAGE).map(|source| how_linked(source, Links::Served)) {
                @if !how.0.is_empty() { small { "Linked as" (how) (mark) } }
            }
            @if more > 0 { small { "and " (counted(more, "more link")) } }
        }
    }
}

/// The pages whose links are at fault, which need not be all that link to the target. A browser
/// unfolds them when a link leads to their id.
fn all_pages(audited: &AuditView, finding: &FindingView) -> Markup {
    let (name, count) = (audited.audit.name(), finding.by_page().count());
    html! { @if count > 0 {
        details {
            summary { small { "On " (counted(count, "page")) } }
            div id={ "from-" (name) } {
                (finding.linking_pages(finding.by_page().take(FINDINGS_EXPORTED), Links::Served))
                (cut_off(count, &format!("check {name} -f csv")))
            }
        }
    } }
}

/// An audit's name, which leads to why it matters and how to fix what it finds.
fn label(audited: &AuditView) -> Markup {
    let view = href("/findings", &[("audit", audited.audit.name())]);
    html! { a.count.(audited.tone()) href=(view) title=[&audited.audit.remedy] { (audited.name()) } }
}
