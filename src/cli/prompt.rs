//! Reads lines for `search` and `sql`: edited, with history and completion, if a person is typing.

use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::Validator;
use rustyline::{Behavior, CompletionType, Config, Editor, Helper};

use crate::page::words::is_word_char;
use crate::table::strip_controls;

/// Gives the completions of a word, from the line before it and the word so far.
pub(super) type Complete<'a> = &'a dyn Fn(&str, &str) -> Vec<String>;

/// Where the words and the entries of a prompt's language begin and end.
#[derive(Clone, Copy)]
pub(super) struct Syntax<'a> {
    /// The byte at which the last word of some text starts.
    pub(super) word_start: fn(&str) -> usize,
    /// Whether the lines typed so far are a whole entry.
    pub(super) is_whole: &'a dyn Fn(&str) -> bool,
}

impl Syntax<'_> {
    /// Plain words, and an entry on each line.
    const LINES: Self =
        Self { word_start: |text| text.trim_end_matches(is_word_char).len(), is_whole: &|_| true };
}

/// Shown for each line of an entry but the first.
const CONTINUATION: &str = "...> ";

/// What the line editor asks for completions.
pub(super) struct Words<'a> {
    complete: Complete<'a>,
    syntax: Syntax<'a>,
}

impl Completer for Words<'_> {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = (self.syntax.word_start)(&line[..cursor]);
        let candidates = (self.complete)(&line[..start], &line[start..cursor]);
        Ok((start, candidates.iter().map(|it| strip_controls(it).into_owned()).collect()))
    }
}

impl Hinter for Words<'_> {
    type Hint = String;
}
impl Highlighter for Words<'_> {}
impl Validator for Words<'_> {}
impl Helper for Words<'_> {}

/// What came of asking for an entry.
pub(super) enum Input {
    /// A whole entry, which may have several lines.
    Line(String),
    /// Ctrl-C, which drops what has been typed.
    Cancelled,
    End,
}

/// Where entries come from: a person or a pipe.
pub(super) enum Prompt<'a> {
    Typed {
        editor: Box<Editor<Words<'a>, FileHistory>>,
        history: Option<PathBuf>,
        syntax: Syntax<'a>,
    },
    /// No prompt is printed, so that the output is only rows.
    Piped,
}

impl<'a> Prompt<'a> {
    /// A prompt for single lines. `name` keeps each command's history apart.
    pub(super) fn open(name: &str, complete: Complete<'a>) -> Result<Self> {
        Self::with_syntax(name, complete, Syntax::LINES)
    }

    /// A prompt that asks for more lines until an entry is whole, and keeps it as one in the history.
    pub(super) fn with_syntax(
        name: &str,
        complete: Complete<'a>,
        syntax: Syntax<'a>,
    ) -> Result<Self> {
        if !io::stdin().is_terminal() {
            return Ok(Self::Piped);
        }
        let config =
            Config::builder().completion_type(CompletionType::List).behavior(Behavior::PreferTerm);
        let mut editor = Box::new(Editor::with_config(config.build())?);
        editor.set_helper(Some(Words { complete, syntax }));
        let history = history_folder().map(|folder| folder.join(format!("{name}_history")));
        // History is a convenience, and there is none on the first run.
        let _ = history.as_ref().map(|path| editor.load_history(path));
        Ok(Self::Typed { editor, history, syntax })
    }

    pub(super) fn is_typed(&self) -> bool {
        matches!(self, Self::Typed { .. })
    }

    pub(super) fn read(&mut self, prompt: &str) -> Result<Input> {
        let Self::Typed { editor, history, syntax } = self else {
            let line = io::stdin()
                .lock()
                .lines()
                .next()
                .transpose()
                .context("cannot read standard input")?;
            return Ok(line.map_or(Input::End, |line| {
                Input::Line(line.trim_start_matches('\u{feff}').to_owned())
            }));
        };
        let mut entry = String::new();
        let ending = loop {
            match editor.readline(if entry.is_empty() { prompt } else { CONTINUATION }) {
                Ok(line) => entry += &line,
                Err(ReadlineError::Interrupted) => break Some(Input::Cancelled),
                Err(ReadlineError::Eof) => break Some(Input::End),
                Err(error) => return Err(error).context("cannot read the terminal"),
            }
            if (syntax.is_whole)(&entry) {
                break None;
            }
            entry.push('\n');
        };
        // Lines that were given up are kept too, so that a missing quote can be mended.
        let _ = editor.add_history_entry(entry.trim_end());
        let _ = history.as_ref().map(|path| editor.append_history(path));
        Ok(ending.unwrap_or(Input::Line(entry)))
    }
}

fn history_folder() -> Option<PathBuf> {
    let state =
        std::env::var_os("XDG_STATE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let folder =
        state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("crawlite");
    std::fs::create_dir_all(&folder).ok().map(|()| folder)
}
