//! The stored crawl as a whole, before a run begins to write: what it has, and how to empty it.

use super::{Store, Stored, history, pages, resources, urls};

/// What `--replace` empties. Imported logs and the user's own tables stay.
const CRAWL_TABLES: &[&str] = &[
    "_urls",
    "_words",
    "_resources",
    "_pages",
    "_texts",
    "_documents",
    "_anchors",
    "_keywords",
    "_links",
    "_fields",
    "_sitemap",
    "_sitemap_translations",
    "_disallowed",
    "_rules",
    "_flaws",
    "_start_errors",
    "_landings",
    "_link_texts",
    "_fragment_texts",
    "_broken_anchors",
    "_stylesheets",
    "_noted_links",
    "_script_errors",
    "_sections",
    "_definitions",
    "_meta",
    "_probes",
    "_listed",
];

impl Store {
    /// Empties the crawl, inside the open transaction.
    pub(super) fn clear(&self, keeps_history: bool) -> rusqlite::Result<()> {
        let clear = |table| self.connection().execute_batch(&format!("DELETE FROM {table}"));
        let history = history::TABLES.iter().filter(|_| !keeps_history);
        CRAWL_TABLES.iter().chain(history).try_for_each(clear)
    }

    /// What is stored for an address, before any writing has begun.
    pub(crate) fn stored(&self, url: &str) -> rusqlite::Result<Stored> {
        let Some(id) = urls::id_of(self.connection(), url)? else { return Ok(Stored::default()) };
        resources::get(self.connection(), id, pages::get(self.connection(), id)?)
    }
}
