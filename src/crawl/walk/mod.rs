//! Visits every address that the seeds lead to, and stores the responses. A first crawl, a resumed
//! one and a refresh all run this same walk.
//!
//! When a page links to `/about`, that address goes through these steps:
//!
//! 1. It waits in the [`frontier`], with the best [`link_path`] known from a seed to it.
//! 2. The [`scheduler`] takes it, checks it against the [`limits`], and decides to request it.
//! 3. The [`dispatcher`] holds the request until its host has room for it.
//! 4. If the [`cache`] allows it, the stored response is reused. Otherwise the pipeline fetches and
//!    parses the page, and [`record`] stores it.
//! 5. The scheduler adds the page's links to the frontier, unless the page is a crawler [`trap`].
//!
//! Meanwhile the [`loss`] guard counts the stored pages that are found again, so that a refresh
//! cannot replace a good crawl with a login form or an outage.

mod cache;
mod cookie_retries;
mod dispatcher;
mod expected;
mod frontier;
mod host_queue;
mod limits;
mod link_path;
mod loss;
mod node;
mod record;
mod same_text;
mod scheduler;
mod trap;

use std::time::Duration;

use hashbrown::HashSet;

use self::cache::CachePolicy;
use self::cookie_retries::CookieRetries;
use self::dispatcher::Dispatcher;
use self::limits::{Limits, SkipReason};
pub(super) use self::loss::Loss;
use self::loss::{Deletions, LossGuard};
use self::node::{ResponseKind, Role, Visit};
use self::scheduler::{Scheduler, Seeds, Task};
use super::filter::Filter;
use super::pipeline::{Content, Job, Outcome, Pipeline};
use super::source::OpenSource;
use super::{CrawlOptions, Progress, TakeSnapshot};
use crate::resource::{ErrorKind, Purpose, Resource};
use crate::site::Address;
use crate::store::history::DifferenceWatch;
use crate::store::{Edge, Ending, Stored, Totals, UrlId, Writer};

/// Connects the scheduler to the pipeline and the database, for the length of one run.
pub(super) struct Walk {
    pub(super) writer: Writer,
    scheduler: Scheduler,
    cache: CachePolicy,
    dispatcher: Dispatcher,
    cookie_retries: CookieRetries,
    loss_guard: LossGuard,
    /// The pages that were revalidated before the run became safe. [`Self::suspend`] keeps them.
    unchanged_pages: Vec<UrlId>,
    /// The external pages whose anchors came from the cache and have yet to be checked.
    pages_with_cached_anchors: Vec<UrlId>,
    /// The external pages whose cached anchors lack one that a link needs.
    pages_missing_an_anchor: HashSet<UrlId>,
    stored_crawl_ignored_robots: bool,
    stored_crawl_was_rendered: bool,
    /// Saves the audit findings of the stored crawl before a refresh commits its first change.
    difference_watch: Option<DifferenceWatch>,
    take_snapshot: TakeSnapshot,
    broken_count: u64,
}

impl Walk {
    /// `earlier` are the options that the stored pages were read with.
    pub(super) fn new(
        mut writer: Writer,
        pipeline: Pipeline,
        mut opened: OpenSource,
        options: &CrawlOptions,
        earlier: &[CrawlOptions],
        filter: Filter,
        take_snapshot: TakeSnapshot,
    ) -> rusqlite::Result<Self> {
        let difference_watch = DifferenceWatch::start(&writer)?;
        let mut intern = |urls: &[String]| -> rusqlite::Result<Vec<UrlId>> {
            urls.iter().map(|url| writer.intern(url)).collect()
        };
        let (entries, listed) = (intern(&opened.entries)?, intern(&opened.listed)?);
        let tried = opened.rules.iter().filter(|rule| rule.problem.is_none());
        let checked = intern(&tried.map(|rule| rule.address.clone()).collect::<Vec<_>>())?;
        let (urls, responses): (Vec<_>, Vec<_>) = opened.prefetched.drain(..).unzip();
        let exempt = intern(&urls)?;
        let prefetched = exempt.iter().copied().zip(responses).collect();
        let (limits, mut seeds) =
            (Limits::new(options, filter), Seeds { entries, listed, checked, exempt });
        let expected = expected::pages(&writer, &opened, options, earlier, &limits, &seeds)?;
        let deletions = match opened.damage {
            Some(damage) => Deletions::Forbidden { damage },
            None if options.list.is_some() => Deletions::Ignored,
            None => Deletions::Counted,
        };

        writer.put_sitemaps(&opened.sitemaps)?;
        writer.put_rules(&opened.rules)?;
        seeds.listed.extend(writer.sitemap()?);
        writer.put_start_errors(&opened.failed, &opened.sitemaps.errors)?;
        if options.depth.is_some() {
            // A page that no link leads to has no depth, so it cannot be within `--depth`.
            seeds.listed.clear();
        }
        Ok(Self {
            scheduler: Scheduler::new(opened.source, limits, seeds),
            cache: CachePolicy {
                current_crawl: writer.crawl(),
                source_is_local: opened.is_local,
                options_hash: writer.options_hash(),
                checks_external_anchors: options.check_external_anchors,
                external_max_age: options.recheck_after,
            },
            dispatcher: Dispatcher::new(pipeline, prefetched, options.concurrency),
            cookie_retries: CookieRetries::default(),
            loss_guard: LossGuard::new(expected, deletions),
            unchanged_pages: Vec::new(),
            pages_with_cached_anchors: Vec::new(),
            pages_missing_an_anchor: HashSet::new(),
            stored_crawl_ignored_robots: earlier.iter().any(|old| old.ignore_robots),
            stored_crawl_was_rendered: earlier.iter().any(|old| old.render),
            difference_watch,
            take_snapshot,
            broken_count: 0,
            writer,
        })
    }

    /// Does one piece of work. Returns false if there is none to do until a response arrives.
    pub(super) fn step(&mut self) -> rusqlite::Result<bool> {
        if self.scheduler.is_over() {
            self.refetch_pages_missing_an_anchor()?;
        } else if let Some((id, purpose)) = self.dispatcher.next_ready() {
            self.reuse_or_send(id, purpose)?;
        } else if self.dispatcher.has_queued_pages() && self.scheduler.has_only_assets_left() {
            // A queued page may have a hyperlink to one of the assets. Waiting for it saves
            // requesting that address twice, first for its status and then as a page.
            return Ok(false);
        } else {
            let Some(task) = self.scheduler.next(&|id| self.writer.url(id)) else {
                return Ok(false);
            };
            self.run_task(task, None)?;
        }
        Ok(true)
    }

    /// An external page may have gained an anchor since it was cached, so it is fetched again
    /// before a link to that anchor is called broken. This waits until all links are known.
    fn refetch_pages_missing_an_anchor(&mut self) -> rusqlite::Result<()> {
        let cached = std::mem::take(&mut self.pages_with_cached_anchors);
        for id in self.writer.lacking_anchors(&cached)? {
            self.pages_missing_an_anchor.insert(id);
            self.scheduler.request_again(id);
        }
        Ok(())
    }

    /// Waits for the outcome of any request. The caller must pass it to [`Self::record`].
    pub(super) fn receive(&mut self, timeout: Duration) -> Option<Outcome> {
        self.dispatcher.receive(timeout)
    }

    /// Stores an outcome, and queues the addresses that it links or redirects to.
    pub(super) fn record(&mut self, outcome: Outcome) -> rusqlite::Result<()> {
        let Outcome { id, purpose, sets_cookie, .. } = outcome;
        self.broken_count += u64::from(outcome.resource.is_broken());
        let stored = self.writer.stored(id, purpose)?;
        self.update_loss_guard(&outcome, &stored)?;
        let (response, parsed_links) = record::record(&mut self.writer, outcome, &stored)?;
        self.handle_response(id, purpose, response, parsed_links)?;
        if let ResponseKind::Redirect { target, .. } = response
            && sets_cookie
        {
            self.cookie_retries.note_cookie(target, &self.scheduler.node(target));
            self.retry_if_cookie_was_set(target);
        }
        self.retry_if_cookie_was_set(id);
        Ok(())
    }

    /// Tells the guard if a stored page has changed or gone. [`Self::handle_response`] tells it of
    /// the other pages, because those from the cache never come through here.
    fn update_loss_guard(&mut self, outcome: &Outcome, stored: &Stored) -> rusqlite::Result<()> {
        let Some(old) = &stored.document else { return Ok(()) };
        if outcome.purpose != Purpose::Page || self.loss_guard.is_safe() {
            return Ok(());
        }
        let Outcome { id, url, resource, content, .. } = outcome;
        let is_newly_disallowed =
            self.stored_crawl_ignored_robots && resource.failed_with(ErrorKind::Robots);
        match content {
            Content::Page(page, new) if new.body_hash != old.version.body_hash => {
                self.loss_guard.note_edit(*id, url, &page.page, || self.writer.page_text(*id))?;
            }
            Content::None if is_newly_disallowed => self.loss_guard.stop_expecting(*id),
            Content::None if resource.status != Some(304) && !resource.fails_for_now() => {
                self.loss_guard.note_failure(*id, || outcome.describe());
            }
            _ if stored.is_ok && outcome.is_unchanged() => self.unchanged_pages.push(*id),
            _ => {}
        }
        Ok(())
    }

    fn retry_if_cookie_was_set(&mut self, id: UrlId) {
        if self.cookie_retries.take_retry(id, &self.scheduler.node(id)) {
            self.scheduler.request_again(id);
        }
    }

    /// A document that has just been parsed comes with its `parsed_links`. The links of any other
    /// are read from the database.
    fn run_task(&mut self, task: Task, parsed_links: Option<Vec<Edge>>) -> rusqlite::Result<()> {
        match task {
            Task::Request(id, purpose) => {
                self.dispatcher.enqueue(id, &self.writer.url(id), purpose)
            }
            Task::FollowLinks(id, path) => {
                let links = parsed_links.map_or_else(|| self.writer.edges(id), Ok)?;
                self.scheduler.follow_links(path, &links);
                if !self.scheduler.follows_links()
                    && let Some(target) = self.writer.forward(id)?
                {
                    self.scheduler.follow_forward(id, target);
                }
            }
        }
        Ok(())
    }

    /// Serves a request from the cache if it can, and otherwise sends it.
    fn reuse_or_send(&mut self, id: UrlId, purpose: Purpose) -> rusqlite::Result<()> {
        let (url, stored) = (self.writer.url(id), self.writer.stored(id, purpose)?);
        // In a folder, a name without a host may stand for an external address, but not for the
        // same one in every crawl. So only whole web addresses are cached across crawls.
        let fresh_external = self.cache.fresh_external_response(&stored, purpose).filter(|_| {
            Address::of(&url).is_web()
                && !self.scheduler.is_on_own_host(&url)
                && !self.pages_missing_an_anchor.contains(&id)
        });
        if fresh_external == Some(ResponseKind::Leaf) && purpose == Purpose::Anchors {
            self.pages_with_cached_anchors.push(id);
        }
        let bypasses_cache =
            self.dispatcher.is_prefetched(id) || self.cookie_retries.was_retried(id);
        if let Some(response) = self.cache.this_crawls_response(&stored, purpose).or(fresh_external)
            && !bypasses_cache
        {
            self.dispatcher.cancel(&url);
            return self.handle_response(id, purpose, response, None);
        }

        let options_hash = self.writer.options_hash();
        let was_rendered =
            self.stored_crawl_was_rendered && purpose == Purpose::Page && stored.document.is_some();
        self.dispatcher.send(Job {
            id,
            url: url.to_string(),
            purpose,
            is_loaded: self.scheduler.node(id).visit.path.is_some_and(|path| path.is_loaded),
            validators: stored.validators(purpose, options_hash),
            known: stored.current(options_hash).map(|old| (old.body_hash, old.fingerprint)),
            rendering: was_rendered.then(|| self.writer.rendering(id)).transpose()?,
            reply: None,
        });
        Ok(())
    }

    /// Passes a new or cached response to the scheduler, and runs the task that follows from it.
    fn handle_response(
        &mut self,
        id: UrlId,
        purpose: Purpose,
        response: ResponseKind,
        parsed_links: Option<Vec<Edge>>,
    ) -> rusqlite::Result<()> {
        if let ResponseKind::Page(_) = response {
            self.loss_guard.note_page(id);
        }
        let task = self.scheduler.on_response(id, &self.writer.url(id), purpose, response);
        task.map_or(Ok(()), |task| self.run_task(task, parsed_links))
    }

    pub(super) fn commit(&mut self) -> rusqlite::Result<()> {
        if let Some(watch) = self.difference_watch.take() {
            self.difference_watch = watch.before_commit(&self.writer, self.take_snapshot)?;
        }
        self.writer.commit()
    }

    pub(super) fn progress(&self) -> Progress {
        let queued = self.scheduler.pending_count() as u64;
        Progress { pages: self.scheduler.page_count(), queued, errors: self.broken_count }
    }

    /// A run is worth keeping once it has a page. With `--list`, even failures alone are a result.
    pub(super) fn has_result(&self) -> bool {
        self.scheduler.page_count() > 0 || !self.scheduler.follows_links()
    }

    pub(super) fn is_over(&self) -> bool {
        self.scheduler.is_over() && self.pages_with_cached_anchors.is_empty()
    }

    pub(super) fn is_in_flight(&self, id: UrlId) -> bool {
        self.scheduler.node(id).is_in_flight
    }

    /// A run is safe once no further response can make it a [`Loss`]. Until then, a walk that is
    /// still going must not commit.
    pub(super) fn is_safe(&self) -> bool {
        self.loss_guard.is_safe()
    }

    /// Returns what a finished walk would lose, if that is too much to accept.
    pub(super) fn loss(&self) -> Option<Loss> {
        if self.is_safe() {
            return None;
        }
        // The page limit explains why a page was not reached, unless it was used up on copies of
        // one page. That happens when every link of a login form leads to the form again.
        let limit_explains_it =
            self.scheduler.hit_page_limit() && !self.scheduler.is_mostly_duplicates();
        self.loss_guard.loss(|id| match self.scheduler.node(id).visit {
            Visit { path: None, .. } => limit_explains_it,
            Visit { skipped, .. } => skipped.is_some_and(SkipReason::is_set_by_options),
        })
    }

    /// Ends a run that was interrupted before it [was safe](Self::is_safe). It rolls everything
    /// back, and stores only which pages were unchanged, so that resuming does not request those.
    pub(super) fn suspend(self) -> rusqlite::Result<Totals> {
        drop(self.dispatcher);
        let writer = self.writer.start_over()?;
        let watch = DifferenceWatch::start(&writer)?;
        self.unchanged_pages.into_iter().try_for_each(|id| writer.confirm(id))?;
        end_difference_watch(watch, &writer, self.take_snapshot)?;
        writer.finish(Ending::Interrupted, |_| true)
    }

    /// Returns how the run would end if it stopped at this point.
    pub(super) fn ending(&self) -> Ending {
        match self.is_over() {
            false => Ending::Interrupted,
            true if self.scheduler.hit_page_limit() => Ending::Limited,
            true => Ending::Complete,
        }
    }

    /// Stores why addresses were skipped, and closes the file. A walk that was not interrupted also
    /// deletes whatever it did not find again.
    pub(super) fn finish(self, ending: Ending) -> rusqlite::Result<Totals> {
        let Self { mut writer, scheduler, dispatcher, difference_watch, take_snapshot, .. } = self;
        drop(dispatcher);
        let visit = |id| scheduler.node(id).visit;
        for id in writer.url_ids() {
            let Some(failure) = scheduler.explain_skip(id, &writer.url(id)) else { continue };
            if visit(id).needs_response {
                writer.mark_unread(id, &failure)?;
            } else {
                writer.put_resource(id, &Resource::failed(failure), Purpose::Status)?;
            }
        }
        if ending != Ending::Interrupted {
            writer.sweep(
                |id| visit(id).role == Role::Page,
                |id| visit(id).role == Role::Stylesheet,
                |id| visit(id).needs_response || visit(id).skip_reason().is_some(),
            )?;
        }
        end_difference_watch(difference_watch, &writer, take_snapshot)?;
        writer.finish(ending, |id| visit(id).path.is_some())
    }
}

fn end_difference_watch(
    watch: Option<DifferenceWatch>,
    writer: &Writer,
    take_snapshot: TakeSnapshot,
) -> rusqlite::Result<()> {
    let watch = watch.map(|watch| watch.before_commit(writer, take_snapshot)).transpose()?;
    watch.flatten().map_or(Ok(()), |watch| watch.end(writer))
}
