//! Crawl a site into one SQLite file and ask questions about it.

mod cli;
pub mod join;
pub mod table;

#[doc(hidden)]
pub use cli::main;
