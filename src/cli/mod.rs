//! The command line: one file per command, each turning flags into a library call and rows.

mod check;
mod completions;
mod crawl;
mod diff;
mod export;
mod fix;
mod help;
mod import;
mod import_log;
mod interrupt;
mod join;
mod mapreduce;
mod mcp;
mod moved;
mod output;
mod pager;
mod progress;
mod prompt;
mod read;
mod report;
mod search;
mod serve;
mod settings;
mod sql;
mod table;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::settings::Settings;
use crate::audit::{Gap, Plan};
use crate::export::inert_line;
use crate::query::Crawls;
use crate::{Database, Error, suggest};

/// Crawl a site into one SQLite file, then search it, check its links and query it.
#[derive(Parser)]
#[command(
    name = "crawlite",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  crawlite crawl https://example.org/docs/
  crawlite search install
  crawlite report broken-links
  crawlite check public

`crawlite COMMAND -h` shows a command's common flags, and --help all of them."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

/// The flags that work before or after any command.
#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// The crawl's database file; search, read and mcp take several
    #[arg(id = "db", long = "db", global = true, value_name = "PATH")]
    #[arg(env = "CRAWLITE_DB", default_value = "web.db")]
    dbs: Vec<PathBuf>,
    /// The last of them, which for most commands is the only one.
    #[arg(skip)]
    db: PathBuf,
    /// Print no progress, summaries or hints
    #[arg(short, long, global = true)]
    quiet: bool,
    /// The settings file [default: crawlite.toml]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read no settings file
    #[arg(long, global = true)]
    no_config: bool,
    #[arg(skip)]
    settings: Settings,
}

impl Global {
    /// Prints a summary or hint on stderr, unless `--quiet` was given.
    fn note(&self, message: impl Display) {
        if !self.quiet {
            tell(message);
        }
    }

    fn note_settings(&self) {
        if let Some(file) = &self.settings.file {
            self.note(format_args!("Settings: {}", file.display()));
        }
    }

    /// The settings file's plan, for a command that shows findings and has no section.
    fn read_plan(&self) -> Result<Plan, Error> {
        self.note_settings();
        Plan::from_optional_settings(self.settings.file.as_deref())
    }

    /// Says what a result leaves open, so that nobody takes it for more than it is.
    fn note_gaps<'a>(&self, gaps: impl Iterator<Item = &'a Gap>) {
        gaps.for_each(|gap| self.note(format_args!("Not checked: {gap}")));
    }

    /// How a suggested command has to begin to reach the same database.
    fn invocation(&self) -> String {
        suggest::command_for(&self.db)
    }

    /// Opens the crawl for reading, with a warning if it is not complete.
    fn open(&self) -> Result<Database, Error> {
        let database = Database::open(&self.db)?;
        database.why_partial("the crawl")?.inspect(|why| self.note(format_args!("warning: {why}")));
        Ok(database)
    }

    /// Likewise every crawl that `--db` names.
    fn open_all(&self) -> Result<Crawls, Error> {
        let crawls = Crawls::open(&self.dbs)?;
        crawls.why_partial()?.iter().for_each(|why| self.note(format_args!("warning: {why}")));
        Ok(crawls)
    }
}

/// Prints on stderr. Messages quote crawled text and settings.
fn tell(message: impl Display) {
    for line in message.to_string().split('\n') {
        // With stderr gone there is nobody left to tell.
        let _ = writeln!(io::stderr(), "{}", inert_line(line));
    }
}

#[derive(Subcommand)]
enum Command {
    Crawl(Box<crawl::Args>),
    Search(search::Args),
    Read(read::Args),
    Report(report::Args),
    Check(Box<check::Args>),
    Fix(Box<fix::Args>),
    Moved(Box<moved::Args>),
    Diff(diff::Args),
    Sql(sql::Args),
    Join(join::Args),
    Table(table::Args),
    Import(import::Args),
    Export(export::Args),
    Mapreduce(mapreduce::Args),
    Serve(serve::Args),
    Mcp(mcp::Args),
    Completions(completions::Args),
}

/// How a command ended, short of an error.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Findings = 1,
    Interrupted = 130,
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let Cli { global, command } = match parse() {
        Ok(cli) => cli,
        Err(error) => return fail(&error),
    };
    if global.settings.was_read {
        global.note_settings();
    }
    let result = match command {
        Command::Crawl(args) => crawl::run(*args, &global),
        Command::Search(args) => search::run(args, &global),
        Command::Read(args) => read::run(args, &global),
        Command::Report(args) => report::run(args, &global),
        Command::Check(args) => check::run(*args, &global),
        Command::Fix(args) => fix::run(*args, &global),
        Command::Moved(args) => moved::run(*args, &global),
        Command::Diff(args) => diff::run(args, &global),
        Command::Sql(args) => sql::run(args, &global),
        Command::Join(args) => join::run(args, &global),
        Command::Table(args) => table::run(args, &global),
        Command::Import(args) => import::run(args, &global),
        Command::Export(args) => export::run(args, &global),
        Command::Mapreduce(args) => mapreduce::run(args, &global),
        Command::Serve(args) => serve::run(args, &global),
        Command::Mcp(_) => mcp::run(&global),
        Command::Completions(args) => completions::run(&args),
    };
    match result {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) if matches!(error.downcast_ref(), Some(Error::Interrupted)) => {
            global.note("Interrupted.");
            ExitCode::from(Exit::Interrupted as u8)
        }
        Err(error) => {
            let place = match error.downcast_ref() {
                Some(Error::Option { name, .. }) => global.settings.place_of(name),
                _ => None,
            };
            match place {
                Some(place) => fail(&error.context(place.to_owned())),
                None => fail(&error),
            }
        }
    }
}

fn command() -> clap::Command {
    help::arranged(Cli::command())
}

fn parse() -> anyhow::Result<Cli> {
    let (matches, settings) = settings::parse(&command())?;
    let mut cli = Cli::from_arg_matches(&matches)?;
    let Global { dbs, db, .. } = &mut cli.global;
    *db = dbs.last().cloned().unwrap_or_default();
    if matches!(cli.command, Command::Search(_) | Command::Read(_) | Command::Mcp(_)) {
        dbs.splice(..0, dbs_before_command());
    } else {
        ensure!(
            dbs.len() == 1,
            "--db is given more than once; only search, read and mcp take several"
        );
    }
    cli.global.settings = settings;
    Ok(cli)
}

/// clap forgets a global flag's values before the command if the flag follows the command too.
fn dbs_before_command() -> Vec<PathBuf> {
    let flags = <Global as clap::Args>::augment_args(clap::Command::new("crawlite"));
    let matches = flags.allow_external_subcommands(true).try_get_matches().unwrap_or_default();
    let is_typed = matches.value_source("db") == Some(ValueSource::CommandLine);
    matches.get_many("db").filter(|_| is_typed).into_iter().flatten().cloned().collect()
}

fn fail(error: &anyhow::Error) -> ExitCode {
    tell(format_args!("error: {error:#}"));
    ExitCode::from(2)
}
