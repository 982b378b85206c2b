//! Decides which address comes next and what to ask of it. It has no clock, network or database.
//!
//! The result must not depend on the order of the replies, and one slow reply should not hold up
//! the others. So a walk begins by taking each reply as it comes, which is right for as long as no
//! limit has to choose between addresses. When `--max-pages` or `--max-variants` does, the walk
//! starts over with the answers that it has, and goes level by level in alphabetical order.

#[cfg(test)]
mod tests;

use std::rc::Rc;
use std::sync::Arc;

use super::frontier::Frontier;
use super::limits::{Limits, Refusal};
use super::node::{Admission, Finding, Node, Role, Visit};
use super::reach::{Onward, Reach};
use crate::crawl::source::{Handling, Source};
use crate::resource::{Failure, Purpose};
use crate::store::{Edge, UrlId};

/// Gives the address that an id stands for.
pub(super) type UrlOf<'a> = &'a dyn Fn(UrlId) -> Rc<str>;

/// What the scheduler needs from its caller.
#[derive(Debug, PartialEq)]
pub(super) enum Task {
    /// Get an answer, and give it to [`Scheduler::answer`].
    Ask(UrlId, Purpose),
    /// Give a document's links to [`Scheduler::follow`].
    Follow(UrlId, Onward),
}

/// Where a walk begins.
#[derive(Default, Clone)]
pub(super) struct Seeds {
    pub(super) entries: Vec<UrlId>,
    /// Pages that a folder or a sitemap lists.
    pub(super) listed: Vec<UrlId>,
    /// The addresses on the way to a start page, which are read whatever the scope and the filter.
    pub(super) exempt: Vec<UrlId>,
}

pub(super) struct Scheduler {
    source: Arc<dyn Source>,
    limits: Limits,
    seeds: Seeds,
    /// By address id.
    nodes: Vec<Node>,
    frontier: Frontier,
    /// Once the walk goes level by level: the rest of the current level, last first.
    level: Option<Vec<(UrlId, Reach)>>,
    /// Whether the listed pages have yet to be offered.
    owes_listed: bool,
    /// Whether an address has been answered again and otherwise, as after a cookie was set. The
    /// walk is then worked out again before it ends, to forget where the first answer led.
    has_outdated_ways: bool,
    /// Visited addresses whose answer has not come.
    awaited: usize,
    pages: u64,
}

impl Scheduler {
    pub(super) fn new(source: Arc<dyn Source>, limits: Limits, seeds: Seeds) -> Self {
        let mut scheduler = Self {
            source,
            limits,
            seeds,
            nodes: Vec::new(),
            frontier: Frontier::default(),
            level: None,
            owes_listed: false,
            has_outdated_ways: false,
            awaited: 0,
            pages: 0,
        };
        scheduler.start();
        scheduler
    }

    fn start(&mut self) {
        for id in self.seeds.exempt.clone() {
            let node = self.node_mut(id);
            (node.plan, node.visit.admission) = (Some(Handling::Read), Admission::Admitted);
        }
        self.seeds.entries.iter().for_each(|&id| self.frontier.offer(id, Reach::START));
        // Under a page limit, the pages that links lead to come first.
        self.owes_listed = self.level.is_some() && self.limits.max_pages.is_some();
        if !self.owes_listed {
            self.offer_listed();
        }
    }

    fn offer_listed(&mut self) {
        self.owes_listed = false;
        self.seeds.listed.iter().for_each(|&id| self.frontier.offer(id, Reach::START));
    }

    fn start_over_level_by_level(&mut self) {
        self.level = Some(Vec::new());
        self.start_over();
    }

    /// Drops every verdict, and keeps the answers.
    fn start_over(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.visit = Visit::default());
        self.limits.forget_variants();
        self.frontier = Frontier::default();
        (self.awaited, self.pages, self.has_outdated_ways) = (0, 0, false);
        self.start();
    }

    /// The next thing to do. `None` if that depends on an answer, or if the walk is over.
    pub(super) fn next(&mut self, url_of: UrlOf<'_>) -> Option<Task> {
        loop {
            let (id, reach) = self.next_address(url_of)?;
            if let Some(task) = self.visit(id, reach, &url_of(id)) {
                return Some(task);
            }
        }
    }

    /// Whether no hyperlink leads to any of the addresses that could be visited now.
    pub(super) fn has_only_assets_left(&mut self) -> bool {
        self.level.is_none() && self.frontier.has_only_assets()
    }

    fn next_address(&mut self, url_of: UrlOf<'_>) -> Option<(UrlId, Reach)> {
        if self.has_outdated_ways && self.pending() == 0 {
            self.start_over();
        }
        let (max_pages, pages) = (self.limits.max_pages, self.pages);
        let could_fill = |more: usize| max_pages.is_some_and(|limit| pages + more as u64 >= limit);
        if self.level.is_none() && could_fill(self.pending()) {
            self.start_over_level_by_level();
            return self.next_address(url_of);
        }
        let Some(level) = &mut self.level else { return self.frontier.pop() };
        match level.last() {
            // Whether there is room for another page depends on the answers that are due.
            Some((_, next))
                if next.clicks.is_some() && could_fill(self.awaited) && !could_fill(0) =>
            {
                None
            }
            Some(_) => level.pop(),
            None if self.awaited > 0 => None,
            None => {
                if self.owes_listed && self.frontier.len() == 0 {
                    self.offer_listed();
                }
                // Other hosts come last, so that no level has to wait for them.
                let can_wait = |id| {
                    let url = url_of(id);
                    !self.seeds.exempt.contains(&id)
                        && !self.source.is_on_own_host(&url)
                        && self.source.handling(&url) == Handling::Check
                };
                let mut level = self.frontier.pop_level(can_wait);
                level.sort_by_cached_key(|&(id, _)| std::cmp::Reverse(url_of(id)));
                self.level.insert(level).pop()
            }
        }
    }

    /// Judges an address by the way to it. It is visited again whenever a better way turns up.
    fn visit(&mut self, id: UrlId, reach: Reach, url: &str) -> Option<Task> {
        if !self.limits.follows_links && reach.clicks != Some(0) {
            self.node_mut(id).visit.reach = Some(reach);
            return None;
        }
        let mut node = *self.node_mut(id);
        let plan = *node.plan.get_or_insert_with(|| self.source.handling(url));
        let (followed, visit) = (node.onward(url), &mut node.visit);
        visit.reach = Some(reach);
        if visit.admission == Admission::Unjudged {
            if plan == Handling::Ignore {
                visit.admission = Admission::Barred;
            } else if self.limits.is_filtered_out(url) {
                (visit.admission, visit.refusal) = (Admission::Barred, Some(Refusal::Filter));
            }
        }
        if visit.admission != Admission::Barred {
            self.choose_purposes(visit, &reach, plan, url);
        }
        if visit.admission == Admission::Unjudged && visit.is_wanted {
            if self.limits.admit_variant(url) {
                visit.admission = Admission::Admitted;
            } else if self.level.is_none() {
                self.start_over_level_by_level();
                return None;
            } else {
                *visit = Visit::barred(reach, Some(Refusal::Variants));
            }
        }
        self.nodes[id.index()] = node;
        self.advance(id, url, followed)
    }

    fn choose_purposes(&self, visit: &mut Visit, reach: &Reach, plan: Handling, url: &str) {
        visit.refusal = Limits::chain_refusal(reach);
        if visit.refusal.is_some() {
            return;
        }
        // A copy has not counted towards the page limit, so it has no place there yet.
        visit.as_page &= visit.role != Role::Copy;
        if let Some(clicks) = reach.clicks.filter(|_| plan == Handling::Read && !visit.as_page) {
            visit.refusal = self.limits.page_refusal(clicks, self.pages);
            visit.as_page = visit.refusal.is_none();
        }
        visit.as_stylesheet = reach.imports.is_some() && self.source.is_on_own_host(url);
        visit.for_anchors =
            reach.has_fragment && plan == Handling::Check && self.source.wants_anchors(url);
        visit.is_wanted |= visit.as_page || reach.is_asset || plan == Handling::Check;
    }

    /// Asks for what a visited address still lacks, or else passes on to what it leads to.
    /// `followed` is what its links were last offered.
    fn advance(&mut self, id: UrlId, url: &str, followed: Option<Onward>) -> Option<Task> {
        let node = &mut self.nodes[id.index()];
        let reach = node.visit.reach.filter(|_| node.visit.is_wanted)?;
        let missing = node.missing_answer();
        let must_wait = missing.is_some() || node.is_in_flight;
        self.awaited += usize::from(must_wait);
        self.awaited -= usize::from(std::mem::replace(&mut node.visit.is_awaited, must_wait));
        if must_wait {
            let was_in_flight = std::mem::replace(&mut node.is_in_flight, true);
            return missing.filter(|_| !was_in_flight).map(|purpose| Task::Ask(id, purpose));
        }
        let onward = node.onward(url);
        let role = node.role(onward.is_some());
        self.pages += u64::from(role == Role::Page);
        self.pages -= u64::from(std::mem::replace(&mut node.visit.role, role) == Role::Page);
        if let Finding::Redirect(target, names_fragment) = node.finding {
            self.frontier.offer(target, reach.after_redirect(names_fragment));
        }
        onward.filter(|_| onward != followed).map(|onward| Task::Follow(id, onward))
    }

    /// Takes the answer to a [`Task::Ask`].
    pub(super) fn answer(
        &mut self,
        id: UrlId,
        url: &str,
        purpose: Purpose,
        finding: Finding,
    ) -> Option<Task> {
        let earlier = self.node(id).finding;
        self.has_outdated_ways |= matches!(earlier, Finding::Redirect(..)) && finding != earlier;
        self.node_mut(id).take_answer(purpose, finding);
        self.advance(id, url, None)
    }

    /// Takes the links that a [`Task::Follow`] asked for.
    pub(super) fn follow(&mut self, onward: Onward, edges: &[Edge]) {
        for &edge in edges {
            match edge {
                Edge::Unparsable(id) => {
                    self.node_mut(id).visit = Visit::barred(onward.along(edge), None)
                }
                Edge::Hyperlink(id)
                | Edge::ToFragment(id)
                | Edge::Stylesheet(id)
                | Edge::Asset(id) => self.frontier.offer(id, onward.along(edge)),
            }
        }
    }

    /// Drops the answer of an address that gave no document, so that it is requested again.
    pub(super) fn ask_again(&mut self, id: UrlId) {
        let node = self.node_mut(id);
        node.forget_answer();
        node.visit.as_page = false;
        self.frontier.queue_again(id);
        self.has_outdated_ways = true;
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

    /// Why an address was left unread, if it was.
    pub(super) fn refusal(&self, id: UrlId, url: &str) -> Option<Failure> {
        self.limits.explain(self.node(id).visit.refusal()?, url)
    }

    /// Whether `--max-pages` has kept an address from being read.
    pub(super) fn is_limited(&self) -> bool {
        self.nodes.iter().any(|node| node.visit.refusal == Some(Refusal::MaxPages))
    }

    /// Whether over half of the pages are copies of one page on a server.
    pub(super) fn has_mostly_one_text(&self) -> bool {
        let text_hash = |node: &Node| match (node.visit.role, node.finding) {
            (Role::Page, Finding::Page(likeness)) => Some(likeness.text_hash).filter(|&it| it != 0),
            _ => None,
        };
        let mut hashes: Vec<u32> = self.nodes.iter().filter_map(text_hash).collect();
        hashes.sort_unstable();
        hashes
            .chunk_by(u32::eq)
            .any(|copies| copies.len() > 1 && 2 * copies.len() as u64 > self.pages)
    }

    pub(super) fn follows_links(&self) -> bool {
        self.limits.follows_links
    }

    pub(super) fn pages(&self) -> u64 {
        self.pages
    }

    pub(super) fn is_over(&self) -> bool {
        self.pending() == 0 && !self.has_outdated_ways
    }

    /// The addresses that are queued or waiting for an answer.
    pub(super) fn pending(&self) -> usize {
        let listed = if self.owes_listed { self.seeds.listed.len() } else { 0 };
        self.frontier.len() + self.level.as_ref().map_or(0, Vec::len) + self.awaited + listed
    }
}
