//! Finds a live site's start pages, scope and sitemaps, before anything is written.

use std::collections::BTreeMap;
use std::sync::Arc;

use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::{Access, Client};
use crate::Error;
use crate::crawl::filter::Filter;
use crate::crawl::sitemap::{self, Location};
use crate::crawl::source::{Fetch, Handling, OpenSource, Reply, Source, Want, start_lost};
use crate::crawl::{CrawlOptions, published};
use crate::page::address::{self, Resolved};
use crate::page::parse_alone;
use crate::resource::{ErrorKind, MAX_REDIRECTS, Resource, Validators};
use crate::site::scope::{HostKey, Prefix, start_folder};
use crate::site::{Preview, SiteTraits, Sitemaps, Start, urls};

struct Web {
    client: Client,
    scope: Vec<Prefix>,
    /// The hosts of the sources and of the scope.
    hosts: Vec<HostKey>,
    check_external: bool,
    check_external_anchors: bool,
    strip_param: Vec<String>,
    preview: Option<Preview>,
}

pub(in crate::crawl) async fn open(
    sources: &[Url],
    options: &CrawlOptions,
    filter: &Filter,
    old_starts: &[Start],
    validators: &dyn Fn(&str) -> Validators,
) -> Result<OpenSource, Error> {
    let mut web = Web {
        client: Client::new(Access::of_site(sources, options).await, options)?,
        scope: given_scope(sources, &options.scope)?,
        hosts: sources.iter().map(HostKey::of).collect(),
        check_external: options.asks_other_hosts(),
        check_external_anchors: options.check_external_anchors,
        strip_param: options.strip_param.clone(),
        preview: None,
    };
    let base = options.base_folder()?;
    // A preview is recognised by its start page's canonical, which a 304 would not bring.
    let validators =
        &|name: &str| if base.is_some() { Validators::default() } else { validators(name) };

    let (mut entries, mut starts, mut prefetched) = (Vec::new(), Vec::new(), Vec::new());
    let (mut failed, mut first_error) = (Vec::new(), None);
    for url in sources.iter().cloned().map(urls::bare) {
        let (source, entry) = (url.to_string(), web.name(url.clone()));
        let landing = match web.follow(entry.clone(), filter, validators, &mut prefetched).await {
            Ok(page) => {
                starts.push(Start { source, page: page.clone() });
                Url::parse(&page).unwrap_or_else(|_| url.clone())
            }
            Err((cause, _)) if old_starts.iter().any(|old| old.source == source) => {
                return Err(start_lost(&source, &format!("it {cause}")));
            }
            Err((cause, remedy)) => {
                first_error.get_or_insert(Error::source(&source, format!("it {cause}{remedy}")));
                failed.push((source, cause));
                url.clone()
            }
        };
        let prefix = Prefix::of_start(&url, &landing);
        if options.scope.is_empty() && !web.scope.contains(&prefix) {
            web.scope.push(prefix);
        }
        entries.push(entry);
    }
    if let Some(error) = first_error.filter(|_| starts.is_empty()) {
        return Err(error);
    }
    web.hosts.extend(web.scope.iter().map(|prefix| HostKey::of(prefix.url())));
    web.preview = base.and_then(|base| preview(&base, starts.first()?, &prefetched));

    let sitemaps =
        if options.no_sitemaps { Sitemaps::default() } else { web.sitemaps(&starts, filter).await };
    let mut scope = web.scope.iter().map(Prefix::to_string).collect::<Vec<_>>().join(", ");
    let mut naming_hash = 0;
    if let Some(Preview { published, root }) = &web.preview {
        scope += &format!("\nLinks to {published} are checked at {root}");
        naming_hash = xxh3_64(root.as_str().as_bytes());
    }
    let traits = SiteTraits { preview: web.preview.clone(), ..SiteTraits::default() };
    let opened = OpenSource::new(Arc::new(web), scope);
    Ok(OpenSource { entries, starts, failed, prefetched, sitemaps, traits, naming_hash, ..opened })
}

fn preview(base: &Url, start: &Start, responses: &[(String, Reply)]) -> Option<Preview> {
    // The published address is no preview, even if it redirects to another host.
    if urls::web(&start.source).is_some_and(|source| HostKey::of(base).has(&source)) {
        return None;
    }
    let page = Url::parse(&start.page).ok()?;
    let body = responses
        .iter()
        .find_map(|(name, reply)| reply.body.as_ref().filter(|_| *name == start.page));
    let canonical =
        body.and_then(|body| parse_alone(&page, &body.bytes, &body.content_type)?.canonical);
    let start_page = (&page, canonical.as_deref().and_then(urls::web));
    published::preview(base, &start_folder(start)?, start_page)
}

/// A prefix may be a whole address, or a path on each source's host.
fn given_scope(sources: &[Url], prefixes: &[String]) -> Result<Vec<Prefix>, Error> {
    let mut scope = Vec::new();
    for (text, source) in prefixes.iter().flat_map(|text| sources.iter().map(move |it| (text, it)))
    {
        let is_whole = text.starts_with('/') || text.contains("://");
        let (true, Resolved::Web(url)) = (is_whole, address::resolve(source, text)) else {
            return Err(Error::option(
                "--scope",
                "give a prefix like https://example.org/docs/ or /docs/",
            ));
        };
        let prefix = Prefix::new(url);
        if !scope.contains(&prefix) {
            scope.push(prefix);
        }
    }
    Ok(scope)
}

impl Web {
    /// Follows a source's redirects to a page. A failure is what the source does, and a remedy.
    async fn follow(
        &self,
        entry: String,
        filter: &Filter,
        validators: &dyn Fn(&str) -> Validators,
        prefetched: &mut Vec<(String, Reply)>,
    ) -> Result<String, (String, &'static str)> {
        let mut name = entry.clone();
        for _ in 0..=MAX_REDIRECTS {
            let mut reply = match filter.excluded(&name) {
                Some(failure) => failure.into(),
                None => self.request(&name, &Want::Page(validators(&name)), false).await,
            };
            reply.slot = None;
            let resource = reply.resource.clone();
            let is_page = reply.body.is_some() || resource.status == Some(304);
            prefetched.push((name.clone(), reply));
            match resource.redirect {
                Some(target) => name = target,
                None if is_page => return Ok(name),
                None => {
                    let way = if name == entry {
                        String::new()
                    } else {
                        format!("leads to {name}, which ")
                    };
                    return Err((way + &resource.describe(), remedy(&resource)));
                }
            }
        }
        Err((format!("redirects more than {MAX_REDIRECTS} times"), "; give the address of a page"))
    }

    /// Reads the sitemaps that each start page's robots.txt names, or else its `/sitemap.xml`, and
    /// the `sitemap.xml` of each crawled folder, whose owner may have no say in robots.txt.
    async fn sitemaps(&self, starts: &[Start], filter: &Filter) -> Sitemaps {
        let guess = |url: &Url, path| {
            url.join(path).ok().map(|url| Location { name: url.into(), is_guess: true })
        };
        let (mut locations, mut unread, mut refused) = (Vec::new(), BTreeMap::new(), Vec::new());
        for page in starts.iter().filter_map(|start| Url::parse(&start.page).ok()) {
            let robots = format!("{}/robots.txt", page.origin().ascii_serialization());
            if self.client.policy.is_robots_refused(&page).await {
                refused.push(robots.clone());
            }
            let named = self.client.policy.sitemaps(&page).await.unwrap_or_else(|cause| {
                unread.insert(robots, cause);
                Vec::new()
            });
            let named: Vec<Url> = named.into_iter().map(|url| self.on_preview(url)).collect();
            if !named.iter().any(|url| self.check_external || self.is_own(url)) {
                locations.extend(guess(&page, "/sitemap.xml"));
            }
            locations.extend(
                named.into_iter().map(|url| Location { name: url.into(), is_guess: false }),
            );
            let is_on_host = |url: &&Url| HostKey::of(url).has(&page);
            for prefix in self.scope.iter().map(Prefix::url).filter(is_on_host) {
                let folder = prefix.path().rsplit_once('/').map_or("", |(folder, _)| folder);
                if !folder.is_empty() {
                    // With the page's scheme, which may be the only one that the host serves.
                    let mut sitemap = page.clone();
                    sitemap.set_path(&format!("{folder}/"));
                    locations.extend(guess(&sitemap, "sitemap.xml"));
                }
            }
        }
        let mut sitemaps = sitemap::read(self, filter, locations).await;
        sitemaps.refused.extend(refused);
        for (name, cause) in unread {
            sitemaps.add_passing_error(name, format!("list {cause}, so some may be missing"));
        }
        sitemaps
    }

    fn on_preview(&self, url: Url) -> Url {
        match &self.preview {
            Some(preview) => preview.on_preview(url),
            None => url,
        }
    }

    fn is_own(&self, url: &Url) -> bool {
        self.hosts.iter().any(|host| host.has(url))
    }

    async fn request(&self, name: &str, want: &Want, is_external: bool) -> Reply {
        self.client.fetch(name, want, is_external).await.renamed_by(self)
    }
}

impl Source for Web {
    fn name(&self, url: Url) -> String {
        urls::strip_params(self.on_preview(url), &self.strip_param).into()
    }

    fn handling(&self, name: &str) -> Handling {
        match Url::parse(name) {
            Ok(url) if self.scope.iter().any(|prefix| prefix.rest(&url).is_some()) => {
                Handling::Read
            }
            Ok(url) if self.check_external || self.is_own(&url) => Handling::Check,
            _ => Handling::Ignore,
        }
    }

    fn is_on_own_host(&self, name: &str) -> bool {
        Url::parse(name).is_ok_and(|url| self.is_own(&url))
    }

    fn wants_anchors(&self, _name: &str) -> bool {
        self.check_external_anchors
    }

    fn fetch<'a>(&'a self, name: &'a str, want: Want) -> Fetch<'a> {
        let is_external = !matches!(want, Want::Page(_)) && !self.is_on_own_host(name);
        Box::pin(async move { self.request(name, &want, is_external).await })
    }
}

/// What to try when a start address gives no page, unless its cause already says.
fn remedy(resource: &Resource) -> &'static str {
    match (resource.failure.as_ref().map(|failure| failure.kind), resource.status) {
        (Some(ErrorKind::Robots | ErrorKind::RobotsDown), _) => {
            "; if the site is yours, add --ignore-robots"
        }
        (Some(ErrorKind::Certificate), _) => {
            "; to trust a certificate or its issuer, add --ca-cert FILE, or skip the check with --insecure"
        }
        (Some(ErrorKind::Dns | ErrorKind::Connect | ErrorKind::Network), _) => {
            "; check the address, and that the server is up"
        }
        (Some(_), _) => "",
        (None, Some(401 | 403)) => "; log in with user:password@ in the address, or with -H",
        (None, Some(500..)) => "; try again later",
        (None, _) => "; give the address of a page",
    }
}
