//! `/findings`: those of one folder, of one audit, or both.

use axum::response::IntoResponse;
use maud::{Markup, html};

use crate::query::audit;
use crate::web::findings::{Selection, Unchecked, advice, in_words};
use crate::web::html::{Links, capitalised, href, readable};
use crate::web::problem::{Answer, Problem};
use crate::web::visit::Visit;
use crate::{Error, Report};

const FINDINGS_PER_PAGE: usize = 100;

pub(in crate::web) fn show(visit: &mut Visit<'_>) -> Answer {
    let (findings, folder) = (visit.findings()?, visit.get("folder"));
    if !folder.is_empty() && !findings.has_folder(folder) {
        return Err(Problem::not_found(format!(
            "'{folder}' is not one of the site's top folders; the report `folders` lists them"
        )));
    }
    let selection = Selection { findings: &findings, folder, links: Links::Served };
    let (subject, content) = match visit.get("audit") {
        "" => ("Findings".to_owned(), selection.card()),
        name => {
            let audit = audit::named(name).map_err(Problem::not_found)?;
            (capitalised(&in_words(&audit)), of_audit(visit, selection, &audit)?)
        }
    };
    let title = match folder {
        "" => subject,
        _ => format!("{subject} in {}", readable(folder)),
    };
    let content = html! {
        p.crumbs { a href="/" { "Overview" } " / findings" }
        header.heading { h1 { (title) } }
        (content)
    };
    Ok(visit.frame(&title).around(content).into_response())
}

fn of_audit(visit: &Visit<'_>, selection: Selection<'_>, audit: &Report) -> Result<Markup, Error> {
    let audited = selection.findings.audit(audit.name());
    let unchecked = Unchecked::of(&visit.database.evidence()?, std::slice::from_ref(audit));
    let argument = audit.tag("Audit argument").unwrap_or_default();
    let report = href(&format!("/reports/{}", audit.name()), &[("arg", argument)]);
    Ok(html! {
        (advice(audit))
        section.card #findings {
            @if let Some(audited) = audited {
                (selection.page(audited, &visit.paging("p", FINDINGS_PER_PAGE)))
            }
            (unchecked)
        }
        p.caption { a href=(report) { "Open the report" } " for the whole site as a table, or to download it." }
    })
}
