//! Finds the file to edit for a finding.

use std::path::PathBuf;

use super::location::{Location, Occurrence};
use super::source_dir::SourceDir;
use crate::site::Address;
use crate::store::LastCrawl;

/// The files that a crawl's pages are, and those that they were made from.
pub(super) struct Files {
    root: Option<PathBuf>,
    source_dir: Option<SourceDir>,
}

impl Files {
    pub(super) fn new(crawl: &LastCrawl, source_dir: Option<SourceDir>) -> Self {
        Self { root: crawl.site.folder.as_ref().map(PathBuf::from), source_dir }
    }

    /// Where the author wrote it, if `--source-dir` makes that evident.
    pub(super) fn written(&self, occurrence: Occurrence<'_>) -> Option<Location> {
        self.source_dir.as_ref()?.find(occurrence)
    }

    /// Where the author wrote it, or else where it stands in the crawled folder.
    pub(super) fn to_edit(&self, occurrence: Occurrence<'_>) -> Option<Location> {
        self.written(occurrence).or_else(|| {
            let page = Some(occurrence.page()).filter(|page| !Address::of(page).is_web())?;
            let path = Some(self.root.as_ref()?.join(page)).filter(|path| path.is_file())?;
            Some(Location { path, place: occurrence.place() })
        })
    }
}
