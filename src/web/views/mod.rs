//! One file for each kind of page that `serve` shows.

pub(super) mod page;
mod page_links;
pub(super) mod reports;
pub(super) mod search;
pub(super) mod sql;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::Markup;

use super::html::Links;
use super::html::layout::Frame;
use super::problem::Problem;
use super::visit::Visit;

type Answer = Result<Response, Problem>;
pub(super) type View = fn(&mut Visit<'_>) -> Answer;

pub(super) fn overview(visit: &mut Visit<'_>) -> Answer {
    let overview = visit.overview()?;
    let content = overview.render(&*visit.findings()?, Links::Served);
    Ok(Frame::of(visit, &overview.name).around(content).into_response())
}

/// For a view with a form: its results, or in their place what was wrong with the input.
fn or_inline(results: Result<Markup, Problem>) -> (StatusCode, Markup) {
    results.map_or_else(|it| (it.status, it.inline()), |results| (StatusCode::OK, results))
}
