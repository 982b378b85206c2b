//! Pages that scripts build. All but a few of these tests need Chromium.

#![cfg(unix)]

mod failures;
mod pages;
mod requests;
mod rules;

use crate::support::Scratch;
use crate::support::server::{Reply, Server};

/// A page that is empty until its script has run.
fn shell(script: &str) -> String {
    format!("<!doctype html><div id=app></div><script>{script}</script>")
}

/// A script that fills the page with some markup, and with enough else to count as loaded.
fn show(markup: &str) -> String {
    format!("app.innerHTML = {:?};", format!("{markup}<input>"))
}

fn script(code: &str) -> Reply {
    Reply::file("text/javascript", code)
}

#[track_caller]
fn render(server: &Server, flags: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&[&["crawl", &server.at("/"), "--render"], flags].concat());
    scratch
}

/// Each broken link, as page and link.
#[track_caller]
fn broken(scratch: &Scratch) -> Vec<String> {
    let rows = scratch.rows(&["report", "broken-links"]);
    rows.iter().map(|row| row.split('|').take(2).collect::<Vec<_>>().join(" ")).collect()
}

/// The paths that a server was asked for, without those that every crawl asks for.
fn asked(server: &Server) -> Vec<String> {
    let paths = server.log().into_iter().map(|request| request.path);
    let mut paths: Vec<_> =
        paths.filter(|it| it != "/robots.txt" && it != "/sitemap.xml").collect();
    paths.sort();
    paths
}
