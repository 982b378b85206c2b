//! The `check` command.

mod args;
mod output;

use anyhow::{Result, bail};
use clap::Command;

pub(super) use self::args::CheckArgs;
use self::output::FormatArgs;
use super::crawl::StoredCrawl;
use super::output::unless_pipe_closed;
use super::progress::with_short_report;
use super::{Exit, Global, crawl};
use crate::audit::{self, Plan, Verdict};
use crate::{Database, Error};

/// Find broken links and other faults; exit 1 if there are any
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite check public --base-url https://example.org/docs/ --source-dir docs
  crawlite check public --baseline crawlite.baseline --update-baseline
  crawlite check public --since old-public      # and that no old URL is lost
  crawlite check . --read markdown              # a repository's documents
  crawlite check https://example.org/ --check-external -f github
  crawlite check all                            # every audit, on the stored crawl")]
pub(super) struct Args {
    #[command(flatten)]
    check: CheckArgs,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    args.format.validate()?;
    let (sources, plan) = args.check.read(args.format.output.as_ref(), global)?;
    let verdict = match must_crawl(&sources, global) {
        true => crawl_and_check(sources, args.check.crawl, &plan, global)?,
        false => check_stored(&plan, global)?,
    };
    unless_pipe_closed(args.format.write(&verdict, global))?;
    global.note(verdict.summary());
    verdict.exceptions.iter().chain(&verdict.hints).for_each(|line| global.note(line));
    global.note_gaps(verdict.gaps.iter());
    Ok(if verdict.passes() { Exit::Done } else { Exit::Findings })
}

/// A crawl's flag without a source asks for the stored sources again, as it does in `crawl`.
fn must_crawl(sources: &[String], global: &Global) -> bool {
    let crawl_flags = <crawl::Flags as clap::Args>::augment_args(Command::new("crawl"));
    let settings = &global.settings;
    !sources.is_empty()
        || !settings.sources.is_empty()
        || settings.place_of("--list").is_some()
        || crawl_flags.get_arguments().any(|arg| settings.is_typed(arg.get_id().as_str()))
}

fn crawl_and_check(
    sources: Vec<String>,
    flags: crawl::Flags,
    plan: &Plan,
    global: &Global,
) -> Result<Verdict> {
    let (sources, options) = crawl::request(sources, flags, StoredCrawl::Untrusted, global)?;
    let db = global.settings.is_db_named.then_some(global.db.as_path());
    Ok(with_short_report(global, |observer| {
        audit::check_with(db, &sources, &options, plan, observer)
    })?)
}

fn check_stored(plan: &Plan, global: &Global) -> Result<Verdict> {
    match Database::open(&global.db).and_then(|database| database.check(plan)) {
        Err(Error::NoDatabase(db)) => bail!(
            "there is no crawl in {}; name a folder or a URL, as in `crawlite check public`, or \
             make one to keep with `crawlite crawl SOURCE`",
            db.display()
        ),
        verdict => Ok(verdict?),
    }
}
