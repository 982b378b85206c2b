//! `/sql`: the user's own query, read-only and within limits.

use axum::http::header::CACHE_CONTROL;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::form::{self, or_inline};
use crate::counts::{counted, grouped};
use crate::query::sql;
use crate::query::sql::limits::{SQL_ROWS, SQL_SECONDS, explained};
use crate::table::RowSink;
use crate::web::download;
use crate::web::html::rows::{ROWS_PER_PAGE, Rows};
use crate::web::html::{empty, href, sentence};
use crate::web::limits::ADDRESS_KB;
use crate::web::problem::{Answer, Problem};
use crate::web::visit::Visit;
use crate::{Database, Error, Report};

const EXAMPLES: [(&str, &str); 3] = [
    ("The longest pages", "SELECT Url, Title, Words\nFROM Pages\nORDER BY Words DESC"),
    (
        "The commonest link texts",
        "SELECT Text, COUNT(*) AS Links\nFROM LinkDetails\nWHERE Text <> ''\nGROUP BY Text\nORDER BY Links DESC",
    ),
    (
        "Words that only one page uses",
        "SELECT Word, Freq\nFROM Wordcounts\nWHERE Pages = 1\nORDER BY Freq DESC",
    ),
];

pub(in crate::web) fn show(visit: &mut Visit<'_>) -> Answer {
    let tables = tables(&visit.database)?;
    visit.confine()?;
    let results = match () {
        () if visit.get("q").trim().is_empty() => Ok(examples()),
        () if !visit.is_users_own => Ok(html! {
            p.notice.warn role="status" {
                "This query came from outside crawlite, so it has not been run. Read it, then press Run."
            }
        }),
        () => results(visit).map_err(|error| explained(error).into()),
    };
    Ok(page(visit, &tables, wants_argument(visit), results))
}

/// Run posts its form, so that a query too long for an address gets a message. Any other is sent
/// on to its address, which can be bookmarked.
pub(in crate::web) fn submit(visit: &mut Visit<'_>) -> Answer {
    let address = href("/sql", &[("q", visit.get("q")), ("arg", visit.get("arg"))]);
    if address.len() <= ADDRESS_KB * 1000 {
        return Ok(([form::FORGET_KEPT_PAGES], Redirect::to(&address)).into_response());
    }
    let problem = Problem::bad_request(format!(
        "the query is too long for the SQL box: as an address it has {} kB, and the limit is \
         {ADDRESS_KB} kB; shorten it, or run it with `crawlite sql`",
        grouped(address.len().div_ceil(1000))
    ));
    Ok(page(visit, &tables(&visit.database)?, !visit.get("arg").is_empty(), Err(problem)))
}

fn page(
    visit: &Visit<'_>,
    tables: &Markup,
    has_argument: bool,
    results: Result<Markup, Problem>,
) -> Response {
    let (query, (status, results)) = (visit.get("q").trim(), or_inline(results));
    // Back has to bring a query that was not run, as after a look at a table. Only Run makes the
    // browser forget it, and only where it would stand above the rows of another query.
    let has_rows = status.is_success() && !query.is_empty();
    let content = html! {
        h1 { "SQL" }
        p.subtitle {
            "One statement that only reads, for up to " (SQL_SECONDS) " seconds and "
            (grouped(SQL_ROWS)) " rows."
        }
        div.columns.workbench {
            div {
                form.editor action="/sql" method="post" autocomplete=[has_rows.then_some("off")] {
                    textarea name="q" rows=(query.lines().count().clamp(5, 20) + 1) required
                        autofocus[query.is_empty()] spellcheck="false" autocapitalize="none"
                        aria-label="SQL" placeholder="SELECT Url, Title FROM Pages" { (query) }
                    div.ask {
                        button { "Run" }
                        @if has_argument {
                            label for="arg" { "Argument" }
                            input #arg name="arg" value=(visit.get("arg")) autocapitalize="none";
                        }
                    }
                }
                (results)
            }
            aside.card { h2 { "Tables" } (tables) }
        }
    };
    (status, [(CACHE_CONTROL, "no-store")], visit.frame("SQL").around(content)).into_response()
}

pub(in crate::web) fn download(visit: &mut Visit<'_>) -> Answer {
    if !visit.is_users_own {
        return Err(Problem::forbidden(
            "Run the query in the SQL box, and download it from there.",
        ));
    }
    let tables = tables(&visit.database)?;
    visit.confine()?;
    let has_argument = wants_argument(visit);
    let file = download::csv("query", |rows| run(visit, rows).map(drop));
    Ok(file
        .unwrap_or_else(|error| page(visit, &tables, has_argument, Err(explained(error).into()))))
}

/// Another site's SQL is not even compiled, which can itself take long.
fn wants_argument(visit: &Visit<'_>) -> bool {
    !visit.get("arg").is_empty()
        || (visit.is_users_own && prepare(visit).is_ok_and(|it| !it.parameters().is_empty()))
}

fn prepare<'a>(visit: &'a Visit<'_>) -> Result<sql::Statement<'a>, Error> {
    visit.database.session().prepare(visit.get("q"))
}

/// As a report, so that `:word` and `:page` mean what they do in one. Returns its hints.
fn run(visit: &Visit<'_>, rows: &mut dyn RowSink) -> Result<Vec<String>, Error> {
    let report = Report::from_sql("this query", visit.get("q").to_owned());
    let statement = prepare(visit)?;
    let mistake = match (statement.parameters().len(), visit.get("arg")) {
        (0, _) => return statement.pour(rows).map(|()| Vec::new()),
        (1, "") => "this query has a parameter; give its value as the argument",
        (1, argument) => return visit.database.report(&report, &[argument], rows),
        _ => "only one parameter can be given here; write the other values into the query",
    };
    Err(Error::Query(mistake.to_owned()))
}

fn results(visit: &Visit<'_>) -> Result<Markup, Error> {
    let paging = visit.paging("p", ROWS_PER_PAGE);
    let mut rows = Rows::new(paging.range(), SQL_ROWS);
    let hints = run(visit, &mut rows)?;
    let csv = href("/sql.csv", &[("q", visit.get("q")), ("arg", visit.get("arg"))]);
    Ok(html! {
        @for hint in &hints { p.notice.warn role="status" { (sentence(hint)) } }
        @if rows.total == 0 {
            section.card { (empty("No rows", html! { "The query ran, and nothing matched." })) }
        } @else {
            div.toolbar {
                p role="status" {
                    @if rows.is_cut { "The first " }
                    (counted(rows.total, "row"))
                    @if rows.is_cut { "; the download has all" }
                }
                a.button.quiet href=(csv) { "Download CSV" }
            }
            (rows.table())
            (paging.links(rows.total, ""))
        }
    })
}

fn examples() -> Markup {
    html! {
        section.card {
            h2 { "Start from an example" }
            ul.examples { @for (name, query) in EXAMPLES {
                li { a href=(href("/sql", &[("q", query)])) { (name) } code { (query) } }
            } }
        }
    }
}

/// The tables and their columns, each spelt as a query must have it.
fn tables(database: &Database) -> Result<Markup, Error> {
    database.read(|connection| {
        let spelt = |name: &String| sql::identifier(connection, name);
        Ok(html! {
            dl.tables { @for table in &sql::tables(connection) {
                @let name = spelt(table);
                dt { a href=(href("/sql", &[("q", &format!("SELECT * FROM {name}"))])) { (name) } }
                dd { (sql::columns(connection, table).iter().map(spelt).collect::<Vec<_>>().join(", ")) }
            } }
        })
    })
}
