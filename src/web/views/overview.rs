//! `/`: the overview.

use axum::response::IntoResponse;

use crate::web::html::Links;
use crate::web::problem::Answer;
use crate::web::visit::Visit;

pub(in crate::web) fn show(visit: &mut Visit<'_>) -> Answer {
    let overview = visit.overview()?;
    let content = overview.render(&*visit.findings()?, Links::Served);
    Ok(visit.frame(&overview.name).around(content).into_response())
}
