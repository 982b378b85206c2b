//! The `report` command.

use std::io::{self, Write};

use anyhow::{Context, Result};

use super::output::OutputArgs;
use super::{Exit, Global};
use crate::Report;

/// Run a canned SQL report, or your own .sql file; with no name, list them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite report
  crawlite report freq-rank Paris
  crawlite report broken-links -o broken.csv
  crawlite report most-linked --show-sql > mine.sql && crawlite report mine.sql Paris")]
pub(super) struct Args {
    /// A report's name, or the path of a .sql file
    name: Option<String>,
    /// The word or page to ask about
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// Print the report's SQL instead of running it
    #[arg(long, requires = "name")]
    show_sql: bool,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let Some(name) = &args.name else { return list(&args.output, global) };
    let is_file = name.to_lowercase().ends_with(".sql") || name.contains(std::path::is_separator);
    let report = if is_file { read(name)? } else { Report::named(name)? };
    if args.show_sql {
        io::stdout().write_all(report.sql().as_bytes())?;
        return Ok(Exit::Done);
    }
    let database = global.open()?;
    let arguments: Vec<&str> = args.arguments.iter().map(String::as_str).collect();
    let mut hints = Vec::new();
    args.output.write(global, |rows| {
        hints = database.report(&report, &arguments, rows)?;
        Ok(())
    })?;
    hints.iter().for_each(|hint| global.note(format_args!("note: {hint}")));
    Ok(Exit::Done)
}

fn read(path: &str) -> Result<Report> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {path}"))?;
    Ok(Report::from_sql(path, super::sql::decode(&bytes, path)?))
}

fn list(output: &OutputArgs, global: &Global) -> Result<Exit> {
    output.write(global, |rows| {
        rows.start(&["Name", "Argument", "Question"])?;
        for report in Report::all() {
            let is_optional = report.default_argument().is_some();
            let argument = report
                .argument()
                .map(|it| if is_optional { format!("[{it}]") } else { it.to_owned() });
            if rows
                .row(&[report.name().into(), argument.as_deref().into(), report.question().into()])?
                .is_break()
            {
                break;
            }
        }
        Ok(())
    })?;
    Ok(Exit::Done)
}
