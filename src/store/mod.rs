//! The only code that writes the database: migrations, batches, and what follows from them.

pub(crate) mod addresses;
mod anchors;
mod column_origin;
pub(crate) mod content;
mod contents;
mod derive;
mod earlier_findings;
mod file;
mod format;
mod graph;
mod history;
pub(crate) mod hits;
pub(crate) mod import;
mod incoming;
mod indexes;
mod journal;
mod keep;
mod keywords;
mod landings;
mod links;
mod list;
mod mentions;
mod older_formats;
mod packed_page;
mod packing;
mod pages;
mod probe;
mod references;
mod resources;
mod rules;
pub(crate) mod search;
pub(crate) mod sections;
mod sitemaps;
mod stylesheets;
mod totals;
mod urls;
pub(crate) mod user_tables;
mod valid_links;
mod writer;

pub(crate) use column_origin::ColumnOrigin;
pub(crate) use earlier_findings::{
    DifferenceWatch, Earlier, FindingLink, Snapshot, earlier_findings,
};
pub(crate) use file::{Store, open_read_only, prepare_for_reading};
pub(crate) use format::{PUBLIC_TABLES, own_name, taken_name_warnings};
pub use history::Ending;
pub(crate) use history::{
    LIST_SOURCE, LastCrawl, earlier_options, last_crawl, last_two_options, part_name,
};
pub(crate) use journal::is_left_in_wal_mode;
pub(crate) use keep::Keep;
pub(crate) use links::Edge;
pub(crate) use list::listed;
pub(crate) use mentions::{Mentions, Wanted};
pub(crate) use packed_page::{PackedPage, Packer};
pub(crate) use packing::unpack_lines;
pub(crate) use pages::{StoredRendering, Version};
pub(crate) use probe::Probe;
pub(crate) use resources::Stored;
pub use totals::Totals;
pub(crate) use urls::UrlId;
pub(crate) use writer::Writer;
