//! Makes requests to one host wait their turn. The decisions are `pace`'s and `health`'s; this
//! file adds the clock and the locks.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep_until};
use url::Url;

use super::health::{Health, Sign};
use super::pace::Pace;
use super::{Attempt, Request};
use crate::resource::Failure;

/// With [`FIRST_SOCKETS`], keeps links to a thousand hosts from using up the process's sockets.
const SHARED_SOCKETS: usize = 48;
const FIRST_SOCKETS: usize = 48;

/// What the requests to one host share.
pub(super) struct Host {
    /// Whether its name led to a private address when it was first met.
    pub(super) is_private: bool,
    slots: Arc<Semaphore>,
    /// The right to one of the sockets that [`Sockets`] reserves.
    first_socket: Semaphore,
    state: Mutex<State>,
}

struct State {
    pace: Pace,
    /// For http and for https, since one port may be dead while the other works.
    health: [Health; 2],
}

impl State {
    fn health(&mut self, url: &Url) -> &mut Health {
        &mut self.health[usize::from(url.scheme() == "https")]
    }
}

impl Host {
    /// A `rate` of zero is no limit.
    pub(super) fn new(concurrency: u16, rate: f64, is_private: bool) -> Self {
        let state = State { pace: Pace::new(rate, Instant::now()), health: Default::default() };
        Self {
            is_private,
            slots: Arc::new(Semaphore::new(concurrency.max(1).into())),
            first_socket: Semaphore::new(1),
            state: Mutex::new(state),
        }
    }

    /// Waits for a free slot and for the rate. Fails if the host has been given up.
    pub(super) async fn turn(&self, url: &Url) -> Result<Option<OwnedSemaphorePermit>, Failure> {
        let slot = self.slots.clone().acquire_owned().await.ok();
        // The pace is asked again after each sleep, since a `Retry-After` may have moved it.
        loop {
            let start = {
                let mut state = self.state();
                if let Some(failure) = state.health(url).given_up() {
                    return Err(failure.clone());
                }
                state.pace.try_start(Instant::now())
            };
            match start {
                Ok(()) => return Ok(slot),
                Err(not_before) => sleep_until(not_before).await,
            }
        }
    }

    /// Learns from what came of a request that was sent at `sent`.
    pub(super) fn record(&self, request: &Request<'_>, attempt: &Attempt, sent: Instant) {
        let mut state = self.state();
        let Attempt { ref reply, was_head, retry_after } = *attempt;
        let sign = match (reply.resource.status, &reply.resource.failure) {
            (Some(429 | 503), _) => {
                let is_news = state.pace.slow_down(sent, retry_after, Instant::now());
                Sign::Refused { retry_after, despite_slowdown: is_news }
            }
            (None, Some(failure)) if failure.kind.is_network() => Sign::Silent(failure),
            _ => Sign::Answered,
        };
        if !matches!(sign, Sign::Refused { .. }) {
            state.pace.recover();
        }
        state.health(request.url).record(request.url.as_str(), sign, was_head, request.is_external);
    }

    pub(super) fn obey_crawl_delay(&self, delay: Duration) {
        self.state().pace.obey_crawl_delay(delay, Instant::now());
    }

    pub(super) fn is_given_up(&self, url: &Url) -> bool {
        self.state().health(url).given_up().is_some()
    }

    /// Whether HEAD would only waste a request on this host.
    pub(super) fn needs_get(&self, url: &Url) -> bool {
        self.state().health(url).needs_get()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The sockets for requests to other hosts. A few slow hosts can fill all the shared ones, so as
/// many again are reserved, of which each host gets one at most.
pub(super) struct Sockets {
    shared: Semaphore,
    first: Semaphore,
}

impl Default for Sockets {
    fn default() -> Self {
        Self { shared: Semaphore::new(SHARED_SOCKETS), first: Semaphore::new(FIRST_SOCKETS) }
    }
}

impl Sockets {
    /// Waits for a socket, which is free again when the result is dropped.
    pub(super) async fn take<'a>(&'a self, host: &'a Host) -> [Option<SemaphorePermit<'a>>; 2] {
        let reserved =
            async { [host.first_socket.acquire().await.ok(), self.first.acquire().await.ok()] };
        tokio::select! {
            biased;
            permits = reserved => permits,
            permit = self.shared.acquire() => [permit.ok(), None],
        }
    }
}

#[cfg(test)]
mod tests {
    use std::task::{Context, Poll, Waker};

    use super::*;
    use crate::crawl::source::Want;
    use crate::resource::ErrorKind;

    #[test]
    fn a_dead_https_port_does_not_condemn_the_hosts_http_links() {
        let host = Host::new(8, 0.0, false);
        let url = |text: &str| Url::parse(text).unwrap();
        for number in 0..100 {
            let url = url(&format!("https://h/{number}"));
            let reply = Failure::new(ErrorKind::Timeout, "no answer").into();
            let attempt = Attempt { reply, was_head: false, retry_after: None };
            host.record(&Request::get(&url, &Want::Status, true), &attempt, Instant::now());
        }
        assert!(host.is_given_up(&url("https://h/")) && !host.is_given_up(&url("http://h/")));
    }

    #[test]
    fn a_host_that_holds_every_socket_it_can_leaves_one_for_the_next() {
        let sockets = Sockets::default();
        let [slow, other] = [(); 2].map(|()| Host::new(1024, 0.0, false));
        let take_now = |host| match std::pin::pin!(sockets.take(host))
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(socket) => Some(socket),
            Poll::Pending => None,
        };
        let held: Vec<_> = std::iter::from_fn(|| take_now(&slow)).collect();
        assert_eq!(held.len(), SHARED_SOCKETS + 1);
        assert!(take_now(&other).is_some());
    }
}
