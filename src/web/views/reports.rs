//! `/reports`: the catalogue, and each report as a table or a download.

use axum::response::IntoResponse;
use maud::{Markup, html};

use super::form::{self, or_inline};
use crate::audit::Audit;
use crate::counts::counted;
use crate::web::download;
use crate::web::findings::{Unchecked, advice};
use crate::web::html::rows::{ROWS_PER_PAGE, Rows};
use crate::web::html::{capitalised, empty, href, sentence};
use crate::web::limits::FIELD_CHARACTERS;
use crate::web::problem::{Answer, Problem};
use crate::web::visit::Visit;
use crate::{Error, Report};

const GROUPS: [&str; 4] = ["The whole site", "Audits", "About a word", "About a page"];

fn group(report: &Report) -> &'static str {
    match report.argument() {
        _ if report.is_audit() => GROUPS[1],
        Some("WORD") => GROUPS[2],
        Some("PAGE") if report.default_argument().is_none() => GROUPS[3],
        _ => GROUPS[0],
    }
}

pub(in crate::web) fn list(visit: &mut Visit<'_>) -> Answer {
    let content = html! {
        h1 { "Reports" }
        p.subtitle { "Each is one SQL query, which you can read, change and download as CSV." }
        @for name in GROUPS {
            section.catalogue {
                h2 { (name) }
                ul { @for report in Report::all().filter(|report| group(report) == name) {
                    li { a href={ "/reports/" (report.name()) } {
                        strong { (report.name()) } " " span { (sentence(report.question())) }
                    } }
                } }
            }
        }
    };
    Ok(visit.frame("Reports").around(content).into_response())
}

pub(in crate::web) fn show(visit: &mut Visit<'_>) -> Answer {
    let file = visit.location.path.trim_start_matches("/reports/");
    let name = file.strip_suffix(".csv").unwrap_or(file);
    let report = Report::named(name).map_err(Problem::not_found)?;
    // A page's name may begin or end with a space.
    let typed = visit.get("arg");
    let typed = if report.argument() == Some("PAGE") { typed } else { typed.trim() };
    let typed = Some(typed).filter(|it| !it.trim().is_empty());
    let argument = report.argument().and(typed.or(report.default_argument()));
    let missing = report.argument().filter(|_| argument.is_none()).map(str::to_lowercase);

    if name != file {
        if let Some(kind) = missing {
            return Err(Problem::bad_request(format!("this report needs a {kind}; add `?arg=`")));
        }
        return Ok(download::csv(report.name(), |rows| {
            visit
                .database
                .report_under(&visit.plan()?, &report, argument.as_slice(), rows)
                .map(drop)
        })?);
    }
    let (status, results) = or_inline(match missing {
        Some(kind) => Ok(html! { section.card { (prompt(&kind)) } }),
        None => results(visit, &report, argument).map_err(Problem::from),
    });
    let content = html! {
        p.crumbs { a href="/reports" { "Reports" } " / " (report.name()) }
        h1 { (sentence(report.question())) }
        @if let Ok(audit) = Audit::named(report.name()) { (advice(audit)) }
        @if let Some(kind) = report.argument() {
            form.ask action={ "/reports/" (report.name()) } autocomplete="off" {
                label for="arg" { (capitalised(&kind.to_lowercase())) }
                input #arg name="arg" value=[argument] required autofocus[argument.is_none()]
                    maxlength=(FIELD_CHARACTERS) autocapitalize="none" spellcheck="false";
                button { "Run" }
            }
        }
        (source(&report, argument))
        (results)
    };
    Ok(form::respond(status, visit.frame(report.name()).around(content)))
}

fn prompt(kind: &str) -> Markup {
    let what = match kind {
        "page" => "Give its full address, or its path in the site.",
        _ => "Letter case does not matter.",
    };
    empty(&format!("Type a {kind} to run this report"), html! { (what) })
}

fn results(visit: &Visit<'_>, report: &Report, argument: Option<&str>) -> Result<Markup, Error> {
    let paging = visit.paging("p", ROWS_PER_PAGE);
    let mut rows = Rows::new(paging.range(), usize::MAX);
    let hints =
        visit.database.report_under(&visit.plan()?, report, argument.as_slice(), &mut rows)?;
    let unchecked = Unchecked(visit.database.gaps_of_report(report)?);
    if unchecked.0.iter().any(|gap| !gap.unrun.is_empty()) {
        return Ok(html! { section.card { (unchecked) } });
    }
    let csv = format!("/reports/{}.csv", report.name());
    Ok(html! {
        @for hint in &hints { p.notice.warn role="status" { (sentence(hint)) } }
        @if rows.total > 0 {
            div.toolbar {
                p role="status" { (counted(rows.total, "row")) (as_findings(visit, report, argument, rows.total)?) }
                a.button.quiet href=(href(&csv, &[("arg", argument.unwrap_or_default())])) {
                    "Download CSV"
                }
            }
            (rows.table())
            (paging.links(rows.total, ""))
        } @else if hints.is_empty() {
            section.card { (empty("No rows", why_empty(report, &unchecked))) }
        }
        @if !unchecked.is_empty() { section.card.after { (unchecked) } }
    })
}

/// How many findings an audit's rows make, where that is another number.
fn as_findings(
    visit: &Visit<'_>,
    report: &Report,
    argument: Option<&str>,
    rows: usize,
) -> Result<Markup, Error> {
    let is_as_audited =
        |audit: &Audit| argument == audit.argument.as_deref().or(report.default_argument());
    if !Audit::named(report.name()).is_ok_and(is_as_audited) {
        return Ok(html! {});
    }
    let findings = visit.findings()?;
    let Some(audited) = findings.audit(report.name()).filter(|audited| audited.len() != rows)
    else {
        return Ok(html! {});
    };
    Ok(html! {
        ", which make "
        a href=(href("/findings", &[("audit", report.name())])) { (counted(audited.len(), "finding")) }
        ": one for each address at fault"
        @if !findings.exceptions.is_empty() { ", less what the settings let pass" }
    })
}

fn why_empty(report: &Report, unchecked: &Unchecked) -> Markup {
    sentence(match report.name() {
        "missing-hits" => "no imported access log has a 404; `crawlite import access.log` adds one",
        "changes" | "history" => {
            "run `crawlite crawl` again, and what it finds changed is listed here"
        }
        "script-errors" => "no error was seen; scripts run only in a crawl with `--render`",
        _ if !unchecked.is_empty() => "nothing was found in what was checked",
        _ if report.is_audit() => "this audit found nothing to mend",
        _ => "nothing in the crawl answers this question",
    })
}

/// The report's SQL, with a link that opens it in the SQL box once it can be run.
fn source(report: &Report, argument: Option<&str>) -> Markup {
    let edit = href("/sql", &[("q", report.sql()), ("arg", argument.unwrap_or_default())]);
    html! {
        details.card.source {
            summary { "SQL" }
            pre tabindex="0" { code { @for line in report.sql().split_inclusive('\n') {
                @let (statement, comment) = line.split_at(line.find("--").unwrap_or(line.len()));
                (statement) @if !comment.is_empty() { span.muted { (comment) } }
            } } }
            @if report.tag("Input").is_none() && (argument.is_some() || report.argument().is_none()) {
                a.button.quiet href=(edit) { "Edit in the SQL box" }
            }
        }
    }
}
