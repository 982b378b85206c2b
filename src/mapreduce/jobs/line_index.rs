//! `line-index`: emit the line number of each word in each source, and list each line once.

use compact_str::CompactString;
use hashbrown::HashSet;

use super::{Listed, Takes, distinct, json_list};
use crate::Error;
use crate::mapreduce::{Emitter, Job, Task, Timings};
use crate::page::words;
use crate::table::RowSink;
use crate::textfile::{Chunk, SourceId, Unit};

pub(super) const JOB: Listed = Listed {
    name: "line-index",
    about: "Which lines each word is on; --words picks some",
    takes: Takes::Words,
    run,
};

struct LineIndex {
    /// Empty for all words.
    wanted: HashSet<String>,
}

impl Job for LineIndex {
    type Input = Chunk;
    type Key = (CompactString, SourceId);
    type Value = i64;
    type Output = Vec<i64>;

    fn map(&self, chunk: Chunk, out: &mut Emitter<'_, Self>) {
        for (number, line) in chunk.lines() {
            words::for_each(line, |word, _| {
                if self.wanted.is_empty() || self.wanted.contains(word) {
                    out.emit((word.into(), chunk.source), number);
                }
            });
        }
    }

    fn combine(&self, last: &mut i64, next: &i64) -> bool {
        last == next
    }

    fn reduce(&self, _: &Self::Key, lines: Vec<i64>) -> Vec<i64> {
        distinct(lines)
    }
}

fn run(task: &mut Task<'_>, rows: &mut dyn RowSink) -> Result<Timings, Error> {
    let job = LineIndex { wanted: task.words.iter().cloned().collect() };
    let finished = task.run(&job, Unit::Word)?;
    rows.start(&["Word", "Source", "Lines"])?;
    for ((word, source), lines) in &finished.results {
        let lines = json_list(lines.iter().copied());
        if rows.row(&[word, finished.source(*source), &lines].map(Into::into))?.is_break() {
            break;
        }
    }
    Ok(finished.timings)
}
