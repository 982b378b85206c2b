//! Walks a site from its start pages. The [`scheduler`] says what to ask next, [`reuse`] whether a
//! stored answer will do, [`requests`] gets a new one, and [`record`] stores it.

mod cookie_retries;
mod copies;
mod expected;
mod frontier;
mod host_queue;
mod limits;
mod loss;
mod node;
mod reach;
mod record;
mod requests;
mod reuse;
mod same_text;
mod scheduler;

use std::time::Duration;

use self::cookie_retries::CookieRetries;
use self::limits::{Limits, Refusal};
pub(super) use self::loss::Loss;
use self::loss::{Deletions, LossGuard};
use self::node::{Finding, Role, Visit};
use self::requests::Requests;
use self::reuse::Reuse;
use self::scheduler::{Scheduler, Seeds, Task};
use super::filter::Filter;
use super::pipeline::{Content, Job, Outcome, Pipeline};
use super::source::OpenSource;
use super::{CrawlOptions, Progress, TakeSnapshot};
use crate::resource::{ErrorKind, Purpose, Resource};
use crate::site::Address;
use crate::store::{DifferenceWatch, Edge, Ending, Stored, Totals, UrlId, Writer};

/// One run over a site, from the first request to the closing of the file.
pub(super) struct Walk {
    pub(super) writer: Writer,
    scheduler: Scheduler,
    reuse: Reuse,
    requests: Requests,
    cookie_retries: CookieRetries,
    loss_guard: LossGuard,
    /// The pages whose bytes are the stored ones, for as long as the run may still be a loss.
    unchanged: Vec<UrlId>,
    /// Whether the stored pages were read with `--ignore-robots`.
    ignored_robots: bool,
    /// Whether the stored pages were read with `--render`.
    was_rendered: bool,
    /// Until a refresh has kept the findings of the crawl before it.
    watch: Option<DifferenceWatch>,
    take_snapshot: TakeSnapshot,
    /// Broken addresses found by this run.
    errors: u64,
}

impl Walk {
    /// `earlier` are the options that the stored pages were read with.
    pub(super) fn new(
        mut writer: Writer,
        pipeline: Pipeline,
        mut site: OpenSource,
        options: &CrawlOptions,
        earlier: &[CrawlOptions],
        filter: Filter,
        take_snapshot: TakeSnapshot,
    ) -> rusqlite::Result<Self> {
        let watch = DifferenceWatch::start(&writer)?;
        let mut intern = |urls: &[String]| -> rusqlite::Result<Vec<UrlId>> {
            urls.iter().map(|url| writer.intern(url)).collect()
        };
        let (entries, listed) = (intern(&site.entries)?, intern(&site.listed)?);
        let (urls, replies): (Vec<_>, Vec<_>) = site.answered.drain(..).unzip();
        let exempt = intern(&urls)?;
        let at_hand = exempt.iter().copied().zip(replies).collect();
        let (limits, mut seeds) = (Limits::new(options, filter), Seeds { entries, listed, exempt });
        let expected = expected::pages(&writer, &site, options, earlier, &limits, &seeds)?;
        let deletions = match site.damage {
            Some(damage) => Deletions::AreRefused(damage),
            None if options.list.is_some() => Deletions::AreResults,
            None => Deletions::Count,
        };

        writer.put_sitemap(&site.sitemaps.entries, site.sitemaps.fails_for_now)?;
        seeds.listed.extend(writer.sitemap()?);
        writer.put_start_errors(&site.failed, &site.sitemaps.errors)?;
        if options.depth.is_some() {
            // No number of clicks leads to a page that is only listed.
            seeds.listed.clear();
        }
        Ok(Self {
            scheduler: Scheduler::new(site.source, limits, seeds),
            reuse: Reuse {
                crawl: (!site.is_local).then(|| writer.crawl()),
                options_hash: writer.options_hash(),
                keeps_anchors: options.check_external_anchors,
                recheck_after: options.recheck_after,
                ..Reuse::default()
            },
            requests: Requests::new(pipeline, at_hand, options.concurrency),
            cookie_retries: CookieRetries::default(),
            loss_guard: LossGuard::new(expected, deletions),
            unchanged: Vec::new(),
            ignored_robots: earlier.iter().any(|old| old.ignore_robots),
            was_rendered: earlier.iter().any(|old| old.render),
            watch,
            take_snapshot,
            errors: 0,
            writer,
        })
    }

    /// Deals with the next address. Returns false if that has to wait for an outcome.
    pub(super) fn step(&mut self) -> rusqlite::Result<bool> {
        if self.scheduler.is_over() {
            return self.doubt_old_anchors().map(|()| true);
        }
        if let Some((id, purpose)) = self.requests.next_due() {
            return self.ask(id, purpose).map(|()| true);
        }
        // A waiting page may link to what is now known as an asset only, which saves a request.
        if self.requests.has_waiting_pages() && self.scheduler.has_only_assets_left() {
            return Ok(false);
        }
        let task = self.scheduler.next(&|id| self.writer.url(id));
        task.map_or(Ok(false), |task| self.carry_out(task, None).map(|()| true))
    }

    /// Asks again for the pages whose reused anchors would make a link broken.
    fn doubt_old_anchors(&mut self) -> rusqlite::Result<()> {
        let reused = std::mem::take(&mut self.reuse.with_old_anchors);
        for id in self.writer.lacking_anchors(&reused)? {
            self.reuse.doubted.insert(id);
            self.scheduler.ask_again(id);
        }
        Ok(())
    }

    /// The next outcome, if one comes within `patience`. It is to be given to [`Self::record`].
    pub(super) fn receive(&mut self, patience: Duration) -> Option<Outcome> {
        self.requests.receive(patience)
    }

    /// Stores an outcome, and queues the addresses that it names.
    pub(super) fn record(&mut self, outcome: Outcome) -> rusqlite::Result<()> {
        let Outcome { id, purpose, sets_cookie, .. } = outcome;
        self.errors += u64::from(outcome.resource.is_broken());
        let stored = self.writer.stored(id, purpose)?;
        self.watch_for_loss(&outcome, &stored)?;
        let (finding, edges) = record::record(&mut self.writer, outcome, &stored)?;
        self.answer(id, purpose, finding, edges)?;
        if let Finding::Redirect(target, _) = finding
            && sets_cookie
        {
            self.cookie_retries.note_cookie(target, &self.scheduler.node(target));
            self.retry_with_cookie(target);
        }
        self.retry_with_cookie(id);
        Ok(())
    }

    /// Tells the guard what has become of a stored page. It hears of those that merely stay in
    /// [`Self::answer`].
    fn watch_for_loss(&mut self, outcome: &Outcome, stored: &Stored) -> rusqlite::Result<()> {
        let old = stored.document.as_ref().filter(|_| outcome.purpose == Purpose::Page);
        let Some(old) = old.filter(|_| !self.loss_guard.is_safe()) else { return Ok(()) };
        let Outcome { id, url, resource, content, .. } = outcome;
        let is_forbidden = resource.failed_with(ErrorKind::Robots);
        match content {
            Content::Page(page, new) if new.body_hash != old.version.body_hash => {
                self.loss_guard.note_edit(*id, url, page, || self.writer.page_text(*id))?;
            }
            Content::None if is_forbidden && self.ignored_robots => self.loss_guard.excuse(*id),
            Content::None if resource.status != Some(304) && !resource.fails_for_now() => {
                self.loss_guard.note_failure(*id, || outcome.describe());
            }
            _ if stored.is_ok && outcome.is_unchanged() => self.unchanged.push(*id),
            _ => {}
        }
        Ok(())
    }

    fn retry_with_cookie(&mut self, id: UrlId) {
        if self.cookie_retries.take(id, &self.scheduler.node(id)) {
            self.scheduler.ask_again(id);
        }
    }

    /// `edges` are the document's links, if they need not be read from the database.
    fn carry_out(&mut self, task: Task, edges: Option<Vec<Edge>>) -> rusqlite::Result<()> {
        match task {
            Task::Ask(id, purpose) => self.requests.enqueue(id, &self.writer.url(id), purpose),
            Task::Follow(id, onward) => {
                let edges = edges.map_or_else(|| self.writer.edges(id), Ok)?;
                self.scheduler.follow(onward, &edges);
            }
        }
        Ok(())
    }

    /// Answers a request that is due from what is stored, or else sends it.
    fn ask(&mut self, id: UrlId, purpose: Purpose) -> rusqlite::Result<()> {
        let stored = self.writer.stored(id, purpose)?;
        let must_ask = self.requests.has_reply_at_hand(id) || self.cookie_retries.is_retried(id);
        // A folder's name may stand for another host's address, but not always for the same one.
        let is_elsewhere =
            |url: &str| Address::of(url).is_web() && !self.scheduler.is_on_own_host(url);
        let recent = self.reuse.recent_finding(&stored, purpose);
        let recent = recent
            .filter(|_| is_elsewhere(&self.writer.url(id)) && !self.reuse.doubted.contains(&id));
        if recent == Some(Finding::Nothing) && purpose == Purpose::Anchors {
            self.reuse.with_old_anchors.push(id);
        }
        if let Some(finding) = self.reuse.finding(&stored, purpose).or(recent).filter(|_| !must_ask)
        {
            self.requests.cancel(&self.writer.url(id));
            return self.answer(id, purpose, finding, None);
        }
        let options_hash = self.writer.options_hash();
        let is_rendered_page =
            self.was_rendered && purpose == Purpose::Page && stored.document.is_some();
        self.requests.send(Job {
            id,
            url: self.writer.url(id).to_string(),
            purpose,
            validators: stored.validators(purpose, options_hash),
            known: stored.current(options_hash).map(|it| (it.body_hash, it.fingerprint)),
            rendering: is_rendered_page.then(|| self.writer.rendering(id)).transpose()?,
            reply: None,
        });
        Ok(())
    }

    fn answer(
        &mut self,
        id: UrlId,
        purpose: Purpose,
        finding: Finding,
        edges: Option<Vec<Edge>>,
    ) -> rusqlite::Result<()> {
        if let Finding::Page(_) = finding {
            self.loss_guard.note_page(id);
        }
        let task = self.scheduler.answer(id, &self.writer.url(id), purpose, finding);
        task.map_or(Ok(()), |task| self.carry_out(task, edges))
    }

    pub(super) fn commit(&mut self) -> rusqlite::Result<()> {
        if let Some(watch) = self.watch.take() {
            self.watch = watch.before_commit(&self.writer, self.take_snapshot)?;
        }
        self.writer.commit()
    }

    pub(super) fn progress(&self) -> Progress {
        let queued = self.scheduler.pending() as u64;
        Progress { pages: self.scheduler.pages(), queued, errors: self.errors }
    }

    /// Whether the run has anything worth keeping. Of a list, failures are as good as pages.
    pub(super) fn has_result(&self) -> bool {
        self.scheduler.pages() > 0 || !self.scheduler.follows_links()
    }

    pub(super) fn is_over(&self) -> bool {
        self.scheduler.is_over() && self.reuse.with_old_anchors.is_empty()
    }

    pub(super) fn is_in_flight(&self, id: UrlId) -> bool {
        self.scheduler.node(id).is_in_flight
    }

    /// Whether it is certain by now that the run is no [`Loss`]. Until then it must not commit.
    pub(super) fn is_safe(&self) -> bool {
        self.loss_guard.is_safe()
    }

    /// What a finished walk would lose, if that is too much.
    pub(super) fn loss(&self) -> Option<Loss> {
        if self.is_safe() {
            return None;
        }
        // A login form whose links all lead to another copy of it reaches any page limit.
        let is_limited = self.scheduler.is_limited() && !self.scheduler.has_mostly_one_text();
        self.loss_guard.loss(|id| match self.scheduler.node(id).visit {
            Visit { reach: None, .. } => is_limited,
            Visit { refusal, .. } => matches!(
                refusal,
                Some(Refusal::Filter | Refusal::Depth | Refusal::MaxPages | Refusal::Variants)
            ),
        })
    }

    /// Ends a run that was interrupted before it [was safe](Self::is_safe). It keeps only which
    /// pages were unchanged, so that resuming does not request those again.
    pub(super) fn suspend(self) -> rusqlite::Result<Totals> {
        drop(self.requests);
        let writer = self.writer.start_over()?;
        let watch = DifferenceWatch::start(&writer)?;
        self.unchanged.into_iter().try_for_each(|id| writer.confirm(id))?;
        end_watch(watch, &writer, self.take_snapshot)?;
        writer.finish(Ending::Interrupted, |_| true)
    }

    /// How the run ends, if it ends now.
    pub(super) fn ending(&self) -> Ending {
        match self.is_over() {
            false => Ending::Interrupted,
            true if self.scheduler.is_limited() => Ending::Limited,
            true => Ending::Complete,
        }
    }

    /// Stores why addresses were left unread, deletes what a whole walk did not find, and closes
    /// the file.
    pub(super) fn finish(self, ending: Ending) -> rusqlite::Result<Totals> {
        let Self { mut writer, scheduler, requests, watch, take_snapshot, .. } = self;
        drop(requests);
        let visit = |id| scheduler.node(id).visit;
        for id in writer.url_ids() {
            match scheduler.refusal(id, &writer.url(id)) {
                Some(failure) if visit(id).is_wanted => writer.mark_unread(id, &failure)?,
                Some(failure) => {
                    writer.put_resource(id, &Resource::failed(failure), Purpose::Status)?;
                }
                None => {}
            }
        }
        if ending != Ending::Interrupted {
            writer.sweep(
                |id| visit(id).role == Role::Page,
                |id| visit(id).role == Role::Stylesheet,
                |id| visit(id).is_wanted || visit(id).refusal.is_some(),
            )?;
        }
        end_watch(watch, &writer, take_snapshot)?;
        writer.finish(ending, |id| visit(id).reach.is_some())
    }
}

fn end_watch(
    watch: Option<DifferenceWatch>,
    writer: &Writer,
    take_snapshot: TakeSnapshot,
) -> rusqlite::Result<()> {
    let watch = watch.map(|watch| watch.before_commit(writer, take_snapshot)).transpose()?;
    watch.flatten().map_or(Ok(()), |watch| watch.end(writer))
}
