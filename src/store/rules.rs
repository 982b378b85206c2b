//! The lines of a folder's `_redirects` that a crawl tries, or that hosts skip.

use super::Writer;
use crate::site::RuleLine;

impl Writer {
    /// Replaces the stored lines.
    pub(crate) fn put_rules(&self, rules: &[RuleLine]) -> rusqlite::Result<()> {
        self.connection().execute("DELETE FROM _rules", [])?;
        let mut insert =
            self.connection().prepare("INSERT INTO _rules VALUES (?, ?, ?, ?, NULL)")?;
        for RuleLine { line, address, fragment, problem } in rules {
            insert.execute((line, address, fragment, problem))?;
        }
        Ok(())
    }
}
