//! Lists findings: all audits by how much they matter, or one audit a page at a time.

use maud::{Markup, html};

use super::{
    AuditView, FINDINGS_EXPORTED, FINDINGS_SHOWN, FindingView, Findings, SEVERITIES, in_words,
};
use crate::audit::{Audit, FaultyLink, Omission};
use crate::counts::{counted, grouped};
use crate::sort::IndirectSort;
use crate::web::html::paging::Paging;
use crate::web::html::{Links, capitalised, sentence};

/// The exported page has room for more than a view that links to the rest.
const FINDINGS_SHOWN_IN_EXPORT: usize = 50;
/// How many of the pages that link to a finding's target are in plain view.
const PAGES_SHOWN: usize = 2;
const PAGES_SHOWN_IN_EXPORT: usize = 20;

/// Which findings to list.
#[derive(Clone, Copy)]
pub(in crate::web) struct Selection<'a> {
    pub(in crate::web) findings: &'a Findings,
    /// A `Folder` of the report `folders`, or empty for the whole site.
    pub(in crate::web) folder: &'a str,
    pub(in crate::web) links: Links<'a>,
}

impl<'a> Selection<'a> {
    pub(in crate::web) fn whole_site(findings: &'a Findings, links: Links<'a>) -> Self {
        Self { findings, folder: "", links }
    }

    /// Every audit, under the heading of its severity, and what was not checked.
    pub(in crate::web) fn card(self) -> Markup {
        let audits = self.findings.audits.iter().map(|audited| (audited, self.of(audited)));
        let (clean, found): (Vec<_>, Vec<_>) = audits.partition(|(_, found)| found.is_empty());
        let is_perfect = found.is_empty()
            && self.findings.unchecked.is_empty()
            && self.findings.exceptions.is_empty();
        let passed = |label: &str, is_partial: bool| {
            let names = clean.iter().filter(|(it, _)| it.is_partial() == is_partial);
            let names: Vec<String> = names.map(|(it, _)| it.name()).collect();
            html! { @if !names.is_empty() {
                p.passed.partly[is_partial] { strong { (label) ": " } (names.join(", ")) }
            } }
        };
        html! {
            section.card #findings {
                h2 { "Findings" }
                @for (severity, heading) in SEVERITIES {
                    @let group: Vec<_> = found.iter().filter(|(it, _)| it.severity == severity).collect();
                    @if !group.is_empty() { h3 { (heading) } }
                    @for (audited, findings) in group { (self.audit(audited, findings)) }
                }
                (passed(if is_perfect { "Every audit passed" } else { "Passed" }, false))
                (passed("Nothing found in what was checked", true))
                @for line in &self.findings.exceptions { p.caption.exception { (sentence(line)) } }
                (self.findings.unchecked)
            }
        }
    }

    /// One audit's findings in full.
    pub(in crate::web) fn page(self, audited: &AuditView, paging: &Paging<'_>) -> Markup {
        let found = self.of(audited);
        html! {
            h2 { "Findings " span.count.(audited.tone()) { (grouped(found.len())) } }
            @if found.is_empty() {
                p.passed.partly[audited.is_partial()] {
                    "Nothing found" @if audited.is_partial() { " in what was checked" } "."
                }
            }
            (self.list(audited, paging.shown(found.iter().copied())))
            (paging.links(found.len(), ""))
            @for line in &self.findings.exceptions { p.caption.exception { (sentence(line)) } }
        }
    }

    fn of(self, audited: &AuditView) -> Vec<&FindingView> {
        audited.findings.iter().filter(|it| it.places().any(|url| self.holds(url))).collect()
    }

    fn holds(self, url: &str) -> bool {
        self.folder.is_empty() || self.findings.folders.holding(url) == self.folder
    }

    fn audit(self, audited: &AuditView, found: &[&FindingView]) -> Markup {
        let name = audited.audit.name();
        let new = found.iter().filter(|it| it.is_new).count();
        let new_links: usize = found.iter().map(|it| it.newly_linking_pages().count()).sum();
        let room = if self.links.is_served() { FINDINGS_SHOWN } else { FINDINGS_SHOWN_IN_EXPORT };
        let kept = Vec::from_iter(found.iter().copied().filter(|it| it.omission.is_none()));
        let (shown, rest) = kept.split_at(room.min(kept.len()));
        let omitted = Omission::tally(found.iter().filter_map(|it| it.omission.as_ref()));
        let all = self.links.view("/findings", &[("audit", name), ("folder", self.folder)]);
        html! {
            details.audit id=(name) open[audited.is_error()] {
                summary {
                    strong { (capitalised(&audited.name())) } " "
                    span.muted { (sentence(audited.audit.report.question())) } " "
                    @if audited.is_warning { span.muted { "(not failing)" } " " }
                    @if new > 0 { span.count.new { (grouped(new)) " new" } " " }
                    @else if new_links > 0 { span.count.new { (counted(new_links, "new link")) } " " }
                    span.count.(audited.tone()) { (grouped(found.len())) }
                }
                (advice(&audited.audit))
                (self.list(audited, shown.iter().copied()))
                @if all.is_none() && !rest.is_empty() {
                    details.rest {
                        summary { "and " (grouped(rest.len())) " more" }
                        (self.list(audited, rest.iter().copied().take(FINDINGS_EXPORTED - room)))
                        (cut_off(kept.len(), &format!("check {name}")))
                    }
                }
                @if !omitted.is_empty() {
                    @let line = format!("Not shown: {}.", in_words(&omitted.join("; ")));
                    @if all.is_some() {
                        p.caption.omitted { (line) }
                    } @else {
                        @let others = found.iter().copied().filter(|it| it.omission.is_some());
                        details.rest.omitted {
                            summary { (line) }
                            (self.list(audited, others.take(FINDINGS_EXPORTED.saturating_sub(kept.len()))))
                            (cut_off(found.len(), &format!("check {name}")))
                        }
                    }
                }
                @if let Some(all) = all.filter(|_| shown.len() < found.len()) {
                    p.caption { a href=(all) { "All " (grouped(found.len())) } }
                }
            }
        }
    }

    fn list<'b>(self, audited: &AuditView, found: impl Iterator<Item = &'b FindingView>) -> Markup {
        html! { ul.found { @for finding in found {
            li { (finding.target.link(self.links)) " " (finding.problem()) (self.sources(audited, finding)) }
        } } }
    }

    /// The pages that link to a finding's target, those in the chosen folder first, then those
    /// whose link is new, and those that have it only in a menu last.
    fn sources(self, audited: &AuditView, finding: &FindingView) -> Markup {
        let mut pages: Vec<&[FaultyLink]> = finding.by_page().collect();
        pages.indirect_sort_by_key(|links| {
            let page = &links[0].page;
            (
                !self.holds(page),
                !finding.is_new_on(page),
                !links.iter().any(|link| link.is_in_main_text),
            )
        });
        let room = if self.links.is_served() { PAGES_SHOWN } else { PAGES_SHOWN_IN_EXPORT };
        let (shown, rest) = pages.split_at(room.min(pages.len()));
        let lines =
            |pages: &[&[FaultyLink]]| finding.linking_pages(pages.iter().copied(), self.links);
        let more = format!("and {}", counted(rest.len(), "more page"));
        let view = self.links.to(&finding.target.address, &finding.target.fragment);
        html! {
            (lines(shown))
            @if !rest.is_empty() {
                @if self.links.is_served() {
                    small { a href=[view.map(|it| format!("{it}#from-{}", audited.audit.name()))] { (more) } }
                } @else {
                    details { summary { small { (more) } } (lines(rest)) }
                }
            }
        }
    }
}

/// Says so if a list of `count` items shows only its first, and which command shows all.
pub(in crate::web) fn cut_off(count: usize, command: &str) -> Markup {
    html! { @if count > FINDINGS_EXPORTED {
        p.caption {
            "These are the first " (grouped(FINDINGS_EXPORTED)) ". "
            code { "crawlite " (command) } " lists them all."
        }
    } }
}

/// Why an audit's findings matter and how to fix them, as its header says.
pub(in crate::web) fn advice(audit: &Audit) -> Markup {
    html! {
        dl.advice { @for (heading, text) in audit.advice() { dt { (heading) } dd { (text) } } }
    }
}
