//! The `export` command.

use std::path::{Path, PathBuf, is_separator};

use anyhow::{Result, bail, ensure};

use super::output::OutputArgs;
use super::{Exit, Global, interrupt};
use crate::audit::GapKind;
use crate::export::{Exported, TableFormat};
use crate::table::Value;

/// What people may expect one file of. Other endings are folders' names, like `example.com`.
const FILE_EXTENSIONS: [&str; 15] = [
    "csv", "db", "feather", "gexf", "gml", "gz", "json", "jsonl", "parquet", "pdf", "png", "svg",
    "tsv", "txt", "zip",
];

const EXAMPLES: &str = "\
A PATH that ends in one of these is one file:
  .html     the overview and the findings, needing no other file
  .md       every page's main text as Markdown
  .xlsx     a summary, and a sheet for each audit with findings
  .xml      a sitemap of the indexable pages
  .dot      the link graph, for Graphviz
  .graphml  the link graph, for Gephi and networkx

Examples:
  crawlite export lake
  crawlite export sheets --format csv
  crawlite export manual --format markdown
  crawlite export manual.md
  crawlite export site.html
  crawlite export site.xlsx
  crawlite export sitemap.xml
  crawlite export site.dot && dot -Tsvg site.dot -o site.svg
  crawlite export site.graphml";

/// Write a report page, workbook, sitemap, graph, Markdown or tables
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A folder to fill with TABLE/PART.EXT or with pages, or one .md, .html, .xlsx, .xml, .dot or .graphml file
    path: PathBuf,
    /// The format of a folder's files [default: parquet]
    #[arg(short, long, ignore_case = true)]
    format: Option<Format>,
    /// In CSV, put no ' before text that a spreadsheet would run as a formula
    #[arg(long)]
    raw: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Parquet,
    Feather,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    interrupt::exit_cleanly();
    let (path, shown) = (&args.path, args.path.display());
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let open = || {
        ensure!(args.format.is_none(), "{shown} has its format in its name; leave out --format");
        Ok(global.open()?)
    };
    let is_folder = path.is_dir() || path.to_string_lossy().ends_with(is_separator);
    let is_file = path.is_file() || FILE_EXTENSIONS.contains(&extension.as_str());
    let Exported { contents, notes, gaps } = match extension.as_str() {
        "md" | "markdown" if !is_folder => match args.format {
            Some(Format::Markdown) => global.open()?.export_markdown(path)?,
            _ => open()?.export_markdown(path)?,
        },
        "html" | "htm" => open()?.export_html(path, &global.read_plan()?)?,
        "xlsx" => open()?.export_workbook(path, &global.read_plan()?)?,
        "xml" => open()?.export_sitemap(path)?,
        "dot" | "gv" => open()?.export_dot(path)?,
        "graphml" => open()?.export_graphml(path)?,
        _ if is_file && !is_folder => bail!(
            "the tables need a folder, not {shown}, and so do pages in Markdown; one file must end in .xlsx, .xml, .md, \
             .html, .dot or .graphml; for one table, run `crawlite table NAME -o FILE`"
        ),
        _ => match args.format {
            Some(Format::Markdown) => global.open()?.export_markdown_folder(path)?,
            None | Some(Format::Parquet) => return tables(path, TableFormat::Parquet, global),
            Some(Format::Feather) => return tables(path, TableFormat::Feather, global),
            Some(Format::Csv) if args.raw => return tables(path, TableFormat::RawCsv, global),
            Some(Format::Csv) => return tables(path, TableFormat::Csv, global),
        },
    };
    notes.iter().for_each(|note| global.note(note));
    // Opening the crawl has warned of one that ended early.
    global.note_gaps(gaps.iter().filter(|gap| gap.kind != GapKind::Unfinished));
    global.note(format_args!("Wrote {contents} to {shown}"));
    Ok(Exit::Done)
}

fn tables(path: &Path, format: TableFormat, global: &Global) -> Result<Exit> {
    let tables = global.open()?.export_tables(path, format)?;
    tables.iter().flat_map(|table| &table.note).for_each(|note| global.note(note));
    OutputArgs::default().write(global, |rows| {
        rows.start(&["File", "Rows", "Bytes"])?;
        for table in &tables {
            let (file, bytes) = (table.path.to_string_lossy(), table.path.metadata()?.len());
            let _ = rows.row(&[
                Value::Text(&file),
                Value::Integer(table.rows as i64),
                Value::Integer(bytes as i64),
            ])?;
        }
        Ok(())
    })?;
    Ok(Exit::Done)
}
