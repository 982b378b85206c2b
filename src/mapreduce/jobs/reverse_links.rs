//! `reverse-links`: emit each link backwards, and list the pages that each address is linked from.

use compact_str::CompactString;

use super::{Listed, Takes, distinct, json_list};
use crate::Error;
use crate::mapreduce::input::Links;
use crate::mapreduce::{Emitter, Job, Task, Timings};
use crate::table::RowSink;
use crate::textfile::{Unit, Unreadable};

pub(super) const JOB: Listed = Listed {
    name: "reverse-links",
    about: "Which pages link to each URL",
    takes: Takes::Nothing,
    run,
};

#[derive(Default)]
struct ReverseLinks {
    unreadable: Unreadable,
}

impl Job for ReverseLinks {
    type Input = Links;
    type Key = CompactString;
    type Value = CompactString;
    type Output = String;

    fn map(&self, links: Links, out: &mut Emitter<'_, Self>) {
        links.for_each(&self.unreadable, |from, to| out.emit_ref(to, from.into()));
    }

    fn combine(&self, last: &mut CompactString, next: &CompactString) -> bool {
        last == next
    }

    fn reduce(&self, _url: &CompactString, pages: Vec<CompactString>) -> String {
        json_list(distinct(pages).iter().map(CompactString::as_str))
    }
}

fn run(task: &mut Task<'_>, rows: &mut dyn RowSink) -> Result<Timings, Error> {
    let job = ReverseLinks::default();
    let finished = task.run(&job, Unit::Line)?;
    task.account_for(&job.unreadable, &finished, Links::LINE)?;
    rows.start(&["Url", "Incoming"])?;
    for (url, incoming) in &finished.results {
        if rows.row(&[url.as_str().into(), incoming.as_str().into()])?.is_break() {
            break;
        }
    }
    Ok(finished.timings)
}
