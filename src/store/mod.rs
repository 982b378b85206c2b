//! The only code that writes the database: migrations, batches, and what follows from them.

pub(crate) mod addresses;
mod anchors;
mod column_origin;
mod derive;
mod file;
mod format;
mod graph;
mod history;
pub(crate) mod hits;
pub(crate) mod import;
mod incoming;
mod keywords;
mod landings;
mod lines;
mod link_texts;
mod pages;
mod resources;
pub(crate) mod search;
mod stylesheets;
mod totals;
mod urls;
pub(crate) mod user_tables;
mod writer;

pub(crate) use column_origin::ColumnOrigin;
pub(crate) use file::{Store, open_read_only};
pub(crate) use format::{PUBLIC_TABLES, taken_names, with_own_tables};
pub use history::Ending;
pub(crate) use history::{LastCrawl, last_crawl, part_name};
pub(crate) use lines::unpack;
pub(crate) use link_texts::link_texts;
pub(crate) use pages::{Edge, Version};
pub(crate) use resources::Stored;
pub use totals::Totals;
pub(crate) use urls::UrlId;
pub(crate) use writer::Writer;
