//! Asking a stored crawl: tables, reports, audits, search and SQL.

mod any_query;
mod audits;
mod gaps;
mod markdown_export;
mod read;
mod reports;
mod search;
mod site_audit;
mod sql;
mod textbook;
