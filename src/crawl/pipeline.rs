//! Carries a request through its stages: fetched on tokio, parsed on a pool, handed to the writer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::source::{Body, Reply, Source, Want};
use crate::page::{self, Document, Headers, Link, Page, Selectors};
use crate::resource::{ErrorKind, Failure, Resource};
use crate::store::{UrlId, Version};

/// The bytes of HTML that may be between fetch and write. A larger page travels alone.
const BYTES_IN_FLIGHT: usize = 12 << 20;

pub(super) struct Job {
    pub(super) id: UrlId,
    pub(super) name: String,
    pub(super) want: Want,
    /// The hash of the stored page, if equal bytes would give equal rows.
    pub(super) known_hash: Option<i64>,
    /// The answer, if it is already at hand.
    pub(super) reply: Option<Reply>,
}

/// What an address was asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Status,
    Stylesheet,
    Page,
}

pub(super) enum Content {
    None,
    Unchanged(Version),
    Page(Box<Page>, Version),
    Stylesheet(Vec<Link>, Version),
}

pub(super) struct Outcome {
    pub(super) id: UrlId,
    pub(super) purpose: Purpose,
    pub(super) resource: Resource,
    pub(super) sets_cookie: bool,
    pub(super) content: Content,
    /// Its share of [`BYTES_IN_FLIGHT`], which is what bounds the channel.
    _room: Option<OwnedSemaphorePermit>,
}

pub(super) struct Pipeline {
    stages: Arc<Stages>,
    runtime: Handle,
    outcomes: Receiver<Outcome>,
}

struct Stages {
    source: Arc<dyn Source>,
    selectors: Selectors,
    room: Arc<Semaphore>,
    outcomes: Sender<Outcome>,
}

impl Pipeline {
    pub(super) fn new(runtime: Handle, source: Arc<dyn Source>, selectors: Selectors) -> Self {
        let (sender, outcomes) = channel();
        let room = Arc::new(Semaphore::new(BYTES_IN_FLIGHT));
        Self {
            stages: Arc::new(Stages { source, selectors, room, outcomes: sender }),
            runtime,
            outcomes,
        }
    }

    /// Every job gives exactly one outcome.
    pub(super) fn submit(&self, job: Job) {
        self.runtime.spawn(self.stages.clone().carry(job));
    }

    pub(super) fn next(&self, patience: Duration) -> Option<Outcome> {
        self.outcomes.recv_timeout(patience).ok()
    }
}

impl Stages {
    async fn carry(self: Arc<Self>, job: Job) {
        let Job { id, name, want, known_hash, reply } = job;
        let purpose = match want {
            Want::Page(_) => Purpose::Page,
            Want::Stylesheet(_) => Purpose::Stylesheet,
            Want::Status | Want::File(_) => Purpose::Status,
        };
        let Reply { resource, body, sets_cookie, slot } = match reply {
            Some(reply) => reply,
            None => self.fetch(name.clone(), want).await,
        };
        let mut outcome =
            Outcome { id, purpose, resource, sets_cookie, content: Content::None, _room: None };
        // A closed channel means that the run has ended, and nobody needs the outcome.
        let Some(body) = body.filter(|_| purpose != Purpose::Status) else {
            return drop(self.outcomes.send(outcome));
        };

        let share = body.bytes.len().min(BYTES_IN_FLIGHT) as u32;
        outcome._room = self.room.clone().acquire_many_owned(share).await.ok();
        drop(slot);
        rayon::spawn_fifo(move || {
            match self.read(&name, purpose, body, known_hash) {
                Ok(content) => outcome.content = content,
                Err(cause) => {
                    outcome.resource.failure = Some(Failure::new(ErrorKind::TooComplex, cause))
                }
            }
            drop(self.outcomes.send(outcome));
        });
    }

    /// In a task of its own, so that a library's panic on one address is that address's failure.
    async fn fetch(&self, name: String, want: Want) -> Reply {
        let source = self.source.clone();
        let fetched = tokio::spawn(async move { source.fetch(&name, want).await }).await;
        fetched.unwrap_or_else(|_| {
            Failure::new(ErrorKind::Network, "the answer could not be read").into()
        })
    }

    fn read(
        &self,
        name: &str,
        purpose: Purpose,
        body: Body,
        known_hash: Option<i64>,
    ) -> Result<Content, String> {
        let headers = Headers::read(&body.headers, &self.selectors);
        let seed = xxh3_64(body.content_type.as_bytes()) ^ headers.digest();
        let body_hash = xxh3_64_with_seed(&body.bytes, seed) as i64;
        let version = Version { body_hash, validators: body.validators };
        if known_hash == Some(body_hash) {
            return Ok(Content::Unchanged(version));
        }
        let url = self.source.url(name).ok_or("its address cannot be a base for links")?;
        let document = Document {
            bytes: &body.bytes,
            url: &url,
            content_type: &body.content_type,
            headers: &headers,
        };
        let name = |url| self.source.name(url);
        let parse = || {
            if purpose == Purpose::Stylesheet {
                return Ok(Content::Stylesheet(page::parse_stylesheet(&document, &name)?, version));
            }
            let mut page = page::parse(&document, &self.selectors, &name)?;
            page.count_words()?;
            Ok(Content::Page(Box::new(page), version))
        };
        let parsed = catch_unwind(AssertUnwindSafe(parse)).or(Err("the parser failed on it"))?;
        parsed.map_err(|limit: page::TooComplex| limit.to_string())
    }
}
