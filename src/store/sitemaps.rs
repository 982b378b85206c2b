//! What a site tells search engines in its sitemaps and its robots.txt, and which sitemaps and
//! sources could not be read.

use super::{UrlId, Writer};
use crate::site::Sitemaps;

impl Writer {
    /// Replaces what is stored. If a sitemap fails for now, what was listed earlier stays listed.
    pub(crate) fn put_sitemaps(&mut self, sitemaps: &Sitemaps) -> rusqlite::Result<()> {
        let entries = sitemaps.entries.iter().map(|url| self.intern(url));
        let entries: Vec<UrlId> = entries.collect::<Result<_, _>>()?;
        let connection = self.connection();
        if sitemaps.failing.is_empty() {
            connection.execute_batch("DELETE FROM _sitemap; DELETE FROM _sitemap_translations")?;
        }
        connection.execute("DELETE FROM _disallowed", [])?;
        let mut insert = connection.prepare("INSERT OR IGNORE INTO _sitemap VALUES (?)")?;
        entries.into_iter().try_for_each(|id| insert.execute([id]).map(drop))?;
        let mut insert =
            connection.prepare("INSERT OR IGNORE INTO _sitemap_translations VALUES (?, ?)")?;
        sitemaps
            .translations
            .iter()
            .try_for_each(|(url, other)| insert.execute([url, other]).map(drop))?;
        let mut insert = connection.prepare("INSERT OR IGNORE INTO _disallowed VALUES (?)")?;
        sitemaps.disallowed.iter().try_for_each(|url| insert.execute([url]).map(drop))
    }

    /// Stores the sources and the sitemaps that failed, each with its cause.
    pub(crate) fn put_start_errors(
        &self,
        sources: &[(String, String)],
        sitemaps: &[(String, String)],
    ) -> rusqlite::Result<()> {
        self.connection().execute("DELETE FROM _start_errors", [])?;
        let mut insert = self.connection().prepare("INSERT INTO _start_errors VALUES (?, ?, ?)")?;
        for (kind, errors) in [("source", sources), ("sitemap", sitemaps)] {
            errors
                .iter()
                .try_for_each(|(url, error)| insert.execute((url, kind, error)).map(drop))?;
        }
        Ok(())
    }

    pub(crate) fn sitemap(&self) -> rusqlite::Result<Vec<UrlId>> {
        self.ids("SELECT id FROM _sitemap")
    }
}
