//! How much of its pages a crawl keeps.

/// A crawl that is stored keeps everything. One that `check` makes for itself keeps only what its
/// audits read, and is thrown away.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// Links, anchors and what the head says. No text, and no depths or ranks.
    Links,
    /// All but the word index.
    Text,
    #[default]
    Everything,
}
