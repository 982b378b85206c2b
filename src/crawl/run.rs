//! The writer thread's loop: feed the walk, commit each second, and end in a state worth keeping.

use std::time::{Duration, Instant};

use super::frontier::{Found, Reach, State};
use super::pipeline::{Content, Outcome, Purpose};
use super::walk::Walk;
use super::{CrawlOptions, Observer};
use crate::store::{Ending, Totals, UrlId};

/// The most work that a kill can lose.
const BATCH: Duration = Duration::from_secs(1);
/// How often the observer hears of progress and is asked whether to stop.
const TICK: Duration = Duration::from_millis(50);

/// Where a walk begins.
pub(super) struct Seeds {
    pub(super) entries: Vec<UrlId>,
    /// Pages that a folder or a sitemap lists.
    pub(super) listed: Vec<UrlId>,
    /// Start pages of the stored crawl, which must still be pages for anything to be committed.
    pub(super) guarded: Vec<UrlId>,
}

/// Why a run stored nothing more.
pub(super) enum Stop {
    Sqlite(rusqlite::Error),
    /// A guarded start page failed, for this reason.
    StartFailed(String),
    /// No page was reached. The first address that failed says why.
    NoPage(Option<String>),
    InterruptedEarly,
}

impl From<rusqlite::Error> for Stop {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

pub(super) fn run(
    mut walk: Walk<'_>,
    seeds: Seeds,
    options: &CrawlOptions,
    observer: &mut dyn Observer,
) -> Result<(Ending, Totals), Stop> {
    let Seeds { entries, mut listed, guarded } = seeds;
    entries.iter().for_each(|&id| walk.offer(id, Reach::START));
    if options.depth.is_some() {
        // No number of clicks leads to a page that is only listed.
        listed.drain(..).for_each(|id| _ = walk.frontier.node(id));
    }
    let mut gate = Gate { guarded, first_failure: None };
    let (mut committed, mut ticked) = (Instant::now(), Instant::now());
    let mut interrupted = false;
    while !interrupted {
        // Under a page limit, pages that links lead to come first.
        if options.max_pages.is_none() || walk.pending() == 0 {
            std::mem::take(&mut listed).into_iter().for_each(|id| walk.offer(id, Reach::START));
        }
        if walk.pending() == 0 {
            break;
        }
        if !walk.step()?
            && let Some(outcome) = walk.pipeline.next(TICK)
        {
            gate.record(&mut walk, outcome)?;
        }
        if ticked.elapsed() >= TICK {
            ticked = Instant::now();
            walk.progress.queued = walk.pending() as u64;
            observer.progress(&walk.progress);
            interrupted = observer.should_stop();
            if committed.elapsed() >= BATCH && gate.is_open(&walk) {
                walk.writer.commit()?;
                committed = Instant::now();
            }
        }
    }
    let arrived: Vec<_> = std::iter::from_fn(|| walk.pipeline.next(Duration::ZERO)).collect();
    arrived.into_iter().try_for_each(|outcome| gate.record(&mut walk, outcome))?;

    let ending = match (interrupted, gate.is_open(&walk)) {
        (true, false) => return Err(Stop::InterruptedEarly),
        (false, false) => return Err(Stop::NoPage(gate.first_failure)),
        (true, true) => Ending::Interrupted,
        (false, true) if walk.is_limited => Ending::Limited,
        (false, true) => Ending::Complete,
    };
    walk.writer.commit()?;
    observer.finishing();
    let Walk { mut writer, frontier, pipeline, .. } = walk;
    drop(pipeline);
    if !interrupted {
        writer.sweep(
            |id| matches!(frontier.state(id), State::Answered { found: Found::Page, .. }),
            |id| matches!(frontier.state(id), State::Answered { found: Found::Stylesheet, .. }),
            |id| {
                matches!(frontier.state(id), State::Answered { .. } | State::Refused | State::Held)
            },
        )?;
    }
    Ok((ending, writer.finish(ending, |id| frontier.state(id) != State::Unmet)?))
}

/// Holds back the first commit until the run has proved itself, so that a failed one changes nothing.
struct Gate {
    guarded: Vec<UrlId>,
    first_failure: Option<String>,
}

impl Gate {
    fn record(&mut self, walk: &mut Walk<'_>, outcome: Outcome) -> Result<(), Stop> {
        if outcome.purpose == Purpose::Page
            && matches!(outcome.content, Content::None)
            && outcome.resource.status != Some(304)
        {
            let failure =
                || format!("{} {}", walk.writer.url(outcome.id), outcome.resource.describe());
            if self.guarded.contains(&outcome.id) {
                return Err(Stop::StartFailed(failure()));
            }
            if self.first_failure.is_none() && outcome.resource.redirect.is_none() {
                self.first_failure = Some(failure());
            }
        }
        Ok(walk.record(outcome)?)
    }

    fn is_open(&self, walk: &Walk<'_>) -> bool {
        let is_decided = |&id: &UrlId| !matches!(walk.frontier.state(id), State::Requested);
        walk.progress.pages > 0 && self.guarded.iter().all(is_decided)
    }
}
