//! The `Enter keyword: ` prompt.

use anyhow::{Result, bail};

use super::{PAGE, View};
use crate::cli::output::is_closed_pipe;
use crate::cli::prompt::{Input, Prompt};
use crate::cli::{read, tell};
use crate::counts::{counted, grouped};
use crate::reading::hit_fragment;
use crate::{Rank, Results};

/// How many hits `best` looks for, to have some for `:more`.
const BEST_HITS: usize = 50;
const COMMANDS: [&str; 6] = ["read", "rank", "snippets", "more", "help", "quit"];
const HELP: &str = "\
The rank best takes plain words or a question, and \"a phrase\". The others take:
green tea        pages with both words        \"green tea\"    the phrase
tea OR coffee    pages with either            green*         words that begin so
tea NOT milk     the first without the other  os.path        written just so

:read N      show the section of the Nth result; an address works too
:rank NAME   order by best, freq, links, pagerank or relevance
:snippets    show or hide a line of text from each page
:more        show the next results
:quit        leave (or Ctrl-D)
Tab completes the site's words. Up and Down go through earlier searches.";

struct Session<'a> {
    view: View<'a>,
    /// `None` until a rank is chosen.
    rank: Option<Rank>,
    is_typed: bool,
    last: Option<Last>,
}

struct Last {
    query: String,
    rank: Rank,
    results: Results,
    shown: usize,
}

pub(super) fn run(view: View<'_>, rank: Option<Rank>) -> Result<()> {
    if view.output.output.is_some() {
        bail!(
            "--output holds the rows of one search; give the query too: crawlite search WORD -o FILE"
        );
    }
    let crawls = view.crawls;
    crawls.check_prefix(view.within.as_deref())?;
    let complete = |before: &str, word: &str| {
        let among = |names: &[&str]| {
            names.iter().filter(|it| it.starts_with(word)).map(|&it| it.to_owned()).collect()
        };
        match before.trim() {
            ":" => among(&COMMANDS),
            ":rank" => among(&Rank::ALL.map(Rank::name)),
            _ if word.is_empty() => Vec::new(),
            _ => crawls.complete_word(word).unwrap_or_default(),
        }
    };
    let mut prompt = Prompt::open("search", &complete)?;
    let mut session = Session { view, rank, is_typed: prompt.is_typed(), last: None };
    if session.is_typed {
        session
            .view
            .global
            .note("Type words to search for. :read 1 shows the first result, :help explains, Ctrl-D leaves.");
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
            if !line.is_empty() {
                self.search(line.to_owned())?;
                self.hint_at_command(line);
            }
            return Ok(());
        };
        let ranks = Rank::ALL.map(Rank::name).join(", ");
        match *command.split_whitespace().collect::<Vec<_>>() {
            ["help" | "h" | "?"] => tell(HELP),
            ["more" | "m"] => self.show_more()?,
            ["read"] => self.read("1")?,
            ["read", ..] => self.read(command.trim_start().trim_start_matches("read").trim())?,
            ["rank"] => {
                let unchosen = if self.is_typed {
                    "freq for one word, or else best"
                } else {
                    "best for several plain words, or else freq"
                };
                let name = self.rank.map_or(unchosen, Rank::name);
                tell(format_args!("Ranking by {name}. The ranks are {ranks}."));
            }
            ["rank", name] => {
                let Some(rank) = Rank::named(name) else {
                    bail!("there is no rank '{name}'; choose from {ranks}")
                };
                self.rank = Some(rank);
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

    /// Shows a hit of the last search by its number, or else a page by its address.
    fn read(&self, wanted: &str) -> Result<()> {
        let View { crawls, global, .. } = self.view;
        let Ok(number) = wanted.parse::<usize>() else {
            return read::show(
                crawls.excerpt(wanted, "`crawlite read --site`")?,
                &|_| Vec::new(),
                global,
            );
        };
        let Some(Last { results, .. }) = &self.last else {
            bail!("search first; :read N then shows the Nth result")
        };
        let Some(hit) = number.checked_sub(1).and_then(|position| results.hits.get(position))
        else {
            bail!(
                "there is no result {number}; the last search has {}",
                grouped(results.hits.len())
            )
        };
        let fragment = hit_fragment(hit, &crawls.snippet(results, hit)?);
        let excerpt = crawls.all()[hit.crawl].database.excerpt(&hit.url, &fragment)?;
        read::show(excerpt, &|text| results.highlights(text), global)
    }

    /// A manual may well have a page on `quit` or `help`, so these are searched for like any word.
    fn hint_at_command(&self, query: &str) {
        match &*query.to_lowercase() {
            "quit" | "exit" => self.view.global.note("hint: to leave, type :quit or press Ctrl-D."),
            "help" => self.view.global.note("hint: for help with this prompt, type :help."),
            _ => {}
        }
    }

    /// A person sees the last search again under the new setting; a script asks for what it wants.
    fn changed(&mut self, message: &str) -> Result<()> {
        self.view.global.note(message);
        self.last.take().filter(|_| self.is_typed).map_or(Ok(()), |last| self.search(last.query))
    }

    fn search(&mut self, query: String) -> Result<()> {
        let rank = match self.rank {
            Some(chosen) => chosen,
            None => self.view.crawls.default_rank(&query, self.is_typed)?,
        };
        let results =
            self.view.search(&query, rank, self.view.limit().unwrap_or(0).max(BEST_HITS))?;
        if self.rank.is_none() && self.is_typed {
            self.view.global.note(match rank {
                Rank::Best => "Ranked by best; :rank freq takes OR, NOT and prefix*.",
                _ => "Ranked by freq; :rank best finds the section that answers.",
            });
        }
        let is_empty = results.hits.is_empty();
        self.last = Some(Last { query, rank, results, shown: 0 });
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
        let Some(Last { rank, results, shown, .. }) = &mut self.last else { return Ok(()) };
        let usual = if self.is_typed { PAGE } else { usize::MAX };
        let size = self.view.limit().unwrap_or(usual);
        let (first, total) = (*shown, results.hits.len());
        *shown = first.saturating_add(size).min(total);
        self.view.show(results, *rank, first..*shown)?;
        if self.is_typed && *shown < total {
            self.view.global.note(format_args!(
                "{} to {shown} of {} pages; :more shows the next.",
                first + 1,
                grouped(total)
            ));
        } else if *shown == total && results.unread > 0 {
            let pages = counted(results.unread, "page");
            self.view.global.note(format_args!("Not read: {pages} that may match less well."));
        }
        Ok(())
    }
}
