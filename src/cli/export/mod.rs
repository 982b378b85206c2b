//! The `export` command.

mod file;
mod folder;
mod sitemap;
mod workbook;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Exit, Global};

/// What people may expect one file of. Other endings are folders' names, like `example.com`.
const FILE_EXTENSIONS: [&str; 16] = [
    "csv", "db", "feather", "gexf", "gml", "gz", "json", "jsonl", "md", "parquet", "pdf", "png",
    "svg", "tsv", "txt", "zip",
];

const EXAMPLES: &str = "\
A PATH that ends in one of these is one file:
  .html     the overview and the findings, needing no other file
  .xlsx     a summary, and a sheet for each audit with findings
  .xml      a sitemap of the indexable pages
  .dot      the link graph, for Graphviz
  .graphml  the link graph, for Gephi and networkx

Examples:
  crawlite export lake
  crawlite export sheets --format csv
  crawlite export site.html
  crawlite export site.xlsx
  crawlite export sitemap.xml
  crawlite export site.dot && dot -Tsvg site.dot -o site.svg
  crawlite export site.graphml";

/// Write the crawl as Parquet, Feather or CSV, or as a graph, an HTML page, a workbook or a sitemap
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A folder to fill with TABLE/PART.EXT, or one .html, .xlsx, .xml, .dot or .graphml file
    path: PathBuf,
    /// The format of a folder's files [default: parquet]
    #[arg(short, long, ignore_case = true)]
    format: Option<folder::Format>,
    /// In CSV, put no ' before text that a spreadsheet would run as a formula
    #[arg(long)]
    raw: bool,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let shown = args.path.display();
    if let Some(kind) = file::Kind::of(&args.path) {
        ensure!(args.format.is_none(), "{shown} has its format in its name; leave out --format");
        return file::run(&args.path, kind, global);
    }
    let extension = args.path.extension().unwrap_or_default().to_string_lossy();
    let is_file =
        args.path.is_file() || FILE_EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(&extension));
    ensure!(
        args.path.is_dir() || !is_file,
        "the tables need a folder, not {shown}, and one file must end in .xlsx, .xml, .html, \
         .dot or .graphml; for one table, run `crawlite table NAME -o FILE`"
    );

    folder::run(&args.path, args.format.unwrap_or(folder::Format::Parquet), args.raw, global)
}
