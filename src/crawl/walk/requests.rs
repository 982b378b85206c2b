//! Keeps requests until their host's turn has come, and hands them to the pipeline.

use std::time::Duration;

use hashbrown::HashMap;

use super::host_queue::HostQueue;
use crate::crawl::pipeline::{Job, Outcome, Pipeline};
use crate::crawl::source::Reply;
use crate::resource::Purpose;
use crate::store::UrlId;

/// The requests that have not been answered yet.
pub(super) struct Requests {
    pipeline: Pipeline,
    /// The replies that finding the start pages took. Each saves one request.
    at_hand: HashMap<UrlId, Reply>,
    queue: HostQueue<(UrlId, Purpose)>,
    /// Requests for pages whose turn has not come.
    waiting_pages: usize,
}

impl Requests {
    pub(super) fn new(
        pipeline: Pipeline,
        at_hand: HashMap<UrlId, Reply>,
        concurrency: u16,
    ) -> Self {
        Self { pipeline, at_hand, queue: HostQueue::new(concurrency), waiting_pages: 0 }
    }

    pub(super) fn has_reply_at_hand(&self, id: UrlId) -> bool {
        self.at_hand.contains_key(&id)
    }

    pub(super) fn has_waiting_pages(&self) -> bool {
        self.waiting_pages > 0
    }

    pub(super) fn enqueue(&mut self, id: UrlId, url: &str, purpose: Purpose) {
        self.waiting_pages += usize::from(purpose == Purpose::Page);
        self.queue.push(url, (id, purpose));
    }

    /// A request whose turn has come. The caller is to [`Self::send`] or [`Self::cancel`] it.
    pub(super) fn next_due(&mut self) -> Option<(UrlId, Purpose)> {
        let (id, purpose) = self.queue.start_next()?;
        self.waiting_pages -= usize::from(purpose == Purpose::Page);
        Some((id, purpose))
    }

    pub(super) fn send(&mut self, mut job: Job) {
        if job.purpose == Purpose::Page {
            job.reply = self.at_hand.remove(&job.id);
        }
        self.pipeline.submit(job);
    }

    pub(super) fn cancel(&mut self, url: &str) {
        self.queue.finish(url);
    }

    /// The next outcome, if one comes within `patience`.
    pub(super) fn receive(&mut self, patience: Duration) -> Option<Outcome> {
        self.pipeline.next(patience).inspect(|outcome| self.queue.finish(&outcome.url))
    }
}
