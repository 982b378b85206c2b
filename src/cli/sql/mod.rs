//! The `sql` command.

mod commands;
mod syntax;

use std::io::{self, IsTerminal, Read};
use std::ops::ControlFlow;

use anyhow::{Context, Result, bail};
use rusqlite::Connection;

use self::commands::Command;
use super::output::{OutputArgs, is_closed_pipe};
use super::prompt::{Input, Prompt, Syntax};
use super::{Exit, Global, interrupt, tell};
use crate::query::sql::{self, Editor, Session};
use crate::table::Value;
use crate::untrusted;

/// Run SQL on the crawl; with no query, open a prompt
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite sql \"SELECT Url, Freq FROM Keywords WHERE Word = 'Paris'\"
  crawlite sql 'SELECT Url FROM Keywords WHERE Word = ? AND Freq > ?' Beijing 2
  crawlite sql '.schema Pages'
  crawlite sql -f json < question.sql
  crawlite sql --write 'CREATE TABLE Notes (Url, Note)'")]
pub(super) struct Args {
    /// One or more statements; - reads them from standard input
    #[arg(allow_hyphen_values = true)]
    query: Option<String>,
    /// A value for each ?; a plain number binds as a number
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// Allow statements that change the database
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let script = match args.query.as_deref() {
        None if io::stdin().is_terminal() => None,
        None | Some("-") => {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
            Some(untrusted::decode(&bytes).context("cannot read standard input")?)
        }
        Some(query) => Some(query.to_owned()),
    };
    let values: Vec<Value<'_>> = args.arguments.iter().map(|text| sql::argument(text)).collect();
    let run_in = |session: Session<'_>| {
        let runner =
            Runner { session, connection: session.connection(), global, output: &args.output };
        match &script {
            None => runner.prompt(),
            Some(script) if values.is_empty() => runner.script_with_commands(script).map(drop),
            Some(script) => runner.script(script, &values),
        }
    };
    if args.write {
        let mut editor = Editor::open(&global.db)?;
        interrupt::stop_queries_of(editor.connection_mut())?;
        let result = run_in(editor.session());
        let is_unfinished = !editor.session().connection().is_autocommit();
        let closed = editor.close();
        result?;
        closed?;
        if is_unfinished {
            bail!("the last transaction has no COMMIT, so its changes were undone; add one");
        }
        super::import::note_taken_names(global)?;
    } else {
        let mut database = global.open()?;
        interrupt::stop_queries_of(database.connection_mut())?;
        run_in(database.session())?;
    }
    Ok(Exit::Done)
}

/// Runs statements and commands on one connection, and prints their rows.
struct Runner<'a> {
    session: Session<'a>,
    connection: &'a Connection,
    global: &'a Global,
    output: &'a OutputArgs,
}

impl Runner<'_> {
    /// Runs each statement in turn, handing out the values in order.
    fn script(&self, script: &str, values: &[Value<'_>]) -> Result<()> {
        let statements = || self.session.script(script);
        // Counted before anything is written, unless a statement needs what an earlier one makes.
        if !values.is_empty()
            && let Ok(wanted) =
                statements().map(|it| Ok(it?.parameters().len())).sum::<Result<usize>>()
            && wanted != values.len()
        {
            return Err(sql::wrong_count(wanted, values.len()).into());
        }
        let (mut used, mut results, mut is_empty) = (0, 0, true);
        for statement in statements() {
            let mut statement = statement?;
            is_empty = false;
            let wanted = used + statement.parameters().len();
            if wanted > values.len() {
                return Err(sql::wrong_count(wanted, values.len()).into());
            }
            statement.bind_all(&values[used..wanted])?;
            used = wanted;
            if !statement.has_rows() {
                statement.execute()?;
            } else if results > 0 && self.output.output.is_some() {
                bail!(
                    "--output holds the rows of one statement, and it has the first one's; run the others apart"
                );
            } else {
                results += 1;
                self.output.write(self.global, |rows| Ok(statement.pour(rows)?))?;
            }
        }
        if is_empty && script.trim_start().starts_with("--") {
            bail!(
                "that is only a comment, since in SQL -- begins one; `crawlite sql --help` lists the flags"
            );
        }
        if used < values.len() { Err(sql::wrong_count(used, values.len()).into()) } else { Ok(()) }
    }

    /// Runs a script in which commands such as `.tables` may stand between the statements.
    fn script_with_commands(&self, script: &str) -> Result<ControlFlow<()>> {
        let (mut done, mut at) = (0, 0);
        for line in script.split_inclusive('\n') {
            let before = &script[done..at];
            at += line.len();
            let Some(command) = Command::parse(line) else { continue };
            if !syntax::is_blank(before) {
                if !syntax::is_whole(self.connection, before) {
                    continue;
                }
                self.script(before, &[])?;
            }
            done = at;
            if self.command(command)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        if done == 0 || !syntax::is_blank(&script[done..]) {
            self.script(&script[done..], &[])?;
        }
        Ok(ControlFlow::Continue(()))
    }

    fn prompt(&self) -> Result<()> {
        let complete = |before: &str, word: &str| syntax::complete(self.connection, before, word);
        let is_whole = |entry: &str| {
            Command::parse(entry).is_some()
                || syntax::is_blank(entry)
                || syntax::is_whole(self.connection, entry)
        };
        let syntax = Syntax { word_start: syntax::word_start, is_whole: &is_whole };
        let mut prompt = Prompt::with_syntax("sql", &complete, syntax)?;
        self.global
            .note("End a statement with ;  Tab completes names, .help explains, exit leaves.");
        loop {
            let entry = match prompt.read("sql> ")? {
                Input::Line(entry) if !syntax::is_blank(&entry) => entry,
                Input::Line(_) | Input::Cancelled => continue,
                Input::End => return Ok(()),
            };
            let result = self.script_with_commands(&entry);
            interrupt::clear();
            match result {
                Ok(ControlFlow::Continue(())) => {}
                Ok(ControlFlow::Break(())) => return Ok(()),
                Err(error) if is_closed_pipe(&error) => return Err(error),
                Err(error) => tell(format_args!("error: {error:#}")),
            }
        }
    }
}
