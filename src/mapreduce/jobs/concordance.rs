//! `concordance`: emit each sentence under the wanted words that it holds, and list them.

use compact_str::CompactString;
use hashbrown::HashSet;

use super::{Listed, Takes};
use crate::Error;
use crate::mapreduce::{Emitter, Job, Task, Timings};
use crate::page::words;
use crate::table::RowSink;
use crate::textfile::{Chunk, SourceId, Unit, sentences};

pub(super) const JOB: Listed = Listed {
    name: "concordance",
    about: "The sentences that hold each of --words",
    takes: Takes::Words,
    run,
};

struct Concordance {
    wanted: HashSet<String>,
}

impl Job for Concordance {
    type Input = Chunk;
    type Key = (CompactString, SourceId);
    type Value = String;
    type Output = Vec<String>;

    fn map(&self, chunk: Chunk, out: &mut Emitter<'_, Self>) {
        let mut found = HashSet::new();
        for sentence in sentences::split(&chunk.text) {
            words::for_each(sentence, |word, _| {
                if let Some(word) = self.wanted.get(word) {
                    found.insert(word);
                }
            });
            for word in found.drain() {
                let collapsed = sentence.split_whitespace().collect::<Vec<_>>().join(" ");
                out.emit((word.into(), chunk.source), collapsed);
            }
        }
    }

    fn reduce(&self, _: &Self::Key, sentences: Vec<String>) -> Vec<String> {
        sentences
    }
}

fn run(task: &mut Task<'_>, rows: &mut dyn RowSink) -> Result<Timings, Error> {
    if task.words.is_empty() {
        return Err(Error::option("concordance", "it needs words to find; add --words A,B"));
    }
    let job = Concordance { wanted: task.words.iter().cloned().collect() };
    let finished = task.run(&job, Unit::Sentence)?;
    rows.start(&["Word", "Source", "Sentence"])?;
    let all = finished.results.iter().flat_map(|(key, list)| list.iter().map(move |it| (key, it)));
    for ((word, source), sentence) in all {
        if rows.row(&[word, finished.source(*source), sentence].map(Into::into))?.is_break() {
            break;
        }
    }
    Ok(finished.timings)
}
