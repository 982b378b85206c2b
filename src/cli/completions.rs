//! The `completions` command.

use std::io::{self, Write};

use clap::CommandFactory;
use clap::builder::PossibleValuesParser;

use super::{Cli, Exit};
use crate::Report;
use crate::audit::Audit;

/// Print shell completions
#[derive(clap::Args)]
#[command(after_help = "\
Examples, to run or to put in the shell's start-up file:
  eval \"$(crawlite completions bash)\"
  crawlite completions fish | source")]
pub(super) struct Args {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Exit> {
    // The real arguments take any text, so as to accept files and suggest near names.
    let names = |reports: Vec<Report>| {
        PossibleValuesParser::new(reports.iter().map(|it| it.name().to_owned()))
    };
    let mut command = Cli::command()
        .mut_subcommand("report", |it| {
            it.mut_args(|arg| {
                if arg.get_id() == "name" {
                    arg.value_parser(names(Report::all().collect()))
                } else {
                    arg
                }
            })
        })
        .mut_subcommand("check", |it| {
            it.mut_arg("audits", |arg| {
                arg.value_parser(names(
                    Audit::all().iter().map(|audit| audit.report.clone()).collect(),
                ))
            })
        });
    // The generator panics if it cannot write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "crawlite", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}
