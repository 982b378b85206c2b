//! The library's crawl. A refresh keeps the findings of the crawl before it, which only this layer
//! can work out.

use std::path::Path;

use crate::crawl::Mode;
use crate::query::audit::changes::committed_findings;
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
    crate::crawl::crawl(db.as_ref(), sources, options, Mode::Crawl, committed_findings, observer)
}
