//! `proper-names`: an inverted index of the words that begin with a capital, as they are written.

use compact_str::CompactString;
use icu_normalizer::ComposingNormalizerBorrowed;

use super::{Listed, Takes, distinct, write_sources};
use crate::mapreduce::{Emitter, Job};
use crate::page::words::{self, SOFT_HYPHEN};
use crate::textfile::{Chunk, SourceId, Unit};

pub(super) const JOB: Listed = Listed {
    name: "proper-names",
    about: "Which files or pages each capitalised word is in",
    takes: Takes::Nothing,
    run: |task, rows| write_sources(&task.run(&ProperNames, Unit::Word)?, "Name", rows),
};

struct ProperNames;

impl Job for ProperNames {
    type Input = Chunk;
    type Key = CompactString;
    type Value = SourceId;
    type Output = Vec<SourceId>;

    fn map(&self, chunk: Chunk, out: &mut Emitter<'_, Self>) {
        words::for_each(&chunk.text, |_, span| match &chunk.text[span] {
            word if !word.starts_with(char::is_uppercase) => {}
            name if name.is_ascii() => out.emit_ref(name, chunk.source),
            name => out.emit(as_seen(name), chunk.source),
        });
    }

    fn combine(&self, last: &mut SourceId, next: &SourceId) -> bool {
        last == next
    }

    fn reduce(&self, _name: &CompactString, sources: Vec<SourceId>) -> Vec<SourceId> {
        distinct(sources)
    }
}

/// One spelling for names that look alike: no soft hyphens, and accents composed.
fn as_seen(name: &str) -> CompactString {
    let letters = name.chars().filter(|&c| c != SOFT_HYPHEN);
    ComposingNormalizerBorrowed::new_nfc().normalize_iter(letters).collect()
}
