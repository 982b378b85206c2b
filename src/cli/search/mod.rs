//! The `search` command.

mod session;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::output::OutputArgs;
use super::{Exit, Global};
use crate::table::Value;
use crate::{Database, Hit, Rank, Results};

/// Rank pages for words; with no query, prompt for them
#[derive(clap::Args)]
#[command(after_help = "\
Several words must all occur. Also: a OR b, NOT word, prefix*, '\"a phrase\"', os.path

Examples:
  crawlite search Paris
  crawlite search create index --rank relevance --snippets
  crawlite search 'tea OR coffee NOT milk' -f csv")]
pub(super) struct Args {
    /// The words to look for
    query: Vec<String>,
    /// What to order the pages by
    #[arg(long, default_value = "freq", ignore_case = true)]
    rank: RankName,
    /// Show a line of each page's text around its best match
    #[arg(long)]
    snippets: bool,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy)]
struct RankName(Rank);

impl ValueEnum for RankName {
    fn value_variants<'a>() -> &'a [Self] {
        const ALL: [RankName; 4] = [
            RankName(Rank::Freq),
            RankName(Rank::Links),
            RankName(Rank::PageRank),
            RankName(Rank::Relevance),
        ];
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.0.name()))
    }
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let database = global.open()?;
    let view = View {
        global,
        database: &database,
        rank: args.rank.0,
        snippets: args.snippets,
        output: args.output,
    };
    if args.query.is_empty() {
        session::run(view)?;
    } else {
        let results = view.search(&args.query.join(" "))?;
        view.show(&results, &results.hits)?;
    }
    Ok(Exit::Done)
}

/// How results are ranked and shown.
struct View<'a> {
    global: &'a Global,
    database: &'a Database,
    rank: Rank,
    snippets: bool,
    output: OutputArgs,
}

impl View<'_> {
    fn search(&self, query: &str) -> Result<Results> {
        let results = self.database.search(query, self.rank)?;
        if results.hits.is_empty() {
            let near = results.suggestions.join(", ");
            let hint =
                if near.is_empty() { String::new() } else { format!(" Did you mean: {near}?") };
            self.global.note(format_args!("No page matches {query}.{hint}"));
        }
        Ok(results)
    }

    fn score(&self, hit: &Hit) -> Value<'static> {
        let is_count = matches!(self.rank, Rank::Freq | Rank::Links);
        if is_count { Value::Integer(hit.score as i64) } else { Value::Real(hit.score) }
    }

    fn show(&self, results: &Results, hits: &[Hit]) -> Result<()> {
        if hits.is_empty() && self.output.format.is_none() && self.output.output.is_none() {
            return Ok(());
        }
        let columns = ["Url", self.rank.column(), "Title", "Snippet"];
        let width = if self.snippets { 4 } else { 3 };
        let highlight = |column: usize, cell: &str| {
            if column >= 2 { results.highlights(cell) } else { Vec::new() }
        };
        self.output.write_highlighted(self.global, &highlight, |rows| {
            rows.start(&columns[..width])?;
            for hit in hits {
                let snippet =
                    self.snippets.then(|| self.database.snippet(results, hit)).transpose()?;
                let row = [
                    hit.url.as_str().into(),
                    self.score(hit),
                    hit.title.as_deref().into(),
                    snippet.as_deref().into(),
                ];
                if rows.row(&row[..width])?.is_break() {
                    break;
                }
            }
            Ok(())
        })?;
        Ok(())
    }
}
