//! What the views with a form share: the field and the answer below it always agree.

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, SET_COOKIE};
use axum::response::{Html, IntoResponse, Response};
use maud::Markup;

use crate::web::problem::Problem;

/// The results, or in their place what was wrong with the input.
pub(super) fn or_inline(results: Result<Markup, Problem>) -> (StatusCode, Markup) {
    results.map_or_else(|it| (it.status, it.inline()), |results| (StatusCode::OK, results))
}

/// A page that Back loads afresh. A browser would otherwise show it as it was left, with the next
/// question typed above the old answer. Chromium keeps even a `no-store` page, unless a cookie is
/// set meanwhile; nothing reads this one. The form also needs `autocomplete="off"`.
pub(super) fn respond(status: StatusCode, page: Html<String>) -> Response {
    let cookie = "crawlite=1; HttpOnly; SameSite=Strict";
    (status, [(CACHE_CONTROL, "no-store"), (SET_COOKIE, cookie)], page).into_response()
}
