//! The `Enter keyword: ` prompt.

use anyhow::{Result, bail};

use super::View;
use crate::cli::output::is_closed_pipe;
use crate::cli::prompt::{Input, Prompt};
use crate::cli::tell;
use crate::counts::grouped;
use crate::{Rank, Results};

/// How many results a person sees at a time, unless `-n` says otherwise.
const PAGE: usize = 10;
const COMMANDS: [&str; 5] = ["rank", "snippets", "more", "help", "quit"];
const HELP: &str = "\
green tea        pages with both words        \"green tea\"    the phrase
tea OR coffee    pages with either            green*         words that begin so
tea NOT milk     the first without the other  os.path        written just so

:rank NAME   order by freq, links, pagerank or relevance
:snippets    show or hide a line of text from each page
:more        show the next results
:quit        leave (or Ctrl-D)
Tab completes the site's words. Up and Down go through earlier searches.";

struct Session<'a> {
    view: View<'a>,
    is_typed: bool,
    last: Option<Last>,
}

struct Last {
    query: String,
    results: Results,
    shown: usize,
}

pub(super) fn run(view: View<'_>) -> Result<()> {
    if view.output.output.is_some() {
        bail!(
            "--output holds the rows of one search; give the query too: crawlite search WORD -o FILE"
        );
    }
    let database = view.database;
    let complete = |before: &str, word: &str| {
        let among = |names: &[&str]| {
            names.iter().filter(|it| it.starts_with(word)).map(|&it| it.to_owned()).collect()
        };
        match before.trim() {
            ":" => among(&COMMANDS),
            ":rank" => among(&Rank::ALL.map(Rank::name)),
            _ if word.is_empty() => Vec::new(),
            _ => database.complete_word(word).unwrap_or_default(),
        }
    };
    let mut prompt = Prompt::open("search", &complete)?;
    let mut session = Session { view, is_typed: prompt.is_typed(), last: None };
    if session.is_typed {
        session
            .view
            .global
            .note("Type words to search for. Tab completes, :help explains, Ctrl-D leaves.");
    }
    loop {
        let line = match prompt.read("Enter keyword: ")? {
            Input::Line(line) if matches!(line.trim(), ":quit" | ":q" | ":exit") => return Ok(()),
            Input::Line(line) => line,
            Input::Cancelled => continue,
            Input::End => return Ok(()),
        };
        match session.answer(line.trim()) {
            Err(error) if is_closed_pipe(&error) => return Err(error),
            Err(error) => tell(format_args!("error: {error:#}")),
            Ok(()) => {}
        }
    }
}

impl Session<'_> {
    fn answer(&mut self, line: &str) -> Result<()> {
        let Some(command) = line.strip_prefix(':').filter(|it| !it.starts_with(':')) else {
            return if line.is_empty() { Ok(()) } else { self.search(line.to_owned()) };
        };
        let ranks = Rank::ALL.map(Rank::name).join(", ");
        match *command.split_whitespace().collect::<Vec<_>>() {
            ["help" | "h" | "?"] => tell(HELP),
            ["more" | "m"] => self.show_more()?,
            ["rank"] => {
                tell(format_args!("Ranking by {}. The ranks are {ranks}.", self.view.rank.name()))
            }
            ["rank", name] => {
                let rank =
                    Rank::ALL.into_iter().find(|rank| rank.name().eq_ignore_ascii_case(name));
                let Some(rank) = rank else {
                    bail!("there is no rank '{name}'; choose from {ranks}")
                };
                self.view.rank = rank;
                self.changed(&format!("Ranking by {}.", rank.name()))?;
            }
            ["snippets"] | ["snippets", "on" | "off"] => {
                self.view.snippets =
                    command.ends_with(" on") || !(command.ends_with(" off") || self.view.snippets);
                self.changed(if self.view.snippets {
                    "Showing snippets."
                } else {
                    "Hiding snippets."
                })?;
            }
            _ => bail!("there is no command '{line}'; :help lists them"),
        }
        Ok(())
    }

    /// A person sees the last search again under the new setting; a script asks for what it wants.
    fn changed(&mut self, message: &str) -> Result<()> {
        self.view.global.note(message);
        self.last.take().filter(|_| self.is_typed).map_or(Ok(()), |last| self.search(last.query))
    }

    fn search(&mut self, query: String) -> Result<()> {
        let results = self.view.search(&query)?;
        let is_empty = results.hits.is_empty();
        self.last = Some(Last { query, results, shown: 0 });
        if is_empty && self.is_typed { Ok(()) } else { self.show_page() }
    }

    fn show_more(&mut self) -> Result<()> {
        if self.last.as_ref().is_none_or(|last| last.shown == last.results.hits.len()) {
            self.view.global.note("There are no more results.");
            return Ok(());
        }
        self.show_page()
    }

    fn show_page(&mut self) -> Result<()> {
        let Some(Last { results, shown, .. }) = &mut self.last else { return Ok(()) };
        let usual = if self.is_typed { PAGE } else { usize::MAX };
        let size = self.view.output.limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usual);
        let (first, total) = (*shown, results.hits.len());
        *shown = first.saturating_add(size).min(total);
        self.view.show(results, &results.hits[first..*shown])?;
        if self.is_typed && *shown < total {
            self.view.global.note(format_args!(
                "{} to {shown} of {} pages; :more shows the next.",
                first + 1,
                grouped(total)
            ));
        }
        Ok(())
    }
}
