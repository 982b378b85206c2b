//! What became of each address: its status, or why it has none.

use std::time::Duration;

use hashbrown::HashSet;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, ToSql, params};

use super::UrlId;
use super::packing::{Effort, pack_lines};
use super::pages::{StoredPage, Version};
use crate::page::fragment::Viewer;
use crate::resource::{Failure, Fingerprint, Likeness, Lookalike, Purpose, Resource, Validators};

/// What the database knows of an address.
#[derive(Default)]
pub(crate) struct Stored {
    /// The crawl that got a final response for it.
    pub(crate) settled_in: Option<i64>,
    /// What the stored response was requested for, but only while its body is stored too. When a
    /// stored document gives no body, or is deleted, this becomes `Status`, so that it is read again.
    pub(crate) purpose: Purpose,
    pub(crate) is_ok: bool,
    /// How long ago it answered, if that was a success or a redirect that ends in one.
    pub(crate) good_response_age: Option<Duration>,
    pub(crate) redirect: Option<UrlId>,
    pub(crate) redirect_fragment: Option<String>,
    /// The page or the stylesheet there, whichever was asked about.
    pub(crate) document: Option<StoredPage>,
}

impl Stored {
    /// The stored document's version, if it was parsed with these options and not edited since.
    pub(crate) fn current(&self, options_hash: i64) -> Option<&Version> {
        let document = self.document.as_ref()?;
        (document.options_hash == Some(options_hash)).then_some(&document.version)
    }

    /// The validators to send. There are none unless "not modified" would leave every row right.
    pub(crate) fn validators(&self, purpose: Purpose, options_hash: i64) -> Validators {
        let version = self.current(options_hash).filter(|_| self.is_ok && self.purpose == purpose);
        version.map(|version| version.validators.clone()).unwrap_or_default()
    }
}

pub(super) fn get(
    connection: &Connection,
    id: UrlId,
    document: Option<StoredPage>,
) -> rusqlite::Result<Stored> {
    let query = "SELECT crawl, purpose, coalesce(status, 0) / 100 = 2 AND error IS NULL,
                        redirect, redirect_fragment,
                        (SELECT unixepoch() - r.fetched_at FROM _resources
                         WHERE id = coalesce((SELECT target FROM _landings WHERE link = r.id), r.id)
                           AND status / 100 = 2 AND error IS NULL
                           AND r.status < 400 AND r.error IS NULL)
                 FROM _resources AS r WHERE id = ?";
    let row = connection.prepare_cached(query)?.query_row([id], |row| row.try_into()).optional()?;
    let (settled_in, purpose, is_ok, redirect, redirect_fragment, age): (
        _,
        _,
        _,
        _,
        _,
        Option<i64>,
    ) = row.unwrap_or_default();
    // If the clock went back, the stored response counts as expired.
    let good_response_age = age.and_then(|age| age.try_into().ok()).map(Duration::from_secs);
    Ok(Stored {
        settled_in,
        purpose,
        is_ok,
        good_response_age,
        redirect,
        redirect_fragment,
        document,
    })
}

pub(super) fn put(
    connection: &Connection,
    crawl: i64,
    id: UrlId,
    resource: &Resource,
    redirect: Option<UrlId>,
    purpose: Purpose,
) -> rusqlite::Result<()> {
    // A resumed crawl asks again after a failure, and for redirects, which may set its cookies.
    let is_final = resource.failure.is_none() && redirect.is_none() && !resource.fails_for_now();
    let (other_case, needs_prefix, needs_clean_urls) = match &resource.lookalike {
        Some(Lookalike::OtherCase(file)) => (Some(file), None, None),
        Some(Lookalike::PublishedOtherwise { prefix, needs_clean_urls }) => {
            (None, Some(prefix), Some(needs_clean_urls))
        }
        None => (None, None, None),
    };
    let statement = "REPLACE INTO _resources
                     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, unixepoch(), ?, ?, ?, ?, ?, ?, NULL, NULL)";
    let values = params![
        id,
        is_final.then_some(crawl),
        purpose,
        resource.status,
        resource.content_type,
        resource.bytes.and_then(|bytes| i64::try_from(bytes).ok()),
        resource.millis,
        redirect,
        resource.redirect_fragment,
        resource.failure.as_ref().map(|failure| failure.kind.as_str()),
        resource.failure.as_ref().map(|failure| &failure.cause),
        resource.is_broken(),
        resource.fails_for_now(),
        resource.is_catch_all,
        other_case,
        needs_prefix,
        needs_clean_urls,
    ];
    connection.prepare_cached(statement)?.execute(values).map(drop)
}

/// Adds the anchors of a page that is not indexed to its response.
pub(super) fn put_anchors(
    connection: &Connection,
    id: UrlId,
    names: &str,
    viewer: Option<Viewer>,
) -> rusqlite::Result<()> {
    let statement = "UPDATE _resources SET anchors = ?, viewer = ? WHERE id = ?";
    connection
        .prepare_cached(statement)?
        .execute((pack_lines(names, Effort::Normal), viewer, id))
        .map(drop)
}

/// The addresses whose responses have anchors.
pub(super) fn with_anchors(connection: &Connection) -> rusqlite::Result<HashSet<UrlId>> {
    let mut statement = connection.prepare("SELECT id FROM _resources WHERE anchors NOT NULL")?;
    statement.query_map([], |row| row.get(0))?.collect()
}

/// Records that the stored response still holds.
pub(super) fn confirm(connection: &Connection, crawl: i64, id: UrlId) -> rusqlite::Result<()> {
    let statement = "UPDATE _resources SET crawl = ?, fetched_at = unixepoch() WHERE id = ?";
    connection.prepare_cached(statement)?.execute(params![crawl, id]).map(drop)
}

/// Notes why an address that answered with a document is not indexed.
pub(super) fn mark_unread(
    connection: &Connection,
    id: UrlId,
    failure: &Failure,
) -> rusqlite::Result<()> {
    let statement = "UPDATE _resources SET crawl = NULL, error_kind = ?2, error = ?3
                     WHERE id = ?1 AND status / 100 = 2
                       AND (?2 = 'trap' OR coalesce(content_type, 'html') LIKE '%html%')";
    let values = params![id, failure.kind.as_str(), failure.cause];
    connection.prepare_cached(statement)?.execute(values).map(drop)
}

/// Notes that the document of a response is deleted, so that a resumed crawl reads it again.
pub(super) fn forget_body(connection: &Connection, id: UrlId) -> rusqlite::Result<()> {
    let statement = "UPDATE _resources SET purpose = 'status' WHERE id = ?";
    connection.prepare_cached(statement)?.execute([id]).map(drop)
}

impl ToSql for Purpose {
    fn to_sql(&self, assign: Assign<'_>) -> rusqlite::Result<()> {
        let name = match self {
            Self::Status => "status",
            Self::Page => "page",
            Self::Stylesheet => "stylesheet",
            Self::Anchors => "anchors",
        };
        name.to_sql(assign)
    }
}

impl FromSql for Purpose {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(match value.as_str()? {
            "page" => Self::Page,
            "stylesheet" => Self::Stylesheet,
            "anchors" => Self::Anchors,
            _ => Self::Status,
        })
    }
}

/// A fingerprint is stored as four little-endian 64-bit numbers. The second is not used.
impl ToSql for Fingerprint {
    fn to_sql(&self, assign: Assign<'_>) -> rusqlite::Result<()> {
        let Likeness { relative_links, links_hash, text_hash } = self.likeness;
        let hashes = u64::from(links_hash) << 32 | u64::from(text_hash);
        let type_and_links = u64::from(self.type_hash) << 32 | u64::from(relative_links);
        let numbers = [self.headers_hash, 0, type_and_links, hashes];
        numbers.map(u64::to_le_bytes).as_flattened().to_sql(assign)
    }
}

impl FromSql for Fingerprint {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let (numbers, _) = value.as_blob_or_null()?.unwrap_or_default().as_chunks();
        let numbers = <[_; 4]>::try_from(numbers).unwrap_or_default();
        let [headers_hash, _, type_and_links, hashes] = numbers.map(u64::from_le_bytes);
        let likeness = Likeness {
            relative_links: type_and_links as u32,
            links_hash: (hashes >> 32) as u32,
            text_hash: hashes as u32,
        };
        Ok(Self { headers_hash, type_hash: (type_and_links >> 32) as u32, likeness })
    }
}
