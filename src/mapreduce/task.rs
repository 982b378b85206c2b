//! One run of a built-in job: feeds it files or the crawl, on the engine that was asked for.

use std::path::PathBuf;

use encoding_rs::Encoding;
use regex::Regex;

use super::input::{Files, Input};
use super::{Job, Timings, parallel, sequential};
use crate::cloud::Cloud;
use crate::counts::grouped;
use crate::textfile::{SourceId, Unit, Unreadable};
use crate::{Database, Error};

/// What a job reads.
pub(crate) enum Corpus {
    Paths(Vec<PathBuf>, &'static Encoding),
    Crawl(Database),
}

/// What the command line asks of a job.
pub(crate) struct Task<'a> {
    pub(crate) corpus: Corpus,
    /// 1 is the sequential engine, and 0 one thread for each core.
    pub(crate) threads: usize,
    /// `--words`, as the tables spell them.
    pub(crate) words: Vec<String>,
    pub(crate) pattern: Option<Regex>,
    pub(crate) wants_cloud: bool,
    /// Where `word-count` leaves the cloud, if one is wanted.
    pub(crate) cloud: Option<Cloud>,
    pub(crate) warn: &'a (dyn Fn(String) + Sync),
}

/// A finished job's results by key, and the names that its [`SourceId`]s stand for.
pub(super) struct Finished<J: Job> {
    pub(super) results: Vec<(J::Key, J::Output)>,
    pub(super) sources: Vec<String>,
    pub(super) timings: Timings,
}

/// A job that either engine can run on files and on the crawl.
pub(super) trait BuiltIn:
    Job<Input: Input, Key: Send, Value: Send, Output: Send> + Sync
{
}

impl<J: Job<Input: Input, Key: Send, Value: Send, Output: Send> + Sync> BuiltIn for J {}

impl Task<'_> {
    /// Runs `job`, never cutting a file inside a `unit`.
    pub(super) fn run<J: BuiltIn>(&mut self, job: &J, unit: Unit) -> Result<Finished<J>, Error> {
        let threads = self.threads;
        let execute = |inputs: &mut (dyn Iterator<Item = J::Input> + Send)| match threads {
            1 => Ok(sequential(job, inputs)),
            _ => parallel(job, inputs, threads).map_err(|error| {
                Error::option("--threads", format!("{error}; ask for fewer threads"))
            }),
        };
        let (outcome, sources) = match &mut self.corpus {
            Corpus::Paths(paths, encoding) => {
                let mut files = Files::list::<J::Input>(paths, unit, encoding, self.warn);
                let mut reading = None;
                let mut inputs = files.by_ref().map(|chunk| {
                    reading.take_if(|(source, _)| *source != chunk.source);
                    let (_, header) = reading.get_or_insert((chunk.source, Default::default()));
                    J::Input::from_file(chunk, header)
                });
                (execute(&mut inputs)?, files.into_names()?)
            }
            Corpus::Crawl(database) => {
                let names = list_sources::<J::Input>(database)?;
                let mut failure = None;
                let mut inputs = (0..).zip(&names).map_while(|(source, name)| {
                    // Borrowed mutably because only then may a connection cross threads.
                    let database: &mut Database = database;
                    let input = database.read(|it| J::Input::from_crawl(it, source, name));
                    input.map_err(|error| failure = Some(error)).ok()
                });
                let outcome = execute(&mut inputs)?;
                (failure.map_or(Ok(outcome), Err)?, names)
            }
        };
        Ok(Finished { results: outcome.results, sources, timings: outcome.timings })
    }

    /// Reports the lines that were not `what` the job reads. If no line was, that is an error.
    pub(super) fn account_for<J: Job>(
        &self,
        unreadable: &Unreadable,
        finished: &Finished<J>,
        what: &str,
    ) -> Result<(), Error> {
        let Some((count, (source, number, text))) = unreadable.first() else { return Ok(()) };
        let name = finished.source(source);
        if finished.results.is_empty() {
            return Err(Error::file(name.as_ref(), format!("line {number} is not {what}: {text}")));
        }
        let (count, plural) = (grouped(count), if count == 1 { "" } else { "s" });
        (self.warn)(format!(
            "skipped {count} line{plural}; line {number} of {name} is not {what}: {text}"
        ));
        Ok(())
    }
}

/// Lists the sources in a transaction that stays open, so a running crawl cannot change them.
fn list_sources<I: Input>(database: &Database) -> Result<Vec<String>, Error> {
    let connection = database.connection();
    let list = || -> rusqlite::Result<Vec<String>> {
        connection.execute_batch("BEGIN")?;
        connection.prepare(I::SOURCES)?.query_map([], |row| row.get(0))?.collect()
    };
    let names = list().map_err(|error| Error::sqlite(database.path(), error))?;
    if names.is_empty() { Err(Error::file(database.path(), I::NO_SOURCES)) } else { Ok(names) }
}

impl<J: Job> Finished<J> {
    pub(super) fn source(&self, id: SourceId) -> &str {
        &self.sources[id as usize]
    }
}
