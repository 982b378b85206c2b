//! Runs a search, says on stderr what it made of the query, and shows the hits.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use anyhow::Result;

use super::listing::Entry;
use crate::cli::Global;
use crate::cli::output::OutputArgs;
use crate::query::Crawls;
use crate::site::Site;
use crate::table::{Highlight, Value};
use crate::{Hit, Rank, Results};

/// With fewer columns than this, a table of hits would lose or shred their titles.
const NARROWEST_TABLE: usize = 50;
/// How much of a query a message repeats, in characters. It may be a pasted page.
const LONGEST_ECHO: usize = 80;

/// How results are shown.
pub(super) struct View<'a> {
    pub(super) global: &'a Global,
    pub(super) crawls: &'a Crawls,
    /// The prefix of `--in`.
    pub(super) within: Option<String>,
    pub(super) snippets: bool,
    pub(super) output: OutputArgs,
    /// One for each crawl.
    sites: Vec<Site>,
}

impl<'a> View<'a> {
    pub(super) fn new(
        global: &'a Global,
        crawls: &'a Crawls,
        within: Option<String>,
        snippets: bool,
        output: OutputArgs,
    ) -> Result<Self> {
        let sites =
            crawls.all().iter().map(|crawl| crawl.database.site()).collect::<Result<_, _>>()?;
        Ok(Self { global, crawls, within, snippets, output, sites })
    }

    /// What `-n` says.
    pub(super) fn limit(&self) -> Option<usize> {
        self.output.limit.map(|limit| limit.try_into().unwrap_or(usize::MAX))
    }

    /// `wanted` is how many hits `best` has to look for. The other ranks give all.
    pub(super) fn search(&self, query: &str, rank: Rank, wanted: usize) -> Result<Results> {
        let results = self.crawls.search(query, rank, wanted, self.within.as_deref())?;
        results.remarks().iter().for_each(|remark| self.global.note(remark));
        if results.hits.is_empty() {
            let near = results.suggestions.join(", ");
            let hint =
                if near.is_empty() { String::new() } else { format!(" Did you mean: {near}?") };
            let mut echo = query.split_whitespace().collect::<Vec<_>>().join(" ");
            if let Some((end, _)) = echo.char_indices().nth(LONGEST_ECHO) {
                echo.replace_range(end.., "…");
            }
            let no_page = results.no_page(self.within.as_deref());
            self.global.note(format_args!("{no_page} matches {echo}.{hint}"));
        }
        Ok(results)
    }

    /// Whether hits are a list instead of a table: on a terminal that has no room for their columns.
    pub(super) fn is_listing(&self, rank: Rank) -> bool {
        let is_on_screen = self.output.format.is_none() && self.output.is_on_screen();
        is_on_screen
            && (rank == Rank::Best || self.output.screen(Highlight::PLAIN).width < NARROWEST_TABLE)
    }

    /// Shows these of the hits.
    pub(super) fn show(&self, results: &Results, rank: Rank, shown: Range<usize>) -> Result<()> {
        if shown.is_empty() && self.output.format.is_none() && self.output.output.is_none() {
            Ok(())
        } else if self.is_listing(rank) {
            self.list(results, shown)
        } else {
            self.tabulate(results, rank, &results.hits[shown])
        }
    }

    fn snippet(&self, results: &Results, hit: &Hit) -> Result<Option<String>> {
        Ok(self.snippets.then(|| self.crawls.snippet(results, hit)).transpose()?)
    }

    fn list(&self, results: &Results, shown: Range<usize>) -> Result<()> {
        let bold = |_, text: &str| results.highlights(text);
        let screen = self.output.screen(Highlight { bold: &bold, ..Highlight::PLAIN });
        let mut out = BufWriter::new(io::stdout());
        for (at, hit) in shown.clone().zip(&results.hits[shown]) {
            let (address, snippet) = (self.address(hit), self.snippet(results, hit)?);
            let entry = Entry {
                number: at + 1,
                hit,
                site: self.site_name(hit),
                address: address.as_deref(),
                snippet: snippet.as_deref(),
            };
            entry.write(&mut out, screen)?;
        }
        Ok(out.flush()?)
    }

    /// Where a terminal can open a hit.
    fn address(&self, hit: &Hit) -> Option<String> {
        self.sites[hit.crawl].openable(&hit.url).map(|page| hit.link_from(&page))
    }

    /// The name of a hit's crawl, if there are several.
    fn site_name(&self, hit: &Hit) -> Option<&str> {
        (self.sites.len() > 1).then(|| self.crawls.all()[hit.crawl].name.as_str())
    }

    fn tabulate(&self, results: &Results, rank: Rank, hits: &[Hit]) -> Result<()> {
        let mut columns = vec!["Url", rank.column(), "Title"];
        columns.extend(["Link", "Section"].iter().filter(|_| rank == Rank::Best));
        columns.extend(self.snippets.then_some("Snippet"));
        columns.extend((self.sites.len() > 1).then_some("Site"));
        let bold = |column: usize, cell: &str| match columns[column] {
            "Title" | "Section" | "Snippet" => results.highlights(cell),
            _ => Vec::new(),
        };
        // A cell is linked by its text, so a `Url` that two crawls share gets no link.
        let link = |url: &str| {
            let mut named = hits.iter().filter(|hit| hit.url == url);
            self.address(named.next().filter(|_| self.sites.len() == 1 || named.next().is_none())?)
        };
        self.output.write_highlighted(
            self.global,
            Highlight { bold: &bold, link: &link },
            Box::new(|rows| {
                rows.start(&columns)?;
                for hit in hits {
                    let score = match rank {
                        Rank::Freq | Rank::Links => Value::Integer(hit.score as i64),
                        _ => Value::Real(hit.score),
                    };
                    let (link, snippet) = (hit.link(), self.snippet(results, hit)?);
                    let mut row = vec![hit.url.as_str().into(), score, hit.title.as_deref().into()];
                    if rank == Rank::Best {
                        row.extend::<[Value<'_>; 2]>([
                            link.as_str().into(),
                            hit.section.as_deref().into(),
                        ]);
                    }
                    row.extend(snippet.as_deref().map(Value::from));
                    row.extend(self.site_name(hit).map(Value::from));
                    if rows.row(&row)?.is_break() {
                        break;
                    }
                }
                Ok(())
            }),
        )?;
        Ok(())
    }
}
