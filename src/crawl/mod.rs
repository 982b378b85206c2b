//! From sources to stored pages: what to request, in which order, and when to stop.

mod filter;
mod fingerprint;
mod folder;
mod http;
mod observer;
mod pipeline;
mod poppler;
mod probe;
mod published;
mod render;
mod run;
mod session;
mod sitemap;
mod source;
mod sources;
mod visitor;
mod walk;
mod warc;

use crate::CrawlOptions;

pub use observer::{Observer, Progress};
pub(crate) use pipeline::file_hash;
pub(crate) use probe::NO_SUCH_PAGE;
pub use session::Summary;
pub(crate) use session::{Mode, TakeSnapshot, crawl};
pub(crate) use sources::are_documents;
pub(crate) use visitor::{Look, Redirect, Visit, Visitor};
