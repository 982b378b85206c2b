//! `/findings`: those of one folder, of one audit, or both.

use axum::response::IntoResponse;
use maud::{Markup, html};

use crate::Error;
use crate::audit::Audit;
use crate::web::findings::{Selection, Unchecked, advice, in_words};
use crate::web::html::{Links, address, capitalised, href, left_to_right, readable};
use crate::web::problem::{Answer, Problem};
use crate::web::visit::Visit;

const FINDINGS_PER_PAGE: usize = 100;
/// A site that has a folder for each page would make the table endless.
const MAX_FOLDERS: usize = 1000;

pub(in crate::web) fn show(visit: &mut Visit<'_>) -> Answer {
    let (findings, folder) = (visit.findings()?, visit.get("folder"));
    if !folder.is_empty() && !findings.has_folder(folder) {
        return Err(Problem::not_found(format!(
            "'{folder}' is not one of the site's top folders; the report `folders` lists them"
        )));
    }
    let selection = Selection { findings: &findings, folder, links: Links::Served };
    let audit = visit.get("audit");
    let (subject, content) = match audit {
        "" => (
            "Findings".to_owned(),
            html! { div.stack {
                (selection.card())
                @if folder.is_empty() { (findings.folders_table(MAX_FOLDERS, None, Links::Served)) }
            } },
        ),
        name => {
            let own = findings.audit(name).map(|found| &found.audit);
            let audit = own.map_or_else(|| Audit::named(name), Ok).map_err(Problem::not_found)?;
            (capitalised(&in_words(audit.name())), of_audit(visit, selection, audit)?)
        }
    };
    let title = match folder {
        "" => subject,
        _ => format!("{subject} in {}", readable(folder)),
    };
    let content = html! {
        p.crumbs {
            a href="/" { "Overview" }
            @if !audit.is_empty() || !folder.is_empty() { " / " a href="/findings" { "Findings" } }
            @if !audit.is_empty() && !folder.is_empty() {
                " / " a href=(href("/findings", &[("folder", folder)])) { (address(folder)) }
            }
        }
        header.heading { h1 { (left_to_right(&title)) } }
        (content)
    };
    Ok(visit.frame(&title).around(content).into_response())
}

fn of_audit(visit: &Visit<'_>, selection: Selection<'_>, audit: &Audit) -> Result<Markup, Error> {
    let audited = selection.findings.audit(audit.name());
    let unchecked = Unchecked(visit.database.gaps_of_report(&audit.report)?);
    let argument = audit.argument.as_deref().unwrap_or_default();
    let report = href(&format!("/reports/{}", audit.name()), &[("arg", argument)]);
    Ok(html! {
        (advice(audit))
        @if let Some(audited) = audited { (selection.findings.folder_choices(audited, selection.folder)) }
        section.card #findings {
            @if let Some(audited) = audited {
                (selection.page(audited, &visit.paging("p", FINDINGS_PER_PAGE)))
            }
            (unchecked)
        }
        @if audit.report.is_built_in() {
            p.caption { a href=(report) { "Open the report" } " for the whole site as a table, or to download it." }
        }
    })
}
