//! Compares two crawls page by page: staging with production, or a folder with its live site.

mod compare;
mod excerpt;
mod pairing;

use crate::audit::Gap;
use crate::counts::counted;
use crate::{Database, Error};

/// How two crawls differ.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Diff {
    /// In the order of the pages' paths.
    pub differences: Vec<Difference>,
    /// What the old crawl did not see, and what the new one did not.
    pub gaps: [Vec<Gap>; 2],
}

/// One way in which a page, or an address of a list, differs.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// As the new crawl has it, or as the old one does if it is no page of the new.
    pub url: String,
    /// How it differs.
    pub change: Change,
}

/// How a page differs.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// Only the new crawl has it.
    Added,
    /// Only the old crawl has it.
    Removed,
    /// A field's name, and its value before and after.
    Changed(&'static str, [Option<String>; 2]),
}

impl Change {
    /// `added`, `removed` or `changed`.
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed(..) => "changed",
        }
    }
}

impl Diff {
    /// One line that sums up the differences.
    pub fn summary(&self) -> String {
        if self.differences.is_empty() {
            return "No page differs.".to_owned();
        }
        let tally = |wanted: &str| {
            let pages = self.differences.chunk_by(|a, b| a.url == b.url);
            let count = pages.filter(|page| page[0].change.as_str() == wanted).count();
            format!("{} {wanted}", counted(count, "page"))
        };
        ["added", "removed", "changed"].map(tally).join(", ")
    }
}

impl Database {
    /// Compares this crawl with an older one.
    pub fn diff(&self, old: &Self) -> Result<Diff, Error> {
        // One state of each file, even during a crawl.
        let _snapshots = (old.snapshot()?, self.snapshot()?);
        let differences = compare::differences(old, self)?;
        Ok(Diff { differences, gaps: [old.gaps_in_pages()?, self.gaps_in_pages()?] })
    }
}
