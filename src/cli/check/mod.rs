//! The `check` command: choose the audits, crawl if asked to, run them, and set aside the findings
//! that the user has accepted.

mod baseline;
mod choice;
mod crawled;
mod files;
mod formats;
mod ignore;
mod location;
mod source_dir;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use self::baseline::Baseline;
use self::choice::Choice;
use self::crawled::Crawled;
use self::files::Files;
use self::formats::{Audited, FormatArgs, Outcome};
use self::ignore::{IgnoreArgs, Rules};
use self::source_dir::SourceDir;
use super::output::is_closed_pipe;
use super::{Exit, Global, crawl};
use crate::counts::{counted, grouped};
use crate::query::audit;
use crate::{Error, Report, untrusted};

/// A plain `check` only counts this audit's findings, since some are meant that way.
const SUSPECT_LINKS: &str = "suspect-links";
/// More audits without findings than this would bury the others in the verdict.
const MAX_NAMED_CLEAN_AUDITS: usize = 3;

/// Crawl a site and check it, or check the stored crawl; exit 1 on findings
#[derive(clap::Args)]
#[command(
    // `--exclude` dropped findings before `check` could crawl.
    mut_arg("exclude", |arg| arg.long("crawl-exclude")),
    after_help = "\
Examples:
  crawlite check public --base-url https://example.org/docs/ --source-dir docs
  crawlite check public --baseline crawlite.baseline --update-baseline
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
    #[arg(long, requires = "baseline", help_heading = "Exceptions")]
    update_baseline: bool,
    /// Run this audit too, and show its findings without failing (repeatable)
    #[arg(long, value_name = "AUDIT", help_heading = "Exceptions")]
    warn: Vec<String>,
    #[command(flatten)]
    ignore: IgnoreArgs,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    crawl: crawl::Flags,
}

fn arguments_help() -> String {
    let names: Vec<String> = audit::all().map(|audit| audit.name().to_owned()).collect();
    format!(
        "What to crawl [default: the stored crawl], and the audits to run: all, FILE.sql, {} \
         [default: {}]",
        names.join(", "),
        audit::DEFAULT_AUDITS.join(" ")
    )
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    refuse_diverted_files(&args, global)?;
    // Whatever the user may have got wrong is read first, so that a mistake costs no crawl.
    let mut choice = Choice::new(args.audits, &args.warn, &global.settings)?;
    let mut rules = Rules::new(&args.ignore, &global.settings.ignores)?;
    let baseline = args.baseline.map(|path| Baseline::read(path, args.update_baseline));
    let mut baseline = baseline.transpose()?;
    if let Some(folder) = &args.source_dir {
        let remedy = "name the one that holds the site's Markdown";
        let problem = format!("{} is no folder; {remedy}", folder.display());
        ensure!(folder.is_dir(), Error::option("--source-dir", problem));
    }
    if global.settings.is_given("recheck_after") && !global.settings.is_db_named {
        global.note("warning: --recheck-after needs a crawl that is kept; add --db FILE");
    }

    let crawled = Crawled::open(&choice, args.crawl, global)?;
    if crawled.last.site.kind == crate::site::SiteKind::List {
        choice.suit_to_list()?;
    }
    let (audits, gaps) = runnable(&choice, &crawled)?;
    let mut results = Vec::new();
    for audit in audits {
        let findings = crawled.database.audit_where(&audit, |finding, cells| {
            rules.keeps(&audit, finding, cells)
                && !baseline.as_mut().is_some_and(|it| it.accepts(&audit, finding, &crawled))
        })?;
        results.push(Audited { is_warning: choice.is_warning(&audit), audit, findings });
    }
    let baseline_note = baseline.map(|it| it.finish(&results, &crawled, global)).transpose()?;

    let verdict = verdict(&results, baseline_note.is_some());
    let has_failed = results.iter().any(|it| !it.is_warning && !it.findings.is_empty());
    let has_findings = results.iter().any(|it| !it.findings.is_empty());
    let source_dir = args.source_dir.filter(|_| has_findings);
    let source_dir = source_dir.map(|folder| SourceDir::read(&folder, &crawled)).transpose()?;
    let files = Files::new(&crawled.last, source_dir);
    let outcome = Outcome { results, verdict, gaps, files };
    // `check | head` must not turn a failing check into a passing one.
    if let Err(error) = args.format.write(&outcome, global)
        && !is_closed_pipe(&error)
    {
        return Err(error);
    }

    if !global.quiet {
        global.note(&outcome.verdict);
        rules.tally().chain(baseline_note).for_each(|line| global.note(line));
        if has_findings && let Some(hint) = crawled.database.missing_flag()? {
            global.note(format_args!("Hint: {hint}"));
        }
        if choice.is_plain && outcome.results.iter().all(|it| it.audit.name() != SUSPECT_LINKS) {
            count_suspect_links(&crawled, &mut rules, global)?;
        }
        outcome.gaps.iter().for_each(|gap| global.note(format_args!("Not checked: {gap}")));
    }
    Ok(if has_failed { Exit::Findings } else { Exit::Done })
}

/// The user types a file's name, but the repository decides whether that is a link to a secret.
fn refuse_diverted_files(args: &Args, global: &Global) -> Result<()> {
    let is_path = |name: &&String| *name != audit::ALL && audit::named(name).is_err();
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

/// The chosen audits that can judge the crawl, and what they leave unchecked.
fn runnable(choice: &Choice, crawled: &Crawled) -> Result<(Vec<Report>, Vec<String>)> {
    let evidence = crawled.database.evidence()?;
    let (mut audits, mut left_out) = (Vec::new(), Vec::<(&str, Vec<&str>)>::new());
    for audit in &choice.audits {
        match evidence.lack(audit) {
            None => audits.push(audit.clone()),
            Some(lack) if choice.is_named(audit) => {
                bail!("{} cannot judge {}: {lack}", audit.name(), crawled.name)
            }
            Some(_) if !evidence.applies(audit) => {}
            Some(lack) => match left_out.iter_mut().find(|it| it.0 == lack) {
                Some((_, names)) => names.push(audit.name()),
                None => left_out.push((lack, vec![audit.name()])),
            },
        }
    }
    let left_out = left_out.iter().map(|(lack, names)| format!("{}: {lack}", names.join(", ")));
    let gaps = evidence.gaps(&audits).map(|gap| gap.text.clone()).chain(left_out).collect();
    Ok((audits, gaps))
}

/// One line that sums up the findings.
fn verdict(results: &[Audited], has_baseline: bool) -> String {
    let noun = if has_baseline { "new finding" } else { "finding" };
    let total: usize = results.iter().map(|it| it.findings.len()).sum();
    if total == 0 {
        let names: Vec<&str> = results.iter().map(|it| it.audit.name()).collect();
        return format!("No {noun}s in {}.", names.join(", "));
    }
    let tally = |it: &Audited| {
        let mark = if it.is_warning && !it.findings.is_empty() { " (not failing)" } else { "" };
        format!("{} {}{mark}", grouped(it.findings.len()), it.audit.name())
    };
    let (clean, mut named): (Vec<&Audited>, Vec<&Audited>) =
        results.iter().partition(|it| it.findings.is_empty());
    let mut rest = String::new();
    if clean.len() > MAX_NAMED_CLEAN_AUDITS {
        rest = format!("; none in {} other audits", clean.len());
    } else {
        named = results.iter().collect();
    }
    let tallies: Vec<String> = named.into_iter().map(tally).collect();
    format!("{}: {}{rest}", counted(total, noun), tallies.join(", "))
}

fn count_suspect_links(crawled: &Crawled, rules: &mut Rules, global: &Global) -> Result<()> {
    let audit = audit::named(SUSPECT_LINKS)?;
    let found = crawled.database.audit_where(&audit, |it, cells| rules.keeps(&audit, it, cells))?;
    if !found.is_empty() {
        let links = counted(found.len(), "link target");
        global.note(format_args!("Suspect: {links}; to see which, add --warn {SUSPECT_LINKS}"));
    }
    Ok(())
}
