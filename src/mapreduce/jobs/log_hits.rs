//! `log-hits`: emit 1 for the path of each request in an access log, and add them up.

use compact_str::CompactString;

use super::{Listed, Takes, write_counts};
use crate::mapreduce::input::Requests;
use crate::mapreduce::{Emitter, Job};
use crate::textfile::{Unit, Unreadable, access_log};

pub(super) const JOB: Listed = Listed {
    name: "log-hits",
    about: "How often an access log asks for each path",
    takes: Takes::Nothing,
    run: |task, rows| {
        let job = LogHits::default();
        let finished = task.run(&job, Unit::Line)?;
        task.account_for(&job.unreadable, &finished, access_log::LINE)?;
        write_counts(finished, ["Path", "Hits"], rows)
    },
};

#[derive(Default)]
struct LogHits {
    unreadable: Unreadable,
}

impl Job for LogHits {
    type Input = Requests;
    type Key = CompactString;
    type Value = i64;
    type Output = i64;

    fn map(&self, requests: Requests, out: &mut Emitter<'_, Self>) {
        requests.for_each(&self.unreadable, |path, hits| out.emit_ref(path, hits));
    }

    fn combine(&self, total: &mut i64, hits: &i64) -> bool {
        *total += hits;
        true
    }

    fn reduce(&self, _path: &CompactString, hits: Vec<i64>) -> i64 {
        hits.iter().sum()
    }
}
