//! Decides for each address whether to request it, reuse what is stored, or refuse it, and stores
//! what comes back.

use std::sync::Arc;

use hashbrown::HashMap;

use super::checks::CheckQueue;
use super::filter::Filter;
use super::frontier::{Found, Frontier, Reach, State};
use super::pipeline::{Content, Job, Outcome, Pipeline, Purpose};
use super::source::{Plan, Reply, Source, Want};
use super::{CrawlOptions, Progress};
use crate::resource::{ErrorKind, Failure, MAX_REDIRECTS, Resource};
use crate::store::{Edge, Stored, UrlId, Writer};

/// Without `--depth`, the number of clicks at which a chain of pages is taken for endless.
const DEFAULT_DEPTH: u32 = 1000;
/// Requests handed out beyond the concurrency, so that fetching goes on while the writer commits.
const READS_AHEAD: usize = 512;
/// A server may set a cookie on every reply, so a real loop has to end too.
const MAX_COOKIE_RETRIES: u8 = 2;

pub(super) struct Walk<'a> {
    pub(super) writer: Writer,
    pub(super) frontier: Frontier,
    pub(super) pipeline: Pipeline,
    pub(super) progress: Progress,
    /// Whether `--max-pages` has kept an address from being read.
    pub(super) is_limited: bool,
    source: Arc<dyn Source>,
    options: &'a CrawlOptions,
    filter: Filter,
    /// Whether answers stored by an earlier run of this crawl need no second request.
    trusts_stored: bool,
    answered: HashMap<UrlId, Option<Reply>>,
    reading: usize,
    checks: CheckQueue<Job>,
    /// The reach of the latest request.
    level: Reach,
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        writer: Writer,
        pipeline: Pipeline,
        source: Arc<dyn Source>,
        options: &'a CrawlOptions,
        filter: Filter,
        trusts_stored: bool,
    ) -> Self {
        Self {
            writer,
            pipeline,
            source,
            options,
            filter,
            trusts_stored,
            frontier: Frontier::default(),
            progress: Progress::default(),
            is_limited: false,
            answered: HashMap::new(),
            reading: 0,
            checks: CheckQueue::new(options.concurrency),
            level: Reach::START,
        }
    }

    /// Supplies the answer for an address on the way to a start page, which no filter applies to.
    pub(super) fn supply(&mut self, id: UrlId, reply: Reply) {
        self.answered.insert(id, Some(reply));
    }

    pub(super) fn offer(&mut self, id: UrlId, reach: Reach) {
        if self.frontier.improve(id, reach) {
            self.enqueue(id);
        }
    }

    fn enqueue(&mut self, id: UrlId) {
        self.frontier.push(id, self.options.max_pages.map(|_| self.writer.url(id)));
    }

    /// The addresses that are queued or being fetched.
    pub(super) fn pending(&self) -> usize {
        self.frontier.queued() + self.reading + self.checks.unfinished()
    }

    /// Deals with the next address in the queue. Returns false if that has to wait.
    pub(super) fn step(&mut self) -> rusqlite::Result<bool> {
        if let Some(job) = self.checks.start_next() {
            self.pipeline.submit(job);
            return Ok(true);
        }
        let Some(reach) = self.frontier.peek() else { return Ok(false) };
        // Under a page limit the walk goes level by level, so that every run picks the same pages.
        let must_wait = self.options.max_pages.is_some_and(|limit| {
            let may_be_full =
                self.reading > 0 && self.progress.pages + self.reading as u64 >= limit;
            may_be_full || (reach > self.level && self.reading + self.checks.unfinished() > 0)
        });
        if must_wait || self.reading >= READS_AHEAD + usize::from(self.options.concurrency) {
            return Ok(false);
        }
        self.level = reach;
        self.frontier.pop().map(|id| self.visit(id)).transpose()?;
        Ok(true)
    }

    fn visit(&mut self, id: UrlId) -> rusqlite::Result<()> {
        let name = self.writer.url(id);
        let node = *self.frontier.node(id);
        let is_entry = self.answered.contains_key(&id);
        let plan = if is_entry { Plan::Read } else { self.source.plan(&name) };
        let read = plan == Plan::Read && !node.reach.is_asset();
        let as_stylesheet = node.reach.is_stylesheet
            && !node.was_asked_as_stylesheet
            && self.source.is_on_own_host(&name);
        match node.state {
            State::Answered { found: found @ (Found::Page | Found::Stylesheet), .. } => {
                return self.pass_on(id, found);
            }
            State::Answered { was_read, .. } if as_stylesheet && (was_read || !read) => {
                return self.request_stylesheet(id);
            }
            State::Answered { found, was_read } if was_read || !read => {
                return self.pass_on(id, found);
            }
            _ if plan == Plan::Ignore => {
                self.frontier.node(id).state = State::Ignored;
                return Ok(());
            }
            State::Met if !is_entry => {
                if let Some(failure) = self.filter.refusal(&name) {
                    return self.refuse(id, failure, State::Refused);
                }
            }
            _ => {}
        }
        if let Some(failure) = self.out_of_reach(node.reach, read) {
            self.is_limited |= failure.kind == ErrorKind::MaxPages;
            return self.refuse(id, failure, State::Held);
        }

        if as_stylesheet && !read {
            return self.request_stylesheet(id);
        }
        let stored = self.writer.stored(id)?;
        let is_current =
            stored.page.as_ref().is_none_or(|it| it.shape == Some(self.writer.shape()));
        let is_settled = self.trusts_stored && stored.settled_in == Some(self.writer.crawl());
        if is_settled
            && !is_entry
            && node.cookie_retries == 0
            && (!read || (stored.was_read && is_current))
        {
            let page = stored.page.filter(|_| read);
            let found = if page.is_some() { Found::Page } else { Found::Nothing };
            page.map(|page| self.filter.echo(&name, page.version.body_hash));
            return self.settle(id, found, read, None);
        }
        self.request(id, if read { Purpose::Page } else { Purpose::Status }, stored);
        Ok(())
    }

    fn request_stylesheet(&mut self, id: UrlId) -> rusqlite::Result<()> {
        self.frontier.node(id).was_asked_as_stylesheet = true;
        let stored = self.writer.stored_stylesheet(id)?;
        let is_settled = self.trusts_stored && stored.settled_in == Some(self.writer.crawl());
        if is_settled && stored.is_ok && stored.current(self.writer.shape()).is_some() {
            return self.settle(id, Found::Stylesheet, true, None);
        }
        self.request(id, Purpose::Stylesheet, stored);
        Ok(())
    }

    fn record_stylesheet(&mut self, outcome: Outcome) -> rusqlite::Result<()> {
        let Outcome { id, mut resource, content, .. } = outcome;
        self.reading -= 1;
        let stored = self.writer.stored_stylesheet(id)?;
        if resource.status == Some(304) && stored.is_ok && stored.page.is_some() {
            self.writer.confirm(id)?;
            return self.settle(id, Found::Stylesheet, true, None);
        }
        self.progress.errors += u64::from(resource.is_broken());
        let kept = if resource.fails_for_now() { stored } else { Stored::default() };
        resource.redirect =
            resource.redirect.or(kept.redirect.map(|to| self.writer.url(to).to_string()));
        let redirect = self.writer.put_resource(id, &resource, false)?;
        match content {
            Content::Stylesheet(links, version) => {
                self.writer.put_stylesheet(id, Some(&links), &version)?;
            }
            Content::Unchanged(version) => self.writer.put_stylesheet(id, None, &version)?,
            _ if kept.page.is_some() => {}
            _ => {
                self.writer.remove_stylesheet(id)?;
                return self.settle(
                    id,
                    redirect.map_or(Found::Nothing, Found::Redirect),
                    false,
                    None,
                );
            }
        }
        self.settle(id, Found::Stylesheet, true, None)
    }

    fn out_of_reach(&self, reach: Reach, read: bool) -> Option<Failure> {
        let depth = self.options.depth.unwrap_or(DEFAULT_DEPTH);
        let full = self.options.max_pages.filter(|&limit| self.progress.pages >= limit);
        let (kind, cause) = match full {
            _ if reach.hops > MAX_REDIRECTS => {
                (ErrorKind::Redirects, format!("more than {MAX_REDIRECTS} redirects away"))
            }
            _ if !read => return None,
            _ if reach.clicks > depth => (ErrorKind::Depth, format!("deeper than --depth {depth}")),
            Some(limit) => (ErrorKind::MaxPages, format!("beyond --max-pages {limit}")),
            None => return None,
        };
        Some(Failure::new(kind, cause))
    }

    fn refuse(&mut self, id: UrlId, failure: Failure, state: State) -> rusqlite::Result<()> {
        self.frontier.node(id).state = state;
        self.writer.put_resource(id, &Resource::failed(failure), false).map(drop)
    }

    fn request(&mut self, id: UrlId, purpose: Purpose, stored: Stored) {
        let shape = self.writer.shape();
        let want = match purpose {
            Purpose::Page => Want::Page(stored.validators(shape)),
            Purpose::Stylesheet => Want::Stylesheet(stored.validators(shape)),
            Purpose::Status => Want::Status,
        };
        let job = Job {
            id,
            name: self.writer.url(id).to_string(),
            want,
            known_hash: stored.current(shape).map(|version| version.body_hash),
            reply: self.answered.get_mut(&id).and_then(Option::take),
        };
        self.frontier.node(id).state = State::Requested;
        if purpose != Purpose::Status {
            self.reading += 1;
            self.pipeline.submit(job);
        } else {
            self.checks.push(&self.writer.url(id), job);
        }
    }

    /// Stores an outcome, and queues the addresses that it names.
    pub(super) fn record(&mut self, outcome: Outcome) -> rusqlite::Result<()> {
        if outcome.purpose == Purpose::Stylesheet {
            return self.record_stylesheet(outcome);
        }
        let Outcome { id, purpose, mut resource, sets_cookie, mut content, .. } = outcome;
        let was_read = purpose == Purpose::Page;
        if was_read {
            self.reading -= 1;
        } else {
            self.checks.finish(&self.writer.url(id));
        }
        if was_read && resource.status == Some(304) {
            let stored = self.writer.stored(id)?;
            if let Some(version) = stored.current(self.writer.shape()).filter(|_| stored.is_ok) {
                self.filter.echo(&self.writer.url(id), version.body_hash);
                self.writer.confirm(id)?;
                return self.settle(id, Found::Page, true, None);
            }
        }
        if let Content::Page(_, version) | Content::Unchanged(version) = &content
            && let Some(trap) = self.filter.echo(&self.writer.url(id), version.body_hash)
        {
            (resource.failure, content) = (Some(trap), Content::None);
        }
        self.progress.errors += u64::from(resource.is_broken());

        // What fails for now keeps its page or its redirect, and with them all that lies behind.
        let kept =
            if resource.fails_for_now() { self.writer.stored(id)? } else { Stored::default() };
        resource.redirect =
            resource.redirect.or(kept.redirect.map(|to| self.writer.url(to).to_string()));
        let redirect = self.writer.put_resource(id, &resource, was_read)?;
        let (found, edges) = match content {
            Content::Page(page, version) => {
                (Found::Page, Some(self.writer.put_page(id, &page, &version)?))
            }
            Content::Unchanged(version) => {
                self.writer.set_validators(id, &version.validators)?;
                (Found::Page, None)
            }
            Content::None if was_read && kept.page.is_some() => (Found::Page, None),
            Content::None | Content::Stylesheet(..) => {
                if was_read {
                    self.writer.remove_page(id)?;
                }
                (redirect.map_or(Found::Nothing, Found::Redirect), None)
            }
        };
        self.settle(id, found, was_read, edges)?;
        if let Some(target) = redirect.filter(|_| sets_cookie) {
            let node = self.frontier.node(target);
            node.owed_retry = matches!(node.state, State::Requested | State::Answered { .. });
            self.retry_with_cookie(target);
        }
        self.retry_with_cookie(id);
        Ok(())
    }

    /// Requests an address again that gave no page before a redirect to it set a cookie.
    fn retry_with_cookie(&mut self, id: UrlId) {
        let node = self.frontier.node(id);
        if let State::Answered { found, .. } = node.state
            && std::mem::take(&mut node.owed_retry)
            && found != Found::Page
            && node.cookie_retries < MAX_COOKIE_RETRIES
        {
            node.cookie_retries += 1;
            node.state = State::Admitted;
            self.enqueue(id);
        }
    }

    fn settle(
        &mut self,
        id: UrlId,
        found: Found,
        was_read: bool,
        edges: Option<Vec<Edge>>,
    ) -> rusqlite::Result<()> {
        let node = self.frontier.node(id);
        node.state = State::Answered { found, was_read };
        let (reach, was_asked_as_stylesheet) = (node.reach, node.was_asked_as_stylesheet);
        self.progress.pages += u64::from(found == Found::Page);
        match edges {
            Some(edges) => self.follow(reach, edges),
            // A link to it may have turned up while it was being checked as an asset.
            None if !was_read && !reach.is_asset() => self.enqueue(id),
            None if reach.is_stylesheet && !was_asked_as_stylesheet => self.enqueue(id),
            None => self.pass_on(id, found)?,
        }
        Ok(())
    }

    /// Offers whatever an answered address leads to, from what is stored.
    fn pass_on(&mut self, id: UrlId, found: Found) -> rusqlite::Result<()> {
        let reach = self.frontier.node(id).reach;
        match found {
            Found::Page | Found::Stylesheet => self.follow(reach, self.writer.edges(id)?),
            Found::Redirect(target) => self.offer(target, reach.after_redirect()),
            Found::Nothing => {}
        }
        Ok(())
    }

    fn follow(&mut self, from: Reach, edges: Vec<Edge>) {
        for edge in edges {
            match edge {
                Edge::Hyperlink(id) => self.offer(id, from.after_click()),
                Edge::Stylesheet(id) => self.offer(id, Reach::STYLESHEET),
                Edge::Asset(id) => self.offer(id, Reach::ASSET),
                Edge::Unparsable(id) => self.frontier.node(id).state = State::Ignored,
            }
        }
    }
}
