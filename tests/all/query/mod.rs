//! Asking a stored crawl: tables, reports, audits, search and SQL.

mod audits;
mod reports;
mod search;
mod sql;
mod textbook;
