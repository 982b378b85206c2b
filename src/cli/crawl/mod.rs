//! The `crawl` command.

mod columns;
mod flags;
pub(super) mod list;
mod map;
mod request;

use std::time::{Duration, Instant};

use anyhow::Result;

pub(super) use self::flags::Flags;
pub(super) use self::request::{StoredCrawl, request};
use super::progress::Display;
use super::{Exit, Global, interrupt};
use crate::audit::{Audit, Gap, GapKind, LISTED};
use crate::counts::{counted, grouped};
use crate::{CrawlOptions, Database, Ending, Summary, crawl_with};

/// Crawl a site into a SQLite file, or resume or refresh that crawl
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite crawl sample_site
  crawlite crawl https://example.org/docs/ --exclude '/archive/' --check-external
  crawlite crawl public --base-url https://example.org/ --content main
  crawlite crawl --list old-urls.csv --db moved.db
  crawlite crawl              # the stored sources and options again")]
pub(super) struct Args {
    /// A folder, URLs, HTML or Markdown files, or WARC archives [default: the stored sources, with their options]
    #[arg(value_name = "SOURCE")]
    sources: Vec<String>,
    #[command(flatten)]
    flags: Flags,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let (sources, options) = request(args.sources, args.flags, StoredCrawl::Trusted, global)?;
    interrupt::catch();
    let started = Instant::now();
    let summary = crawl_with(&global.db, &sources, &options, &mut Display::new(global, &|_| {}))?;
    if !global.quiet {
        report(&summary, started.elapsed(), &options, global)?;
    }
    Ok(if summary.ending == Ending::Interrupted { Exit::Interrupted } else { Exit::Done })
}

fn report(
    summary: &Summary,
    took: Duration,
    options: &CrawlOptions,
    global: &Global,
) -> Result<()> {
    let totals = &summary.totals;
    let list = |counts: &[(String, u64)]| {
        counts
            .iter()
            .map(|(name, count)| format!("{} {name}", grouped(count)))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let crawlite = global.invocation();
    global.note(format_args!(
        "{}, {} and {} in {} ({:.1} s)",
        counted(totals.pages, "page"),
        counted(totals.hyperlinks, "link"),
        counted(totals.distinct_words, "distinct word"),
        global.db.display(),
        took.as_secs_f64(),
    ));
    match totals.changes.as_deref() {
        Some([]) if summary.ending == Ending::Complete => global.note("No page has changed."),
        None | Some([]) => {}
        Some(changes) => {
            global.note(format_args!("Changes: {}; see `{crawlite} report changes`", list(changes)))
        }
    }
    if totals.broken_links + totals.broken_anchors > 0 && summary.ending != Ending::Interrupted {
        let (links, anchors) =
            (counted(totals.broken_links, "link target"), counted(totals.broken_anchors, "anchor"));
        global.note(format_args!("Broken: {links}, {anchors}; see `{crawlite} check`"));
    }
    if !totals.skipped.is_empty() {
        global.note(format_args!(
            "Skipped: {}; see `{crawlite} report skipped`",
            list(&totals.skipped)
        ));
    }
    if summary.ending != Ending::Interrupted {
        // The lines above and below say these two in their own way.
        let is_said = |gap: &&Gap| [GapKind::Skipped, GapKind::Unfinished].contains(&gap.kind);
        let database = Database::open(&global.db)?;
        if let Some(list) = &options.list {
            let faulty = database.count_faults(Audit::named(LISTED)?)?;
            let (all, faulty) = (counted(list.entries.len(), "URL"), grouped(faulty));
            global.note(format_args!(
                "List: {all}, {faulty} with a problem; see `{crawlite} report {LISTED}`"
            ));
        }
        for hint in [database.missing_flag()?, database.surplus_hint()?].into_iter().flatten() {
            global.note(format_args!("Hint: {hint}"));
        }
        global.note_gaps(database.gaps()?.iter().filter(|gap| !is_said(gap)));
    }
    let again = if options.replace { "again, without --replace," } else { "again" };
    global.note(match summary.ending {
        Ending::Interrupted => format!("Interrupted. Run the same command {again} to resume."),
        Ending::Limited => {
            format!("Stopped at --max-pages. Run it {again} with a higher limit to go on.")
        }
        Ending::Complete => {
            format!("Next: `{crawlite} search`, `{crawlite} report` or `{crawlite} serve`")
        }
    });
    Ok(())
}
