//! Decides when a host is given up for the rest of the run.
//!
//! Failures count by address and only while nothing else is answered, so that the retries of a
//! few bad links do not condemn a host whose other links work.

use std::time::Duration;

use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::pace::MAX_WAIT;
use crate::resource::{ErrorKind, Failure};

/// Unanswered addresses after which a host that has never answered is taken for down.
const SILENT_FROM_THE_START: usize = 4;
/// Unanswered addresses in a row after which a host that once answered is given up.
const SILENT_LATER: usize = 16;
/// A host that refuses is given up once this many addresses and slowdowns have not helped.
const REFUSED_ADDRESSES: usize = 3;
const REFUSED_SLOWDOWNS: u32 = 6;
/// After this many `Retry-After` past [`MAX_WAIT`] in a row, even the site's own host is left alone.
const LONG_PAUSES: u32 = 3;

/// What one request showed of its host.
#[derive(Clone, Copy)]
pub(super) enum Sign<'a> {
    Answered,
    /// No answer came.
    Silent(&'a Failure),
    /// A 429 or a 503.
    Refused {
        retry_after: Option<Duration>,
        despite_slowdown: bool,
    },
}

/// How a host has been answering.
#[derive(Default)]
pub(super) struct Health {
    has_answered: bool,
    needs_get: bool,
    streak: Streak,
    given_up: Option<Failure>,
}

/// The failures since the last answer. Addresses are kept as hashes.
#[derive(Default)]
struct Streak {
    silent: HashSet<u64>,
    refused: HashSet<u64>,
    slowdowns: u32,
    paused: Duration,
    long_pauses: u32,
}

impl Health {
    /// The failure of every address that is not requested any more.
    pub(super) fn given_up(&self) -> Option<&Failure> {
        self.given_up.as_ref()
    }

    /// Whether to check addresses with GET at once, since HEAD has only cost time here.
    pub(super) fn needs_get(&self) -> bool {
        self.needs_get
    }

    pub(super) fn record(&mut self, url: &str, sign: Sign<'_>, was_head: bool, is_external: bool) {
        let verdict = match sign {
            Sign::Answered => {
                (self.has_answered, self.streak) = (true, Streak::default());
                None
            }
            Sign::Refused { retry_after, .. } if retry_after > Some(MAX_WAIT) => self.long_pause(),
            // Some servers hang or refuse on HEAD only, so GET has to be heard.
            _ if was_head => {
                self.needs_get = true;
                None
            }
            _ if !is_external => None,
            Sign::Silent(failure) => self.silent(url, failure),
            Sign::Refused { retry_after, despite_slowdown } => {
                self.refused(url, retry_after, despite_slowdown)
            }
        };
        self.given_up = self.given_up.take().or(verdict);
    }

    fn long_pause(&mut self) -> Option<Failure> {
        self.streak.long_pauses += 1;
        (self.streak.long_pauses >= LONG_PAUSES).then(|| {
            let limit = MAX_WAIT.as_secs();
            let cause = format!("the host asked for a pause of over {limit} s; crawl again later");
            Failure::new(ErrorKind::RateLimited, cause)
        })
    }

    fn silent(&mut self, url: &str, failure: &Failure) -> Option<Failure> {
        self.streak.silent.insert(xxh3_64(url.as_bytes()));
        if self.has_answered {
            // Its other addresses may well work, so they are unchecked rather than broken.
            return (self.streak.silent.len() >= SILENT_LATER).then(|| {
                let cause = format!(
                    "not requested, since the host left {SILENT_LATER} addresses in a row \
                     unanswered; crawl again later"
                );
                Failure::new(ErrorKind::GivenUp, cause)
            });
        }
        self.needs_get = true;
        (self.streak.silent.len() >= SILENT_FROM_THE_START).then(|| {
            let cause = format!("not requested, since the host never answered: {}", failure.cause);
            Failure::new(failure.kind, cause)
        })
    }

    fn refused(
        &mut self,
        url: &str,
        retry_after: Option<Duration>,
        despite_slowdown: bool,
    ) -> Option<Failure> {
        self.has_answered = true;
        let streak = &mut self.streak;
        streak.refused.insert(xxh3_64(url.as_bytes()));
        if despite_slowdown {
            streak.slowdowns += 1;
            streak.paused += retry_after.unwrap_or_default();
        }
        let is_hopeless = streak.slowdowns >= REFUSED_SLOWDOWNS || streak.paused > MAX_WAIT;
        (is_hopeless && streak.refused.len() >= REFUSED_ADDRESSES).then(|| {
            let cause = "not requested, since the host keeps answering 429 or 503; \
                         crawl again later, or with a lower --rate";
            Failure::new(ErrorKind::RateLimited, cause)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the same sign for one address after another. Returns how many it took to give up.
    fn give_up(health: &mut Health, sign: Sign<'_>, is_external: bool) -> Option<(u32, ErrorKind)> {
        (1..100).find_map(|count| {
            health.record(&format!("/{count}"), sign, false, is_external);
            health.given_up().map(|failure| (count, failure.kind))
        })
    }

    fn timeout() -> Failure {
        Failure::new(ErrorKind::Timeout, "no answer")
    }

    fn refusal(seconds: Option<u64>) -> Sign<'static> {
        Sign::Refused { retry_after: seconds.map(Duration::from_secs), despite_slowdown: true }
    }

    #[test]
    fn only_a_host_that_never_answered_has_its_other_links_called_broken() {
        let silent = Sign::Silent(&timeout());
        assert_eq!(give_up(&mut Health::default(), silent, true), Some((4, ErrorKind::Timeout)));
        let mut health = Health::default();
        health.record("/robots.txt", Sign::Answered, false, true);
        assert_eq!(give_up(&mut health, silent, true), Some((16, ErrorKind::GivenUp)));
    }

    #[test]
    fn a_host_that_refuses_is_given_up_the_sooner_the_longer_it_asks_to_wait() {
        for (seconds, count) in [(None, 6), (Some(1), 6), (Some(60), 3), (Some(3600), 3)] {
            let found = give_up(&mut Health::default(), refusal(seconds), true);
            assert_eq!(found, Some((count, ErrorKind::RateLimited)), "{seconds:?}");
        }
    }

    #[test]
    fn the_sites_own_host_is_given_up_only_if_it_asks_for_long_pauses() {
        let own = |sign| give_up(&mut Health::default(), sign, false).is_some();
        let failure = timeout();
        assert!(!own(Sign::Silent(&failure)) && !own(refusal(None)) && own(refusal(Some(3600))));
    }

    #[test]
    fn retries_failures_of_head_and_failures_among_answers_do_not_add_up() {
        let failure = timeout();
        for sign in [Sign::Silent(&failure), refusal(None)] {
            let (mut retried, mut head, mut mixed): (Health, Health, Health) = Default::default();
            for count in 0..100 {
                retried.record(&format!("/{}", count % 2), sign, false, true);
                head.record(&format!("/{count}"), sign, true, true);
                mixed.record(&format!("/{count}"), sign, false, true);
                mixed.record("/good", Sign::Answered, false, true);
            }
            assert!([&retried, &head, &mixed].iter().all(|it| it.given_up().is_none()));
            assert!(head.needs_get());
        }
    }
}
