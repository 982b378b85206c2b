//! Questions to a stored crawl: guarded SQL and reports.

mod catalogue;
mod database;
mod functions;
pub(crate) mod page_name;
mod page_of;
pub(crate) mod report;
pub(crate) mod root;
mod similar;
pub(crate) mod spark;
pub(crate) mod sql;

pub use catalogue::Report;
pub use database::Database;
