//! Crawl a site into one SQLite file, and ask questions about it.
//!
//! - [`crawl`] stores a folder, a URL or a WARC archive, and resumes or refreshes it later.
//! - [`Database`] opens the file for SQL, [`Report`]s and search.
//! - [`audit`] checks a site, [`diff`] compares two crawls, and [`export`] writes files for other programs.
//! - [`moves`] says what has become of an older version's addresses, and [`fix`] puts links right.
//! - [`table`] holds rows in memory, and [`join`] joins them with hand-written algorithms.
//! - [`mapreduce`] runs a job sequentially or on all cores.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("web.db");
//! crawlite::crawl(&path, &["sample_site"], &crawlite::CrawlOptions::default())?;
//! let results = crawlite::Database::open(&path)?.search("Paris", crawlite::Rank::Links)?;
//! assert_eq!(results.hits[0].url, "four.html");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod audit;
mod change;
mod cli;
mod cloud;
mod counts;
mod crawl;
pub mod diff;
mod error;
pub mod export;
pub mod fix;
pub mod join;
pub mod mapreduce;
mod mcp;
pub mod moves;
mod options;
mod page;
mod parallel;
mod query;
mod reading;
mod resource;
mod search;
mod settings;
mod site;
mod sort;
mod store;
mod suggest;
pub mod table;
mod temporary;
mod textfile;
mod unpack;
mod untrusted;
mod web;
mod whole_file;

#[doc(inline)]
pub use audit::{crawl, crawl_with};
#[doc(hidden)]
pub use cli::main;
pub use crawl::{Observer, Progress, Summary};
pub use error::Error;
pub use options::CrawlOptions;
pub use page::DocumentKind;
pub use search::{Hit, Mended, Rank, Results};
// Hidden: it lets the tests ask every report in one start of Spark, and is no part of the API.
#[doc(hidden)]
pub use query::spark::Spark;
pub use query::{Database, Report};
pub use store::{Ending, Totals};

/// Runs the code in the manual's page on the library.
#[cfg(doctest)]
#[doc = include_str!("../docs/reference/library.md")]
struct Manual;
