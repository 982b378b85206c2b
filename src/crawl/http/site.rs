//! Finds a live site's start pages, scope and sitemaps, before anything is written.

use std::collections::BTreeMap;
use std::sync::Arc;

use url::Url;

use super::{Access, Client};
use crate::Error;
use crate::crawl::CrawlOptions;
use crate::crawl::filter::Filter;
use crate::crawl::sitemap::{self, Location, Sitemaps};
use crate::crawl::source::{Fetch, Handling, OpenSource, Reply, Source, Want, start_lost};
use crate::page::address::{self, Resolved};
use crate::resource::{ErrorKind, MAX_REDIRECTS, Resource, Validators};
use crate::site::scope::{HostKey, Prefix};
use crate::site::{Start, urls};

struct Web {
    client: Client,
    scope: Vec<Prefix>,
    /// The hosts of the sources and of the scope.
    hosts: Vec<HostKey>,
    check_external: bool,
    check_external_anchors: bool,
    strip_param: Vec<String>,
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
    };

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

    let sitemaps =
        if options.no_sitemaps { Sitemaps::default() } else { web.sitemaps(&starts, filter).await };
    Ok(OpenSource {
        scope: web.scope.iter().map(Prefix::to_string).collect::<Vec<_>>().join(", "),
        sitemaps,
        source: Arc::new(web),
        entries,
        starts,
        failed,
        prefetched,
        listed: Vec::new(),
        naming_hash: 0,
        is_local: false,
        damage: None,
    })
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
        let (mut locations, mut unread) = (Vec::new(), BTreeMap::new());
        for page in starts.iter().filter_map(|start| Url::parse(&start.page).ok()) {
            let named = self.client.policy.sitemaps(&page).await.unwrap_or_else(|cause| {
                unread.insert(format!("{}/robots.txt", page.origin().ascii_serialization()), cause);
                Vec::new()
            });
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
        for (name, cause) in unread {
            sitemaps.add_passing_error(name, format!("list {cause}, so some may be missing"));
        }
        sitemaps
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
        urls::strip_params(url, &self.strip_param).into()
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
