//! Every front end gives one verdict, and calls sound or fixed only what it has looked at.

mod baselines;
mod fixed;
mod lists;
mod one_step;
mod unseen;

use crate::support::Scratch;
use crate::support::server::Server;

const LOGIN: &str = "<title>Log in</title><form><input type=password></form>";

/// A scratch folder whose `web.db` is the crawl of a server.
fn crawled(server: &Server) -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url, "--retries", "0"]);
    scratch
}
