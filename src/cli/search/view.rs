//! Runs a search, says on stderr what it made of the query, and shows the hits.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use anyhow::Result;

use super::listing;
use crate::cli::Global;
use crate::cli::output::OutputArgs;
use crate::site::Site;
use crate::table::{Highlight, Value};
use crate::{Database, Hit, Rank, Results};

/// With fewer columns than this, a table of hits would lose or shred their titles.
const NARROWEST_TABLE: usize = 50;
/// How much of a query a message repeats, in characters. It may be a pasted page.
const LONGEST_ECHO: usize = 80;

/// How results are shown.
pub(super) struct View<'a> {
    pub(super) global: &'a Global,
    pub(super) database: &'a Database,
    pub(super) snippets: bool,
    pub(super) output: OutputArgs,
    site: Site,
}

impl<'a> View<'a> {
    pub(super) fn new(
        global: &'a Global,
        database: &'a Database,
        snippets: bool,
        output: OutputArgs,
    ) -> Result<Self> {
        let site = database.site()?;
        Ok(Self { global, database, snippets, output, site })
    }

    /// What `-n` says.
    pub(super) fn limit(&self) -> Option<usize> {
        self.output.limit.map(|limit| limit.try_into().unwrap_or(usize::MAX))
    }

    /// `wanted` is how many hits `best` has to look for. The other ranks give all.
    pub(super) fn search(&self, query: &str, rank: Rank, wanted: usize) -> Result<Results> {
        let results = match rank {
            Rank::Best => self.database.search_best(query, wanted)?,
            _ => self.database.search(query, rank)?,
        };
        results.remarks().iter().for_each(|remark| self.global.note(remark));
        if results.hits.is_empty() {
            let near = results.suggestions.join(", ");
            let hint =
                if near.is_empty() { String::new() } else { format!(" Did you mean: {near}?") };
            let mut echo = query.split_whitespace().collect::<Vec<_>>().join(" ");
            if let Some((end, _)) = echo.char_indices().nth(LONGEST_ECHO) {
                echo.replace_range(end.., "…");
            }
            let which = if results.unread > 0 { " that was read" } else { "" };
            self.global.note(format_args!("No page{which} matches {echo}.{hint}"));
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
        Ok(self.snippets.then(|| self.database.snippet(results, hit)).transpose()?)
    }

    fn list(&self, results: &Results, shown: Range<usize>) -> Result<()> {
        let bold = |_, text: &str| results.highlights(text);
        let screen = self.output.screen(Highlight { bold: &bold, ..Highlight::PLAIN });
        let mut out = BufWriter::new(io::stdout());
        for (at, hit) in shown.clone().zip(&results.hits[shown]) {
            let (address, snippet) = (self.address(hit), self.snippet(results, hit)?);
            listing::write(&mut out, screen, at + 1, hit, address.as_deref(), snippet.as_deref())?;
        }
        Ok(out.flush()?)
    }

    /// Where a terminal can open a hit.
    fn address(&self, hit: &Hit) -> Option<String> {
        self.site.openable(&hit.url).map(|page| hit.link_from(&page))
    }

    fn tabulate(&self, results: &Results, rank: Rank, hits: &[Hit]) -> Result<()> {
        let mut columns = vec!["Url", rank.column(), "Title"];
        columns.extend(["Link", "Section"].iter().filter(|_| rank == Rank::Best));
        columns.extend(self.snippets.then_some("Snippet"));
        let bold = |column: usize, cell: &str| match columns[column] {
            "Title" | "Section" | "Snippet" => results.highlights(cell),
            _ => Vec::new(),
        };
        let link = |url: &str| self.address(hits.iter().find(|hit| hit.url == url)?);
        self.output.write_highlighted(
            self.global,
            Highlight { bold: &bold, link: &link },
            |rows| {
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
                    if rows.row(&row)?.is_break() {
                        break;
                    }
                }
                Ok(())
            },
        )?;
        Ok(())
    }
}
