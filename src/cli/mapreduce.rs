//! The `mapreduce` command.

use super::{Exit, Global};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("this build has no mapreduce command")
}
