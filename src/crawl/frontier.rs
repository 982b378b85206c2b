//! The addresses a run has met, and the order in which to visit them.
//!
//! None of this is stored, because the stored links imply it: a resumed run walks them from the
//! start pages and requests only what has no answer yet.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use crate::store::UrlId;

/// The best known way to an address. Fewer clicks and fewer hops are better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reach {
    pub(super) clicks: u32,
    /// Redirects since the last link.
    pub(super) hops: u8,
    /// Whether any of the ways to it loads it as a stylesheet.
    pub(super) is_stylesheet: bool,
}

impl Reach {
    pub(super) const START: Self = Self { clicks: 0, hops: 0, is_stylesheet: false };
    /// An image or a script is not clicked, so it is checked last and never indexed.
    pub(super) const ASSET: Self = Self { clicks: u32::MAX, ..Self::START };
    pub(super) const STYLESHEET: Self = Self { is_stylesheet: true, ..Self::ASSET };
    const NONE: Self = Self { hops: u8::MAX, ..Self::ASSET };

    pub(super) fn is_asset(self) -> bool {
        self.clicks == u32::MAX
    }

    pub(super) fn after_click(self) -> Self {
        Self { clicks: self.clicks + 1, ..Self::START }
    }

    pub(super) fn after_redirect(self) -> Self {
        Self { hops: self.hops + 1, ..self }
    }
}

/// What a request found, as far as the walk goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Found {
    Page,
    Stylesheet,
    Redirect(UrlId),
    Nothing,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    Unmet,
    /// Named somewhere, but not judged.
    Met,
    Ignored,
    Refused,
    /// It passed the filters, and is to be requested.
    Admitted,
    /// Too far away, unless a shorter way turns up.
    Held,
    Requested,
    Answered {
        found: Found,
        was_read: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) state: State,
    pub(super) reach: Reach,
    /// How often a new cookie has earned it another request, and whether one is owed now.
    pub(super) cookie_retries: u8,
    pub(super) owed_retry: bool,
    pub(super) was_asked_as_stylesheet: bool,
    is_queued: bool,
}

impl Node {
    const UNMET: Self = Self {
        state: State::Unmet,
        reach: Reach::NONE,
        cookie_retries: 0,
        owed_retry: false,
        was_asked_as_stylesheet: false,
        is_queued: false,
    };
}

/// Nearest first; then by name, where the order has to be the same on every run.
type Entry = (Reach, Option<Rc<str>>, UrlId);

#[derive(Default)]
pub(super) struct Frontier {
    nodes: Vec<Node>,
    queue: BinaryHeap<Reverse<Entry>>,
    queued: usize,
}

impl Frontier {
    pub(super) fn state(&self, id: UrlId) -> State {
        self.nodes.get(id.index()).map_or(State::Unmet, |node| node.state)
    }

    /// The node of an address, which counts as met from now on.
    pub(super) fn node(&mut self, id: UrlId) -> &mut Node {
        if id.index() >= self.nodes.len() {
            self.nodes.resize(id.index() + 1, Node::UNMET);
        }
        let node = &mut self.nodes[id.index()];
        if node.state == State::Unmet {
            node.state = State::Met;
        }
        node
    }

    /// Notes a way to an address. Returns whether it is better than those known: replies come in
    /// any order, so an address that is already answered may have to pass a shorter way on.
    pub(super) fn improve(&mut self, id: UrlId, way: Reach) -> bool {
        let node = self.node(id);
        let best = Reach {
            clicks: way.clicks.min(node.reach.clicks),
            hops: way.hops.min(node.reach.hops),
            is_stylesheet: way.is_stylesheet || node.reach.is_stylesheet,
        };
        let is_better = std::mem::replace(&mut node.reach, best) != best;
        is_better && !matches!(node.state, State::Ignored | State::Refused | State::Requested)
    }

    pub(super) fn push(&mut self, id: UrlId, name: Option<Rc<str>>) {
        let node = self.node(id);
        let (reach, was_queued) = (node.reach, std::mem::replace(&mut node.is_queued, true));
        self.queued += usize::from(!was_queued);
        self.queue.push(Reverse((reach, name, id)));
    }

    /// The reach of the address that [`Self::pop`] would give.
    pub(super) fn peek(&mut self) -> Option<Reach> {
        // An address that was pushed again with a better reach leaves its old entry behind.
        while let Some(&Reverse((reach, _, id))) = self.queue.peek() {
            if self.nodes[id.index()].is_queued {
                return Some(reach);
            }
            self.queue.pop();
        }
        None
    }

    pub(super) fn pop(&mut self) -> Option<UrlId> {
        self.peek()?;
        let Reverse((_, _, id)) = self.queue.pop()?;
        self.nodes[id.index()].is_queued = false;
        self.queued -= 1;
        Some(id)
    }

    pub(super) fn queued(&self) -> usize {
        self.queued
    }
}
