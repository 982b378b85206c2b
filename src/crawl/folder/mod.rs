//! A folder as a web root: links become file names, and requests become reads.

mod files;
mod gitignore;
mod lookalike;
mod redirects;
mod repository;
mod routing;
mod survey;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use tokio::sync::Semaphore;
use url::Url;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::files::{Files, Lookup};
use self::redirects::Redirects;
use self::repository::Repository;
use self::routing::Route;
use super::CrawlOptions;
use super::filter::Filter;
use super::http::{Access, Client};
use super::sitemap::{self, Location, Sitemaps};
use super::source::{Body, Fetch, Handling, OpenSource, Reply, Source, Want, too_large};
use crate::Error;
use crate::page::{DocumentKind, Format};
use crate::resource::{ErrorKind, Failure, Resource};
use crate::site::paths::INDEX;
use crate::site::scope::Prefix;
use crate::site::{Address, Start, paths, urls};
use crate::untrusted;

/// Stands in for `--base-url` while links are resolved. No real host has this name.
const UNPUBLISHED: &str = "https://folder.invalid/";

pub(super) fn is_page_name(name: &str, read: &[DocumentKind]) -> bool {
    Format::of_file_name(name).is_some_and(|format| format.is_page(read))
}

/// Whether a folder's pages are left out. GitHub shows the documents in `.github`.
fn is_hidden(folder: &str, options: &CrawlOptions) -> bool {
    folder.starts_with('.') && !(folder == ".github" && options.reads_markdown())
}

/// A whole folder: every page in it is read, and `index.html` or a README is the start page.
pub(super) async fn open(
    root: &Path,
    options: &CrawlOptions,
    filter: &Filter,
) -> Result<OpenSource, Error> {
    std::fs::read_dir(root).map_err(|error| Error::source(root.display(), error.to_string()))?;
    let files = Files::new(root, options.follow_symlinks);
    let survey = survey::survey(root, &files, options)?;
    if survey.pages.is_empty() {
        let problem = "it has no .html, .htm or .xhtml file; name the folder that the site is built into, \
             or add --read markdown or --read pdf for such documents";
        let none_asked_for = "it has no HTML page, and no document of a kind that --read names";
        let problem = if options.read.is_empty() { problem } else { none_asked_for };
        return Err(Error::source(root.display(), problem));
    }
    let folder = Folder::new(root, files, survey.loops, options)?;
    if !folder.redirects.is_empty() && survey.pages.iter().all(|it| folder.landing(it).is_none()) {
        let problem = "its _redirects lets no visitor see any page; if a rule moves the site to \
                       another host, give that one as --base-url";
        return Err(Error::source(root.display(), problem));
    }
    let index = folder.landing(INDEX).map(|_| INDEX);
    let readme = || repository::front_page(&folder.files).filter(|_| options.reads_markdown());
    let start = index.or_else(readme).map(|page| (root, page.to_owned()));
    // A sitemap's addresses are absolute, so only `--base-url` can tell which files they mean.
    let has_sitemap = options.base_url.is_some() && !options.no_sitemaps;
    let location =
        has_sitemap.then(|| Location { name: paths::SITEMAP.to_owned(), is_guess: true });
    let sitemaps = sitemap::read(&folder, filter, location.into_iter().collect()).await;
    // Such rules decide how links are named, together with the pages that win over them.
    let query_rules = folder.redirects.query_rules_hash;
    let rules_hash =
        query_rules.map(|it| xxh3_64_with_seed(survey.pages.join("\0").as_bytes(), it));
    let naming_hash = survey.naming_hash ^ rules_hash.unwrap_or_default();
    let site = folder.into_open_source(root, start.into_iter().collect(), naming_hash);
    Ok(OpenSource { listed: survey.pages, sitemaps, ..site })
}

/// HTML files of one folder: only what their links lead to is read.
pub(super) fn open_files(paths: &[PathBuf], options: &CrawlOptions) -> Result<OpenSource, Error> {
    let root = paths.first().and_then(|path| path.parent()).unwrap_or(Path::new("."));
    let name =
        |path: &Path| paths::name_of_bytes(path.file_name().unwrap_or_default().as_encoded_bytes());
    let starts = paths.iter().map(|path| (&**path, name(path))).collect();
    // The folder may be huge and is not surveyed. With its names unknown, every run parses anew.
    let naming_hash = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
    let folder = Folder::new(root, Files::new(root, options.follow_symlinks), Vec::new(), options)?;
    Ok(folder.into_open_source(root, starts, naming_hash))
}

struct Folder {
    files: Files,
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
        loops: Vec<String>,
        options: &CrawlOptions,
    ) -> Result<Self, Error> {
        let base = urls::folder(options.base_url.as_deref().unwrap_or(UNPUBLISHED));
        let remedy = "give the folder's whole address, like https://example.org/docs/";
        let base = base.ok_or_else(|| Error::option("--base-url", remedy))?;
        let base = Prefix::new(base);
        let mut options = options.clone();
        // A scope may be given as a published address.
        for prefix in &mut options.scope {
            if let Some(rest) = Url::parse(prefix).ok().as_ref().and_then(|url| base.rest(url)) {
                *prefix = paths::decode(rest);
            }
        }
        let rules_path = root.join(redirects::FILE_NAME);
        let rules = files.read_small(redirects::FILE_NAME, redirects::MAX_BYTES);
        let redirects = match rules.map_err(|error| Error::file(&rules_path, error))? {
            Lookup::Found(bytes) => Redirects::read(&rules_path, &bytes, base.url())?,
            Lookup::Missing | Lookup::Barred(_) => Redirects::default(),
        };
        let is_web_root = options.base_url.is_some() || files.kind(INDEX).is_some();
        let repository = || Repository::new(root, is_web_root, options.clean_urls);
        Ok(Self {
            files,
            repository: options.reads_markdown().then(repository),
            base,
            redirects,
            loops,
            client: (options.asks_other_hosts() || options.render)
                .then(|| Client::new(Access::of_folder(&options), &options))
                .transpose()?,
            options,
            slots: Arc::new(Semaphore::new(2)),
        })
    }

    fn into_open_source(
        self,
        root: &Path,
        starts: Vec<(&Path, String)>,
        naming_hash: u64,
    ) -> OpenSource {
        let mut entries: Vec<String> = starts.iter().map(|(_, name)| name.clone()).collect();
        let start = |(source, name): (&Path, String)| Start {
            source: source.display().to_string(),
            page: self.landing(&name).unwrap_or(name),
        };
        let starts: Vec<Start> = starts.into_iter().map(start).collect();
        // No redirect leads to the target of a 200 rule.
        entries.extend(starts.iter().map(|start| start.page.clone()));
        if let Ok(Lookup::Barred(_)) = self.files.file(redirects::FILE_NAME) {
            // Its request records that the rules were not read.
            entries.push(redirects::FILE_NAME.to_owned());
        }
        OpenSource {
            source: Arc::new(self),
            scope: root.display().to_string(),
            entries,
            starts,
            failed: Vec::new(),
            prefetched: Vec::new(),
            listed: Vec::new(),
            sitemaps: Sitemaps::default(),
            naming_hash,
            is_local: true,
            damage: None,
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
            && Format::of_file_name(name) == Some(Format::Markdown)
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
            Route::File | Route::Answer(_) => is_page_name(name, &self.options.read),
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
        self.options.check_external_anchors || matches!(self.route(name), Route::Rewrite { .. })
    }

    /// A rule may move the start away from a page that is still there, or lead on from one.
    fn has_page(&self, name: &str) -> bool {
        self.is_file(name) || self.landing(name).is_some()
    }

    fn fetch<'a>(&'a self, name: &'a str, want: Want) -> Fetch<'a> {
        Box::pin(async move {
            let (name, is_catch_all) = match self.route(name) {
                Route::File => (Cow::from(name), false),
                Route::Rewrite { file, is_catch_all } => (file.into(), is_catch_all),
                Route::Proxy(address) => (address.into(), false),
                Route::Answer(_) if self.redirects_without_end(name) => {
                    let cause = "_redirects sends it on without end";
                    return Failure::new(ErrorKind::RedirectLoop, cause).into();
                }
                Route::Answer(resource) => return resource.into(),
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
