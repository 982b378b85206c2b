//! The calls that crawl. They stand in this layer because a check judges what it has crawled, and
//! a refresh keeps the findings of the crawl before it.

use std::path::Path;

use super::changes::snapshot;
use super::run::{Run, Use};
use super::{Plan, Verdict};
use crate::crawl::Mode;
use crate::store::Keep;
use crate::{CrawlOptions, Database, Ending, Error, Observer, Summary, temporary};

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
    crate::crawl::crawl(db.as_ref(), sources, options, Mode::Crawl, snapshot, observer)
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
    let run = Run::prepare(plan, Use::Gate)?;
    let folder;
    let (path, mode) = match db {
        Some(db) => (db.to_owned(), Mode::Check),
        None => {
            folder = temporary::create_folder().map_err(|error| {
                Error::Check(format!("cannot make a temporary folder; set TMPDIR: {error}"))
            })?;
            // A list's audit and a probe's comparison read every page.
            let reads_text = options.list.is_some() || options.probe_404;
            let keep = if reads_text { run.keep().max(Keep::Text) } else { run.keep() };
            (folder.path().join("check.db"), Mode::Temporary(keep))
        }
    };
    let summary = crate::crawl::crawl(&path, sources, options, mode, snapshot, observer)?;
    if summary.ending == Ending::Interrupted || observer.should_stop() {
        return Err(Error::Interrupted);
    }
    let database = Database::open(&path)?;
    let name = match db {
        Some(db) => db.display().to_string(),
        None => database.last_crawl()?.map(|last| last.sources.join(", ")).unwrap_or_default(),
    };
    run.on(&database, &name)
}
