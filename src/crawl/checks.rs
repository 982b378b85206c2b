//! Hands out status checks host by host in turn, so that a slow host cannot hold up the others.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::page::address;

/// The checks that may be running at once, on all hosts together. They hold no body.
const MAX_RUNNING: usize = 4096;
/// A host's checks that run beyond the concurrency, so that it stays busy while the writer commits.
const AHEAD_PER_HOST: usize = 128;

/// The checks that are waiting or running. `T` is whatever the caller needs to start one.
pub(super) struct CheckQueue<T> {
    /// Only hosts with unfinished checks.
    hosts: HashMap<Box<str>, HostChecks<T>>,
    /// Exactly the hosts that can start a check, in the order of their turns.
    turns: VecDeque<Box<str>>,
    max_per_host: usize,
    running: usize,
    unfinished: usize,
}

struct HostChecks<T> {
    waiting: VecDeque<T>,
    running: usize,
}

impl<T> HostChecks<T> {
    fn can_start(&self, max_running: usize) -> bool {
        !self.waiting.is_empty() && self.running < max_running
    }
}

impl<T> CheckQueue<T> {
    pub(super) fn new(concurrency: u16) -> Self {
        Self {
            hosts: HashMap::new(),
            turns: VecDeque::new(),
            max_per_host: AHEAD_PER_HOST + usize::from(concurrency),
            running: 0,
            unfinished: 0,
        }
    }

    /// Adds the check of an address.
    pub(super) fn push(&mut self, name: &str, check: T) {
        let key = host_of(name);
        let new = || HostChecks { waiting: VecDeque::new(), running: 0 };
        let host = self.hosts.entry(key.into()).or_insert_with(new);
        let had_turn = host.can_start(self.max_per_host);
        host.waiting.push_back(check);
        if !had_turn && host.can_start(self.max_per_host) {
            self.turns.push_back(key.into());
        }
        self.unfinished += 1;
    }

    /// A check that may start now. It counts as running until [`Self::finish`].
    pub(super) fn start_next(&mut self) -> Option<T> {
        if self.running >= MAX_RUNNING {
            return None;
        }
        let key = self.turns.pop_front()?;
        let host = self.hosts.get_mut(&key)?;
        let check = host.waiting.pop_front()?;
        host.running += 1;
        self.running += 1;
        if host.can_start(self.max_per_host) {
            self.turns.push_back(key);
        }
        Some(check)
    }

    /// Notes that the running check of an address has its answer.
    pub(super) fn finish(&mut self, name: &str) {
        let key = host_of(name);
        let Some(host) = self.hosts.get_mut(key) else { return };
        let had_turn = host.can_start(self.max_per_host);
        host.running -= 1;
        self.running -= 1;
        self.unfinished -= 1;
        if !had_turn && host.can_start(self.max_per_host) {
            self.turns.push_back(key.into());
        } else if host.running == 0 && host.waiting.is_empty() {
            self.hosts.remove(key);
        }
    }

    /// How many checks are waiting or running.
    pub(super) fn unfinished(&self) -> usize {
        self.unfinished
    }
}

/// The files of a folder count as one host without a name.
fn host_of(name: &str) -> &str {
    name.split('/').nth(2).filter(|_| address::is_absolute(name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_that_never_finishes_leaves_room_for_the_others() {
        let mut queue = CheckQueue::new(8);
        let slow = (0..2 * MAX_RUNNING).map(|n| format!("http://slow/{n}"));
        for name in slow.chain(["http://fast/a".to_owned(), "logo.png".to_owned()]) {
            queue.push(&name, name.clone());
        }
        let started: Vec<String> = std::iter::from_fn(|| queue.start_next()).collect();
        assert_eq!(started[..3], ["http://slow/0", "http://fast/a", "logo.png"]);
        assert_eq!(started.len(), AHEAD_PER_HOST + 8 + 2);

        started.iter().for_each(|name| queue.finish(name));
        let mut rest = 0;
        while let Some(name) = queue.start_next() {
            queue.finish(&name);
            rest += 1;
        }
        assert_eq!((started.len() + rest, queue.unfinished()), (2 * MAX_RUNNING + 2, 0));
    }
}
