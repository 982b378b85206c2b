//! The `search` command.

mod listing;
mod session;
mod view;

use std::io::{self, IsTerminal};

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::PossibleValue;

use self::view::View;
use super::output::OutputArgs;
use super::{Exit, Global};
use crate::Rank;
use crate::counts::counted;

/// How many results a person sees at a time, unless `-n` says otherwise.
const PAGE: usize = 10;

/// Search the crawl; with no query, open a prompt
#[derive(clap::Args)]
#[command(after_help = "\
The rank best takes plain words or a question, corrects typos, and links to the section that answers.
In the other ranks all words must occur. Also: a OR b, NOT word, prefix*, '\"a phrase\"', os.path

Examples:
  crawlite search Paris
  crawlite search how do I add a column --snippets
  crawlite search read a file --db python.db --db postgres.db
  crawlite search timeout --rank best --in library/
  crawlite search 'tea OR coffee NOT milk' -f csv")]
pub(super) struct Args {
    /// The words to look for; put -- before one that begins with a dash
    query: Vec<String>,
    /// What to order the pages by [default: best for several plain words, or else freq]
    #[arg(long, ignore_case = true)]
    rank: Option<RankName>,
    /// Keep only the pages whose path or URL has this prefix, such as guide/
    #[arg(long = "in", id = "in", value_name = "PREFIX")]
    within: Option<String>,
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
        const ALL: [RankName; 5] = [
            RankName(Rank::Freq),
            RankName(Rank::Links),
            RankName(Rank::PageRank),
            RankName(Rank::Relevance),
            RankName(Rank::Best),
        ];
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.0.name()))
    }
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let crawls = global.open_all()?;
    let view = View::new(global, &crawls, args.within, args.snippets, args.output)?;
    let chosen = args.rank.map(|name| name.0);
    if args.query.is_empty() {
        session::run(view, chosen)?;
    } else {
        answer(&view, &args.query.join(" "), chosen)?;
    }
    Ok(Exit::Done)
}

/// Answers the one query of the command line.
fn answer(view: &View<'_>, query: &str, chosen: Option<Rank>) -> Result<()> {
    let rank = chosen.map_or_else(|| view.crawls.default_rank(query, false), Ok)?;
    let limit = view.limit();
    let results = view.search(query, rank, limit.unwrap_or(PAGE))?;
    let usual = if view.is_listing(rank) { PAGE } else { usize::MAX };
    let shown = results.hits.len().min(limit.unwrap_or(usual));
    view.show(&results, rank, 0..shown)?;

    if limit.is_none() && shown < results.hits.len() {
        view.global.note(format_args!("The first {shown} pages; -n N shows more."));
    } else if results.unread > 0 && limit.is_none_or(|limit| shown < limit) {
        view.global.note(format_args!(
            "Not read: {} that may match less well; -n {} reads all.",
            counted(results.unread, "page"),
            results.wanted_for_all
        ));
    }
    let is_simple = !results.hits.is_empty() && !query.trim().contains(' ');
    if chosen.is_none() && rank != Rank::Best && !is_simple && io::stdout().is_terminal() {
        view.global.note("hint: --rank best understands questions, word forms and typos.");
    }
    Ok(())
}
