//! One host's concurrency, rate and back-off.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};

/// A longer `Retry-After` is not waited for: the address fails for now.
pub(super) const MAX_WAIT: Duration = Duration::from_secs(120);
const MAX_CRAWL_DELAY: Duration = Duration::from_secs(60);
/// The gaps between requests that pushing back can bring about.
const FIRST_SLOWDOWN: Duration = Duration::from_millis(100);
const MAX_SLOWDOWN: Duration = Duration::from_secs(2);
/// After this many over-long `Retry-After` in a row, the host is left alone for the run.
const MAX_DISMISSALS: u8 = 3;

pub(super) struct Pace {
    slots: Arc<Semaphore>,
    state: Mutex<State>,
}

struct State {
    /// The gap that the rate and `Crawl-delay` ask for.
    gap: Duration,
    /// The gap that 429s and 503s have brought about. It fades as requests succeed.
    slowdown: Duration,
    slowed_at: Instant,
    next_start: Instant,
    dismissals: u8,
}

impl Pace {
    /// A `rate` of zero is no limit.
    pub(super) fn new(concurrency: u16, rate: f64) -> Self {
        let gap = Duration::try_from_secs_f64(1.0 / rate)
            .unwrap_or_default()
            .min(Duration::from_secs(86_400));
        let now = Instant::now();
        Self {
            slots: Arc::new(Semaphore::new(concurrency.max(1).into())),
            state: Mutex::new(State {
                gap,
                slowdown: Duration::ZERO,
                slowed_at: now,
                next_start: now,
                dismissals: 0,
            }),
        }
    }

    /// Waits for a free slot and for the rate. `None` if the host has told us to go away.
    pub(super) async fn turn(&self) -> Option<OwnedSemaphorePermit> {
        let slot = self.slots.clone().acquire_owned().await.ok()?;
        // The time is read again after each sleep, since a `Retry-After` may have moved it.
        loop {
            let next_start = {
                let (mut state, now) = (self.state(), Instant::now());
                if state.dismissals >= MAX_DISMISSALS {
                    return None;
                }
                if state.next_start <= now {
                    state.next_start = now + state.gap.max(state.slowdown);
                    return Some(slot);
                }
                state.next_start
            };
            sleep_until(next_start).await;
        }
    }

    pub(super) fn obey_crawl_delay(&self, delay: Duration) {
        let mut state = self.state();
        state.gap = state.gap.max(delay.min(MAX_CRAWL_DELAY));
        state.next_start = state.next_start.max(Instant::now() + delay.min(MAX_CRAWL_DELAY));
    }

    /// After a 429 or a 503 to a request sent at `sent`.
    pub(super) fn slow_down(&self, sent: Instant, retry_after: Option<Duration>) {
        let (mut state, now) = (self.state(), Instant::now());
        // Requests that were already out tell nothing about the slower pace.
        if sent >= state.slowed_at {
            state.slowdown =
                (state.slowdown.max(state.gap) * 2).clamp(FIRST_SLOWDOWN, MAX_SLOWDOWN);
            state.slowed_at = now;
        }
        let wait = retry_after.filter(|&wait| wait <= MAX_WAIT).unwrap_or(state.slowdown);
        state.next_start = state.next_start.max(now + wait);
        state.dismissals = state.dismissals.saturating_add((retry_after > Some(MAX_WAIT)).into());
    }

    /// After any other answer.
    pub(super) fn recover(&self) {
        let mut state = self.state();
        state.slowdown =
            Some(state.slowdown * 7 / 8).filter(|it| it.as_millis() > 0).unwrap_or_default();
        if state.dismissals < MAX_DISMISSALS {
            state.dismissals = 0;
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
