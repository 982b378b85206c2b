//! The crawl in a browser, and the files made of the same parts: one HTML page, and the link graph.
//!
//! Pages are rendered here and carry no script, so the policy in `guard` can forbid all of it.
//!
//! Imports point one way: `server`, `views`, `visit`, `overview`, `findings`, then `html`.

mod cache;
mod download;
mod findings;
mod graph_file;
mod guard;
mod html;
mod limits;
mod overview;
mod problem;
mod server;
mod views;
mod visit;

pub(crate) use graph_file::{write_dot, write_graphml};
pub(crate) use overview::standalone_page;
pub(crate) use server::serve;
