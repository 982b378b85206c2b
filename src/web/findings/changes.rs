//! The overview's card of what has changed since the crawl before: pages, and new and fixed findings.

use hashbrown::HashMap;
use maud::{Markup, html};

use super::list::cut_off;
use super::{AuditView, FINDINGS_EXPORTED, FINDINGS_SHOWN, Findings, Target};
use crate::counts::{counted, grouped};
use crate::web::html::{Links, sentence};

const REPORT: &str = "report finding-changes";

impl Findings {
    /// Nothing unless there is an earlier crawl to compare with.
    pub(in crate::web) fn changes_card(&self, links: Links<'_>) -> Markup {
        let Some(uncompared) = &self.uncompared else { return html! {} };
        let new = self.all().filter(|(_, it)| it.is_new).map(|(audited, it)| (audited, &it.target));
        let (new, fixed): (Vec<_>, Vec<_>) = (new.collect(), self.fixed().collect());
        let new_links = self.all().flat_map(|(audited, finding)| {
            finding.newly_linking_pages().map(move |page| html! {
                (finding.target.link(links)) " " small { (audited.name()) ", from " (links.address(page)) }
            })
        });
        let new_links = Vec::from_iter(new_links);
        let has_rows = !new.is_empty() || !fixed.is_empty();
        let report = links.view("/reports/finding-changes", &[]).filter(|_| has_rows);
        html! {
            section.card #changes {
                header {
                    h2 { "Since the last crawl" }
                    @if let Some(report) = report { a href=(report) { "List all" } }
                }
                p.muted { (self.changed_pages(links)) }
                @if !has_rows && new_links.is_empty() { p.muted { "No finding is new, and none is fixed." } }
                (list("new", &format!("{} new", grouped(new.len())), &by_target(&new, links), REPORT))
                (list("linked", &format!("{} to a known fault", counted(new_links.len(), "new link")), &new_links, "check all -f csv"))
                (list("fixed", &format!("{} fixed", grouped(fixed.len())), &by_target(&fixed, links), REPORT))
                @for why in uncompared { p.caption { (sentence(why)) } }
            }
        }
    }

    fn changed_pages(&self, links: Links<'_>) -> Markup {
        let counts =
            self.page_changes.iter().map(|(change, count)| format!("{} {change}", grouped(count)));
        match Vec::from_iter(counts).join(", ") {
            counts if counts.is_empty() => html! { "No page has changed." },
            counts => {
                html! { "Pages: " a href=[links.view("/reports/changes", &[])] { (counts) } "." }
            }
        }
    }
}

/// An item for each target, with all the audits that name it.
fn by_target(findings: &[(&AuditView, &Target)], links: Links<'_>) -> Vec<Markup> {
    let (mut targets, mut audits) = (Vec::new(), HashMap::<_, Vec<String>>::new());
    for &(audited, target) in findings {
        let names = audits.entry(target).or_default();
        targets.extend(names.is_empty().then_some(target));
        names.push(audited.name());
    }
    let item =
        |target: &Target| html! { (target.link(links)) " " small { (audits[&target].join(", ")) } };
    targets.into_iter().map(item).collect()
}

/// `command` lists them all, if they are too many for a page.
fn list(class: &str, heading: &str, all: &[Markup], command: &str) -> Markup {
    let items =
        |some: &[Markup]| html! { ul.changes.(class) { @for item in some { li { (item) } } } };
    let (shown, rest) =
        all[..all.len().min(FINDINGS_EXPORTED)].split_at(FINDINGS_SHOWN.min(all.len()));
    html! {
        @if !all.is_empty() { h3 { (heading) } (items(shown)) }
        @if !rest.is_empty() {
            details.rest {
                summary { "and " (grouped(all.len() - shown.len())) " more" }
                (items(rest))
                (cut_off(all.len(), command))
            }
        }
    }
}
