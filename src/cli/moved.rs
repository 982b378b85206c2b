//! The `moved` command.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;

use super::crawl::StoredCrawl;
use super::output::{OutputArgs, unless_pipe_closed, write_whole};
use super::progress::with_short_report;
use super::{Exit, Global, crawl};
use crate::audit;
use crate::export::RulesFormat;
use crate::moves::Moves;

/// List the URLs that a restructure broke, or write their redirects
#[derive(clap::Args)]
#[command(mut_arg("list", |arg| arg.hide(true)), mut_arg("replace", |arg| arg.hide(true)))]
#[command(after_help = "\
Examples:
  crawlite moved old-site site
  crawlite moved old-site site --rules netlify >> docs/_redirects
  crawlite moved old-site site --stubs docs
  crawlite moved https://example.org/ https://staging.example.org/ -o map.xlsx

It exits 1 if some old URL no longer works.")]
pub(super) struct Args {
    /// The older version: a crawl's file, a folder or a URL
    old: String,
    /// The newer version, likewise [default: the stored crawl]
    new: Option<String>,
    /// Print redirects for the pages with a sure successor, for netlify, nginx or apache
    #[arg(long, value_name = "SERVER", ignore_case = true, hide_possible_values = true)]
    #[arg(conflicts_with_all = ["format", "limit", "raw"])]
    rules: Option<RulesFormat>,
    /// Write a forwarding page into this folder for each of those; no file is replaced
    #[arg(long, value_name = "DIR")]
    stubs: Option<PathBuf>,
    #[command(flatten)]
    crawl: crawl::Flags,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let new = match args.new {
        Some(new) => new,
        None => global.open().map(|_| global.db.to_string_lossy().into_owned())?,
    };
    let (_, options) = crawl::request(vec![new.clone()], args.crawl, StoredCrawl::Trusted, global)?;
    let moves =
        with_short_report(global, |observer| audit::moved(&args.old, &new, &options, observer))?;

    if let Some(folder) = &args.stubs {
        let stubs = moves.write_stubs(folder)?;
        global.note(format_args!("Wrote {} to {}", stubs.contents, folder.display()));
        stubs.notes.iter().for_each(|note| global.note(format_args!("note: {note}")));
    }
    unless_pipe_closed(match args.rules {
        Some(format) => write_rules(&moves, format, &args.output, global),
        None if args.stubs.is_some()
            && args.output.format.is_none()
            && args.output.output.is_none() =>
        {
            Ok(())
        }
        None => args.output.write(global, |rows| Ok(moves.write_rows(rows)?)).map(drop),
    })?;
    global.note(moves.summary());
    if args.rules.is_some() && moves.lost().any(|row| row.old.anchor.is_some()) {
        global.note(
            "note: a server never sees an anchor, so give those headings their old ids as well",
        );
    }
    moves.hints.iter().for_each(|hint| global.note(hint));
    moves.unchecked.iter().for_each(|gap| global.note(format_args!("Not checked: {gap}")));
    Ok(if moves.lost().next().is_none() { Exit::Done } else { Exit::Findings })
}

fn write_rules(
    moves: &Moves,
    format: RulesFormat,
    output: &OutputArgs,
    global: &Global,
) -> Result<()> {
    let write = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        Ok(moves.write_rules(format, &mut out).and_then(|()| out.flush())?)
    };
    match output.output.as_deref().filter(|path| *path != "-") {
        Some(path) => write_whole(path, global, |file| write(file)),
        None => write(&mut io::stdout()),
    }
}
