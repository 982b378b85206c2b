//! A site owner's audit and migration: the on-page audits, lists, diffs and files to hand on.

mod diff;
mod exports;
mod finding_changes;
mod list;
mod pages;
mod search_engines;
mod texts;
mod triage;
