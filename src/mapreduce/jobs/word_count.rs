//! `word-count`: emit 1 for each word, and add them up.

use compact_str::CompactString;

use super::{Listed, Takes, write_counts};
use crate::mapreduce::{Emitter, Job};
use crate::page::words;
use crate::textfile::{Chunk, Unit};

pub(super) const JOB: Listed = Listed {
    name: "word-count",
    about: "How often each word occurs",
    takes: Takes::Nothing,
    run: |task, rows| write_counts(task.run(&WordCount, Unit::Word)?, ["Word", "Freq"], rows),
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
