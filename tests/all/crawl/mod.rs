//! Crawling: sources, politeness, limits, and running again.

mod careless_servers;
mod connections;
mod failing_hosts;
mod folder;
mod http;
mod invariant;
mod limits;
mod losses;
mod mistakes;
mod politeness;
mod rerun;
mod secrets;
mod shared_file;
mod surplus;
mod whole_page;

use std::io::Write;

use crate::support::Scratch;
use crate::support::server::Server;

/// Crawls a server from one of its paths.
#[track_caller]
fn crawl(server: &Server, path: &str, flags: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&[&["crawl", &server.at(path)], flags].concat());
    scratch
}

/// The `Link` of each broken link.
#[track_caller]
fn broken(scratch: &Scratch) -> Vec<String> {
    let rows = scratch.rows(&["report", "broken-links"]);
    rows.iter().map(|row| row.split('|').nth(1).unwrap().to_owned()).collect()
}

/// Each refusal and network error, as address and kind.
#[track_caller]
fn skipped(scratch: &Scratch) -> Vec<String> {
    let rows = scratch.rows(&["report", "skipped"]);
    rows.iter().map(|row| row.split('|').take(2).collect::<Vec<_>>().join(" ")).collect()
}

pub(crate) fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn sitemap(urls: impl IntoIterator<Item = String>) -> String {
    let entry = |url: String| format!("<url><loc>{}</loc></url>", url.replace('&', "&amp;"));
    format!(
        "<?xml version=\"1.0\"?><urlset>{}</urlset>",
        urls.into_iter().map(entry).collect::<String>()
    )
}
