//! The routes, and the way from a request to a view. The file is open only while a view runs,
//! since an idle reader would keep a crawl from folding its journal back into the file.

use std::io;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use tokio::sync::Semaphore;

use super::cache::Cache;
use super::guard::{self, Hosts};
use super::html::layout::{ICON, STYLE};
use super::limits::{self, Deadline};
use super::overview::{Findings, Overview};
use super::problem::Problem;
use super::views::{self, View};
use super::visit::Visit;

/// More requests than this wait their turn, which bounds the memory in use.
const VIEWS_AT_ONCE: usize = 4;
const STOP_POLL: Duration = Duration::from_millis(50);

/// What all requests share.
pub(super) struct Shared {
    pub(super) path: PathBuf,
    pub(super) overview: Cache<Overview>,
    pub(super) findings: Cache<Findings>,
    turns: Arc<Semaphore>,
}

/// Answers requests until `should_stop`. `host` is the name that the listener was bound by.
pub(crate) fn serve(
    path: &Path,
    listener: TcpListener,
    host: &str,
    should_stop: impl Fn() -> bool,
) -> io::Result<()> {
    limits::cap_memory().map_err(io::Error::other)?;
    let hosts = Hosts::new(host, listener.local_addr()?.ip());
    let shared = Shared {
        path: path.to_owned(),
        overview: Cache::new(path),
        findings: Cache::new(path),
        turns: Arc::new(Semaphore::new(VIEWS_AT_ONCE)),
    };
    let app = routes()
        .layer(axum::middleware::from_fn_with_state(hosts, guard::protect))
        .with_state(Arc::new(shared));

    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let stopped = async {
            while !should_stop() {
                tokio::time::sleep(STOP_POLL).await;
            }
        };
        tokio::select! {
            result = axum::serve(tokio::net::TcpListener::from_std(listener)?, app) => result,
            () = stopped => Ok(()),
        }
    });
    // Views only read, so those still running need not be waited for.
    runtime.shutdown_background();
    result
}

/// People bookmark these, so they are listed in `docs/browser.md` and kept from release to release.
fn routes() -> Router<Arc<Shared>> {
    let asset = |kind: &'static str, body: &'static str| get(([(CONTENT_TYPE, kind)], body));
    Router::new()
        .route("/", view(views::overview))
        .route("/search", view(views::search::show))
        .route("/page", view(views::page::show))
        .route("/reports", view(views::reports::list))
        .route("/reports/{name}", view(views::reports::show))
        .route("/sql", view(views::sql::show))
        .route("/sql.csv", view(views::sql::download))
        .route("/assets/style.css", asset("text/css; charset=utf-8", STYLE))
        .route("/assets/icon.svg", asset("image/svg+xml", ICON))
        .fallback(async || Problem::not_found("Nothing is served at this address."))
}

fn view(view: View) -> MethodRouter<Arc<Shared>> {
    get(move |State(shared), request| answer(shared, request, view))
}

async fn answer(shared: Arc<Shared>, request: Request, view: View) -> Response {
    let (request, _body) = request.into_parts();
    let turn = Arc::clone(&shared.turns).acquire_owned().await;
    // This future is dropped when the browser hangs up, and that ends the view's query.
    let (deadline, _waiting) = Deadline::new();
    let work = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        view(&mut Visit::open(&shared, &request, deadline)?)
    });
    work.await.unwrap_or_else(|error| Err(Problem::internal(error))).into_response()
}
