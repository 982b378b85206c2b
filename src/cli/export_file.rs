//! `export` to one file: a graph or an HTML page.

use std::path::Path;

use super::{Exit, Global};

/// Whether the path ends in `.html`, `.dot` or `.graphml`.
pub(super) fn is_one_file(_: &Path) -> bool {
    false
}

pub(super) fn run(_: &Path, _: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("this build exports no graphs")
}
