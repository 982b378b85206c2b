//! A stored crawl, opened for reading.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, Row};

use super::page_of::PageOf;
use super::{functions, sql};
use crate::site::Site;
use crate::store::{self, Ending, LastCrawl};
use crate::table::{RowSink, Value};
use crate::{Error, suggest};

/// Few, since one step can fill a whole cell.
const STEPS_BETWEEN_CHECKS: i32 = 200;

/// A crawl's file, opened read-only. It can be read while a crawl is writing it.
///
/// ```
/// use crawlite::table::{TableBuilder, Value};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("web.db");
/// # crawlite::crawl(&path, &["sample_site"], &Default::default())?;
/// let database = crawlite::Database::open(&path)?;
/// let mut rows = TableBuilder::default();
/// database.query("SELECT SUM(Freq) FROM Keywords WHERE Word = ?", &["Paris".into()], &mut rows)?;
/// assert_eq!(rows.finish().value(0, 0), Value::Integer(8));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Database {
    connection: Connection,
    path: PathBuf,
    page_of: PageOf,
}

impl fmt::Debug for Database {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Database").field(&self.path).finish()
    }
}

impl Database {
    /// Opens the file. It is never created or changed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut connection = store::open_read_only(path)?;
        // Room for the addresses, which a report on links looks up at random.
        let prepared = connection
            .execute_batch("PRAGMA cache_size = -8000")
            .and_then(|()| functions::register(&connection))
            .and_then(|page_of| sql::guard(&mut connection, &page_of).map(|()| page_of));
        let page_of = prepared.map_err(|error| Error::sqlite(path, error))?;
        Ok(Self { connection, path: path.to_owned(), page_of })
    }

    /// Opens a file that was named as one of two crawls to compare. The error ends in `remedy`.
    pub(crate) fn open_crawl(path: &Path, remedy: &str) -> Result<Self, Error> {
        let problem = match Self::open(path) {
            Ok(database) if database.last_crawl()?.is_some() => return Ok(database),
            _ if !path.exists() => "does not exist",
            _ if path.is_dir() => "is a folder",
            Ok(_) | Err(Error::NoDatabase(_)) => "holds no crawl",
            Err(Error::ForeignDatabase(_)) => "is not a crawlite database",
            Err(error) => return Err(error),
        };
        Err(Error::Check(format!("{} {problem}; {remedy}", path.display())))
    }

    /// Runs one statement that only reads, binding each `?` to the next of `parameters`.
    pub fn query(
        &self,
        sql: &str,
        parameters: &[Value<'_>],
        rows: &mut dyn RowSink,
    ) -> Result<(), Error> {
        let mut statement = self.session().prepare(sql)?;
        statement.bind_all(parameters)?;
        statement.pour(rows)
    }

    pub(crate) fn session(&self) -> sql::Session<'_> {
        sql::Session { connection: &self.connection, path: &self.path, page_of: &self.page_of }
    }

    /// Puts the limits for SQL that the user did not write, or cannot stop, in force.
    pub(crate) fn confine(&mut self) -> Result<(), Error> {
        sql::limits::confine(&mut self.connection)
            .and_then(|()| sql::guard(&mut self.connection, &self.page_of))
            .map_err(|error| Error::sqlite(&self.path, error))
    }

    /// Stops its statements once this time has passed, or sooner if nobody wants their rows any more.
    pub(crate) fn stop_after(
        &mut self,
        seconds: u64,
        is_abandoned: impl Fn() -> bool + Send + 'static,
    ) -> Result<(), Error> {
        let end = Instant::now() + Duration::from_secs(seconds);
        let is_over = move || is_abandoned() || Instant::now() > end;
        let set = self.connection.progress_handler(STEPS_BETWEEN_CHECKS, Some(is_over));
        set.map_err(|error| Error::sqlite(&self.path, error))
    }

    pub(crate) fn connection(&self) -> &Connection {
        &self.connection
    }

    pub(crate) fn connection_mut(&mut self) -> &mut Connection {
        &mut self.connection
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Until this is dropped, all reads see one state of the file, even during a crawl.
    pub(crate) fn snapshot(&self) -> Result<rusqlite::Transaction<'_>, Error> {
        self.connection.unchecked_transaction().map_err(|error| Error::sqlite(&self.path, error))
    }

    /// Runs statements of our own against one state of the file, naming it in any error.
    pub(crate) fn read<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let _snapshot = self.snapshot_unless_open()?;
        work(&self.connection).map_err(|error| Error::sqlite(&self.path, error))
    }

    /// Outside a transaction each statement would lock and unlock the file.
    fn snapshot_unless_open(&self) -> Result<Option<rusqlite::Transaction<'_>>, Error> {
        self.connection.is_autocommit().then(|| self.snapshot()).transpose()
    }

    /// The first column of a query of our own.
    pub(crate) fn column<T: FromIterator<String>>(&self, query: &str) -> Result<T, Error> {
        self.read(|connection| {
            connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
        })
    }

    /// The rows of a query of our own, as tuples.
    pub(crate) fn rows<T>(&self, query: &str) -> Result<Vec<T>, Error>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
    {
        self.read(|connection| {
            connection.prepare(query)?.query_map([], |row| row.try_into())?.collect()
        })
    }

    /// `None` if the file holds only imported tables.
    pub(crate) fn last_crawl(&self) -> Result<Option<LastCrawl>, Error> {
        self.read(store::last_crawl)
    }

    /// Why answers are partial, if the crawl is not complete. `subject` is what the sentence calls it.
    pub(crate) fn why_partial(&self, subject: &str) -> Result<Option<String>, Error> {
        Ok(match self.last_crawl()?.map(|crawl| crawl.ending) {
            Some(Ending::Interrupted) => Some(format!(
                "{subject} is running or was interrupted, so answers are partial; `{} crawl` resumes it",
                suggest::command_for(&self.path)
            )),
            Some(Ending::Limited) => {
                Some(format!("{subject} stopped at --max-pages, so answers are partial"))
            }
            _ => None,
        })
    }

    pub(crate) fn site(&self) -> Result<Site, Error> {
        Ok(self.last_crawl()?.map(|crawl| crawl.site).unwrap_or_default())
    }
}
