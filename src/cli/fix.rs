//! The `fix` command.

use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::{Result, bail};

use super::check::CheckArgs;
use super::crawl::{self, StoredCrawl};
use super::output::unless_pipe_closed;
use super::progress::with_short_report;
use super::{Exit, Global, tell};
use crate::counts::counted;
use crate::export::{inert_line, located};
use crate::fix::{self, Patch};

/// So many links are named for each reason.
const SHOWN_LINKS: usize = 3;

/// Fix the links that have one sure fix, as a patch or in place
#[derive(clap::Args)]
#[command(mut_arg("audits", |arg| arg.help(
    "What to crawl [default: the stored sources], and whose links to fix: broken-links, \
     broken-anchors, redirects [default: all three]"
).long_help(None)))]
#[command(mut_arg("source_dir", |arg| arg.help("Edit the Markdown in this folder, and not the crawled files")))]
#[command(mut_arg("since", |arg| arg.help("Also fix the links to what has moved since this older version: a crawl's file, a folder or a URL")))]
#[command(mut_args(|arg| {
    let has_no_effect = ["baseline", "update_baseline", "warn", "list"].contains(&arg.get_id().as_str());
    arg.hide(has_no_effect)
}))]
#[command(after_help = "\
Examples:
  crawlite fix public > links.patch && git apply links.patch
  crawlite fix site --since old-site --source-dir docs --write
  crawlite fix . --read markdown --write        # a repository's documents

It exits 1 if a broken link is left, or if there is a patch that it has not applied.")]
pub(super) struct Args {
    /// Change the files, and print no patch
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    check: CheckArgs,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let (sources, mut plan) = args.check.read(args.check.source_dir.as_ref(), global)?;
    // The settings file chooses the audits of a check, which are not the links to fix.
    if !args.check.names_audits() {
        plan.audits.clear();
    }
    let (sources, options) =
        crawl::request(sources, args.check.crawl, StoredCrawl::Untrusted, global)?;
    let db = global.settings.is_db_named.then_some(global.db.as_path());
    let mut patch = with_short_report(global, |observer| {
        fix::prepare(db, &sources, &options, &plan, observer)
    })?;

    let errors = if args.write { patch.apply() } else { Vec::new() };
    if !args.write {
        unless_pipe_closed(print(&patch))?;
    }
    errors.iter().for_each(|error| tell(format_args!("error: {error}")));
    global.note(match args.write {
        _ if patch.is_empty() => "No link was fixed.".to_owned(),
        true => format!("Fixed {}.", patch.summary()),
        false => format!("The patch fixes {}; add --write to apply it.", patch.summary()),
    });
    if !args.write && !patch.is_within_current_folder() {
        global.note("warning: `git apply` takes no file outside the current folder; run this from a folder above them");
    }
    note_left(&patch, global);
    patch.notes.iter().for_each(|note| global.note(note));
    global.note_gaps(patch.gaps.iter());
    let refused = errors.len() + patch.refused_files();
    if refused > 0 {
        bail!("{} could not be fixed", counted(refused, "file"));
    }
    let is_done = (args.write || patch.is_empty()) && !patch.left.iter().any(|left| left.is_broken);
    Ok(if is_done { Exit::Done } else { Exit::Findings })
}

/// A program gets the exact bytes, and a terminal none that would steer it.
fn print(patch: &Patch) -> Result<()> {
    let mut out = BufWriter::new(io::stdout());
    if io::stdout().is_terminal() {
        let mut bytes = Vec::new();
        patch.write(&mut bytes)?;
        String::from_utf8_lossy(&bytes)
            .lines()
            .try_for_each(|line| writeln!(out, "{}", inert_line(line)))?;
    } else {
        patch.write(&mut out)?;
    }
    Ok(out.flush()?)
}

fn note_left(patch: &Patch, global: &Global) {
    for (reason, links) in patch.left_by_reason() {
        global.note(format_args!(
            "Left {}: {}",
            counted(links.len(), "link"),
            reason.explanation()
        ));
        for left in links.iter().take(SHOWN_LINKS) {
            global.note(format_args!("  {} -> {}", located(&left.file, left.position), left.href));
        }
    }
}
