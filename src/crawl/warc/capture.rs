//! What is kept of a capture, which is an archived response, until the crawl asks for its address.

use super::spool::SpoolEntry;
use crate::crawl::http::coding::BodyError;

/// A response whose HTTP head and payload have been written to the spool.
#[derive(Clone, Copy)]
pub(super) struct Capture {
    pub(super) kind: PayloadKind,
    pub(super) quality: Quality,
    pub(super) head: SpoolEntry,
    /// This is `None` if the payload was not kept, as that of an image is not, and an error if it
    /// could not be decoded or was too large.
    pub(super) payload: Option<Result<SpoolEntry, BodyError>>,
}

impl Capture {
    pub(super) fn is_page(&self) -> bool {
        self.kind == PayloadKind::Page
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PayloadKind {
    Page,
    Stylesheet,
    Sitemap,
    /// A response of the kind that a page's scripts request, such as JSON.
    ScriptData,
    /// A revisit that has neither a `Content-Type` nor a known extension. Only the payload could
    /// tell its kind, and that is in its original.
    Unknown,
    Other,
}

impl PayloadKind {
    pub(super) fn is_page_or_stylesheet(self) -> bool {
        matches!(self, Self::Page | Self::Stylesheet)
    }
}

/// How well a capture represents its address, from worst to best. Among the captures of one
/// address the best quality wins, and the date decides only between equals.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quality {
    /// A temporary failure such as status 503, a redirect to the same address, or a `resource`
    /// record that is not a page, such as a screenshot stored under the page's address.
    LastResort,
    /// The payload is truncated or cannot be decoded.
    Partial,
    Complete,
}
