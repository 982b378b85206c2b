//! `crawlite join`: join two tables with the hand-written algorithms, or race them.

mod addresses;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output::{OutputArgs, write_whole};
use super::table::{Input, ReadArgs};
use super::{Exit, Global, interrupt, tell};
use crate::counts::grouped;
use crate::join::{Algorithm, Growth, Join, Kind, Lap, NESTED_LOOP_LIMIT, Partitioning, millis};
use crate::store::ColumnOrigin;
use crate::table::{Table, Value};
use addresses::{KeyNames, WithoutHiddenKeys};

const EXAMPLES: &str = "\
Examples:
  crawlite join console.csv Pages --on \"Top pages=Url\" --match-urls
  crawlite join targets.csv Keywords --on Keyword=Word --kind anti
  crawlite join Hyperlinks \"SELECT * FROM Keywords WHERE Word = 'paris'\" --on Link=Url
  crawlite join r.csv s.csv --on id --parallel range --bounds 10,20 --explain
  crawlite join Hyperlinks Pages --on Link=Url --compare --plot joins.svg";

/// Below this many rows, fixed costs hide how the time grows.
const PLOTTABLE_ROWS: usize = 2000;

/// Join two data files or tables, or race the joins against SQLite
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A file (.csv, .tsv, .xlsx, .json, .jsonl, .parquet, .feather; - for stdin), a folder of
    /// parts, a table of the crawl, or a SELECT
    left: String,
    /// The other side of the join, in any of the same forms
    right: String,
    /// The key's column, as each side names it; repeat for a compound key
    #[arg(long, value_name = "COLUMN[=COLUMN]")]
    on: Vec<String>,
    /// Match URLs and paths after normalising each to the crawl's own Url
    #[arg(long, requires = "on")]
    match_urls: bool,
    /// Which rows to give
    #[arg(long, default_value = "inner", value_parser = one_of(&[
        ("inner", Kind::Inner), ("left", Kind::Left), ("semi", Kind::Semi), ("anti", Kind::Anti),
        ("cross", Kind::Cross), ("lateral", Kind::Lateral),
    ]))]
    kind: Kind,
    /// How to find equal keys
    #[arg(long, default_value = "hash", value_parser = one_of(&[
        ("nested-loop", Algorithm::NestedLoop), ("hash", Algorithm::Hash),
        ("sort-merge", Algorithm::SortMerge), ("sqlite", Algorithm::Sqlite),
    ]))]
    algo: Algorithm,
    /// How to share the rows between threads [default: one thread]
    #[arg(long, value_name = "HOW", value_parser = one_of(&[
        ("broadcast", Partitioning::Broadcast), ("range", Partitioning::Range),
        ("hash", Partitioning::Hash),
    ]))]
    parallel: Option<Partitioning>,
    /// Threads for a parallel join [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Where --parallel range cuts the key [default: from a sample]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    bounds: Vec<String>,
    /// What to add to a name that both sides have [default: ,_right]
    #[arg(long, value_name = "A,B", value_parser = suffixes, allow_hyphen_values = true)]
    suffixes: Option<(String, String)>,
    /// Print the partitions and the time of each phase on stderr
    #[arg(long, conflicts_with = "compare")]
    explain: bool,
    /// Time every algorithm and SQLite, and check that their results agree
    #[arg(long)]
    compare: bool,
    /// Draw each algorithm's time against the size of the input
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// Parses a name into a library value, so that the library's types need not know of clap.
fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(|given| {
        choices.iter().find(|(name, _)| *name == given).map(|&(_, value)| value).ok_or("unknown")
    })
}

fn suffixes(text: &str) -> Result<(String, String), &'static str> {
    match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [left, right] if left != right => Ok((left.to_owned(), right.to_owned())),
        _ => Err("give two different suffixes, such as _old,_new"),
    }
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    interrupt::exit_cleanly();
    let mut join = settings(&args)?;
    // The list `1,5` must not be read as one and a half.
    let list = args.on.first().filter(|_| args.kind == Kind::Lateral);
    let list = list.map(|on| on.split_once('=').map_or(on.as_str(), |(left, _)| left));
    let left = args.read.read(&args.left, list, global)?;
    let right = args.read.read(&args.right, None, global)?;
    let mut keys: Vec<_> = args.on.iter().map(|on| key_names(on, &left.table)).collect();
    let mut sides = [left, right];
    args.read.check_types(sides.iter().filter_map(Input::file_table))?;
    if args.match_urls {
        addresses::match_urls(&mut sides, &mut keys, global)?;
    }
    for key in &keys {
        join = with_key(join, key, &sides);
    }
    let (left, right) = (&sides[0].table, &sides[1].table);

    let exit = if args.compare {
        compare(&join, left, right, &args.output, global)?
    } else {
        let comparisons = left.len() as u64 * right.len() as u64;
        if args.algo == Algorithm::NestedLoop && comparisons > NESTED_LOOP_LIMIT {
            let count = grouped(comparisons);
            global.note(format!("This may take {count} comparisons; --algo hash is far faster."));
        }
        let mut explanation = None;
        args.output.write(global, |sink| {
            explanation =
                Some(join.write_explained(left, right, &mut WithoutHiddenKeys::new(sink))?);
            Ok(())
        })?;
        let found_no_match = explanation.as_ref().is_some_and(|it| !it.has_matches);
        if !args.match_urls
            && args.kind != Kind::Lateral
            && let Some(hint) = addresses::hint(&sides, &keys, found_no_match, global)
        {
            global.note(hint);
        }
        if let Some(explanation) = explanation.filter(|_| args.explain) {
            tell(explanation);
        }
        Exit::Done
    };
    if let Some(path) = &args.plot {
        plot(&join, left, right, path, global)?;
    }
    Ok(exit)
}

/// Everything but the key, checked before any input is read.
fn settings(args: &Args) -> Result<Join> {
    if args.left == "-" && args.right == "-" {
        bail!("standard input can be read only once; name a file for the other side");
    }
    if args.match_urls && args.kind == Kind::Lateral {
        bail!("--match-urls takes one address to a cell, not a lateral join's lists; leave it out");
    }
    let is_svg = |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"));
    if let Some(path) = args.plot.as_ref().filter(|path| !is_svg(path)) {
        bail!("cannot draw {}: the plot is an SVG image, so end its name in .svg", path.display());
    }
    let partitioning = match (args.parallel, args.bounds.is_empty()) {
        (None | Some(Partitioning::Range), false) => Some(Partitioning::Range),
        (Some(other), false) => bail!("--bounds is for --parallel range, not {other}"),
        (None, true) => args.threads.filter(|&threads| threads > 1).map(|_| Partitioning::Hash),
        (given, true) => given,
    };
    let mut join = Join::new(args.kind)
        .algorithm(args.algo)
        .threads(args.threads.unwrap_or(0).into())
        .bounds(args.bounds.iter().map(|bound| bound.trim()));
    if let Some(partitioning) = partitioning {
        join = join.parallel(partitioning);
    }
    if let Some((left, right)) = &args.suffixes {
        join = join.suffixes(left, right);
    }
    Ok(join)
}

fn key_names(on: &str, left: &Table) -> KeyNames {
    // A column's own name may have a `=` in it.
    let (left, right) =
        on.split_once('=').filter(|_| left.position(on).is_err()).unwrap_or((on, on));
    [left.to_owned(), right.to_owned()]
}

fn with_key(join: Join, [left, right]: &KeyNames, sides: &[Input; 2]) -> Join {
    match [sides[0].origin(left), sides[1].origin(right)].contains(&ColumnOrigin::Word) {
        true => join.on_ignoring_case(left, right),
        false => join.on(left, right),
    }
}

fn compare(
    join: &Join,
    left: &Table,
    right: &Table,
    output: &OutputArgs,
    global: &Global,
) -> Result<Exit> {
    let race = join.compare(left, right)?;
    global.note(&race.query_plan);
    output.write(global, |sink| {
        sink.start(&["Algorithm", "Rows", "Millis", "Speedup", "Agrees"])?;
        for Lap { name, outcome } in &race.laps {
            let row = [
                Value::Text(name),
                outcome.map(|it| it.rows as i64).into(),
                outcome.map(|it| millis(it.time)).into(),
                outcome.map(|it| (it.speedup * 100.0).round() / 100.0).into(),
                outcome.map_or("skipped", |it| if it.agrees { "yes" } else { "no" }).into(),
            ];
            if sink.row(&row)?.is_break() {
                break;
            }
        }
        Ok(())
    })?;
    let all_agree = race.laps.iter().filter_map(|lap| lap.outcome).all(|outcome| outcome.agrees);
    Ok(if all_agree { Exit::Done } else { Exit::Findings })
}

fn plot(join: &Join, left: &Table, right: &Table, path: &Path, global: &Global) -> Result<()> {
    write_whole(path, global, |file| {
        let svg = Growth::measure(join, left, right)?.to_svg().map_err(|error| anyhow!(error))?;
        Ok(file.write_all(svg.as_bytes())?)
    })?;
    let is_small = left.len().min(right.len()) < PLOTTABLE_ROWS;
    let caveat = " The exponents need thousands of rows on each side to mean much.";
    global.note(format!("Wrote {}.{}", path.display(), if is_small { caveat } else { "" }));
    Ok(())
}
