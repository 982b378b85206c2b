//! The `diff` command.

use std::path::PathBuf;

use anyhow::Result;

use super::output::{OutputArgs, unless_pipe_closed};
use super::{Exit, Global};
use crate::Database;
use crate::diff::Difference;
use crate::table::{RowSink, Value};

/// Compare the crawl with an older one; exit 1 if they differ
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite crawl https://example.org/ --db live.db
  crawlite crawl https://staging.example.org/
  crawlite diff live.db
  crawlite diff live.db -o changes.xlsx")]
pub(super) struct Args {
    /// The crawl to compare with; the one in --db counts as the new one
    #[arg(value_name = "OLD.db")]
    old: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let old = Database::open_crawl(
        &args.old,
        "name the file that `crawlite crawl SOURCE --db OLD.db` made",
    )?;
    let new =
        Database::open_crawl(&global.db, "crawl the new site first, or name its file with --db")?;
    let diff = new.diff(&old)?;
    unless_pipe_closed(args.output.write(global, |rows| write(&diff.differences, rows)))?;
    global.note(diff.summary());
    for (file, gaps) in [&args.old, &global.db].into_iter().zip(&diff.gaps) {
        gaps.iter()
            .for_each(|gap| global.note(format_args!("Not checked: in {}, {gap}", file.display())));
    }
    Ok(if diff.differences.is_empty() { Exit::Done } else { Exit::Findings })
}

fn write(differences: &[Difference], rows: &mut dyn RowSink) -> Result<()> {
    rows.start(&["Url", "Change", "Field", "Before", "After"])?;
    for difference in differences {
        if rows.row(&difference.cells().map(Value::from))?.is_break() {
            break;
        }
    }
    Ok(())
}
