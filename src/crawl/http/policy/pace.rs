//! When the next request to a host may start. The caller says what time it is.

use std::time::Duration;

use tokio::time::Instant;

/// A longer `Retry-After` is not waited for: the address fails for now.
pub(super) const MAX_WAIT: Duration = Duration::from_secs(120);
const MAX_CRAWL_DELAY: Duration = Duration::from_secs(60);
/// The least and the greatest gap between requests that 429s and 503s can bring about.
const FIRST_SLOWDOWN: Duration = Duration::from_millis(100);
const MAX_SLOWDOWN: Duration = Duration::from_secs(2);

/// One host's rate and back-off.
pub(super) struct Pace {
    /// The gap that the rate and `Crawl-delay` ask for.
    gap: Duration,
    /// The gap that 429s and 503s have brought about. It fades as requests succeed.
    slowdown: Duration,
    slowed_at: Instant,
    next_start: Instant,
}

impl Pace {
    /// A `rate` of zero is no limit.
    pub(super) fn new(rate: f64, now: Instant) -> Self {
        let gap = Duration::try_from_secs_f64(1.0 / rate)
            .unwrap_or_default()
            .min(Duration::from_secs(86_400));
        Self { gap, slowdown: Duration::ZERO, slowed_at: now, next_start: now }
    }

    /// Counts a request as started, or says when to ask again.
    pub(super) fn try_start(&mut self, now: Instant) -> Result<(), Instant> {
        if self.next_start > now {
            return Err(self.next_start);
        }
        self.next_start = now + self.gap.max(self.slowdown);
        Ok(())
    }

    pub(super) fn obey_crawl_delay(&mut self, delay: Duration, now: Instant) {
        let delay = delay.min(MAX_CRAWL_DELAY);
        self.gap = self.gap.max(delay);
        self.next_start = self.next_start.max(now + delay);
    }

    /// After a 429 or a 503 to a request sent at `sent`. Returns false if that request was already
    /// out at the last slowdown, and so tells nothing about the slower pace.
    pub(super) fn slow_down(
        &mut self,
        sent: Instant,
        retry_after: Option<Duration>,
        now: Instant,
    ) -> bool {
        let is_news = sent >= self.slowed_at;
        if is_news {
            self.slowdown = (self.slowdown.max(self.gap) * 2).clamp(FIRST_SLOWDOWN, MAX_SLOWDOWN);
            self.slowed_at = now;
        }
        let wait = retry_after.filter(|&wait| wait <= MAX_WAIT).unwrap_or(self.slowdown);
        self.next_start = self.next_start.max(now + wait);
        is_news
    }

    /// After any other outcome.
    pub(super) fn recover(&mut self) {
        self.slowdown =
            Some(self.slowdown * 7 / 8).filter(|it| it.as_millis() > 0).unwrap_or_default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    fn requests_are_spaced_by_the_rate_or_by_a_longer_crawl_delay() {
        let zero = Instant::now();
        let mut pace = Pace::new(4.0, zero);
        assert_eq!((pace.try_start(zero), pace.try_start(zero)), (Ok(()), Err(zero + ms(250))));
        pace.obey_crawl_delay(Duration::from_secs(3600), zero);
        assert_eq!(pace.try_start(zero + ms(250)), Err(zero + MAX_CRAWL_DELAY));
    }

    #[test]
    fn refusals_of_requests_that_were_out_together_slow_the_host_once() {
        let zero = Instant::now();
        let mut pace = Pace::new(0.0, zero);
        assert!(pace.slow_down(zero, None, zero + ms(10)));
        assert!(!pace.slow_down(zero, None, zero + ms(10)));
        assert_eq!(pace.try_start(zero + ms(10)), Err(zero + ms(110)));
        assert!(pace.slow_down(zero + ms(110), None, zero + ms(120)));
        assert_eq!(pace.try_start(zero + ms(120)), Err(zero + ms(320)));

        (0..100).for_each(|_| pace.recover());
        assert_eq!([(); 2].map(|()| pace.try_start(zero + ms(320))), [Ok(()); 2]);
    }

    #[test]
    fn retry_after_pauses_the_host_unless_it_is_too_long() {
        let zero = Instant::now();
        for (asked, waited) in [(MAX_WAIT, MAX_WAIT), (MAX_WAIT * 2, FIRST_SLOWDOWN)] {
            let mut pace = Pace::new(0.0, zero);
            pace.slow_down(zero, Some(asked), zero);
            assert_eq!(pace.try_start(zero), Err(zero + waited));
        }
    }
}
