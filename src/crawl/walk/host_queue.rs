//! Starts requests round-robin by host, so that a slow host cannot hold up the others.

use std::collections::VecDeque;
use std::rc::Rc;

use hashbrown::HashMap;

use crate::site::Address;

/// At most this many requests run at once, on all hosts together.
const MAX_RUNNING: usize = 4096;
/// This many requests are started beyond the concurrency, so that fetching goes on while the writer
/// commits. The hosts share them equally, but each gets at least [`MIN_AHEAD_PER_HOST`].
const AHEAD: usize = 512;
const MIN_AHEAD_PER_HOST: usize = 64;

/// `T` is whatever the caller needs to start a request.
pub(super) struct HostQueue<T> {
    /// A host is removed when its last request finishes.
    hosts: HashMap<Rc<str>, Host<T>>,
    /// These hosts have waiting requests, and get their turns in this order.
    turns: VecDeque<Rc<str>>,
    concurrency: usize,
    running: usize,
}

struct Host<T> {
    name: Rc<str>,
    waiting: VecDeque<T>,
    running: usize,
    is_queued_for_turn: bool,
}

impl<T> Host<T> {
    fn queue_for_turn(&mut self, turns: &mut VecDeque<Rc<str>>) {
        if !self.waiting.is_empty() && !std::mem::replace(&mut self.is_queued_for_turn, true) {
            turns.push_back(self.name.clone());
        }
    }
}

impl<T> HostQueue<T> {
    pub(super) fn new(concurrency: u16) -> Self {
        let concurrency = concurrency.into();
        Self { hosts: HashMap::new(), turns: VecDeque::new(), concurrency, running: 0 }
    }

    pub(super) fn push(&mut self, url: &str, request: T) {
        let name: Rc<str> = host_of(url).into();
        let host = self.hosts.entry(name.clone()).or_insert_with(|| Host {
            name,
            waiting: VecDeque::new(),
            running: 0,
            is_queued_for_turn: false,
        });
        host.waiting.push_back(request);
        host.queue_for_turn(&mut self.turns);
    }

    /// Takes a request that may start. It counts as running until [`Self::finish`].
    pub(super) fn start_next(&mut self) -> Option<T> {
        let ahead = (AHEAD / self.hosts.len().max(1)).max(MIN_AHEAD_PER_HOST);
        while self.running < MAX_RUNNING {
            let host = self.hosts.get_mut(&self.turns.pop_front()?)?;
            host.is_queued_for_turn = false;
            // A host that is full gets its next turn when one of its requests finishes.
            if host.running < self.concurrency + ahead {
                let request = host.waiting.pop_front()?;
                host.running += 1;
                self.running += 1;
                host.queue_for_turn(&mut self.turns);
                return Some(request);
            }
        }
        None
    }

    /// Ends the running request for an address, which makes room for another on its host.
    pub(super) fn finish(&mut self, url: &str) {
        let name = host_of(url);
        let Some(host) = self.hosts.get_mut(name) else { return };
        host.running -= 1;
        self.running -= 1;
        host.queue_for_turn(&mut self.turns);
        if host.running == 0 && host.waiting.is_empty() {
            self.hosts.remove(name);
        }
    }
}

/// The files of a folder count as one host without a name.
fn host_of(url: &str) -> &str {
    Address::of(url).host().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_that_never_finishes_leaves_room_for_the_others() {
        let mut queue = HostQueue::new(8);
        let slow = (0..2 * MAX_RUNNING).map(|n| format!("http://slow/{n}"));
        for url in slow.chain(["http://fast/a".to_owned(), "logo.png".to_owned()]) {
            queue.push(&url, url.clone());
        }
        let started: Vec<String> = std::iter::from_fn(|| queue.start_next()).collect();
        assert_eq!(started[..3], ["http://slow/0", "http://fast/a", "logo.png"]);
        assert_eq!(started.len(), AHEAD / 3 + 8 + 2);

        started.iter().for_each(|url| queue.finish(url));
        let mut rest = 0;
        while let Some(url) = queue.start_next() {
            queue.finish(&url);
            rest += 1;
        }
        assert_eq!((started.len() + rest, queue.hosts.len()), (2 * MAX_RUNNING + 2, 0));
    }
}
