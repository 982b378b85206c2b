//! Compares two crawls page by page: staging with production, or a folder with its live site.

use hashbrown::HashSet;

use crate::audit::Gap;
pub use crate::change::{Change, Difference};
use crate::change::{Comparer, Keys, Role};
use crate::counts::{counted, grouped};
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
    /// The addresses that are a page in either crawl.
    pages: HashSet<String>,
}

impl Diff {
    /// One line that sums up the differences.
    pub fn summary(&self) -> String {
        if self.differences.is_empty() {
            return "No page differs.".to_owned();
        }
        let addresses = self.differences.chunk_by(|a, b| a.url == b.url).map(|same| &same[0]);
        let (pages, others): (Vec<_>, Vec<_>) =
            addresses.partition(|first| self.pages.contains(&first.url));
        let mut summary = tally(&pages, |count| counted(count, "page"));
        if !others.is_empty() {
            summary += &format!("; linked files and listed addresses: {}", tally(&others, grouped));
        }
        summary
    }
}

/// Counts addresses by the kind of their first difference. `word` puts a count into words.
fn tally(firsts: &[&Difference], word: fn(usize) -> String) -> String {
    let of_kind = |kind: &str| {
        let count = firsts.iter().filter(|first| first.change.as_str() == kind).count();
        format!("{} {kind}", word(count))
    };
    ["added", "removed", "changed"].map(of_kind).join(", ")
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
        let pages = addresses.iter().flatten().filter(|address| address.role == Role::Page);
        let pages = pages.map(|page| page.url.clone()).collect();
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
        Ok(Diff { differences, gaps: [old.gaps_in_pages()?, self.gaps_in_pages()?], pages })
    }
}

fn keys(roots @ [old, new]: [&Root; 2]) -> [Keys; 2] {
    // Which of several hosts stands for which cannot be known, so whole addresses are compared.
    let has_many_hosts = roots.iter().any(|root| root.has_many_hosts());
    roots.map(|root| {
        let url = root.url.as_ref().filter(|_| !has_many_hosts);
        Keys::new(url, old.is_folder != new.is_folder, old.clean_urls || new.clean_urls)
    })
}
