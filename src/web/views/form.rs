//! What the views with a form share: the field and the answer below it always agree.

use axum::http::header::{CACHE_CONTROL, SET_COOKIE};
use axum::http::{HeaderName, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use maud::Markup;

use crate::web::problem::Problem;

/// The results, or in their place what was wrong with the input.
pub(super) fn or_inline(results: Result<Markup, Problem>) -> (StatusCode, Markup) {
    results.map_or_else(|it| (it.status, it.inline()), |results| (StatusCode::OK, results))
}

/// Chromium keeps even a `no-store` page for Back, unless a cookie is set meanwhile. Nothing reads this one.
pub(super) const FORGET_KEPT_PAGES: (HeaderName, &str) =
    (SET_COOKIE, "crawlite=1; HttpOnly; SameSite=Strict");

/// A page that Back loads afresh. A browser would otherwise show it as it was left, with the next
/// question typed above the old answer. The form also needs `autocomplete="off"`.
pub(super) fn respond(status: StatusCode, page: Html<String>) -> Response {
    (status, [(CACHE_CONTROL, "no-store"), FORGET_KEPT_PAGES], page).into_response()
}
