//! One file or folder for each kind of page that `serve` shows.

pub(super) mod file;
pub(super) mod findings;
mod form;
pub(super) mod overview;
pub(super) mod page;
pub(super) mod read;
pub(super) mod reports;
pub(super) mod search;
pub(super) mod sql;
