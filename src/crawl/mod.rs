//! From sources to stored pages: what to request, in which order, and when to stop.

mod filter;
mod fingerprint;
mod folder;
mod http;
pub(crate) mod list;
mod observer;
mod options;
mod pipeline;
mod poppler;
mod probe;
mod render;
mod run;
mod scope;
mod session;
mod sitemap;
mod source;
mod sources;
mod walk;
mod warc;

pub(crate) use filter::patterns;
pub use observer::{Observer, Progress};
pub use options::CrawlOptions;
pub(crate) use scope::start_folder;
pub use session::{Summary, crawl, crawl_with};
