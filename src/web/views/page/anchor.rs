//! The view of a fragment that points at nothing, with the links that use it.

use maud::{Markup, html};

use super::links::LINKS_PER_PAGE;
use super::problems::Problems;
use crate::counts::grouped;
use crate::web::findings::{FindingView, Findings, Target, how_linked};
use crate::web::html::{Links, address};
use crate::web::visit::Visit;

/// `None` unless `asked` is a page and a fragment that an audit finds fault with, or did in the
/// crawl before.
pub(super) fn view(visit: &Visit<'_>, findings: &Findings, asked: &str) -> Option<Markup> {
    let is_it = |target: &&Target| !target.fragment.is_empty() && target.is(asked);
    let finding = findings.all().map(|(_, it)| it).find(|it| is_it(&&it.target));
    let fixed = || findings.fixed().map(|(_, it)| it).find(is_it);
    let page = &finding.map(|it| &it.target).or_else(fixed)?.address;
    let paging = visit.paging("in", LINKS_PER_PAGE);
    Some(html! {
        header.heading {
            div {
                h1 { (address(asked)) }
                p.subtitle { "A fragment of " (Links::Served.address(page)) }
            }
            @if let Some(original) = visit.original(page) {
                a.button.quiet href=(original) rel="noreferrer" { "Open the original" }
            }
        }
        div.stack {
            (Problems::of(findings, asked).card(visit, false))
            @if let Some(finding @ FindingView { sources, .. }) = finding {
                section.card #in {
                    h2 { "Links that use it " span.count { (grouped(sources.len())) } }
                    ul.links { @for source in paging.shown(sources) {
                        li {
                            span {
                                (Links::Served.address(&source.page))
                                @if finding.is_new_on(&source.page) { " " span.count.new { "new" } }
                            }
                            span.muted { (how_linked(source, Links::Served)) }
                        }
                    } }
                    (paging.links(sources.len(), "#in"))
                }
            }
        }
    })
}
