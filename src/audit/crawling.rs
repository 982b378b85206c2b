//! The calls that crawl. They stand in this layer because a check judges what it has crawled, and
//! a refresh keeps the findings of the crawl before it.

use std::path::Path;

use super::crawled::Crawled;
use super::plan::Use;
use super::run::Run;
use super::since::OldSite;
use super::{Plan, Verdict, snapshot};
use crate::crawl::Mode;
use crate::moves::{Moves, NewSite, Origin};
use crate::store::Keep;
use crate::{CrawlOptions, Error, Observer, Summary};

/// Crawls folders, HTML files, URLs or WARC archives into the database at `db`. Called again with
/// the same sources, it resumes an unfinished crawl or refreshes a finished one.
///
/// It blocks, and runs its own threads: from async code, call it through `spawn_blocking`.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let db = folder.path().join("web.db");
/// let summary = crawlite::crawl(&db, &["sample_site"], &crawlite::CrawlOptions::default())?;
/// assert_eq!((summary.totals.pages, summary.totals.hyperlinks), (5, 8));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn crawl(
    db: impl AsRef<Path>,
    sources: &[impl AsRef<str>],
    options: &CrawlOptions,
) -> Result<Summary, Error> {
    crawl_with(db, sources, options, &mut ())
}

/// Like [`crawl`], with an observer that hears of progress and can stop it.
pub fn crawl_with(
    db: impl AsRef<Path>,
    sources: &[impl AsRef<str>],
    options: &CrawlOptions,
    observer: &mut dyn Observer,
) -> Result<Summary, Error> {
    crate::crawl::crawl(db.as_ref(), sources, options, Mode::Crawl, snapshot::take, observer)
}

/// Crawls a site and runs a plan on it, as `crawlite check SOURCE` does. It leaves no file.
pub fn check(
    sources: &[impl AsRef<str>],
    options: &CrawlOptions,
    plan: &Plan,
) -> Result<Verdict, Error> {
    check_with(None, sources, options, plan, &mut ())
}

/// Like [`check`], with an observer. If `db` is given, the crawl is kept there, or refreshed.
pub fn check_with(
    db: Option<&Path>,
    sources: &[impl AsRef<str>],
    options: &CrawlOptions,
    plan: &Plan,
    observer: &mut dyn Observer,
) -> Result<Verdict, Error> {
    Ok(crawl_and_check(db, sources, options, plan, Keep::Faults, observer)?.verdict)
}

/// A verdict, with the evidence that it was made of.
pub(crate) struct Checked {
    pub(crate) verdict: Verdict,
    pub(crate) crawled: Crawled,
    /// What the plan's `since` has found.
    pub(crate) moves: Option<Moves>,
}

/// The crawl stores what the audits need, and `keep` at least.
pub(crate) fn crawl_and_check(
    db: Option<&Path>,
    sources: &[impl AsRef<str>],
    options: &CrawlOptions,
    plan: &Plan,
    keep: Keep,
    observer: &mut dyn Observer,
) -> Result<Checked, Error> {
    let run = Run::prepare(plan, Use::Gate)?;
    let sources: Vec<String> = sources.iter().map(|source| source.as_ref().to_owned()).collect();
    let open = |old: &String| OldSite::open(old, &sources, db, options, observer);
    let old = plan.since.as_ref().map(open).transpose()?;
    let (crawled, name) = match db {
        Some(db) => (
            Crawled::new(db, None, &sources, options, Mode::Check, observer)?,
            db.display().to_string(),
        ),
        None => {
            // A list's audit and a probe's comparison read every page.
            let reads_text = options.list.is_some() || options.probe_404;
            let keep = run.keep().max(if reads_text { Keep::Text } else { keep });
            let crawled = Crawled::temporary(&sources, options, keep, observer)?;
            let name = crawled.database.last_crawl()?.map(|last| last.sources.join(", "));
            (crawled, name.unwrap_or_default())
        }
    };
    let origin = Ok(Origin { sources, options: options.clone() });
    let new = NewSite { database: &crawled.database, origin };
    let moves = old.map(|old| old.compare(&new, observer)).transpose()?;
    let verdict = run.on(&crawled.database, &name, moves.as_ref())?;
    Ok(Checked { verdict, crawled, moves })
}
