//! Decides which address to request next, and for what. It has no clock, network or database, so
//! tests can give it the responses in any order.
//!
//! The result must not depend on that order, and one slow response should not hold up the others.
//! So the scheduler handles each response as it arrives, and visits an address again whenever a
//! better path to it turns up. That is enough until `--max-pages` or `--max-variants` has to choose
//! between addresses. Then it rewalks: it starts again from the seeds with the responses that it
//! has, and goes in level order, one depth at a time and alphabetically within each.

#[cfg(test)]
mod tests;

use std::rc::Rc;
use std::sync::Arc;

use super::frontier::Frontier;
use super::limits::{Limits, SkipReason};
use super::link_path::{LinkPath, OutlinkPath};
use super::node::{Admission, Node, ResponseKind, Role, Visit};
use crate::crawl::source::{Handling, Source};
use crate::resource::{Failure, Purpose};
use crate::sort::IndirectSort;
use crate::store::{Edge, UrlId};

type UrlOf<'a> = &'a dyn Fn(UrlId) -> Rc<str>;

/// Work that the caller does for the scheduler, because it takes the network or the database.
#[derive(Debug, PartialEq)]
pub(super) enum Task {
    /// Get a response, and pass it to [`Scheduler::on_response`].
    Request(UrlId, Purpose),
    /// Get the document's links, and pass them to [`Scheduler::follow_links`].
    FollowLinks(UrlId, OutlinkPath),
}

#[derive(Default, Clone)]
pub(super) struct Seeds {
    /// The crawl begins at these addresses.
    pub(super) entries: Vec<UrlId>,
    /// A folder, an archive or a sitemap lists these, so they need no link to be visited.
    pub(super) listed: Vec<UrlId>,
    /// Only the status of these is wanted. They try the rules of `_redirects`.
    pub(super) checked: Vec<UrlId>,
    /// The scope and the filter do not apply to these, which were requested to find a start page.
    pub(super) exempt: Vec<UrlId>,
}

pub(super) struct Scheduler {
    source: Arc<dyn Source>,
    limits: Limits,
    seeds: Seeds,
    /// The index is the address's id.
    nodes: Vec<Node>,
    frontier: Frontier,
    is_level_order: bool,
    /// In level order, this holds the rest of the current level, with the next address last.
    level: Vec<(UrlId, LinkPath)>,
    /// The listed seeds are held back until the frontier is empty.
    listed_seeds_pending: bool,
    /// A response has been dropped or replaced, as after a cookie was set. The scheduler must
    /// rewalk before it ends, to forget the addresses that only the old response led to.
    needs_rewalk: bool,
    /// This many visited addresses are waiting for a response.
    awaited_count: usize,
    page_count: u64,
}

impl Scheduler {
    pub(super) fn new(source: Arc<dyn Source>, limits: Limits, seeds: Seeds) -> Self {
        let mut scheduler = Self {
            source,
            limits,
            seeds,
            nodes: Vec::new(),
            frontier: Frontier::default(),
            is_level_order: false,
            level: Vec::new(),
            listed_seeds_pending: false,
            needs_rewalk: false,
            awaited_count: 0,
            page_count: 0,
        };
        scheduler.queue_seeds();
        scheduler
    }

    fn queue_seeds(&mut self) {
        for id in self.seeds.exempt.clone() {
            let node = self.node_mut(id);
            (node.handling, node.visit.admission) = (Some(Handling::Read), Admission::Admitted);
        }
        self.seeds.entries.iter().for_each(|&id| self.frontier.offer(id, LinkPath::SEED));
        self.seeds.checked.iter().for_each(|&id| self.frontier.offer(id, LinkPath::CHECKED_SEED));
        // When the page limit has to choose, the pages that links lead to come first.
        self.listed_seeds_pending = self.is_level_order && self.limits.max_pages.is_some();
        if !self.listed_seeds_pending {
            self.queue_listed_seeds();
        }
    }

    fn queue_listed_seeds(&mut self) {
        self.listed_seeds_pending = false;
        self.seeds.listed.iter().for_each(|&id| self.frontier.offer(id, LinkPath::SEED));
    }

    fn switch_to_level_order(&mut self) {
        self.is_level_order = true;
        self.rewalk();
    }

    /// Starts again from the seeds. It forgets every decision, but keeps the responses.
    fn rewalk(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.visit = Visit::default());
        self.limits.forget_variants();
        self.frontier = Frontier::default();
        (self.awaited_count, self.page_count, self.needs_rewalk) = (0, 0, false);
        self.queue_seeds();
    }

    /// Returns `None` if the next task depends on a response, or if the walk is over.
    pub(super) fn next(&mut self, url_of: UrlOf<'_>) -> Option<Task> {
        loop {
            let (id, path) = self.next_address(url_of)?;
            if let Some(task) = self.visit(id, path, &url_of(id)) {
                return Some(task);
            }
        }
    }

    /// Returns whether no hyperlink leads to any queued address. It is false in level order.
    pub(super) fn has_only_assets_left(&mut self) -> bool {
        !self.is_level_order && self.frontier.has_only_assets()
    }

    fn next_address(&mut self, url_of: UrlOf<'_>) -> Option<(UrlId, LinkPath)> {
        if self.needs_rewalk && self.pending_count() == 0 {
            self.rewalk();
        }
        if !self.is_level_order {
            if !self.reaches_page_limit(self.pending_count()) {
                return self.frontier.pop();
            }
            self.switch_to_level_order();
        }
        if let Some((_, path)) = self.level.last() {
            // The awaited responses may or may not be pages, and may decide whether this one fits.
            let is_undecided =
                self.reaches_page_limit(self.awaited_count) && !self.reaches_page_limit(0);
            if path.depth.is_some() && is_undecided {
                return None;
            }
        } else if self.awaited_count == 0 {
            self.start_next_level(url_of);
        }
        self.level.pop()
    }

    fn reaches_page_limit(&self, more_pages: usize) -> bool {
        self.limits.max_pages.is_some_and(|limit| self.page_count + more_pages as u64 >= limit)
    }

    fn start_next_level(&mut self, url_of: UrlOf<'_>) {
        if self.listed_seeds_pending && self.frontier.len() == 0 {
            self.queue_listed_seeds();
        }
        // External links are checked last, so that no level has to wait for another host.
        self.level = self.frontier.pop_level(|id| {
            let url = url_of(id);
            !self.seeds.exempt.contains(&id)
                && !self.source.is_on_own_host(&url)
                && self.source.handling(&url) == Handling::Check
        });
        self.level.indirect_sort_by_key(|&(id, _)| std::cmp::Reverse(url_of(id)));
    }

    /// Decides what the crawl needs from an address, given the best path to it so far.
    fn visit(&mut self, id: UrlId, path: LinkPath, url: &str) -> Option<Task> {
        if !self.limits.follows_links && path.depth != Some(0) {
            self.node_mut(id).visit.path = Some(path);
            return None;
        }
        let mut node = *self.node_mut(id);
        let handling = *node.handling.get_or_insert_with(|| self.source.handling(url));
        let already_followed = node.outlink_path(url);
        let visit = &mut node.visit;
        visit.path = Some(path);
        if visit.admission == Admission::Undecided {
            if handling == Handling::Ignore {
                visit.admission = Admission::Rejected;
            } else if self.limits.is_filtered_out(url) {
                (visit.admission, visit.skipped) = (Admission::Rejected, Some(SkipReason::Filter));
            }
        }
        if visit.admission != Admission::Rejected {
            self.decide_needs(visit, &path, handling, url);
        }
        if visit.admission == Admission::Undecided && visit.needs_response {
            if self.limits.admit_variant(url) {
                visit.admission = Admission::Admitted;
            } else if self.is_level_order {
                *visit = Visit::rejected(path, Some(SkipReason::Variants));
            } else {
                self.switch_to_level_order();
                return None;
            }
        }
        self.nodes[id.index()] = node;
        self.advance(id, url, already_followed)
    }

    fn decide_needs(&self, visit: &mut Visit, path: &LinkPath, handling: Handling, url: &str) {
        visit.skipped = Limits::reason_to_skip_chain(path);
        if visit.skipped.is_some() {
            return;
        }
        // A trap was not counted as a page, so it has to pass the page limit again.
        visit.needs_page &= visit.role != Role::Trap;
        if let Some(depth) = path.depth.filter(|_| handling == Handling::Read && !visit.needs_page)
        {
            visit.skipped = self.limits.reason_to_skip_page(depth, self.page_count);
            visit.needs_page = visit.skipped.is_none();
        }
        visit.needs_stylesheet = path.imports.is_some() && self.source.is_on_own_host(url);
        visit.needs_anchors =
            path.has_fragment && handling == Handling::Check && self.source.wants_anchors(url);
        visit.needs_response |= visit.needs_page || path.is_asset || handling == Handling::Check;
    }

    /// Requests what a visited address still lacks. Once it lacks nothing, this follows its
    /// redirect or its links, unless the links were `already_followed` with the same path.
    fn advance(
        &mut self,
        id: UrlId,
        url: &str,
        already_followed: Option<OutlinkPath>,
    ) -> Option<Task> {
        let node = &mut self.nodes[id.index()];
        let path = node.visit.path.filter(|_| node.visit.needs_response)?;
        let request = node.next_request();
        let must_wait = request.is_some() || node.is_in_flight;
        let was_awaited = std::mem::replace(&mut node.visit.is_awaited, must_wait);
        self.awaited_count = self.awaited_count + usize::from(must_wait) - usize::from(was_awaited);
        if node.is_in_flight {
            return None;
        }
        if let Some(purpose) = request {
            node.is_in_flight = true;
            return Some(Task::Request(id, purpose));
        }
        let outlinks = node.outlink_path(url);
        let role = node.role(outlinks.is_some());
        let was_page = std::mem::replace(&mut node.visit.role, role) == Role::Page;
        self.page_count = self.page_count + u64::from(role == Role::Page) - u64::from(was_page);
        if let ResponseKind::Redirect { target, has_fragment } = node.response {
            self.frontier.offer(target, path.after_redirect(has_fragment));
        }
        outlinks.filter(|_| outlinks != already_followed).map(|path| Task::FollowLinks(id, path))
    }

    /// Completes a [`Task::Request`], and returns the address's next task if it has one.
    pub(super) fn on_response(
        &mut self,
        id: UrlId,
        url: &str,
        purpose: Purpose,
        response: ResponseKind,
    ) -> Option<Task> {
        let earlier = self.node(id).response;
        self.needs_rewalk |=
            matches!(earlier, ResponseKind::Redirect { .. }) && response != earlier;
        self.node_mut(id).set_response(purpose, response);
        self.advance(id, url, None)
    }

    /// Completes a [`Task::FollowLinks`].
    pub(super) fn follow_links(&mut self, path: OutlinkPath, links: &[Edge]) {
        for &link in links {
            match link {
                Edge::Unparsable(id) => {
                    self.node_mut(id).visit = Visit::rejected(path.along(link), None)
                }
                Edge::Hyperlink(id)
                | Edge::ToFragment(id)
                | Edge::Stylesheet(id)
                | Edge::Asset(id)
                | Edge::Related(id) => self.frontier.offer(id, path.along(link)),
            }
        }
    }

    /// Takes a page that only forwards to `target` for a redirect.
    pub(super) fn follow_forward(&mut self, page: UrlId, target: UrlId) {
        if let Some(path) = self.node(page).visit.path {
            self.frontier.offer(target, path.after_redirect(false));
        }
    }

    /// Forgets the responses of an address that gave no document, and queues it again.
    pub(super) fn request_again(&mut self, id: UrlId) {
        let node = self.node_mut(id);
        node.forget_responses();
        node.visit.needs_page = false;
        self.frontier.requeue(id);
        self.needs_rewalk = true;
    }

    pub(super) fn is_on_own_host(&self, url: &str) -> bool {
        self.source.is_on_own_host(url)
    }

    pub(super) fn node(&self, id: UrlId) -> Node {
        self.nodes.get(id.index()).copied().unwrap_or_default()
    }

    fn node_mut(&mut self, id: UrlId) -> &mut Node {
        if id.index() >= self.nodes.len() {
            self.nodes.resize(id.index() + 1, Node::default());
        }
        &mut self.nodes[id.index()]
    }

    pub(super) fn explain_skip(&self, id: UrlId, url: &str) -> Option<Failure> {
        self.limits.explain(self.node(id).visit.skip_reason()?, url)
    }

    /// Returns whether any address was skipped because of `--max-pages`.
    pub(super) fn hit_page_limit(&self) -> bool {
        self.nodes.iter().any(|node| node.visit.skipped == Some(SkipReason::MaxPages))
    }

    /// Returns whether over half of the pages share one text. The pages of a folder never do,
    /// because they have no text hash, which is shown by 0.
    pub(super) fn is_mostly_duplicates(&self) -> bool {
        let text_hash = |node: &Node| match (node.visit.role, node.response) {
            (Role::Page, ResponseKind::Page(likeness)) => Some(likeness.text_hash),
            _ => None,
        };
        let mut hashes: Vec<u32> =
            self.nodes.iter().filter_map(text_hash).filter(|&hash| hash != 0).collect();
        hashes.sort_unstable();
        hashes
            .chunk_by(u32::eq)
            .any(|copies| copies.len() > 1 && 2 * copies.len() as u64 > self.page_count)
    }

    pub(super) fn follows_links(&self) -> bool {
        self.limits.follows_links
    }

    pub(super) fn page_count(&self) -> u64 {
        self.page_count
    }

    pub(super) fn is_over(&self) -> bool {
        self.pending_count() == 0 && !self.needs_rewalk
    }

    /// Counts the addresses that are waiting for a visit or for a response.
    pub(super) fn pending_count(&self) -> usize {
        let listed = if self.listed_seeds_pending { self.seeds.listed.len() } else { 0 };
        self.frontier.len() + self.level.len() + self.awaited_count + listed
    }
}
