//! Runs the user's own SQL: guarded unless it may write, with bound arguments and plain errors.

mod advice;
pub(crate) mod limits;
mod schema;

use std::path::Path;

use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Batch, Connection};

use self::advice::explain;
pub(crate) use self::schema::{columns, identifier, tables};
use super::functions;
use super::page_of::PageOf;
use crate::Error;
use crate::counts::counted;
use crate::store::Store;
use crate::table::{RowSink, Value};

/// The pragmas whose argument names something to describe. Any other argument sets something.
const DESCRIBING: [&str; 9] = [
    "table_info",
    "table_xinfo",
    "table_list",
    "index_list",
    "index_info",
    "index_xinfo",
    "foreign_key_list",
    "integrity_check",
    "quick_check",
];

/// A read-only connection can still attach and write other files, which this forbids.
pub(super) fn guard(connection: &mut Connection, page_of: &PageOf) -> rusqlite::Result<()> {
    let page_of = page_of.clone();
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    connection.authorizer(Some(move |context: AuthContext<'_>| match context.action {
        AuthAction::Attach { .. } => Authorization::Deny,
        AuthAction::Pragma { pragma_name, pragma_value: Some(_) }
            if !DESCRIBING.iter().any(|name| name.eq_ignore_ascii_case(pragma_name)) =>
        {
            Authorization::Deny
        }
        action => {
            page_of.watch(&action);
            Authorization::Allow
        }
    }))
}

/// A database that is open for the user's own statements, each committed as it runs.
pub(crate) struct Editor {
    store: Store,
    page_of: PageOf,
}

impl Editor {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let sqlite = |error| Error::sqlite(path, error);
        let mut store = Store::open(path)?;
        store.begin_autocommit()?;
        let page_of = functions::register(store.connection()).map_err(sqlite)?;
        let shared = page_of.clone();
        let watch = move |context: AuthContext<'_>| {
            shared.watch(&context.action);
            Authorization::Allow
        };
        store.connection_mut().authorizer(Some(watch)).map_err(sqlite)?;
        Ok(Self { store, page_of })
    }

    pub(crate) fn connection_mut(&mut self) -> &mut Connection {
        self.store.connection_mut()
    }

    pub(crate) fn session(&self) -> Session<'_> {
        Session {
            connection: self.store.connection(),
            path: self.store.path(),
            page_of: &self.page_of,
        }
    }

    /// A transaction that is still open is undone.
    pub(crate) fn close(self) -> Result<(), Error> {
        let path = self.store.path().to_owned();
        self.store.close_autocommit().map_err(|error| Error::sqlite(&path, error))
    }
}

/// An argument from the command line: a number if it is plainly one, else text.
pub(crate) fn argument(text: &str) -> Value<'_> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    // A leading zero marks a code, such as a postal one.
    let is_plain =
        is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0'));
    let number = if text.contains('.') {
        text.parse().ok().map(Value::Real)
    } else {
        text.parse().ok().map(Value::Integer)
    };
    number.filter(|_| is_plain).unwrap_or(Value::Text(text))
}

/// A connection on which the user's statements run.
#[derive(Clone, Copy)]
pub(crate) struct Session<'a> {
    pub(super) connection: &'a Connection,
    pub(super) path: &'a Path,
    pub(super) page_of: &'a PageOf,
}

/// One prepared statement of the user's.
pub(crate) struct Statement<'a> {
    inner: rusqlite::Statement<'a>,
    session: Session<'a>,
}

impl<'a> Session<'a> {
    pub(crate) fn connection(self) -> &'a Connection {
        self.connection
    }

    /// The statements of a script. Each is prepared when asked for, since it may need the one before.
    pub(crate) fn script(self, sql: &'a str) -> impl Iterator<Item = Result<Statement<'a>, Error>> {
        Batch::new(self.connection, sql).iterator().map(move |prepared| {
            let inner = prepared.and_then(|inner| self.load_inputs().map(|()| inner));
            Ok(Statement { inner: inner.map_err(|error| self.explain(error))?, session: self })
        })
    }

    /// Prepares text that must be exactly one statement.
    pub(crate) fn prepare(self, sql: &'a str) -> Result<Statement<'a>, Error> {
        let mut statements = self.script(sql);
        let first = statements
            .next()
            .ok_or_else(|| Error::Query("there is no SQL statement to run".to_owned()))??;
        match statements.next() {
            None => Ok(first),
            Some(_) => Err(Error::Query(
                "there is more than one SQL statement; run them one at a time".to_owned(),
            )),
        }
    }

    /// Loads what the functions of the statement that was just compiled need.
    pub(crate) fn load_inputs(self) -> rusqlite::Result<()> {
        if self.page_of.was_called() { self.page_of.load(self.connection) } else { Ok(()) }
    }

    fn explain(self, error: rusqlite::Error) -> Error {
        explain(self.connection, self.path, error)
    }
}

/// Whether typed text ends a statement: a `;` inside a string or a trigger does not.
pub(crate) fn is_complete(connection: &Connection, sql: &str) -> bool {
    let is_open = |error: rusqlite::Error| {
        ["incomplete input", "unrecognized token: \"'"]
            .iter()
            .any(|it| error.to_string().starts_with(it))
    };
    let after_last = sql.rsplit_once(';').map(|(_, rest)| rest.trim());
    after_last
        .is_some_and(|rest| rest.is_empty() || (rest.starts_with("--") && !rest.contains('\n')))
        && !Batch::new(connection, sql).count().is_err_and(is_open)
}

impl Statement<'_> {
    pub(crate) fn has_rows(&self) -> bool {
        self.inner.column_count() > 0
    }

    /// The name of each parameter, such as `:word`; `None` for a `?`.
    pub(crate) fn parameters(&self) -> Vec<Option<String>> {
        (1..=self.inner.parameter_count())
            .map(|at| self.inner.parameter_name(at).map(str::to_owned))
            .collect()
    }

    pub(crate) fn bind_all(&mut self, values: &[Value<'_>]) -> Result<(), Error> {
        let wanted = self.inner.parameter_count();
        if wanted != values.len() {
            return Err(wrong_count(wanted, values.len()));
        }
        let bound = (1..).zip(values).try_for_each(|(at, value): (usize, _)| {
            self.inner.raw_bind_parameter(at, value.to_sqlite())
        });
        bound.map_err(|error| self.session.explain(error))
    }

    /// Runs a statement that yields no rows.
    pub(crate) fn execute(mut self) -> Result<(), Error> {
        self.inner.raw_execute().map(drop).map_err(|error| self.session.explain(error))
    }

    pub(crate) fn pour(mut self, sink: &mut dyn RowSink) -> Result<(), Error> {
        let explain = |error| self.session.explain(error);
        let columns: Vec<String> = self.inner.column_names().map(str::to_owned).collect();
        let mut rows = self.inner.raw_query();
        // The first step comes before the header, so that a statement that fails prints nothing.
        let mut next = rows.next().map_err(explain)?;
        sink.start(&columns.iter().map(String::as_str).collect::<Vec<_>>())?;
        while let Some(row) = next {
            let values = (0..columns.len()).map(|at| row.get_ref(at).map(Value::from_sqlite));
            if sink.row(&values.collect::<Result<Vec<_>, _>>().map_err(explain)?)?.is_break() {
                break;
            }
            next = rows.next().map_err(explain)?;
        }
        Ok(())
    }
}

pub(crate) fn wrong_count(wanted: usize, given: usize) -> Error {
    let wanted = counted(wanted, "argument");
    Error::Query(format!("the SQL takes {wanted} and was given {given}; give one for each ?"))
}
