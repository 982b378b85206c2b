//! `crawlite join`: join two tables with the hand-written algorithms.

use anyhow::{Result, bail};

use super::{Exit, Global};

/// Join two tables with the hand-written algorithms, or compare them with SQLite
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: &Global) -> Result<Exit> {
    bail!("join is not built yet")
}
