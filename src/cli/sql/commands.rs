//! The commands that people bring from the `sqlite3` shell: `.tables`, `.schema` and `exit`.

use std::io::{self, Write};
use std::ops::ControlFlow;

use anyhow::{Result, bail, ensure};
use rusqlite::Connection;

use super::Runner;
use crate::cli::tell;
use crate::query::sql;
use crate::table::{Value, strip_controls};

/// For completion, without their dot.
pub(super) const NAMES: [&str; 5] = ["exit", "help", "quit", "schema", "tables"];

const HELP: &str = "\
End a statement with ; and use as many lines as you like.
  .tables [NAME]   list the tables and their columns
  .schema [NAME]   show their definitions; % in a NAME stands for any text
  exit             leave, as Ctrl-D does
Tab completes names, Up recalls a statement, and Ctrl-C stops a query.";

/// The public tables and views whose name is like `?1`. An older file has some only in `temp`.
const MATCHING: &str = "
    SELECT name, type, sql
    FROM (SELECT * FROM sqlite_temp_schema UNION ALL
          SELECT * FROM sqlite_schema WHERE name NOT IN (SELECT name FROM sqlite_temp_schema))
    WHERE type IN ('table', 'view') AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*'
      AND name LIKE ?1";

/// A line that is not SQL. `.tables` and `.schema` have a pattern for `LIKE`.
pub(super) enum Command<'a> {
    Tables(&'a str),
    Schema(&'a str),
    Help,
    Exit,
    Unknown(&'a str),
}

impl<'a> Command<'a> {
    /// A command begins with `.` or, as at the search prompt, `:`. Leaving and help need neither.
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim().trim_end_matches(';').trim_end();
        let (word, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let pattern = match argument.trim().trim_matches(['"', '\'']) {
            "" => "%",
            name => name,
        };
        let name = word.strip_prefix(['.', ':', '\\']);
        Some(match name.unwrap_or(line).to_ascii_lowercase().as_str() {
            "exit" | "quit" => Self::Exit,
            "help" => Self::Help,
            _ if name.is_none() => return None,
            "q" => Self::Exit,
            "tables" => Self::Tables(pattern),
            "schema" => Self::Schema(pattern),
            _ => Self::Unknown(word),
        })
    }
}

impl Runner<'_> {
    /// Breaks if the command is to leave.
    pub(super) fn command(&self, command: Command<'_>) -> Result<ControlFlow<()>> {
        match command {
            Command::Tables(pattern) => self.list_tables(pattern)?,
            Command::Schema(pattern) => self.show_definitions(pattern)?,
            Command::Help => tell(HELP),
            Command::Exit => return Ok(ControlFlow::Break(())),
            Command::Unknown(word) => bail!("there is no command {word}; .help lists them"),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn list_tables(&self, pattern: &str) -> Result<()> {
        let names = self.matching(pattern)?.into_iter().map(|(name, ..)| name);
        self.output.write(self.global, |rows| {
            rows.start(&["Table", "Columns"])?;
            for name in names {
                let columns: Vec<_> =
                    columns(self.connection, &name).into_iter().map(|it| it.0).collect();
                if rows.row(&[Value::Text(&name), Value::Text(&columns.join(", "))])?.is_break() {
                    break;
                }
            }
            Ok(())
        })?;
        Ok(())
    }

    /// A table is shown as it was made. A view is shown by its columns, because the text of
    /// crawlite's own is about private tables.
    fn show_definitions(&self, pattern: &str) -> Result<()> {
        for (name, kind, made_by) in self.matching(pattern)? {
            let quoted = |name: &str| sql::identifier(self.connection, name);
            let column = |(name, kind): (String, String)| {
                format!("{} {kind}", quoted(&name)).trim_end().to_owned()
            };
            let columns: Vec<_> = columns(self.connection, &name).into_iter().map(column).collect();
            let definition = match kind.as_str() {
                "view" => format!("CREATE VIEW {} ({});", quoted(&name), columns.join(", ")),
                _ => made_by + ";",
            };
            for line in definition.lines() {
                writeln!(io::stdout(), "{}", strip_controls(line))?;
            }
        }
        Ok(())
    }

    /// The name, kind and `CREATE` statement of each table that matches.
    fn matching(&self, pattern: &str) -> Result<Vec<(String, String, String)>> {
        let mut tables = self.connection.prepare(&format!("{MATCHING} ORDER BY name"))?;
        let tables: Vec<_> =
            tables.query_map([pattern], |row| row.try_into())?.collect::<Result<_, _>>()?;
        ensure!(!tables.is_empty(), "there is no table named {pattern}; .tables lists them");
        Ok(tables)
    }
}

/// Each column's name and type. A view of a table that was dropped has none.
fn columns(connection: &Connection, table: &str) -> Vec<(String, String)> {
    let list = || -> rusqlite::Result<_> {
        let mut columns = connection.prepare("SELECT name, type FROM pragma_table_info(?)")?;
        columns.query_map([table], |row| row.try_into())?.collect()
    };
    list().unwrap_or_default()
}
