//! Gets a finished crawl to judge or to compare: a stored one, or one that is made for the purpose.

use std::path::Path;

use tempfile::TempDir;

use super::gate::require_finished;
use super::snapshot;
use crate::crawl::Mode;
use crate::store::Keep;
use crate::{CrawlOptions, Database, Ending, Error, Observer, temporary};

/// A crawl that has ended, opened for reading.
pub(crate) struct Crawled {
    pub(crate) database: Database,
    /// The folder of a temporary one, which is removed with it.
    _folder: Option<TempDir>,
}

impl Crawled {
    /// Opens a file that the user has named as a crawl to compare.
    pub(super) fn stored(path: &Path) -> Result<Self, Error> {
        let remedy =
            "name a folder, a URL, or the file that `crawlite crawl SOURCE --db FILE` made";
        let database = Database::open_crawl(path, remedy)?;
        require_finished(&database)?;
        Ok(Self { database, _folder: None })
    }

    pub(super) fn temporary(
        sources: &[String],
        options: &CrawlOptions,
        keep: Keep,
        observer: &mut dyn Observer,
    ) -> Result<Self, Error> {
        let folder = temporary::create_folder().map_err(|error| {
            Error::Check(format!("cannot make a temporary folder; set TMPDIR: {error}"))
        })?;
        let path = folder.path().join("check.db");
        Self::new(&path, Some(folder), sources, options, Mode::Temporary(keep), observer)
    }

    pub(super) fn new(
        path: &Path,
        folder: Option<TempDir>,
        sources: &[String],
        options: &CrawlOptions,
        mode: Mode,
        observer: &mut dyn Observer,
    ) -> Result<Self, Error> {
        let summary = crate::crawl::crawl(path, sources, options, mode, snapshot::take, observer)?;
        if summary.ending == Ending::Interrupted || observer.should_stop() {
            return Err(Error::Interrupted);
        }
        Ok(Self { database: Database::open(path)?, _folder: folder })
    }
}
