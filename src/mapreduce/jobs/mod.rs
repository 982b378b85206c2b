//! The built-in jobs, one to a file, and the shapes of table that several of them share.

mod concordance;
mod grep;
mod inverted_index;
mod line_index;
mod link_count;
mod log_hits;
mod proper_names;
mod reverse_links;
mod word_count;

use std::cmp::Reverse;

use compact_str::CompactString;

use super::task::Finished;
use super::{Job, Task, Timings};
use crate::Error;
use crate::table::RowSink;
use crate::textfile::SourceId;

/// A job as the command line knows it.
pub(crate) struct Listed {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) takes: Takes,
    pub(crate) run: fn(&mut Task<'_>, &mut dyn RowSink) -> Result<Timings, Error>,
}

/// The flag that a job makes use of, besides those that all do.
#[derive(PartialEq)]
pub(crate) enum Takes {
    Nothing,
    Words,
    Pattern,
    Cloud,
}

pub(crate) const ALL: &[Listed] = &[
    word_count::JOB,
    inverted_index::JOB,
    proper_names::JOB,
    line_index::JOB,
    concordance::JOB,
    grep::JOB,
    reverse_links::JOB,
    link_count::JOB,
    log_hits::JOB,
];

/// The reducer of the jobs that list, whose values come sorted.
fn distinct<T: PartialEq>(mut values: Vec<T>) -> Vec<T> {
    values.dedup();
    values
}

fn json_list<T: Into<serde_json::Value>>(items: impl IntoIterator<Item = T>) -> String {
    serde_json::Value::from_iter(items).to_string()
}

/// Writes each key with its count, highest first.
fn write_counts<J: Job<Key = CompactString, Output = i64>>(
    mut finished: Finished<J>,
    columns: [&str; 2],
    rows: &mut dyn RowSink,
) -> Result<Timings, Error> {
    finished.results.sort_by_key(|&(_, count)| Reverse(count));
    rows.start(&columns)?;
    for (key, count) in &finished.results {
        if rows.row(&[key.as_str().into(), (*count).into()])?.is_break() {
            break;
        }
    }
    Ok(finished.timings)
}

/// Writes each key with the names of its sources.
fn write_sources<J: Job<Key = CompactString, Output = Vec<SourceId>>>(
    finished: &Finished<J>,
    key_column: &str,
    rows: &mut dyn RowSink,
) -> Result<Timings, Error> {
    rows.start(&[key_column, "Sources"])?;
    for (key, sources) in &finished.results {
        let names = json_list(sources.iter().map(|&id| finished.source(id)));
        if rows.row(&[key.as_str().into(), names.as_str().into()])?.is_break() {
            break;
        }
    }
    Ok(finished.timings)
}
