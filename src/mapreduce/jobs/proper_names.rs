//! `proper-names`: an inverted index of the words that begin with a capital, as they are written.

use std::ops::Range;

use compact_str::CompactString;
use icu_normalizer::ComposingNormalizerBorrowed;

use super::{Listed, Takes, distinct, write_sources};
use crate::mapreduce::{Emitter, Job};
use crate::page::words::{self, SOFT_HYPHEN};
use crate::textfile::{Chunk, NAME_JOINERS, SourceId, Unit};

pub(super) const JOB: Listed = Listed {
    name: "proper-names",
    about: "Which files or pages each capitalised word is in",
    takes: Takes::Nothing,
    run: |task, rows| write_sources(&task.run(&ProperNames, Unit::Name)?, "Name", rows),
};

const APOSTROPHES: [char; 2] = ['\'', '’'];
/// What follows an apostrophe and is no part of a name: `Sam's`, `Sam'll`.
const ENDINGS: [&str; 6] = ["s", "d", "ll", "m", "re", "ve"];
/// What begins a name without a capital: `d'Artagnan`, `al-Rashid`.
const PARTICLES: [&str; 3] = ["d", "al", "el"];

struct ProperNames;

impl Job for ProperNames {
    type Input = Chunk;
    type Key = CompactString;
    type Value = SourceId;
    type Output = Vec<SourceId>;

    fn map(&self, chunk: Chunk, out: &mut Emitter<'_, Self>) {
        for_each_name(&chunk.text, |name| match name.is_ascii() {
            true => out.emit_ref(name, chunk.source),
            false => out.emit(as_seen(name), chunk.source),
        });
    }

    fn combine(&self, last: &mut SourceId, next: &SourceId) -> bool {
        last == next
    }

    fn reduce(&self, _name: &CompactString, sources: Vec<SourceId>) -> Vec<SourceId> {
        distinct(sources)
    }
}

/// Calls `found` with each capitalised word, and the words that an apostrophe or a hyphen joins to
/// it: `O'Brien`, `Stratford-upon-Avon`.
fn for_each_name(text: &str, mut found: impl FnMut(&str)) {
    let mut name: Option<Range<usize>> = None;
    let mut previous = 0..0;
    words::for_each(text, |word, span| {
        let between = text.get(previous.end..span.start).unwrap_or_default();
        let is_joined = between.strip_prefix(NAME_JOINERS) == Some("");
        let is_ending = between.starts_with(APOSTROPHES) && ENDINGS.contains(&word);
        if let Some(name) = name.as_mut().filter(|_| is_joined && !is_ending) {
            name.end = span.end;
        } else {
            if let Some(ended) = name.take() {
                found(&text[ended]);
            }
            if text[span.clone()].starts_with(char::is_uppercase) && !(is_joined && is_ending) {
                let has_particle = is_joined && PARTICLES.contains(&&text[previous.clone()]);
                name = Some(if has_particle { previous.start } else { span.start }..span.end);
            }
        }
        previous = span;
    });
    if let Some(last) = name {
        found(&text[last]);
    }
}

/// One spelling for names that look alike: plain apostrophes and hyphens, no soft hyphens, and
/// accents composed.
fn as_seen(name: &str) -> CompactString {
    let plain = |c| match c {
        _ if APOSTROPHES.contains(&c) => '\'',
        _ if NAME_JOINERS.contains(&c) => '-',
        _ => c,
    };
    let letters = name.chars().filter(|&c| c != SOFT_HYPHEN).map(plain);
    ComposingNormalizerBorrowed::new_nfc().normalize_iter(letters).collect()
}
