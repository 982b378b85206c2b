//! What became of each address: its status, or why it has none.

use rusqlite::{Connection, OptionalExtension, params};

use super::UrlId;
use super::pages::{StoredPage, Version};

/// Why an address has no usable answer. `as_str` is `Resources.ErrorKind`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    Dns,
    Connect,
    Tls,
    Timeout,
    Network,
    Unreadable,
    BadRedirect,
    RedirectLoop,
    Robots,
    /// robots.txt failed, which forbids everything until it is back.
    RobotsDown,
    RateLimited,
    Private,
    Excluded,
    Depth,
    MaxPages,
    Variants,
    Trap,
    Redirects,
    TooLarge,
    TooComplex,
    Encoding,
}

impl ErrorKind {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Dns => "dns",
            Self::Connect => "connect",
            Self::Tls => "tls",
            Self::Timeout => "timeout",
            Self::Network => "network",
            Self::Unreadable => "unreadable",
            Self::BadRedirect => "bad-redirect",
            Self::RedirectLoop => "redirect-loop",
            Self::Robots | Self::RobotsDown => "robots",
            Self::RateLimited => "rate-limited",
            Self::Private => "private",
            Self::Excluded => "excluded",
            Self::Depth => "depth",
            Self::MaxPages => "max-pages",
            Self::Variants => "variants",
            Self::Trap => "trap",
            Self::Redirects => "redirects",
            Self::TooLarge => "too-large",
            Self::TooComplex => "too-complex",
            Self::Encoding => "encoding",
        }
    }

    /// Whether the address was tried and did not answer.
    pub(crate) fn is_network(self) -> bool {
        use ErrorKind::*;
        matches!(self, Dns | Connect | Tls | Timeout | Network | Unreadable)
    }

    /// Whether a visitor would meet the fault too, as opposed to a refusal of ours.
    pub(crate) fn is_broken(self) -> bool {
        self.is_network() || matches!(self, Self::BadRedirect | Self::RedirectLoop)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub(crate) kind: ErrorKind,
    pub(crate) cause: String,
}

impl Failure {
    pub(crate) fn new(kind: ErrorKind, cause: impl ToString) -> Self {
        Self { kind, cause: cause.to_string() }
    }
}

/// What a server gave to recognise a version of a page by.
#[derive(Debug, Clone, Default)]
pub(crate) struct Validators {
    pub(crate) etag: Option<String>,
    pub(crate) modified: Option<String>,
}

/// The answer for one address.
#[derive(Debug, Clone, Default)]
pub(crate) struct Resource {
    pub(crate) status: Option<u16>,
    pub(crate) content_type: Option<String>,
    pub(crate) bytes: Option<u64>,
    pub(crate) millis: Option<u32>,
    pub(crate) redirect: Option<String>,
    pub(crate) failure: Option<Failure>,
    /// On another host, whose refusal of robots says nothing about the link.
    pub(crate) is_external: bool,
    /// A file whose name differs from a missing one only in letter case.
    pub(crate) near: Option<String>,
}

impl Resource {
    pub(crate) fn failed(failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }

    pub(crate) fn is_broken(&self) -> bool {
        match (&self.failure, self.status) {
            (Some(failure), _) => failure.kind.is_broken(),
            (None, Some(401 | 403 | 429 | 999)) => !self.is_external,
            (None, status) => status >= Some(400),
        }
    }

    /// Whether the address may well work again, so that what is stored of it is worth keeping.
    pub(crate) fn fails_for_now(&self) -> bool {
        match &self.failure {
            Some(Failure { kind: ErrorKind::RobotsDown | ErrorKind::RateLimited, .. }) => true,
            Some(failure) => failure.kind.is_network(),
            None => matches!(self.status, Some(408 | 429 | 500..=599)),
        }
    }
}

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
        "REPLACE INTO _resources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, unixepoch(), ?, ?)";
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
    ];
    connection.prepare_cached(statement)?.execute(values).map(drop)
}

/// Records that the stored answer still holds.
pub(super) fn confirm(connection: &Connection, crawl: i64, id: UrlId) -> rusqlite::Result<()> {
    let statement = "UPDATE _resources SET crawl = ?, fetched_at = unixepoch() WHERE id = ?";
    connection.prepare_cached(statement)?.execute(params![crawl, id]).map(drop)
}
