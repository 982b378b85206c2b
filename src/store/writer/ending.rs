//! How a run ends: it sweeps away what it did not meet, and works out what follows from the pages.

use super::Writer;
use crate::store::crawls::{self, Ending};
use crate::store::totals::{Totals, totals};
use crate::store::{UrlId, derive, history, hits, links, list, resources};

impl Writer {
    /// Deletes what earlier runs stored and this one, having walked the whole site, did not meet.
    pub(crate) fn sweep(
        &mut self,
        is_page: impl Fn(UrlId) -> bool,
        is_stylesheet: impl Fn(UrlId) -> bool,
        has_response: impl Fn(UrlId) -> bool,
    ) -> rusqlite::Result<()> {
        for id in self.ids("SELECT id FROM _pages")? {
            if !is_page(id) {
                self.remove_page(id)?;
                resources::forget_body(self.connection(), id)?;
            }
        }
        for id in self.stylesheets.ids() {
            if !is_stylesheet(id) {
                self.stylesheets.remove(self.store.connection(), id)?;
                resources::forget_body(self.connection(), id)?;
            }
        }
        for id in self.ids("SELECT id FROM _resources")? {
            if !has_response(id) {
                self.connection()
                    .prepare_cached("DELETE FROM _resources WHERE id = ?")?
                    .execute([id])?;
            }
        }
        Ok(())
    }

    /// Brings everything that follows from the pages up to date, and closes the file.
    /// `is_used` tells the addresses that a finished run met; the others are dropped.
    pub(crate) fn finish(
        mut self,
        ending: Ending,
        is_used: impl Fn(UrlId) -> bool,
    ) -> rusqlite::Result<Totals> {
        self.keywords.flush(self.store.connection())?;
        let unused = match ending {
            Ending::Interrupted => Vec::new(),
            _ => {
                let unlisted = self.ids("SELECT id FROM _urls WHERE id NOT IN _sitemap")?;
                unlisted.into_iter().filter(|&id| !is_used(id)).collect()
            }
        };
        let starts: Vec<_> =
            self.site.starts.iter().filter_map(|it| self.urls.find(&it.page)).collect();
        let Self {
            mut store, landings, crawl, stale, urls, keywords, unstored_links, changes, ..
        } = self;
        // Freed before the sorts claim their memory.
        drop((urls, keywords));

        let connection = store.connection();
        unstored_links.into_unproven().try_for_each(|rows| links::insert(connection, &rows))?;
        let moved = landings.update(connection)?;
        for id in unused {
            connection.prepare_cached("DELETE FROM _urls WHERE id = ?")?.execute([id])?;
        }
        if stale || moved {
            connection.execute("DELETE FROM _words WHERE pages = 0", [])?;
            derive::derive(&mut store, &starts)?;
        }
        list::judge_fragments(store.connection())?;
        crawls::end(store.connection(), crawl, ending)?;
        if let Some(changes) = &changes {
            changes.finish(store.connection(), ending)?;
        }
        if ending != Ending::Interrupted {
            history::prune(store.connection())?;
        }
        hits::match_to_crawl(store.connection())?;
        let totals = totals(store.connection(), changes.is_some())?;
        store.close()?;
        Ok(totals)
    }
}
