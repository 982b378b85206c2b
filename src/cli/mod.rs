//! The command line: one file per command, each turning flags into a library call and rows.

mod join;
mod output;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Crawl a site into one SQLite file, then search it, check its links and query it.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Command,
}

/// The flags that work before or after any command.
#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// The crawl's database file
    #[arg(long, global = true, value_name = "PATH", env = "CRAWLITE_DB", default_value = "web.db")]
    db: PathBuf,
    /// Print no progress, summaries or hints
    #[arg(short, long, global = true)]
    quiet: bool,
}

impl Global {
    /// Prints a summary or hint on stderr, unless `--quiet` was given.
    fn note(&self, message: impl std::fmt::Display) {
        if !self.quiet {
            eprintln!("{message}");
        }
    }
}

#[derive(Subcommand)]
enum Command {
    Join(join::Args),
    Table(table::Args),
}

/// How a command ended, short of an error.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Findings = 1,
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let Cli { global, command } = Cli::parse();
    let result = match command {
        Command::Join(args) => join::run(args, &global),
        Command::Table(args) => table::run(args, &global),
    };
    match result {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
