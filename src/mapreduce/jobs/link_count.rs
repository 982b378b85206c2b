//! `link-count`: emit 1 for each link's target, and add them up.

use compact_str::CompactString;

use super::{Listed, Takes, write_counts};
use crate::mapreduce::input::Links;
use crate::mapreduce::{Emitter, Job};
use crate::textfile::{Unit, Unreadable};

pub(super) const JOB: Listed = Listed {
    name: "link-count",
    about: "How many links lead to each URL",
    takes: Takes::Nothing,
    run: |task, rows| {
        let job = LinkCount::default();
        let finished = task.run(&job, Unit::Line)?;
        task.account_for(&job.unreadable, &finished, Links::LINE)?;
        write_counts(finished, ["Url", "Rank"], rows)
    },
};

#[derive(Default)]
struct LinkCount {
    unreadable: Unreadable,
}

impl Job for LinkCount {
    type Input = Links;
    type Key = CompactString;
    type Value = i64;
    type Output = i64;

    fn map(&self, links: Links, out: &mut Emitter<'_, Self>) {
        links.for_each(&self.unreadable, |_from, to| out.emit_ref(to, 1));
    }

    fn combine(&self, total: &mut i64, count: &i64) -> bool {
        *total += count;
        true
    }

    fn reduce(&self, _url: &CompactString, counts: Vec<i64>) -> i64 {
        counts.iter().sum()
    }
}
