//! The addresses that a crawl met and cannot say anything about.

use hashbrown::HashSet;

use crate::{Database, Error};

/// Such addresses. A final `#` stands for any fragment of an address that was judged itself.
pub(crate) struct Unjudged(HashSet<String>);

impl Unjudged {
    /// Whether the crawl did not learn if this address works.
    pub(crate) fn has(&self, url: &str) -> bool {
        self.0.contains(url)
    }

    /// Whether a fault of this target, which may have a fragment, would have gone unseen.
    pub(crate) fn hides(&self, target: &str) -> bool {
        let address = target.split('#').next().unwrap_or(target);
        let any_fragment = target.split_inclusive('#').next().unwrap_or(target);
        self.has(address) || self.has(any_fragment)
    }

    /// The same addresses in another spelling.
    pub(crate) fn respelt(self, spell: impl Fn(&str) -> String) -> Self {
        Self(self.0.iter().map(|url| spell(url)).collect())
    }
}

impl Database {
    pub(crate) fn unjudged_addresses(&self) -> Result<Unjudged, Error> {
        let query = "SELECT Url FROM _UnaskedTargets
                     UNION ALL
                     SELECT Url || '#' FROM _UnjudgedFragmentTargets
                     UNION ALL
                     SELECT Url || '#' FROM _UnreadFragmentDocuments
                     UNION ALL
                     SELECT Url FROM Resources WHERE NOT Broken AND (ErrorKind NOT NULL OR Status >= 400)";
        self.read(|connection| {
            connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
        })
        .map(Unjudged)
    }
}
