//! The crawl in a browser, and the one HTML page that is made of the same parts.
//!
//! Pages are rendered here and carry no script, so the policy in `guard` can forbid all of it.
//!
//! Imports point one way: `server`, `views`, `visit`, `overview`, `findings`, then `html`.

mod cache;
mod download;
mod findings;
mod guard;
mod html;
mod limits;
mod overview;
mod problem;
mod server;
mod views;
mod visit;

pub(crate) use server::serve;
