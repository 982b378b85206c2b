//! Markdown and PDF files as pages.

mod markdown;
mod mdx;
mod pdf;
mod repositories;

use crate::support::Scratch;

/// A crawl of these files with `--read markdown`.
fn read(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.crawl_folder(files, &["--read", "markdown"]);
    scratch
}

/// The `Link` of each broken link.
#[track_caller]
fn broken(scratch: &Scratch) -> Vec<String> {
    column(scratch, "broken-links", 1)
}

/// The `Fragment` of each broken anchor.
#[track_caller]
fn broken_anchors(scratch: &Scratch) -> Vec<String> {
    column(scratch, "broken-anchors", 2)
}

#[track_caller]
fn column(scratch: &Scratch, report: &str, at: usize) -> Vec<String> {
    let rows = scratch.rows(&["report", report]);
    let mut cells: Vec<_> =
        rows.iter().map(|row| row.split('|').nth(at).unwrap().to_owned()).collect();
    cells.sort();
    cells
}
