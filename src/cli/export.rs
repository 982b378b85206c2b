//! The `export` command.

use std::path::PathBuf;

use super::{Exit, Global, export_file};

#[derive(clap::Args)]
pub(super) struct Args {
    path: PathBuf,
}

pub(super) fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    if export_file::is_one_file(&args.path) {
        return export_file::run(&args.path, global);
    }
    anyhow::bail!("this build exports no tables")
}
