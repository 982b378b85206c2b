//! A page's own rows: metadata, text, sections, anchors and fields.

use hashbrown::HashMap;
use rusqlite::{Connection, OptionalExtension, params};

use super::links::line_and_col;
use super::search::outline::Outline;
use super::{PackedPage, UrlId};
use crate::page::{Flaw, Kind, Mention, Page};
use crate::resource::{Fingerprint, Validators};

/// What tells one reading of a page from another.
#[derive(Debug, Clone)]
pub(crate) struct Version {
    pub(crate) body_hash: i64,
    pub(crate) validators: Validators,
    pub(crate) fingerprint: Fingerprint,
}

/// A stored page or stylesheet, as far as a refresh needs to know it.
#[derive(Clone)]
pub(crate) struct StoredPage {
    pub(crate) version: Version,
    /// The hash of the options it was parsed with; `None` if its rows were edited since.
    pub(crate) options_hash: Option<i64>,
}

impl StoredPage {
    /// What [`Self::read`] expects at the start of a row.
    pub(super) const COLUMNS: &str = "coalesce(body_hash, 0), etag, modified, fingerprint, shape";

    pub(super) fn read(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        let (body_hash, etag, modified, fingerprint, options_hash) = row.try_into()?;
        let version = Version { body_hash, validators: Validators { etag, modified }, fingerprint };
        Ok(Self { version, options_hash })
    }
}

/// What a browser made of a page when it was stored.
pub(crate) struct StoredRendering {
    pub(crate) text_hash: u64,
    /// Its rows of `script-errors`.
    pub(crate) messages: Vec<String>,
    /// Its scripts, and the data that it asked for in vain.
    pub(crate) loaded: Vec<String>,
}

/// The hash of each page's text, which is 0 for a page that the user added.
pub(super) fn text_hashes(connection: &Connection) -> rusqlite::Result<HashMap<UrlId, u64>> {
    let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get::<_, i64>(1)?.cast_unsigned()));
    connection
        .prepare("SELECT id, coalesce(text_hash, 0) FROM _pages")?
        .query_map([], read)?
        .collect()
}

/// The media type and the bytes of each stored page, with "" and 0 for unknown.
pub(super) fn types_and_sizes(
    connection: &Connection,
) -> rusqlite::Result<Vec<(UrlId, String, u64)>> {
    let query = "SELECT id, coalesce(content_type, ''), coalesce(bytes, 0)
                 FROM _pages JOIN _urls USING (id) JOIN _resources USING (id)";
    let read = |row: &rusqlite::Row<'_>| {
        Ok((row.get(0)?, row.get(1)?, row.get::<_, i64>(2)?.cast_unsigned()))
    };
    connection.prepare(query)?.query_map([], read)?.collect()
}

/// A stored page with only its title, text and main text.
pub(super) fn text(connection: &Connection, id: UrlId) -> rusqlite::Result<Page> {
    let title = connection
        .prepare_cached("SELECT title FROM _pages WHERE id = ?")?
        .query_row([id], |row| row.get(0))?;
    let Some(outline) = Outline::read(connection, id)? else { return Ok(Page::default()) };
    Ok(Page { title, main_text: outline.main_ranges(), text: outline.text, ..Page::default() })
}

pub(super) fn rendering(connection: &Connection, id: UrlId) -> rusqlite::Result<StoredRendering> {
    let text_hash: i64 = connection
        .prepare_cached("SELECT coalesce(text_hash, 0) FROM _pages WHERE id = ?")?
        .query_row([id], |row| row.get(0))?;
    let messages = connection
        .prepare_cached("SELECT message FROM _script_errors WHERE page = ?")?
        .query_map([id], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let loaded = connection
        .prepare_cached(
            "SELECT url FROM _links JOIN _urls ON id = link WHERE page = ? AND kind IN (?, ?)",
        )?
        .query_map((id, Kind::Script as u8, Kind::Asset as u8), |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    Ok(StoredRendering { text_hash: text_hash.cast_unsigned(), messages, loaded })
}

pub(super) fn get(connection: &Connection, id: UrlId) -> rusqlite::Result<Option<StoredPage>> {
    let query = format!("SELECT {} FROM _pages WHERE id = ?", StoredPage::COLUMNS);
    connection.prepare_cached(&query)?.query_row([id], StoredPage::read).optional()
}

/// Stores what every crawl keeps of a page, its links aside.
pub(super) fn insert(
    connection: &Connection,
    id: UrlId,
    packed: &PackedPage,
    version: &Version,
    options_hash: i64,
) -> rusqlite::Result<()> {
    let page = &packed.page;
    let statement = "INSERT INTO _pages (id, words, main_words, noindex, forwards, body_hash, text_hash, shape,
                         title, description, lang, canonical, etag, modified,
                         indexable, is_script_shell, has_h1, main_text, fingerprint, login, forwards_late, h1)
                     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    connection.prepare_cached(statement)?.execute(params![
        id,
        packed.words.total,
        packed.words.in_main_text,
        page.noindex,
        page.forwards,
        version.body_hash,
        packed.text_hash.cast_signed(),
        options_hash,
        page.title,
        page.description,
        page.lang,
        page.canonical,
        version.validators.etag,
        version.validators.modified,
        page.indexable,
        page.is_script_shell,
        page.h1.is_some(),
        page.main_text
            .iter()
            .map(|it| format!("{}-{}", it.start, it.end))
            .collect::<Vec<_>>()
            .join(" "),
        version.fingerprint,
        packed.login as u8,
        page.forwards_late,
        page.h1,
    ])?;
    connection.prepare_cached("INSERT INTO _anchors VALUES (?, ?, ?)")?.execute((
        id,
        &packed.anchors,
        page.viewer,
    ))?;
    for message in &page.script_errors {
        connection
            .prepare_cached("INSERT INTO _script_errors VALUES (?, ?)")?
            .execute((id, message))?;
    }
    for (position, Mention { kind, place, text, href, is_in_main_text }) in
        (0_u32..).zip(&page.noted_links)
    {
        let (line, col) = line_and_col(*place);
        connection
            .prepare_cached("INSERT INTO _noted_links VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute((id, href, position, line, col, text, is_in_main_text, *kind as u8))?;
    }
    for (position, Flaw { kind, value, place }) in (0_u32..).zip(&page.flaws) {
        let (line, col) = line_and_col(*place);
        connection.prepare_cached("INSERT INTO _flaws VALUES (?, ?, ?, ?, ?, ?)")?.execute((
            id,
            kind.as_str(),
            value,
            position,
            line,
            col,
        ))?;
    }
    Ok(())
}

/// Stores a page's text, headings, metadata and fields.
pub(super) fn insert_text(connection: &Connection, id: UrlId, page: &Page) -> rusqlite::Result<()> {
    connection.prepare_cached("INSERT INTO _texts VALUES (?, ?)")?.execute((id, &page.text))?;
    for (statement, pairs) in [
        ("INSERT INTO _fields VALUES (?, ?, ?, ?)", &page.fields),
        ("INSERT INTO _meta VALUES (?, ?, ?, ?)", &page.meta),
    ] {
        let mut statement = connection.prepare_cached(statement)?;
        for (position, (name, value)) in (0_u32..).zip(pairs) {
            statement.execute((id, position, name, value))?;
        }
    }
    let mut statement =
        connection.prepare_cached("INSERT INTO _sections VALUES (?, ?, ?, ?, ?, ?)")?;
    for (position, it) in (1_u32..).zip(&page.sections) {
        statement.execute((id, position, it.level, it.start as i64, &it.anchor, &it.heading))?;
    }
    let mut statement =
        connection.prepare_cached("INSERT INTO _definitions VALUES (?, ?, ?, ?, ?)")?;
    for (position, it) in (1_u32..).zip(&page.definitions) {
        statement.execute((id, position, it.start as i64, &it.anchor, &it.heading))?;
    }
    Ok(())
}

pub(super) fn set_validators(
    connection: &Connection,
    id: UrlId,
    new: &Validators,
) -> rusqlite::Result<()> {
    let statement = "UPDATE _pages SET etag = ?2, modified = ?3
                     WHERE id = ?1 AND (etag IS NOT ?2 OR modified IS NOT ?3)";
    connection.prepare_cached(statement)?.execute((id, &new.etag, &new.modified)).map(drop)
}

/// Deletes everything of a page but its keywords.
pub(super) fn delete(connection: &Connection, id: UrlId) -> rusqlite::Result<()> {
    for statement in [
        "DELETE FROM _pages WHERE id = ?",
        "DELETE FROM _texts WHERE page = ?",
        "DELETE FROM _anchors WHERE page = ?",
        "DELETE FROM _fields WHERE page = ?",
        "DELETE FROM _meta WHERE page = ?",
        "DELETE FROM _sections WHERE page = ?",
        "DELETE FROM _definitions WHERE page = ?",
        "DELETE FROM _noted_links WHERE page = ?",
        "DELETE FROM _flaws WHERE page = ?",
        "DELETE FROM _script_errors WHERE page = ?",
        "DELETE FROM _links WHERE page = ?",
        "DELETE FROM _documents WHERE page = ?",
    ] {
        connection.prepare_cached(statement)?.execute([id])?;
    }
    Ok(())
}
