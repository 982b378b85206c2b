//! From sources to stored pages: what to request, in which order, and when to stop.

mod filter;
mod folder;
mod frontier;
mod http;
mod observer;
mod options;
mod pipeline;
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
pub use session::{Summary, crawl, crawl_with};

use crate::store::{Ending, Resource, Totals};

/// Why an address is no page, as the end of a sentence that begins with the address.
fn describe(resource: &Resource) -> String {
    match (&resource.failure, resource.status) {
        (Some(failure), _) => format!("was not read: {}", failure.cause),
        (None, Some(200..=299)) => {
            format!(
                "is {}, not an HTML page",
                resource.content_type.as_deref().unwrap_or("of no stated type")
            )
        }
        (None, status) => format!("answers with status {}", status.unwrap_or_default()),
    }
}
