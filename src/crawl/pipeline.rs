//! Carries a request through its stages: fetched on tokio, parsed on a pool, handed to the writer.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use xxhash_rust::xxh3::{Xxh3Builder, xxh3_64, xxh3_64_with_seed};

use super::http::response;
use super::source::{Body, Outage, Reply, Source, Want};
use super::{CrawlOptions, fingerprint, poppler};
use crate::page::fragment::Viewer;
use crate::page::{self, Format, Headers, Logins, NameCache, Namer, Selectors};
use crate::resource::{ErrorKind, Failure, Fingerprint, Purpose, Resource, Validators};
use crate::store::{PackedPage, Packer, StoredRendering, UrlId, Version};

/// The bytes of HTML that may be between fetch and write. A larger page travels alone.
const BYTES_IN_FLIGHT: usize = 12 << 20;

/// How many threads fetch or read files. Each keeps about four parsers busy, and there is a parser
/// for each core.
pub(super) fn fetch_threads() -> usize {
    rayon::current_num_threads().div_ceil(4)
}

/// One request, with what is known of its address.
pub(super) struct Job {
    pub(super) id: UrlId,
    pub(super) url: String,
    pub(super) purpose: Purpose,
    /// Whether a page loads it as an image, a script or a style.
    pub(super) is_loaded: bool,
    pub(super) validators: Validators,
    /// The body hash and the fingerprint of the stored document, if equal bytes give equal rows.
    pub(super) known: Option<(i64, Fingerprint)>,
    /// What a browser made of the stored page, if it was rendered.
    pub(super) rendering: Option<StoredRendering>,
    /// The response, if it is already at hand.
    pub(super) reply: Option<Reply>,
}

/// What was read from the body of a reply.
pub(super) enum Content {
    None,
    Unchanged(Version),
    Page(Box<PackedPage>, Version),
    Stylesheet(Box<PackedPage>, Version),
    /// Those of a page that is not indexed, one per line, and its viewer.
    Anchors((String, Option<Viewer>)),
}

/// What became of a [`Job`].
pub(super) struct Outcome {
    pub(super) id: UrlId,
    pub(super) url: String,
    pub(super) purpose: Purpose,
    pub(super) resource: Resource,
    pub(super) sets_cookie: bool,
    pub(super) content: Content,
    /// Its share of [`BYTES_IN_FLIGHT`], which is what bounds the channel.
    _room: Option<OwnedSemaphorePermit>,
}

impl Outcome {
    /// Whether the document's bytes are the stored ones.
    pub(super) fn is_unchanged(&self) -> bool {
        matches!(self.content, Content::Unchanged(_)) || self.resource.status == Some(304)
    }

    /// Why the address gave no document, as a sentence.
    pub(super) fn describe(&self) -> String {
        match &self.resource.redirect {
            Some(target) => format!("{} redirects to {target}", self.url),
            None => format!("{} {}", self.url, self.resource.describe()),
        }
    }
}

pub(super) struct Pipeline {
    stages: Arc<Stages>,
    runtime: Handle,
    outcomes: Receiver<Outcome>,
}

struct Stages {
    source: Arc<dyn Source>,
    selectors: Selectors,
    logins: Logins,
    options: CrawlOptions,
    packer: Packer,
    /// Those that no parser is using.
    name_caches: Mutex<Vec<NameCache>>,
    room: Arc<Semaphore>,
    outcomes: Sender<Outcome>,
}

impl Pipeline {
    pub(super) fn new(
        runtime: Handle,
        source: Arc<dyn Source>,
        mut selectors: Selectors,
        logins: Logins,
        options: &CrawlOptions,
        packer: Packer,
    ) -> Self {
        selectors.skips_structure = packer.is_temporary;
        let (sender, outcomes) = channel();
        let room = Arc::new(Semaphore::new(BYTES_IN_FLIGHT));
        Self {
            stages: Arc::new(Stages {
                source,
                selectors,
                logins,
                options: options.clone(),
                packer,
                name_caches: Mutex::default(),
                room,
                outcomes: sender,
            }),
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
        let Job { id, url, purpose, is_loaded, validators, known, rendering, reply } = job;
        let want = |validators| match purpose {
            Purpose::Page => Want::Page(validators),
            Purpose::Stylesheet => Want::Stylesheet(validators),
            Purpose::Status if is_loaded => Want::AssetStatus,
            Purpose::Status => Want::Status,
            Purpose::Anchors => Want::Anchors,
        };
        let mut reply = match reply {
            Some(reply) => reply,
            None => self.fetch(&url, want(validators)).await,
        };
        // A 304 vouches for the body alone. It may leave headers out, so only a whole reply can
        // tell whether those that differ have changed.
        if let Some((headers, (_, stored))) = reply.not_modified.as_ref().zip(known)
            && (Headers::read(headers, &self.selectors).digest() != stored.headers_hash
                || response::stated_type(headers)
                    .is_some_and(|it| type_hash(&it) != stored.type_hash))
        {
            drop(reply);
            reply = self.fetch(&url, want(Validators::default())).await;
        }
        let Reply { resource, body, sets_cookie, slot, .. } = reply;
        let content = Content::None;
        let mut outcome = Outcome { id, url, purpose, resource, sets_cookie, content, _room: None };
        // A closed channel means that the run has ended, and nobody needs the outcome.
        let Some(body) = body.filter(|_| purpose != Purpose::Status) else {
            return drop(self.outcomes.send(outcome));
        };

        let share = body.bytes.len().min(BYTES_IN_FLIGHT) as u32;
        outcome._room = self.room.clone().acquire_many_owned(share).await.ok();
        drop(slot);
        rayon::spawn_fifo(move || {
            let rendered = body.rendered.clone();
            let read =
                self.with_namer(|namer| self.read(&outcome.url, purpose, body, known, namer));
            let read = read.and_then(|content| match (&content, rendered, rendering) {
                (Content::Page(page, _), Some(new), Some(stored)) => {
                    check_outages(page, &new.outages, &stored, known.is_some()).map(|()| content)
                }
                _ => Ok(content),
            });
            match read {
                Ok(content) => outcome.content = content,
                Err(failure) => outcome.resource.failure = Some(failure),
            }
            drop(self.outcomes.send(outcome));
        });
    }

    /// In a task of its own, so that a library's panic on one address is that address's failure.
    async fn fetch(&self, url: &str, want: Want) -> Reply {
        let (source, name) = (self.source.clone(), url.to_owned());
        let fetched = tokio::spawn(async move { source.fetch(&name, want).await }).await;
        fetched.unwrap_or_else(|_| {
            Failure::new(ErrorKind::Network, "the answer could not be read").into()
        })
    }

    fn with_namer<T>(&self, work: impl FnOnce(Namer<'_>) -> T) -> T {
        let caches = || self.name_caches.lock().unwrap_or_else(PoisonError::into_inner);
        let cache = RefCell::new(caches().pop().unwrap_or_default());
        let result = work(Namer::new(&|url| self.source.name(url), &cache));
        caches().push(cache.into_inner());
        result
    }

    fn read(
        &self,
        name: &str,
        purpose: Purpose,
        mut body: Body,
        known: Option<(i64, Fingerprint)>,
        namer: Namer<'_>,
    ) -> Result<Content, Failure> {
        let headers = Headers::read(&body.headers, &self.selectors);
        let mut seed = hash_seed(&body.content_type, &headers);
        if let Some(rendered) = &body.rendered {
            seed ^= Xxh3Builder::new().hash_one(&rendered.rendering);
        }
        let body_hash = xxh3_64_with_seed(&body.bytes, seed) as i64;
        let validators = std::mem::take(&mut body.validators);
        let version = |fingerprint| Version { body_hash, validators, fingerprint };
        if let Some((_, fingerprint)) = known.filter(|&(hash, _)| hash == body_hash) {
            return Ok(Content::Unchanged(version(fingerprint)));
        }
        let no_base = || too_complex("its address cannot be a base for links");
        let url = self.source.url(name).ok_or_else(no_base)?;
        let document = body.document(&url, &headers);
        let version = |likeness| {
            let (headers_hash, type_hash) = (headers.digest(), type_hash(&body.content_type));
            version(Fingerprint { headers_hash, type_hash, likeness })
        };
        let is_pdf = document.format() == Some(Format::Pdf);
        let pdf = is_pdf.then(|| poppler::read(&body.bytes, &self.options)).transpose();
        let pdf = pdf.map_err(|error| Failure::new(ErrorKind::Document, error))?;
        let parse = || {
            if purpose == Purpose::Stylesheet {
                let mut sheet = page::parse_stylesheet(&document, namer)?;
                self.logins.mask_page(&mut sheet);
                let imports = sheet.links.iter().filter(|link| link.kind.is_stylesheet());
                let version = version(fingerprint::likeness(name, "", imports));
                return Ok(Content::Stylesheet(Box::new(self.packer.pack(sheet, name)?), version));
            }
            if purpose == Purpose::Anchors {
                let page = page::parse(&document, &Selectors::default(), namer)?;
                let anchors = page::fragment::certain_anchors(page, &url);
                return Ok(anchors.map_or(Content::None, Content::Anchors));
            }
            let mut page = match &pdf {
                Some(pdf) => page::parse_pdf(&document, pdf, &self.selectors, namer)?,
                None => page::parse(&document, &self.selectors, namer)?,
            };
            self.logins.mask_page(&mut page);
            let hyperlinks = page.links.iter().filter(|link| link.kind.is_hyperlink());
            let likeness = fingerprint::likeness(name, &page.text, hyperlinks);
            Ok(Content::Page(Box::new(self.packer.pack(page, name)?), version(likeness)))
        };
        let parsed = catch_unwind(AssertUnwindSafe(parse));
        let parsed = parsed.map_err(|_| too_complex("the parser failed on it"))?;
        parsed.map_err(too_complex::<page::TooComplex>)
    }
}

/// Fails if a rendered page's text has changed while a request that used to work is failing, since
/// the stored page is better than an error message. A request that already failed when the page was
/// stored, as a dead tracker's does, is evidently not needed.
///
/// Unless the page `is_current`, it may have been stored without a record of such failures. Then
/// what it loads from other hosts is taken to have failed before.
fn check_outages(
    page: &PackedPage,
    outages: &[Outage],
    stored: &StoredRendering,
    is_current: bool,
) -> Result<(), Failure> {
    let is_new = |outage: &&Outage| {
        let message = Outage::message_for(&outage.address);
        let was_loaded = || stored.loaded.iter().any(|url| Outage::message_for(url) == message);
        !stored.messages.contains(&message)
            && (is_current || outage.is_on_own_host || !was_loaded())
    };
    match outages.iter().find(is_new) {
        Some(Outage { address, .. }) if stored.text_hash != page.text_hash => {
            let cause = format!(
                "it needs {address}, which is failing; crawl again later, or --exclude that address"
            );
            Err(Failure::new(ErrorKind::Render, cause))
        }
        _ => Ok(()),
    }
}

/// The same bytes are another page if they come with other headers.
fn hash_seed(content_type: &str, headers: &Headers) -> u64 {
    xxh3_64(content_type.as_bytes()) ^ headers.digest()
}

/// The hash that a folder's crawl stores for a file with these bytes.
pub(crate) fn file_hash(bytes: &[u8], format: Format) -> i64 {
    xxh3_64_with_seed(bytes, hash_seed(format.media_type(), &Headers::default())) as i64
}

/// A hash of a `Content-Type` header, whatever its letter case and spacing.
fn type_hash(content_type: &str) -> u32 {
    xxh3_64(content_type.to_ascii_lowercase().replace([' ', '"'], "").as_bytes()) as u32
}

fn too_complex<T: ToString>(cause: T) -> Failure {
    Failure::new(ErrorKind::TooComplex, cause)
}
