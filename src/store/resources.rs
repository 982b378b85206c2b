//! What became of each address: its status, or why it has none.

use rusqlite::{Connection, OptionalExtension, params};

use super::UrlId;
use super::pages::{StoredPage, Version};
use crate::resource::{Resource, Validators};

/// What the database knows of an address.
#[derive(Default)]
pub(crate) struct Stored {
    /// The crawl that got a final answer for it.
    pub(crate) settled_in: Option<i64>,
    pub(crate) was_read: bool,
    pub(crate) is_ok: bool,
    pub(crate) redirect: Option<UrlId>,
    pub(crate) page: Option<StoredPage>,
}

impl Stored {
    /// The stored page's version, if it was parsed with these options and not edited since.
    pub(crate) fn current(&self, shape: i64) -> Option<&Version> {
        self.page.as_ref().filter(|page| page.shape == Some(shape)).map(|page| &page.version)
    }

    /// The validators to send. There are none unless "not modified" would leave every row right.
    pub(crate) fn validators(&self, shape: i64) -> Validators {
        let version = self.current(shape).filter(|_| self.is_ok && self.was_read);
        version.map(|version| version.validators.clone()).unwrap_or_default()
    }
}

pub(super) fn get(connection: &Connection, id: UrlId) -> rusqlite::Result<Stored> {
    let query = "SELECT crawl, was_read, coalesce(status, 0) / 100 = 2 AND error IS NULL, redirect
                 FROM _resources WHERE id = ?";
    let row = connection.prepare_cached(query)?.query_row([id], |row| row.try_into()).optional()?;
    let (settled_in, was_read, is_ok, redirect) = row.unwrap_or_default();
    Ok(Stored { settled_in, was_read, is_ok, redirect, page: super::pages::get(connection, id)? })
}

pub(super) fn put(
    connection: &Connection,
    crawl: i64,
    id: UrlId,
    resource: &Resource,
    redirect: Option<UrlId>,
    was_read: bool,
) -> rusqlite::Result<()> {
    // A resumed crawl asks again after a failure, and for redirects, which may set its cookies.
    let is_final = resource.failure.is_none() && redirect.is_none() && !resource.fails_for_now();
    let statement =
        "REPLACE INTO _resources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, unixepoch(), ?, ?, ?)";
    let values = params![
        id,
        is_final.then_some(crawl),
        was_read,
        resource.status,
        resource.content_type,
        resource.bytes.and_then(|bytes| i64::try_from(bytes).ok()),
        resource.millis,
        redirect,
        resource.failure.as_ref().map(|failure| failure.kind.as_str()),
        resource.failure.as_ref().map(|failure| &failure.cause),
        resource.is_broken(),
        resource.near,
        resource.redirect_fragment,
    ];
    connection.prepare_cached(statement)?.execute(values).map(drop)
}

/// Records that the stored answer still holds.
pub(super) fn confirm(connection: &Connection, crawl: i64, id: UrlId) -> rusqlite::Result<()> {
    let statement = "UPDATE _resources SET crawl = ?, fetched_at = unixepoch() WHERE id = ?";
    connection.prepare_cached(statement)?.execute(params![crawl, id]).map(drop)
}
