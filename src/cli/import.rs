//! The `import` command.

use std::path::PathBuf;

use super::{Exit, Global, import_log};

#[derive(clap::Args)]
pub(super) struct Args {
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

pub(super) fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    if args.files.iter().any(|path| import_log::is_log(path)) {
        return import_log::run(&args.files, global);
    }
    anyhow::bail!("this build imports no tables")
}
