//! How much of its pages a crawl keeps.

/// A crawl that is stored keeps everything. One that `check` makes for itself keeps only what its
/// audits read, and is thrown away.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// Anchors, and the links that may be broken, redirected or suspect. No text, headings,
    /// metadata, depths or ranks.
    Faults,
    /// All but the word index.
    Text,
    #[default]
    Everything,
}
