//! The view of a fragment that points at nothing, with the links that use it.

use maud::{Markup, html};

use super::links::LINKS_PER_PAGE;
use crate::counts::grouped;
use crate::web::findings::{Audited, Finding, Findings};
use crate::web::html::{Links, readable};
use crate::web::visit::Visit;

/// `None` unless `target` is a page and a fragment that an audit finds fault with.
pub(super) fn view(visit: &Visit<'_>, findings: &Findings, target: &str) -> Option<Markup> {
    let is_it = |(_, it): &(&Audited, &Finding)| {
        let fragment = target.strip_prefix(&it.address).and_then(|rest| rest.strip_prefix('#'));
        !it.fragment.is_empty() && fragment == Some(&it.fragment)
    };
    let (audited, finding) = findings.all().find(is_it)?;
    let paging = visit.paging("in", LINKS_PER_PAGE);
    Some(html! {
        header.heading {
            div {
                h1 dir="auto" { (readable(target)) }
                p.subtitle { "A fragment that " (Links::Served.address(&finding.address)) " does not have" }
            }
            @if let Some(original) = visit.original(&finding.address, "") {
                a.button.quiet href=(original) rel="noreferrer" { "Open the original" }
            }
        }
        div.stack {
            section.card #problems {
                h2 { "Problems " span.count { "1" } }
                ul.found { li { span.count.(audited.tone()) { (audited.name()) } " " (finding.problem()) } }
            }
            section.card #in {
                h2 { "Links that use it " span.count { (grouped(finding.sources.len())) } }
                ul.links { @for source in paging.shown(&finding.sources) {
                    li {
                        span { (Links::Served.address(&source.page)) }
                        span.muted { (source.how_linked(Links::Served)) }
                    }
                } }
                (paging.links(finding.sources.len(), "#in"))
            }
        }
    })
}
