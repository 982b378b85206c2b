//! Queues the addresses that wait for a visit, so that the walk takes the shallowest first.
//!
//! The frontier is never saved, because the stored links imply it. A resumed run follows them from
//! the seeds, and requests only the addresses that have no response yet.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::link_path::LinkPath;
use crate::store::UrlId;

/// An address's rank in the queue is its depth. One that no hyperlink leads to has this rank.
const LAST_RANK: u32 = u32::MAX;

/// A priority queue that holds each address at most once, and remembers the best path to it.
#[derive(Default)]
pub(super) struct Frontier {
    /// The index is the address's id.
    entries: Vec<Entry>,
    /// When an address changes rank, its old item stays in the heap and is ignored later.
    heap: BinaryHeap<Reverse<(u32, UrlId)>>,
    len: usize,
}

#[derive(Default, Clone, Copy)]
struct Entry {
    best_path: Option<LinkPath>,
    /// This is `None` while the address is not queued.
    rank: Option<u32>,
}

impl Frontier {
    /// Notes a path to an address, and queues the address if the path improves on the known ones.
    pub(super) fn offer(&mut self, id: UrlId, path: LinkPath) {
        if id.index() >= self.entries.len() {
            self.entries.resize(id.index() + 1, Entry::default());
        }
        let best_path = &mut self.entries[id.index()].best_path;
        let merged = best_path.map_or(path, |known| known.merged(path));
        if best_path.replace(merged) != Some(merged) {
            self.requeue(id);
        }
    }

    /// Queues an address that was offered before.
    pub(super) fn requeue(&mut self, id: UrlId) {
        if let Some(path) = self.entries.get(id.index()).and_then(|entry| entry.best_path) {
            self.push(id, path.depth.unwrap_or(LAST_RANK));
        }
    }

    fn push(&mut self, id: UrlId, rank: u32) {
        let old_rank = self.entries[id.index()].rank.replace(rank);
        self.len += usize::from(old_rank.is_none());
        if old_rank != Some(rank) {
            self.heap.push(Reverse((rank, id)));
        }
    }

    pub(super) fn pop(&mut self) -> Option<(UrlId, LinkPath)> {
        self.first_rank()?;
        let Reverse((_, id)) = self.heap.pop()?;
        let entry = &mut self.entries[id.index()];
        entry.rank = None;
        self.len -= 1;
        Some((id, entry.best_path?))
    }

    /// Takes all the addresses of the first rank. Those that `can_wait` move to the last rank.
    pub(super) fn pop_level(&mut self, can_wait: impl Fn(UrlId) -> bool) -> Vec<(UrlId, LinkPath)> {
        let mut level = Vec::new();
        while let Some(rank) = self.first_rank().filter(|_| level.is_empty()) {
            while self.first_rank() == Some(rank) {
                match self.pop() {
                    Some((id, _)) if rank != LAST_RANK && can_wait(id) => self.push(id, LAST_RANK),
                    next => level.extend(next),
                }
            }
        }
        level
    }

    pub(super) fn has_only_assets(&mut self) -> bool {
        self.first_rank() == Some(LAST_RANK)
    }

    /// Drops outdated items from the top of the heap, and returns the rank of the first valid one.
    fn first_rank(&mut self) -> Option<u32> {
        while let Some(&Reverse((rank, id))) = self.heap.peek() {
            if self.entries[id.index()].rank == Some(rank) {
                return Some(rank);
            }
            self.heap.pop();
        }
        None
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }
}
