//! `grep`: emit each matching line under its place, and pass it through.

use regex::Regex;

use super::{Listed, Takes};
use crate::Error;
use crate::mapreduce::{Emitter, Job, Task, Timings};
use crate::table::RowSink;
use crate::textfile::{Chunk, SourceId, Unit};

pub(super) const JOB: Listed =
    Listed { name: "grep", about: "The lines that match --pattern", takes: Takes::Pattern, run };

struct Grep {
    pattern: Regex,
}

impl Job for Grep {
    type Input = Chunk;
    type Key = (SourceId, i64);
    type Value = String;
    type Output = String;

    fn map(&self, chunk: Chunk, out: &mut Emitter<'_, Self>) {
        for (number, line) in chunk.lines().filter(|(_, line)| self.pattern.is_match(line)) {
            out.emit((chunk.source, number), line.to_owned());
        }
    }

    fn reduce(&self, _: &Self::Key, line: Vec<String>) -> String {
        line.into_iter().collect()
    }
}

fn run(task: &mut Task<'_>, rows: &mut dyn RowSink) -> Result<Timings, Error> {
    let missing = || Error::option("grep", "it needs something to find; add --pattern RE");
    let job = Grep { pattern: task.pattern.clone().ok_or_else(missing)? };
    let finished = task.run(&job, Unit::Line)?;
    rows.start(&["Source", "Line", "Text"])?;
    for &((source, number), ref line) in &finished.results {
        let row = [finished.source(source).into(), number.into(), line.as_str().into()];
        if rows.row(&row)?.is_break() {
            break;
        }
    }
    Ok(finished.timings)
}
