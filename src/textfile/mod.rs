//! Reads text files and access logs in pieces, for MapReduce jobs and for `import`.

pub(crate) mod access_log;
mod chunks;
pub(crate) mod sentences;
mod unreadable;

pub(crate) use chunks::{Chunk, Chunks, NAME_JOINERS, Unit};
pub(crate) use unreadable::Unreadable;

/// A file's or page's place among the sorted names, so that ids sort as names do.
pub(crate) type SourceId = u32;
