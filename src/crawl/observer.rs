//! How a crawl tells its caller what it is doing, without knowing of terminals.

use super::Summary;

/// How far a running crawl is.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Progress {
    /// Pages stored or confirmed so far.
    pub pages: u64,
    /// Addresses waiting for a response.
    pub queued: u64,
    /// Addresses found broken by this run.
    pub errors: u64,
}

/// Watches a crawl, and can stop it. Every method does nothing unless overridden.
pub trait Observer {
    /// The start pages are found. `scope` says what will be indexed, and on a second line where that
    /// is published, if the crawl has worked that out.
    fn started(&mut self, _scope: &str) {}

    /// Called many times a second.
    fn progress(&mut self, _progress: &Progress) {}

    /// Something that the user should know, though the crawl goes on.
    fn warning(&mut self, _message: &str) {}

    /// Fetching has ended, and the indexes and ranks are being built.
    fn finishing(&mut self) {}

    /// The crawl has ended, and the file is closed.
    fn finished(&mut self, _summary: &Summary) {}

    /// Asked many times a second. On `true` the crawl commits what it has read, and ends.
    fn should_stop(&mut self) -> bool {
        false
    }
}

impl Observer for () {}
