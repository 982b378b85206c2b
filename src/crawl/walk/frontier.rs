//! The addresses that are waiting for a visit, nearest first.
//!
//! None of this is stored, because the stored links imply it: a resumed run walks them from the
//! start pages and requests only what has no answer yet.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::reach::Reach;
use crate::store::UrlId;

/// The place in the queue of what comes after all hyperlinks.
const LAST: u32 = u32::MAX;

/// A queue in which an address stands at most once, with the best way known to it.
#[derive(Default)]
pub(super) struct Frontier {
    /// By address id.
    entries: Vec<Entry>,
    queue: BinaryHeap<Reverse<(u32, UrlId)>>,
    queued: usize,
}

#[derive(Default, Clone, Copy)]
struct Entry {
    reach: Option<Reach>,
    /// Its key in the queue, while it stands there.
    place: Option<u32>,
}

impl Frontier {
    /// Notes a way to an address, and queues the address if that improves on what was known.
    pub(super) fn offer(&mut self, id: UrlId, way: Reach) {
        if id.index() >= self.entries.len() {
            self.entries.resize(id.index() + 1, Entry::default());
        }
        let reach = &mut self.entries[id.index()].reach;
        let best = reach.map_or(way, |known| known.merged(way));
        if reach.replace(best) != Some(best) {
            self.queue_again(id);
        }
    }

    /// Queues an address that was offered before.
    pub(super) fn queue_again(&mut self, id: UrlId) {
        if let Some(reach) = self.entries.get(id.index()).and_then(|entry| entry.reach) {
            self.put(id, reach.clicks.unwrap_or(LAST));
        }
    }

    fn put(&mut self, id: UrlId, place: u32) {
        let old = self.entries[id.index()].place.replace(place);
        self.queued += usize::from(old.is_none());
        if old != Some(place) {
            self.queue.push(Reverse((place, id)));
        }
    }

    /// Takes one of the nearest addresses.
    pub(super) fn pop(&mut self) -> Option<(UrlId, Reach)> {
        self.first_place()?;
        let Reverse((_, id)) = self.queue.pop()?;
        let entry = &mut self.entries[id.index()];
        entry.place = None;
        self.queued -= 1;
        Some((id, entry.reach?))
    }

    /// Takes all of the nearest addresses, less those that `can_wait` until the hyperlinks are done.
    pub(super) fn pop_level(&mut self, can_wait: impl Fn(UrlId) -> bool) -> Vec<(UrlId, Reach)> {
        let mut level = Vec::new();
        while let Some(place) = self.first_place().filter(|_| level.is_empty()) {
            while self.first_place() == Some(place) {
                match self.pop() {
                    Some((id, _)) if place != LAST && can_wait(id) => self.put(id, LAST),
                    next => level.extend(next),
                }
            }
        }
        level
    }

    pub(super) fn has_only_assets(&mut self) -> bool {
        self.first_place() == Some(LAST)
    }

    fn first_place(&mut self) -> Option<u32> {
        // An address that has moved in the queue leaves its old key behind.
        while let Some(&Reverse((place, id))) = self.queue.peek() {
            if self.entries[id.index()].place == Some(place) {
                return Some(place);
            }
            self.queue.pop();
        }
        None
    }

    pub(super) fn len(&self) -> usize {
        self.queued
    }
}
