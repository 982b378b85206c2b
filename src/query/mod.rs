//! Questions to a stored crawl: guarded SQL and reports.

mod catalogue;
mod crawls;
mod database;
mod functions;
mod history;
pub(crate) mod page_name;
mod page_of;
pub(crate) mod report;
pub(crate) mod root;
mod similar;
pub(crate) mod spark;
pub(crate) mod sql;

pub use catalogue::Report;
pub(crate) use crawls::{Crawl, Crawls};
pub use database::Database;
