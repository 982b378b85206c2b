//! The `sql` command.

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, bail};
use rusqlite::Connection;

use super::output::{OutputArgs, is_closed_pipe};
use super::prompt::{Input, Prompt};
use super::{Exit, Global, interrupt, tell};
use crate::Error;
use crate::query::sql;
use crate::table::Value;

const TABLES: &str = "SELECT t.name AS \"Table\", group_concat(c.name, ', ') AS Columns
    FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
    WHERE t.type IN ('table', 'view') AND t.name NOT GLOB '_*' AND t.name NOT GLOB 'sqlite_*' GROUP BY 1";
const NAMES: &str = "SELECT name FROM sqlite_schema UNION
    SELECT c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c WHERE t.name NOT GLOB '_*' AND t.name NOT GLOB 'sqlite_*'";
const HELP: &str = "End a statement with ;  Tab completes names, :tables lists them, Ctrl-C stops a query, Ctrl-D leaves.";

/// Run SQL; with no query, read it from standard input or prompt for it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite sql \"SELECT Url, Freq FROM Keywords WHERE Word = 'Paris'\"
  crawlite sql 'SELECT Url FROM Keywords WHERE Word = ? AND Freq > ?' Beijing 2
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
            Some(decode(&bytes, "standard input")?)
        }
        Some(query) => Some(query.to_owned()),
    };
    let values: Vec<Value<'_>> = args.arguments.iter().map(|text| sql::argument(text)).collect();
    let run_on = |connection: &mut Connection| {
        interrupt::stop_queries_of(connection)?;
        let runner = Runner { connection, global, output: &args.output };
        script.as_deref().map_or_else(|| runner.prompt(), |script| runner.script(script, &values))
    };
    if args.write {
        let mut store = sql::open_for_writing(&global.db)?;
        let result = run_on(store.connection_mut());
        let is_unfinished = !store.connection().is_autocommit();
        let closed = store.close_autocommit();
        result?;
        closed.map_err(|error| Error::sqlite(&global.db, error))?;
        if is_unfinished {
            bail!("the last transaction has no COMMIT, so its changes were undone; add one");
        }
    } else {
        run_on(global.open()?.connection_mut())?;
    }
    Ok(Exit::Done)
}

/// The text of a SQL file, which may begin with a byte-order mark.
pub(super) fn decode(bytes: &[u8], name: &str) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        // To SQLite a lone CR ends no comment.
        (text, _, false) if !text.contains('\n') => Ok(text.replace('\r', "\n")),
        (text, _, false) => Ok(text.into_owned()),
        _ => bail!("{name} is not UTF-8 text; save it as UTF-8"),
    }
}

struct Runner<'a> {
    connection: &'a Connection,
    global: &'a Global,
    output: &'a OutputArgs,
}

impl Runner<'_> {
    /// Runs each statement in turn, handing out the values in order.
    fn script(&self, script: &str, values: &[Value<'_>]) -> Result<()> {
        let statements = || sql::script(self.connection, &self.global.db, script);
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

    fn prompt(&self) -> Result<()> {
        let complete = |_: &str, word: &str| {
            let mut names = sql::names(self.connection, NAMES);
            names.retain(|name| name.to_lowercase().starts_with(&word.to_lowercase()));
            names
        };
        let mut prompt = Prompt::open("sql", &complete)?;
        self.global.note(HELP);
        let mut pending = String::new();
        loop {
            let line = match prompt.read(if pending.is_empty() { "sql> " } else { "...> " })? {
                Input::Line(line) => line,
                Input::Cancelled => {
                    pending.clear();
                    continue;
                }
                Input::End => return Ok(()),
            };
            let result = match line.trim().strip_prefix([':', '.']).filter(|_| pending.is_empty()) {
                Some("quit" | "q" | "exit") => return Ok(()),
                Some("tables" | "schema") => self.script(TABLES, &[]),
                Some(_) => {
                    tell(HELP);
                    continue;
                }
                None if pending.is_empty()
                    && (line.trim().is_empty() || line.trim().starts_with("--")) =>
                {
                    continue;
                }
                None => {
                    pending.extend([&line, "\n"]);
                    if !sql::is_complete(self.connection, &pending) {
                        continue;
                    }
                    self.script(&std::mem::take(&mut pending), &[])
                }
            };
            interrupt::clear();
            match result {
                Err(error) if is_closed_pipe(&error) => return Err(error),
                Err(error) => tell(format_args!("error: {error:#}")),
                Ok(()) => {}
            }
        }
    }
}
