//! The `check` command.

mod output;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail};
use clap::Command;
use walkdir::{DirEntry, WalkDir};

use self::output::FormatArgs;
use super::crawl::StoredCrawl;
use super::output::is_closed_pipe;
use super::progress::Display;
use super::{Exit, Global, crawl, interrupt};
use crate::audit::{self, Audit, Plan, Verdict};
use crate::counts::counted;
use crate::{Database, Ending, Error, Summary, untrusted};

/// Crawl a site and check it, or check the stored crawl; exit 1 on findings
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite check public --base-url https://example.org/docs/ --source-dir docs
  crawlite check public --baseline crawlite.baseline --update-baseline
  crawlite check . --read markdown              # a repository's documents
  crawlite check https://example.org/ --check-external -f github
  crawlite check all --ignore-page '^drafts/'    # the stored crawl")]
pub(super) struct Args {
    #[arg(value_name = "SOURCE|AUDIT", help = arguments_help())]
    audits: Vec<String>,
    /// Also name the Markdown, MDX or reStructuredText line in this folder that a link came from
    #[arg(long, value_name = "DIR")]
    source_dir: Option<PathBuf>,
    /// Let the findings that this file lists pass
    #[arg(long, value_name = "FILE", help_heading = "Exceptions")]
    baseline: Option<PathBuf>,
    /// Write the present findings to the baseline
    #[arg(long, help_heading = "Exceptions")]
    update_baseline: bool,
    /// Run this audit too, and show its findings without failing (repeatable)
    #[arg(long, value_name = "AUDIT", help_heading = "Exceptions")]
    warn: Vec<String>,
    /// Drop the findings whose target matches this regular expression (repeatable)
    #[arg(long, value_name = "RE", help_heading = "Exceptions")]
    ignore_target: Vec<String>,
    /// Drop the findings on pages that match this regular expression (repeatable)
    #[arg(long, value_name = "RE", help_heading = "Exceptions")]
    ignore_page: Vec<String>,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    crawl: crawl::Flags,
}

fn arguments_help() -> String {
    let names: Vec<&str> = Audit::all().iter().map(Audit::name).collect();
    format!(
        "What to crawl [default: the stored crawl], and the audits to run: all, FILE.sql, {} \
         [default: {}]",
        names.join(", "),
        audit::DEFAULT_AUDITS.join(" ")
    )
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    interrupt::exit_cleanly();
    refuse_diverted_files(&args, global)?;
    let settings = &global.settings;
    let (audits, sources): (Vec<_>, Vec<_>) =
        args.audits.into_iter().partition(|word| audit::is_audit_name(word));
    // An unquoted header spills into the arguments, and the crawl takes care not to show it.
    if !settings.is_typed("headers") {
        sources.iter().try_for_each(|source| refuse_misspelt_audit(source))?;
    }
    let mut typed = Plan::default();
    (typed.audits, typed.warn) = (audits, args.warn);
    (typed.ignore_target, typed.ignore_page) = (args.ignore_target, args.ignore_page);
    (typed.baseline, typed.update_baseline) = (args.baseline, args.update_baseline);
    (typed.source_dir, typed.skips_hints) = (args.source_dir, global.quiet);
    let mut plan = settings.plan.clone().overridden_by(typed);
    plan.has_others_baseline =
        !settings.is_typed("baseline") && settings.names_other_sources(&sources);
    if settings.is_given("recheck_after") && !settings.is_db_named {
        global.note("warning: --recheck-after needs a crawl that is kept; add --db FILE");
    }

    let verdict = match must_crawl(&sources, global) {
        true => crawl_and_check(sources, args.crawl, &plan, global)?,
        false => check_stored(&plan, global)?,
    };
    // `check | head` must not turn a failing check into a passing one.
    if let Err(error) = args.format.write(&verdict, global)
        && !is_closed_pipe(&error)
    {
        return Err(error);
    }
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
    let started = Instant::now();
    let finished = |summary: &Summary| {
        interrupt::release();
        if summary.ending != Ending::Interrupted {
            let pages = counted(summary.totals.pages, "page");
            global.note(format_args!("Read {pages} ({:.1} s)", started.elapsed().as_secs_f64()));
        }
    };
    interrupt::catch();
    Ok(audit::check_with(db, &sources, &options, plan, &mut Display::new(global, &finished))?)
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

fn refuse_misspelt_audit(source: &str) -> Result<()> {
    let is_word = source.chars().all(|sign| sign.is_alphanumeric() || "-_".contains(sign));
    match Audit::named(source) {
        Err(error) if is_word && !Path::new(source).exists() => {
            bail!("{source} is no file or folder, and {error}")
        }
        _ => Ok(()),
    }
}

/// The user types a file's name, but the repository decides whether that is a link to a secret.
fn refuse_diverted_files(args: &Args, global: &Global) -> Result<()> {
    let is_path = |name: &&String| *name != audit::ALL && Audit::named(name).is_err();
    let named = args.audits.iter().chain(&args.warn).filter(is_path);
    let has_source = named.clone().any(|name| !audit::is_file_name(name));
    let db = (global.settings.is_db_named || !has_source).then_some(&global.db);
    let files = [&args.crawl.list, &args.baseline, &args.format.output].into_iter().flatten();
    // A list may be a folder of parts.
    let parts = args.crawl.list.iter().flat_map(WalkDir::new).flatten().map(DirEntry::into_path);
    let mut paths = files.chain(db).cloned().chain(named.map(PathBuf::from)).chain(parts);
    match paths.find(|path| untrusted::is_diverted(path)) {
        Some(path) if !args.crawl.follow_symlinks => bail!(
            "{} is behind a symbolic link that leaves this folder; if you trust it, give its real \
             path or add --follow-symlinks",
            path.display()
        ),
        _ => Ok(()),
    }
}
