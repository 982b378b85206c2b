//! A folder as a web root: links become file names, and requests become reads.

mod files;
mod gitignore;
mod layout;
mod lookalike;
mod open;
mod redirects;
mod repository;
mod robots;
mod routing;
mod survey;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use hashbrown::HashSet;
use tokio::sync::Semaphore;
use url::Url;

use self::files::{Files, Lookup};
pub(super) use self::layout::{is_repository, published_address, root_of};
pub(super) use self::open::{open, open_files};
use self::redirects::Redirects;
use self::repository::Repository;
pub(super) use self::repository::is_markdown;
use self::routing::Route;
use super::CrawlOptions;
use super::http::{Access, Client};
use super::source::{Body, Fetch, Handling, Reply, Source, Want, too_large};
use crate::Error;
use crate::page::{DocumentKind, Format};
use crate::resource::{ErrorKind, Failure, Resource};
use crate::site::scope::Prefix;
use crate::site::{Address, UNPUBLISHED, paths};
use crate::untrusted;

pub(super) fn is_page_name(name: &str, read: &[DocumentKind]) -> bool {
    Format::of_file_name(name).is_some_and(|format| format.is_page(read))
}

/// An index that is no file does not count, since it stands for a folder that cannot be listed.
fn is_html_file(files: &Files, name: &str) -> bool {
    is_page_name(name, &[]) && files.is_file(name)
}

/// Whether a folder's pages are left out. GitHub shows the documents in `.github`.
fn is_hidden(folder: &str, options: &CrawlOptions) -> bool {
    folder.starts_with('.') && !(folder == ".github" && options.reads_markdown())
}

/// What a folder is, which decides which of its files are pages.
#[derive(PartialEq)]
enum Contents {
    /// A web root.
    Site,
    /// A project's sources. Its HTML files are only targets of links.
    Repository,
    /// Only these Markdown files are pages.
    Documents(HashSet<String>),
}

struct Folder {
    files: Files,
    contents: Contents,
    base: Prefix,
    redirects: Redirects,
    loops: Vec<String>,
    options: CrawlOptions,
    /// Where Markdown's links lead, if it is read.
    repository: Option<Repository>,
    /// For other hosts, if links to them are to be checked or pages may load from them.
    client: Option<Client>,
    slots: Arc<Semaphore>,
}

impl Folder {
    fn new(
        root: &Path,
        files: Files,
        contents: Contents,
        loops: Vec<String>,
        options: &CrawlOptions,
    ) -> Result<Self, Error> {
        let unpublished = || Url::parse(UNPUBLISHED).expect("a valid address");
        let base = Prefix::new(options.base_folder()?.unwrap_or_else(unpublished));
        let mut options = options.clone();
        // A scope may be given as a published address.
        for prefix in &mut options.scope {
            if let Some(rest) = Url::parse(prefix).ok().as_ref().and_then(|url| base.rest(url)) {
                *prefix = paths::decode(rest);
            }
        }
        let rules_path = root.join(redirects::FILE_NAME);
        let rules = match contents {
            Contents::Site => files.read_small(redirects::FILE_NAME, redirects::MAX_BYTES),
            Contents::Repository | Contents::Documents(_) => Ok(Lookup::Missing),
        };
        let redirects = match rules.map_err(|error| Error::file(&rules_path, error))? {
            Lookup::Found(bytes) => Redirects::read(&rules_path, &bytes, base.url())?,
            Lookup::Missing | Lookup::Barred(_) => Redirects::default(),
        };
        let is_web_root = options.base_url.is_some()
            || (contents == Contents::Site
                && paths::INDEXES.iter().any(|index| files.is_file(index)));
        let repository = || Repository::new(root, is_web_root, options.clean_urls);
        Ok(Self {
            files,
            contents,
            repository: options.reads_markdown().then(repository),
            base,
            redirects,
            loops,
            client: (options.asks_other_hosts() || options.render)
                .then(|| Client::new(Access::of_folder(&options), &options))
                .transpose()?,
            options,
            slots: Arc::new(Semaphore::new(2 * super::pipeline::fetch_threads())),
        })
    }

    /// The name of the Markdown document that a symbolic link leads to. Any other name stays.
    fn real_name(&self, name: String) -> String {
        match &self.repository {
            Some(repository) if is_markdown(&name) => repository.real_name(name),
            _ => name,
        }
    }

    fn read(&self, name: &str, want: &Want) -> io::Result<Reply> {
        // These two take a file of any type, and one such as `.git/config` may hold a token.
        if matches!(want, Want::ForBrowser(_) | Want::File(_))
            && name.split('/').any(|part| untrusted::is_hidden(part.as_bytes()))
        {
            let cause = "scripts and sitemaps get no hidden file, and none above the folder";
            return Ok(Failure::new(ErrorKind::Excluded, cause).into());
        }
        if name.starts_with('/') {
            let cause = "it is an address on the site that the MDX is built into; check that site";
            return Ok(Failure::new(ErrorKind::BuiltSite, cause).into());
        }
        let path = match self.files.file(name)? {
            Lookup::Found(path) => path,
            Lookup::Barred(barrier) => {
                let status = self.is_file(name).then_some(200);
                return Ok(Resource { status, ..Resource::failed(barrier.into()) }.into());
            }
            Lookup::Missing if self.repository.as_ref().is_some_and(|it| it.has(name)) => {
                return Ok(Resource { status: Some(200), ..Resource::default() }.into());
            }
            Lookup::Missing => {
                let lookalike = self.lookalike(name);
                return Ok(Resource { status: Some(404), lookalike, ..Resource::default() }.into());
            }
        };
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        let format = Format::of_file_name(name);
        let content_type = format.map(|it| it.media_type().to_owned());
        let mut reply = Reply::from(Resource {
            status: Some(200),
            bytes: Some(length),
            content_type,
            ..Resource::default()
        });
        let is_wanted = matches!(want, Want::ForBrowser(_))
            || format.is_some_and(|it| want.accepts(it, &self.options.read));
        let limit = match *want {
            Want::File(limit) => limit.min(length),
            _ if !is_wanted => return Ok(reply),
            _ if length > self.options.max_body => {
                reply.resource.failure = Some(too_large(self.options.max_body));
                return Ok(reply);
            }
            _ => length,
        };
        let mut bytes = Vec::with_capacity(limit as usize);
        file.take(limit).read_to_end(&mut bytes)?;
        let content_type = reply.resource.content_type.clone().unwrap_or_default();
        reply.body = Some(Body { bytes, content_type, ..Body::default() });
        Ok(reply)
    }
}

impl Source for Folder {
    fn name(&self, url: Url) -> String {
        if let Some(name) = self.repository.as_ref().and_then(|it| it.name(&url)) {
            return name;
        }
        match url.query().and(self.redirects.query_rules_hash) {
            Some(_) => self.name_by_query(url),
            None => self.plain_name(url),
        }
    }

    fn url(&self, name: &str) -> Option<Url> {
        if Address::of(name).is_web() {
            return Url::parse(name).ok();
        }
        if let Some(repository) = &self.repository
            && is_markdown(name)
        {
            return repository.url(name);
        }
        Some(paths::below(self.base.url(), name))
    }

    fn handling(&self, name: &str) -> Handling {
        let external =
            if self.options.asks_other_hosts() { Handling::Check } else { Handling::Ignore };
        let may_be_page = match self.route(name) {
            _ if Address::of(name).is_web() => return external,
            Route::Proxy(_) => return external,
            // Without its scripts, it is only a copy of that file.
            Route::Rewrite { file, .. } => self.options.render && is_page_name(&file, &[]),
            Route::File | Route::Response(_) => is_page_name(name, &self.options.read),
        };
        let may_be_page = match &self.contents {
            Contents::Site => may_be_page,
            Contents::Repository => may_be_page && !is_html_file(&self.files, name),
            Contents::Documents(names) if names.contains(name) => return Handling::Read,
            Contents::Documents(_) => false,
        };
        let is_hidden = name.rsplit('/').skip(1).any(|folder| is_hidden(folder, &self.options));
        let is_under = |prefix: &String| name.starts_with(prefix.trim_start_matches('/'));
        let in_scope = self.options.scope.is_empty() || self.options.scope.iter().any(is_under);
        let is_page = may_be_page && !is_hidden && in_scope && !self.loops.iter().any(is_under);
        if is_page { Handling::Read } else { Handling::Check }
    }

    fn is_on_own_host(&self, name: &str) -> bool {
        !Address::of(name).is_web() && !matches!(self.route(name), Route::Proxy(_))
    }

    fn wants_anchors(&self, name: &str) -> bool {
        self.options.check_external_anchors
            || (self.repository.is_some() && is_markdown(name) && !Address::of(name).is_web())
            || matches!(self.route(name), Route::Rewrite { .. })
    }

    /// A rule may move the start away from a page that is still there, or lead on from one.
    fn has_page(&self, name: &str) -> bool {
        self.is_file(name) || self.landing(name).is_some()
    }

    fn redirects_plainly(&self, name: &str) -> bool {
        let spellings = [paths::visitor_path(name, self.options.clean_urls), name];
        let first = self.redirects.verdicts(&spellings, "", self.is_file(name)).next();
        first.is_none_or(|verdict| {
            let is_in_folder = |url: &Url| self.base.rest_or_own(url).is_some();
            let drops_query =
                verdict.target.is_some_and(|url| url.query().is_some() && is_in_folder(&url));
            !verdict.is_conditional && !drops_query
        })
    }

    fn fetch<'a>(&'a self, name: &'a str, want: Want) -> Fetch<'a> {
        Box::pin(async move {
            let (name, is_catch_all) = match self.route(name) {
                Route::File => (Cow::from(name), false),
                Route::Rewrite { file, is_catch_all } => (file.into(), is_catch_all),
                Route::Proxy(address) => (address.into(), false),
                Route::Response(_) if self.redirects_without_end(name) => {
                    let cause = "_redirects sends it on without end";
                    return Failure::new(ErrorKind::RedirectLoop, cause).into();
                }
                Route::Response(resource) => return resource.into(),
            };
            if let Some(client) = self.client.as_ref().filter(|_| Address::of(&name).is_web()) {
                return client.fetch(&name, &want, true).await.renamed_by(self);
            }
            let slot = self.slots.clone().acquire_owned().await.ok();
            // Blocking is right here: the runtime has little else to do, and the reads are short.
            match self.read(&name, &want) {
                Ok(mut reply) => {
                    reply.resource.is_catch_all =
                        is_catch_all && reply.resource.status == Some(200);
                    Reply { slot, ..reply }
                }
                Err(error) => Failure::new(ErrorKind::Unreadable, error).into(),
            }
        })
    }
}
