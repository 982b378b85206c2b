//! A request that cannot be answered, as a status and a page that says what to do.

use std::fmt::Display;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::html::layout::Frame;
use super::html::sentence;
use super::limits::VIEW_SECONDS;
use crate::Error;

/// What a view returns.
pub(super) type Answer = Result<Response, Problem>;

pub(super) struct Problem {
    pub(super) status: StatusCode,
    title: &'static str,
    message: String,
}

impl Problem {
    pub(super) fn new(status: StatusCode, title: &'static str, message: impl Display) -> Self {
        Self { status, title, message: message.to_string() }
    }

    pub(super) fn not_found(message: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, "Not found", message)
    }

    pub(super) fn forbidden(message: impl Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, "Refused", message)
    }

    pub(super) fn bad_request(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "That cannot be run", message)
    }

    pub(super) fn internal(message: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "Something went wrong", message)
    }

    /// For a view that keeps its form on the page, so that the mistake can be fixed.
    pub(super) fn inline(&self) -> Markup {
        html! { p.notice.bad role="alert" { (sentence(&self.message)) } }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let unavailable = StatusCode::SERVICE_UNAVAILABLE;
        match error {
            Error::Query(message) => Self::bad_request(message),
            Error::Interrupted => {
                let message = format!(
                    "This was stopped after {VIEW_SECONDS} seconds. If a crawl is running, try \
                     again when it ends; the command line has no time limit."
                );
                Self::new(unavailable, "That took too long", message)
            }
            Error::NoDatabase(_) | Error::Busy(_) => {
                Self::new(unavailable, "The crawl cannot be read", error)
            }
            _ => Self::internal(error),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let body = html! {
            section.empty.alone {
                p.code { (self.status.as_u16()) }
                h1 { (self.title) }
                p { (sentence(&self.message)) }
                p { a.button href="/" { "Go to the overview" } }
            }
        };
        (self.status, Frame::bare(self.title).around(body)).into_response()
    }
}
