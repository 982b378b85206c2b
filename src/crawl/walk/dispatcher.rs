//! Holds each request until its host has room for it, and then hands it to the pipeline.

use std::time::Duration;

use hashbrown::HashMap;

use super::host_queue::HostQueue;
use crate::crawl::pipeline::{Job, Outcome, Pipeline};
use crate::crawl::source::Reply;
use crate::resource::Purpose;
use crate::store::UrlId;

pub(super) struct Dispatcher {
    pipeline: Pipeline,
    /// The source got these responses while it looked for the start pages. Each saves a request.
    prefetched: HashMap<UrlId, Reply>,
    queue: HostQueue<(UrlId, Purpose)>,
    queued_pages: usize,
}

impl Dispatcher {
    pub(super) fn new(
        pipeline: Pipeline,
        prefetched: HashMap<UrlId, Reply>,
        concurrency: u16,
    ) -> Self {
        Self { pipeline, prefetched, queue: HostQueue::new(concurrency), queued_pages: 0 }
    }

    pub(super) fn is_prefetched(&self, id: UrlId) -> bool {
        self.prefetched.contains_key(&id)
    }

    pub(super) fn has_queued_pages(&self) -> bool {
        self.queued_pages > 0
    }

    pub(super) fn enqueue(&mut self, id: UrlId, url: &str, purpose: Purpose) {
        self.queued_pages += usize::from(purpose == Purpose::Page);
        self.queue.push(url, (id, purpose));
    }

    /// Takes a request that may start. The caller must [`Self::send`] or [`Self::cancel`] it.
    pub(super) fn next_ready(&mut self) -> Option<(UrlId, Purpose)> {
        let (id, purpose) = self.queue.start_next()?;
        self.queued_pages -= usize::from(purpose == Purpose::Page);
        Some((id, purpose))
    }

    pub(super) fn send(&mut self, mut job: Job) {
        if job.purpose == Purpose::Page {
            job.reply = self.prefetched.remove(&job.id);
        }
        self.pipeline.submit(job);
    }

    pub(super) fn cancel(&mut self, url: &str) {
        self.queue.finish(url);
    }

    pub(super) fn receive(&mut self, timeout: Duration) -> Option<Outcome> {
        self.pipeline.next(timeout).inspect(|outcome| self.queue.finish(&outcome.url))
    }
}
