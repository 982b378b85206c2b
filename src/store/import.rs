//! Makes a crawl of another database's plain Hyperlinks and Keywords tables, in one transaction.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::crawls::{self, Ending};
use super::{Store, file, graph};
use crate::Error;
use crate::site::Site;
use crate::table::{Value, fold, number_in};

/// Fills the private tables from the two temporary ones.
const FROM_PLAIN: &str = "
    INSERT INTO _urls (url) SELECT url FROM temp.words UNION SELECT url FROM temp.links
                            UNION SELECT link FROM temp.links;
    INSERT INTO _words (word, freq, pages)
        SELECT word, SUM(freq), COUNT(DISTINCT url) FROM temp.words GROUP BY word;
    INSERT INTO _keywords (page, word, freq)
        SELECT u.id, w.id, SUM(k.freq) FROM temp.words AS k
        JOIN _urls AS u ON u.url = k.url JOIN _words AS w ON w.word = k.word GROUP BY 1, 2;
    INSERT INTO _links (page, link, kind, target, counted)
        SELECT DISTINCT page.id, target.id, 0, target.id, 1 FROM temp.links AS l
        JOIN _urls AS page ON page.url = l.url JOIN _urls AS target ON target.url = l.link
        WHERE l.url <> l.link;
    INSERT INTO _pages (id, words)
        SELECT id, (SELECT coalesce(SUM(freq), 0) FROM _keywords WHERE page = u.id) FROM _urls AS u
        WHERE url IN (SELECT url FROM temp.words UNION SELECT url FROM temp.links);
    DROP TABLE temp.words;
    DROP TABLE temp.links;";

/// Makes a crawl of the Hyperlinks and Keywords tables in `source`, and returns its number of pages.
pub(crate) fn plain_crawl(path: &Path, source: &Path, replace: bool) -> Result<usize, Error> {
    if source.canonicalize().is_ok_and(|source| path.canonicalize().is_ok_and(|it| it == source)) {
        return Err(Error::file(path, "cannot be imported into itself; name a new file with --db"));
    }
    let sqlite = |error| Error::sqlite(path, error);
    let mut store = Store::open(path)?;
    store.begin()?;
    let connection = store.connection();
    let query = "SELECT EXISTS (SELECT 1 FROM _crawls) OR EXISTS (SELECT 1 FROM _pages)";
    if !replace && connection.query_row(query, [], |row| row.get(0)).map_err(sqlite)? {
        let remedy =
            "holds a crawl already; keep both with --db OTHER.db, or start over with --replace";
        return Err(Error::file(path, remedy));
    }
    let create = "CREATE TEMP TABLE links (url, link); CREATE TEMP TABLE words (url, word, freq)";
    store.clear(false).and_then(|()| connection.execute_batch(create)).map_err(sqlite)?;

    let copy = |table, columns, into| copy_rows(source, table, columns, &store, into);
    copy("Hyperlinks", &["Url", "Link"], "temp.links VALUES (?, ?)")?;
    copy("Keywords", &["Url", "Word", "Freq"], "temp.words VALUES (?, ?, ?)")?;
    let pages = build_crawl(connection, source).map_err(sqlite)?;
    store.close().map_err(sqlite)?;
    Ok(pages)
}

fn copy_rows(
    source: &Path,
    table: &str,
    columns: &[&str],
    store: &Store,
    into: &str,
) -> Result<(), Error> {
    let unreadable = |error: rusqlite::Error| {
        let cause = match error {
            rusqlite::Error::SqlInputError { msg, .. } => msg,
            other => other.to_string(),
        };
        let needed = "Hyperlinks (Url, Link) and Keywords (Url, Word, Freq)";
        Error::file(source, format!("{cause}; a database to import needs the tables {needed}"))
    };
    let sqlite = |error| Error::sqlite(store.path(), error);
    let plain = file::connect(source, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(unreadable)?;
    let select = format!("SELECT {} FROM {table}", columns.join(", "));
    let mut select = plain.prepare(&select).map_err(unreadable)?;
    let mut insert = store.connection().prepare(&format!("INSERT INTO {into}")).map_err(sqlite)?;
    let (mut rows, mut number) = (select.raw_query(), 0);
    while let Some(row) = rows.next().map_err(unreadable)? {
        number += 1;
        for (at, &column) in columns.iter().enumerate() {
            let value = Value::from_sqlite(row.get_ref(at).map_err(unreadable)?);
            let text = value.to_string();
            let refuse = |wanted| {
                let problem =
                    format!("row {number} of {table} has {text:?} where {column} needs {wanted}");
                Error::file(source, format!("{problem}; mend or delete that row"))
            };
            match (column, value) {
                ("Freq", _) => insert
                    .raw_bind_parameter(at + 1, count(&text).ok_or_else(|| refuse("a count"))?),
                _ if text.is_empty() || matches!(value, Value::Blob(_)) => {
                    return Err(refuse("text"));
                }
                ("Word", _) => insert.raw_bind_parameter(at + 1, fold(&text)),
                _ => insert.raw_bind_parameter(at + 1, &text),
            }
            .map_err(sqlite)?;
        }
        insert.raw_execute().map_err(sqlite)?;
    }
    Ok(())
}

/// A column without a type may hold a count as `5`, `5.0` or `'5'`.
fn count(text: &str) -> Option<u32> {
    match number_in(text)? {
        Value::Integer(whole) => whole.try_into().ok(),
        Value::Real(real) => Some(real as u32).filter(|&whole| f64::from(whole) == real),
        _ => None,
    }
}

fn build_crawl(connection: &Connection, source: &Path) -> rusqlite::Result<usize> {
    super::indexes::drop(connection)?;
    connection.execute_batch(FROM_PLAIN)?;
    let scores = graph::scores(connection, &[])?;
    let mut update = connection.prepare("UPDATE _pages SET pagerank = ? WHERE id = ?")?;
    for score in &scores {
        update.execute((score.pagerank, score.page))?;
    }
    let source = source.canonicalize().unwrap_or_else(|_| source.to_owned()).display().to_string();
    let crawl = crawls::record(connection, None, &[source], None, &Site::default())?;
    crawls::end(connection, crawl, Ending::Complete)?;
    super::hits::match_to_crawl(connection)?;
    Ok(scores.len())
}
