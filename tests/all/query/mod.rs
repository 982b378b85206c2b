//! Asking a stored crawl: tables, reports, audits, search and SQL.

mod audits;
mod gaps;
mod reports;
mod search;
mod sql;
mod textbook;
