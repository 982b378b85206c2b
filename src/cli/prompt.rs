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

pub(super) struct Words<'a>(Complete<'a>);

impl Completer for Words<'_> {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..cursor].trim_end_matches(is_word_char).len();
        let candidates = self.0(&line[..start], &line[start..cursor]);
        Ok((start, candidates.iter().map(|it| strip_controls(it).into_owned()).collect()))
    }
}

impl Hinter for Words<'_> {
    type Hint = String;
}
impl Highlighter for Words<'_> {}
impl Validator for Words<'_> {}
impl Helper for Words<'_> {}

pub(super) enum Input {
    Line(String),
    /// Ctrl-C, which drops what has been typed.
    Cancelled,
    End,
}

pub(super) enum Prompt<'a> {
    Typed {
        editor: Box<Editor<Words<'a>, FileHistory>>,
        history: Option<PathBuf>,
    },
    /// No prompt is printed, so that the output is only rows.
    Piped,
}

impl<'a> Prompt<'a> {
    /// `name` keeps each command's history apart.
    pub(super) fn open(name: &str, complete: Complete<'a>) -> Result<Self> {
        if !io::stdin().is_terminal() {
            return Ok(Self::Piped);
        }
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .behavior(Behavior::PreferTerm)
            .auto_add_history(true);
        let mut editor = Box::new(Editor::with_config(config.build())?);
        editor.set_helper(Some(Words(complete)));
        let history = history_folder().map(|folder| folder.join(format!("{name}_history")));
        // History is a convenience, and there is none on the first run.
        let _ = history.as_ref().map(|path| editor.load_history(path));
        Ok(Self::Typed { editor, history })
    }

    pub(super) fn is_typed(&self) -> bool {
        matches!(self, Self::Typed { .. })
    }

    pub(super) fn read(&mut self, prompt: &str) -> Result<Input> {
        let Self::Typed { editor, history } = self else {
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
        match editor.readline(prompt) {
            Ok(line) => {
                let _ = history.as_ref().map(|path| editor.append_history(path));
                Ok(Input::Line(line))
            }
            Err(ReadlineError::Interrupted) => Ok(Input::Cancelled),
            Err(ReadlineError::Eof) => Ok(Input::End),
            Err(error) => Err(error).context("cannot read the terminal"),
        }
    }
}

fn history_folder() -> Option<PathBuf> {
    let state =
        std::env::var_os("XDG_STATE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let folder =
        state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("crawlite");
    std::fs::create_dir_all(&folder).ok().map(|()| folder)
}
