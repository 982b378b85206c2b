//! What every kind of source has in common: it names addresses, and answers requests for them.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use reqwest::Method;
use reqwest::header::HeaderMap;
use tokio::sync::OwnedSemaphorePermit;
use url::Url;

use super::http::VisitCookies;
use crate::Error;
use crate::page::{
    self, Document, DocumentKind, Format, Headers, NameCache, Namer, Page, Rendering, Selectors,
};
use crate::resource::{ErrorKind, Failure, Resource, Validators};
use crate::site::{Address, RuleLine, SiteTraits, Sitemaps, Start};

/// What to do about an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Handling {
    /// Index it, if it is a page.
    Read,
    /// Learn its status only.
    Check,
    /// Leave it alone, and record nothing.
    Ignore,
}

/// How much of a response a request needs.
#[derive(Clone)]
pub(super) enum Want {
    Status,
    /// The same for an image, a script or a style, and whether an HTML page comes in its place.
    AssetStatus,
    /// The body if it is a page, unless the validators show that the stored one still holds.
    Page(Validators),
    /// The same for CSS.
    Stylesheet(Validators),
    /// The body if it is HTML or Markdown, though it will not be indexed.
    Anchors,
    /// The body whatever its type, cut off after this many bytes.
    File(u64),
    /// The whole body, whatever its type and status, for a page that is being rendered.
    ForBrowser(Arc<BrowserRequest>),
}

/// What a page in the browser has asked for.
pub(super) struct BrowserRequest {
    pub(super) method: Method,
    pub(super) headers: HeaderMap,
    pub(super) body: Option<String>,
    pub(super) cookies: VisitCookies,
    /// Set once its turn at the host has come. The wait until then is not the page's fault.
    pub(super) was_sent: AtomicBool,
}

impl Want {
    /// Whether a document of this format is what was asked for.
    pub(super) fn accepts(&self, format: Format, read: &[DocumentKind]) -> bool {
        match self {
            Self::Page(_) => format.is_page(read),
            Self::Stylesheet(_) => format == Format::Css,
            Self::Anchors => format != Format::Pdf && format.is_page(read),
            Self::Status | Self::AssetStatus | Self::File(_) | Self::ForBrowser(_) => false,
        }
    }
}

#[derive(Default)]
pub(super) struct Reply {
    pub(super) resource: Resource,
    /// `None` unless the request succeeded and the body was wanted.
    pub(super) body: Option<Body>,
    pub(super) sets_cookie: bool,
    /// The headers of a 304, which may differ from those that the stored page came with.
    pub(super) not_modified: Option<HeaderMap>,
    /// The source's right to hold a body in memory, kept until the pipeline has room for it.
    pub(super) slot: Option<OwnedSemaphorePermit>,
}

impl Reply {
    /// The reply with the target of its redirect under the source's name for it.
    pub(super) fn renamed_by(mut self, source: &dyn Source) -> Self {
        let target = self.resource.redirect.take().and_then(|target| Url::parse(&target).ok());
        self.resource.redirect = target.map(|url| source.name(url));
        self
    }
}

impl From<Failure> for Reply {
    fn from(failure: Failure) -> Self {
        Resource::failed(failure).into()
    }
}

impl From<Resource> for Reply {
    fn from(resource: Resource) -> Self {
        Self { resource, ..Self::default() }
    }
}

#[derive(Default, Clone)]
pub(super) struct Body {
    pub(super) bytes: Vec<u8>,
    /// The whole header, with its charset.
    pub(super) content_type: String,
    pub(super) validators: Validators,
    /// Empty for a file.
    pub(super) headers: HeaderMap,
    /// If the bytes are a browser's markup.
    pub(super) rendered: Option<Arc<Rendered>>,
}

impl Body {
    pub(super) fn document<'a>(&'a self, url: &'a Url, headers: &'a Headers) -> Document<'a> {
        let rendering = self.rendered.as_ref().map(|rendered| &rendered.rendering);
        Document { bytes: &self.bytes, url, content_type: &self.content_type, headers, rendering }
    }

    /// Parses a page that is not to be stored, apart from the pipeline.
    pub(super) fn read_page(
        &self,
        source: &dyn Source,
        name: &str,
        selectors: &Selectors,
    ) -> Option<Page> {
        let (url, headers) = (source.url(name)?, Headers::read(&self.headers, selectors));
        let (name_of, cache) = (|url| source.name(url), NameCache::default().into());
        page::parse(&self.document(&url, &headers), selectors, Namer::new(&name_of, &cache)).ok()
    }
}

/// What a browser has learnt of a page besides its markup.
pub(super) struct Rendered {
    pub(super) rendering: Rendering,
    pub(super) outages: Vec<Outage>,
}

/// A script or data that a page asked for, and that failed in a way that may pass.
pub(super) struct Outage {
    /// Without its query.
    pub(super) address: String,
    pub(super) is_on_own_host: bool,
}

impl Outage {
    /// How `script-errors` lists the outage of an address. It is the same in each visit, so it
    /// leaves out the query and what looks like a random id in the path.
    pub(super) fn message_for(name: &str) -> String {
        let is_id = |part: &str| part.len() >= 8 && part.contains(|it: char| it.is_ascii_digit());
        let path_starts = if Address::of(name).is_web() { 3 } else { 0 };
        let parts = name.split('?').next().unwrap_or(name).split('/').enumerate();
        let parts =
            parts.map(|(at, part)| if at >= path_starts && is_id(part) { "*" } else { part });
        format!("{} could not be loaded", parts.collect::<Vec<_>>().join("/"))
    }
}

pub(super) type Fetch<'a> = Pin<Box<dyn Future<Output = Reply> + Send + 'a>>;

/// Here a "name" is an address as the crawl's `Url` columns spell it.
pub(super) trait Source: Send + Sync {
    fn name(&self, url: Url) -> String;

    /// The inverse of [`Self::name`]: the address that a page's links resolve against.
    fn url(&self, name: &str) -> Option<Url> {
        Url::parse(name).ok()
    }

    fn handling(&self, name: &str) -> Handling;

    /// Whether an address is on the site's own host, where stylesheets are read.
    fn is_on_own_host(&self, _name: &str) -> bool {
        true
    }

    /// Whether the fragments of links to an address that is only checked are to be judged too.
    fn wants_anchors(&self, _name: &str) -> bool {
        false
    }

    /// Whether this is known to be a page, so that it is not lost if a filter moves the start.
    fn has_page(&self, _name: &str) -> bool {
        false
    }

    /// False if the name of an address's redirect does not say it all: the rule adds a query, or some
    /// visitors are sent elsewhere.
    fn redirects_plainly(&self, _name: &str) -> bool {
        true
    }

    fn fetch<'a>(&'a self, name: &'a str, want: Want) -> Fetch<'a>;
}

/// A source that is ready to be crawled.
pub(super) struct OpenSource {
    pub(super) source: Arc<dyn Source>,
    /// What will be indexed, in words.
    pub(super) scope: String,
    /// The addresses to begin at.
    pub(super) entries: Vec<String>,
    /// The sources that lead to a page.
    pub(super) starts: Vec<Start>,
    /// The other sources, each with what is wrong with it.
    pub(super) failed: Vec<(String, String)>,
    /// The responses received while finding the start pages. The scope does not apply to them.
    pub(super) prefetched: Vec<(String, Reply)>,
    /// Pages to read whether or not a link leads there.
    pub(super) listed: Vec<String>,
    pub(super) sitemaps: Sitemaps,
    pub(super) rules: Vec<RuleLine>,
    pub(super) traits: SiteTraits,
    /// A hash of whatever besides the options decides how links are named.
    pub(super) naming_hash: u64,
    /// Whether every page can be looked at again for next to nothing, so that resuming does.
    pub(super) is_local: bool,
    /// What shows that part of the source is missing, as when an archive is cut off.
    pub(super) damage: Option<String>,
}

impl OpenSource {
    /// One that has no address yet.
    pub(super) fn new(source: Arc<dyn Source>, scope: String) -> Self {
        let (entries, starts, failed, prefetched, listed, sitemaps, rules, traits) =
            Default::default();
        let (naming_hash, is_local, damage) = Default::default();
        Self {
            source,
            scope,
            entries,
            starts,
            failed,
            prefetched,
            listed,
            sitemaps,
            rules,
            traits,
            naming_hash,
            is_local,
            damage,
        }
    }
}

pub(super) fn too_large(max_body: u64) -> Failure {
    let limit = bytesize::ByteSize(max_body).display().si();
    Failure::new(ErrorKind::TooLarge, format!("larger than {limit}; raise --max-body to read it"))
}

/// The error for a source whose start page was good in the stored crawl and is not now.
pub(super) fn start_lost(source: &str, cause: &str) -> Error {
    let remedy = if Address::of(source).is_web() {
        "try again later, repeat any -H, password or --insecure, or start over with --replace"
    } else {
        "restore it, or start over with --replace"
    };
    Error::source(source, format!("{cause}. The stored crawl is unchanged; {remedy}"))
}
