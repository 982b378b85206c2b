//! `crawlite export`: write the crawl's tables as a folder of Parquet, Feather or CSV files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use xxhash_rust::xxh3::xxh3_64;

use super::output::{self, OutputArgs, write_whole};
use super::{Exit, Global, export_file};
use crate::table::{ColumnarWriter, RowSink, Table, TableBuilder, Type, Value};
use crate::{Database, Error};

const TABLES: [&str; 11] = [
    "Hyperlinks",
    "Keywords",
    "Ranks",
    "Wordcounts",
    "Pages",
    "PageText",
    "Resources",
    "LinkDetails",
    "Fields",
    "Hits",
    "Crawls",
];

/// What people may expect one file of. Other endings are folders' names, like `example.com`.
const FILE_EXTENSIONS: [&str; 18] = [
    "csv", "db", "feather", "gexf", "gml", "gz", "json", "jsonl", "md", "parquet", "pdf", "png",
    "svg", "tsv", "txt", "xlsx", "xml", "zip",
];

const EXAMPLES: &str = "\
A PATH that ends in one of these is one file:
  .html     the overview and the findings, needing no other file
  .dot      the link graph, for Graphviz
  .graphml  the link graph, for Gephi and networkx

Examples:
  crawlite export lake
  crawlite export sheets --format csv
  crawlite export site.html
  crawlite export site.dot && dot -Tsvg site.dot -o site.svg
  crawlite export site.graphml";

/// Write the crawl as Parquet, Feather, CSV, a graph or one HTML page
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A folder to fill with TABLE/PART.EXT, or one .dot, .graphml or .html file
    path: PathBuf,
    /// The format of a folder's files [default: parquet]
    #[arg(short, long, ignore_case = true)]
    format: Option<Format>,
    /// In CSV, put no ' before text that a spreadsheet would run as a formula
    #[arg(long)]
    raw: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Parquet,
    Feather,
    Csv,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let folder = args.path.display();
    if let Some(kind) = export_file::Kind::of(&args.path) {
        ensure!(args.format.is_none(), "{folder} has its format in its name; leave out --format");
        return export_file::run(&args.path, kind, global);
    }
    let extension = args.path.extension().unwrap_or_default().to_string_lossy();
    let is_file =
        args.path.is_file() || FILE_EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(&extension));
    ensure!(
        args.path.is_dir() || !is_file,
        "the tables need a folder, not {folder}, and one file must end in .html, .dot or .graphml; \
         for one table, run `crawlite table NAME -o FILE`"
    );

    let database = global.open()?;
    // One transaction, so that the tables agree with each other even during a crawl.
    let _snapshot = database.connection().unchecked_transaction()?;
    let format = args.format.unwrap_or(Format::Parquet);
    let extension = match format {
        Format::Parquet => "parquet",
        Format::Feather => "feather",
        Format::Csv => "csv",
    };
    let file_name = format!("{}.{extension}", part_name(&database)?);
    let mut written = Vec::new();
    for table in TABLES {
        let folder = args.path.join(table);
        std::fs::create_dir_all(&folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
        let path = folder.join(&file_name);
        let rows = write_table(&database, table, &path, format, args.raw, global)?;
        written.push((path.display().to_string(), rows as i64, path.metadata()?.len() as i64));
    }
    OutputArgs::default().write(global, |sink| {
        sink.start(&["File", "Rows", "Bytes"])?;
        for (path, rows, bytes) in &written {
            let _ =
                sink.row(&[Value::Text(path), Value::Integer(*rows), Value::Integer(*bytes)])?;
        }
        Ok(())
    })?;
    Ok(Exit::Done)
}

/// The same for a crawl through all its refreshes, so that exporting again replaces its files.
fn part_name(database: &Database) -> Result<String> {
    let first = ask(database, "SELECT Sources || StartedAt FROM Crawls ORDER BY Id LIMIT 1")?;
    let identity = match first.is_empty() {
        true => database.path().canonicalize()?.display().to_string(),
        false => first.value(0, 0).to_string(),
    };
    Ok(format!("crawl-{:016x}", xxh3_64(identity.as_bytes())))
}

fn write_table(
    database: &Database,
    table: &str,
    path: &Path,
    format: Format,
    raw: bool,
    global: &Global,
) -> Result<u64> {
    let output = OutputArgs { raw, ..OutputArgs::default() };
    let select = format!("SELECT * FROM {table}");
    write_whole(path, global, |file| {
        let produce = |sink: &mut dyn RowSink| Ok(database.query(&select, &[], sink)?);
        let writer = match format {
            Format::Parquet => ColumnarWriter::parquet(file),
            Format::Feather => ColumnarWriter::feather(file),
            Format::Csv => return output.pour(global, output::Format::Csv, file, produce),
        };
        let writer = &mut writer.expecting(declared_types(database, table)?);
        Ok(output.send(writer, produce)?.rows)
    })
}

/// All parts of a table need one schema, even where a crawl has nothing but NULLs in a column.
fn declared_types(database: &Database, table: &str) -> Result<Vec<Type>, Error> {
    let declared = ask(database, &format!("SELECT type FROM pragma_table_info('{table}')"))?;
    let to_type = |declared| match declared {
        Value::Text("INT" | "INTEGER") => Type::Integer,
        Value::Text("REAL") => Type::Real,
        _ => Type::Null,
    };
    Ok(declared.column(0).values().map(to_type).collect())
}

fn ask(database: &Database, query: &str) -> Result<Table, Error> {
    let mut rows = TableBuilder::default();
    database.query(query, &[], &mut rows)?;
    Ok(rows.finish())
}
