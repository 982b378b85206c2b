//! `inverted-index`: emit each word's source, and list each source once.

use compact_str::CompactString;

use super::{Listed, Takes, distinct, write_sources};
use crate::mapreduce::{Emitter, Job};
use crate::page::words;
use crate::textfile::{Chunk, SourceId, Unit};

pub(super) const JOB: Listed = Listed {
    name: "inverted-index",
    about: "Which files or pages each word is in",
    takes: Takes::Nothing,
    run: |task, rows| write_sources(&task.run(&InvertedIndex, Unit::Word)?, "Word", rows),
};

struct InvertedIndex;

impl Job for InvertedIndex {
    type Input = Chunk;
    type Key = CompactString;
    type Value = SourceId;
    type Output = Vec<SourceId>;

    fn map(&self, chunk: Chunk, out: &mut Emitter<'_, Self>) {
        words::for_each(&chunk.text, |word, _| out.emit_ref(word, chunk.source));
    }

    fn combine(&self, last: &mut SourceId, next: &SourceId) -> bool {
        last == next
    }

    fn reduce(&self, _word: &CompactString, sources: Vec<SourceId>) -> Vec<SourceId> {
        distinct(sources)
    }
}
