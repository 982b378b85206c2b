//! Compares two crawls page by page: staging with production, or a folder with its live site.

use crate::audit::Gap;
pub use crate::change::{Change, Difference};
use crate::change::{Comparer, Keys};
use crate::counts::counted;
use crate::query::root::Root;
use crate::store::states;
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
        let options = [old.last_crawl()?, self.last_crawl()?].map(|crawl| crawl?.options);
        let keys = keys([&old.root()?, &self.root()?]);
        let comparer = Comparer::new(keys, options.each_ref().map(Option::as_ref));

        let addresses = [old.read(states::addresses)?, self.read(states::addresses)?];
        let differences = comparer.differences(addresses, |[old_url, new_url]| {
            let read = |crawl: &Self, url, is_beside_older| {
                crawl.read(|connection| states::page(connection, url, is_beside_older))
            };
            let mut before = read(old, old_url, false)?;
            let after = read(self, new_url, before.whole.is_some())?;
            if after.whole.is_some() && before.whole.is_none() {
                before = read(old, old_url, true)?;
            }
            Ok::<_, Error>(Some([before, after]))
        })?;
        Ok(Diff { differences, gaps: [old.gaps_in_pages()?, self.gaps_in_pages()?] })
    }
}

fn keys(roots @ [old, new]: [&Root; 2]) -> [Keys; 2] {
    // Which of several hosts stands for which cannot be known, so whole addresses are compared.
    let has_many_hosts = roots.iter().any(|root| root.url.is_none() && !root.is_folder);
    roots.map(|root| {
        let url = root.url.as_ref().filter(|_| !has_many_hosts);
        Keys::new(url, old.is_folder != new.is_folder, old.clean_urls || new.clean_urls)
    })
}
