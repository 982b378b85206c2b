//! `word-count`: emit 1 for each word, and add them up.

use std::cmp::Reverse;

use compact_str::CompactString;

use super::{Listed, Takes, write_counts};
use crate::Error;
use crate::cloud::Cloud;
use crate::mapreduce::{Corpus, Emitter, Job, Task, Timings};
use crate::page::words;
use crate::table::RowSink;
use crate::textfile::{Chunk, Unit};

pub(super) const JOB: Listed = Listed {
    name: "word-count",
    about: "How often each word occurs; --cloud draws the commonest",
    takes: Takes::Cloud,
    run,
};

struct WordCount;

impl Job for WordCount {
    type Input = Chunk;
    type Key = CompactString;
    type Value = i64;
    type Output = i64;

    fn map(&self, chunk: Chunk, out: &mut Emitter<'_, Self>) {
        words::for_each(&chunk.text, |word, _| out.emit_ref(word, 1));
    }

    fn combine(&self, total: &mut i64, count: &i64) -> bool {
        *total += count;
        true
    }

    fn reduce(&self, _word: &CompactString, counts: Vec<i64>) -> i64 {
        counts.iter().sum()
    }
}

fn run(task: &mut Task<'_>, rows: &mut dyn RowSink) -> Result<Timings, Error> {
    let mut finished = task.run(&WordCount, Unit::Word)?;
    if task.wants_cloud {
        task.cloud = Some(match &task.corpus {
            // A crawl also knows its languages, and which words are only in its menus.
            Corpus::Crawl(database) => database.read(Cloud::of_crawl)?,
            Corpus::Paths(..) => {
                finished.results.sort_by_key(|&(_, count)| Reverse(count));
                Cloud::of_counts(finished.results.iter().map(|(word, count)| (&**word, *count)))
            }
        });
    }
    write_counts(finished, ["Word", "Freq"], rows)
}
