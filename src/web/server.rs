//! The routes, and the way from a request to a view. The file is open only while a view runs,
//! since an idle reader would keep a crawl from folding its journal back into the file.

use std::io;
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{MethodFilter, MethodRouter, get, on};
use tokio::sync::Semaphore;

use super::guard::{self, Hosts};
use super::html::Location;
use super::html::layout::{ICON, STYLE};
use super::limits::{Deadline, FORM_MB};
use super::problem::{Answer, Problem};
use super::views;
use super::visit::{Shared, Visit};
use crate::query::sql::limits::{MEMORY_MB, cap_memory};

/// More requests than this wait their turn, which bounds the memory in use.
const VIEWS_AT_ONCE: usize = 4;
const STOP_POLL: Duration = Duration::from_millis(50);

type View = fn(&mut Visit<'_>) -> Answer;

/// The state that the router hands to every request.
#[derive(Clone)]
struct Server {
    shared: Arc<Shared>,
    turns: Arc<Semaphore>,
}

/// Answers requests until `should_stop`. `settings` is the file whose plan applies to the
/// findings, and `host` the name that the listener was bound by.
pub(crate) fn serve(
    path: &Path,
    settings: Option<&Path>,
    listener: TcpListener,
    host: &str,
    should_stop: impl Fn() -> bool,
) -> io::Result<()> {
    cap_memory(MEMORY_MB).map_err(io::Error::other)?;
    let hosts = Hosts::new(host, listener.local_addr()?.ip());
    let server = Server {
        shared: Arc::new(Shared::new(path, settings)),
        turns: Arc::new(Semaphore::new(VIEWS_AT_ONCE)),
    };
    let app = routes()
        .layer(axum::middleware::from_fn_with_state(hosts, guard::protect))
        .with_state(server);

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

/// People bookmark these, so they are listed in `docs/reference/web-ui.md` and kept from release to release.
fn routes() -> Router<Server> {
    let asset = |kind: &'static str, body: &'static str| get(([(CONTENT_TYPE, kind)], body));
    Router::new()
        .route("/", view(views::overview::show))
        .route("/findings", view(views::findings::show))
        .route("/search", view(views::search::show))
        .route("/read", view(views::read::show))
        .route("/file", view(views::file::show))
        .route("/page", view(views::page::show))
        .route("/reports", view(views::reports::list))
        .route("/reports/{name}", view(views::reports::show))
        .route("/sql", view(views::sql::show).merge(route(MethodFilter::POST, views::sql::submit)))
        .route("/sql.csv", view(views::sql::download))
        .route("/assets/style.css", asset("text/css; charset=utf-8", STYLE))
        .route("/assets/icon.svg", asset("image/svg+xml", ICON))
        .fallback(async || Problem::not_found("Nothing is served at this address."))
}

fn view(view: View) -> MethodRouter<Server> {
    route(MethodFilter::GET, view)
}

fn route(method: MethodFilter, view: View) -> MethodRouter<Server> {
    on(method, move |State(server), request| answer(server, request, view))
}

async fn answer(server: Server, request: Request, view: View) -> Answer {
    let is_users_own = guard::is_users_own(request.headers());
    let location = location(request).await?;
    let turn = server.turns.acquire_owned().await;
    // This future is dropped when the browser hangs up, and that ends the view's query.
    let (deadline, _waiting) = Deadline::new();
    let work = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        view(&mut Visit::open(&server.shared, location, is_users_own, deadline)?)
    });
    work.await.unwrap_or_else(|error| Err(Problem::internal(error)))
}

/// The path, with the parameters of the address or of a posted form.
async fn location(request: Request) -> Result<Location, Problem> {
    let (head, body) = request.into_parts();
    if head.method != Method::POST {
        return Ok(Location::new(head.uri.path(), head.uri.query().unwrap_or_default().as_bytes()));
    }
    let form = axum::body::to_bytes(body, FORM_MB * 1_000_000).await.map_err(|_| {
        Problem::bad_request(format!("the query has over {FORM_MB} MB; run it with `crawlite sql`"))
    })?;
    Ok(Location::new(head.uri.path(), &form))
}
