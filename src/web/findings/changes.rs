//! The overview's card of what is new and what is fixed since the crawl before.

use maud::{Markup, html};

use super::list::cut_off;
use super::{AuditView, FINDINGS_EXPORTED, FINDINGS_SHOWN, Findings, Target};
use crate::counts::grouped;
use crate::web::html::{Links, sentence};

impl Findings {
    /// Nothing unless there is an earlier crawl to compare with.
    pub(in crate::web) fn changes_card(&self, links: Links<'_>) -> Markup {
        let new = self.all().filter(|(_, it)| it.is_new).map(|(audited, it)| (audited, &it.target));
        let (new, fixed): (Vec<_>, Vec<_>) = (new.collect(), self.fixed().collect());
        let is_same = new.is_empty() && fixed.is_empty();
        let report = links.view("/reports/finding-changes", &[]).filter(|_| !is_same);
        html! { @if let Some(uncompared) = &self.uncompared {
            section.card #changes {
                header {
                    h2 { "Since the last crawl" }
                    @if let Some(report) = report { a href=(report) { "List all" } }
                }
                @if is_same { p.muted { "No finding is new, and none is fixed." } }
                (list("new", &new, links))
                (list("fixed", &fixed, links))
                @for why in uncompared { p.caption { (sentence(why)) } }
            }
        } }
    }
}

fn list(change: &str, all: &[(&AuditView, &Target)], links: Links<'_>) -> Markup {
    let items = |some: &[(&AuditView, &Target)]| {
        html! { ul.changes.(change) { @for (audited, target) in some {
            li { (target.link(links)) " " small { (audited.name()) } }
        } } }
    };
    let (shown, rest) =
        all[..all.len().min(FINDINGS_EXPORTED)].split_at(FINDINGS_SHOWN.min(all.len()));
    html! {
        @if !all.is_empty() { h3 { (grouped(all.len())) " " (change) } (items(shown)) }
        @if !rest.is_empty() && !links.is_served() {
            details.rest {
                summary { "and " (grouped(all.len() - shown.len())) " more" }
                (items(rest))
                (cut_off(all.len(), "report finding-changes"))
            }
        }
    }
}
