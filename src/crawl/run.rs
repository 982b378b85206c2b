//! The writer thread's loop: feed the walk, commit each second, and end in a state worth keeping.

use std::time::{Duration, Instant};

use super::Observer;
use super::pipeline::{Content, Outcome};
use super::walk::{Loss, Walk};
use crate::resource::Purpose;
use crate::site::Start;
use crate::store::{Ending, Totals, UrlId};

/// The most work that a kill can lose.
const BATCH: Duration = Duration::from_secs(1);
/// How often the observer hears of progress and is asked whether to stop.
const TICK: Duration = Duration::from_millis(50);

/// Why a run stored nothing more.
pub(super) enum Stop {
    Sqlite(rusqlite::Error),
    /// A guarded start page failed, for this reason.
    StartFailed(String),
    /// A start page is a login form, so the site behind it cannot be seen.
    LoginForm(Start),
    /// No page was reached. The first address that failed says why.
    NoPage(Option<String>),
    InterruptedEarly,
    /// Most of the stored pages would have been deleted or overwritten with one text.
    Loss(Loss),
}

impl From<rusqlite::Error> for Stop {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

/// `old_starts` are the start pages of the stored crawl, and `guarded_starts` those that must be no login form.
pub(super) fn run(
    mut walk: Walk,
    old_starts: Vec<UrlId>,
    guarded_starts: Vec<Start>,
    observer: &mut dyn Observer,
) -> Result<(Ending, Totals), Stop> {
    let with_id = |start: Start| Some((walk.writer.find(&start.page)?, start));
    let guarded_starts = guarded_starts.into_iter().filter_map(with_id).collect();
    let mut gate = FirstCommit { old_starts, guarded_starts, first_failure: None };
    let (mut committed, mut ticked) = (Instant::now(), Instant::now());
    let mut has_warned = false;
    while !walk.is_over() {
        if !walk.step()?
            && !walk.is_over()
            && let Some(outcome) = walk.receive(TICK)
        {
            gate.inspect(&outcome)?;
            walk.record(outcome)?;
        }
        if ticked.elapsed() >= TICK {
            ticked = Instant::now();
            observer.progress(&walk.progress());
            if observer.should_stop() {
                break;
            }
            if committed.elapsed() >= BATCH && gate.is_open(&walk) && walk.is_safe() {
                walk.commit()?;
                if !has_warned && walk.writer.is_held_up_by_reader() {
                    has_warned = true;
                    observer.warning(
                        "another program has been reading the database for long, so its -wal \
                         file grows until that ends",
                    );
                }
                committed = Instant::now();
            }
        }
    }
    let ending = walk.ending();
    let arrived: Vec<_> = std::iter::from_fn(|| walk.receive(Duration::ZERO)).collect();
    for outcome in arrived {
        gate.inspect(&outcome)?;
        walk.record(outcome)?;
    }
    match ending {
        _ if gate.is_open(&walk) => {}
        Ending::Interrupted => return Err(Stop::InterruptedEarly),
        _ => return Err(Stop::NoPage(gate.first_failure)),
    }
    if ending == Ending::Interrupted && !walk.is_safe() {
        return Ok((ending, walk.suspend()?));
    }
    if let Some(loss) = walk.loss() {
        // Nothing has been committed, and dropping the walk rolls it all back.
        return Err(Stop::Loss(loss));
    }
    walk.commit()?;
    observer.finishing();
    Ok((ending, walk.finish(ending)?))
}

/// Holds back the first commit until the run has a page and the start pages have answered,
/// so that a run that fails at its start changes nothing.
struct FirstCommit {
    old_starts: Vec<UrlId>,
    guarded_starts: Vec<(UrlId, Start)>,
    first_failure: Option<String>,
}

impl FirstCommit {
    fn inspect(&mut self, outcome: &Outcome) -> Result<(), Stop> {
        if let Content::Page(page, _) = &outcome.content
            && let Some((_, start)) = self.guarded_starts.iter().find(|(id, _)| *id == outcome.id)
            && page.login.hides(start)
        {
            return Err(Stop::LoginForm(start.clone()));
        }
        if outcome.purpose == Purpose::Page
            && matches!(outcome.content, Content::None)
            && outcome.resource.status != Some(304)
            // Where a start leads was compared when its source was opened.
            && outcome.resource.redirect.is_none()
        {
            if self.old_starts.contains(&outcome.id) {
                return Err(Stop::StartFailed(outcome.describe()));
            }
            if self.first_failure.is_none() {
                self.first_failure = Some(outcome.describe());
            }
        }
        Ok(())
    }

    fn is_open(&self, walk: &Walk) -> bool {
        let mut starts = self.old_starts.iter().chain(self.guarded_starts.iter().map(|(id, _)| id));
        walk.has_result() && !starts.any(|&id| walk.is_in_flight(id))
    }
}
