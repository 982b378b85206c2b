//! Finds the addresses for which a server shows something in place of their own page: a login form,
//! an error page with the status 200, or one page for most of the site.

use hashbrown::HashSet;
use rusqlite::OptionalExtension;
use rusqlite::types::Value;

use super::SOFT_404S;
use super::facts::Facts;
use crate::audit::Audit;

/// Fewer links than this may well be meant to end at one page.
const MIN_ALIKE: u32 = 3;

/// Each address that was asked for as a page, without the hops of redirects. `Target` is where it
/// ends, and `Shown` is equal for those that show one same page.
const LINK_ENDS: &str = "(
    SELECT Link, Target, COALESCE((SELECT TextHash FROM _PageFacts WHERE Url = Target
                                   AND IsScriptShell IS NOT 1 AND NOT Forwards), Target) AS Shown
    FROM (SELECT Link, Target FROM _RedirectEnds UNION ALL SELECT Url, Url FROM Pages)
    WHERE Link NOT IN (SELECT Redirect FROM Resources WHERE Redirect NOT NULL))";

/// A page at which most of a server's addresses end.
pub(super) struct OnePage {
    pub(super) example: String,
    pub(super) addresses: Vec<String>,
    /// How many addresses were asked for as pages.
    pub(super) of_all: u32,
}

impl OnePage {
    pub(super) fn find(crawl: &Facts<'_>) -> rusqlite::Result<Option<Self>> {
        if crawl.site.is_of_files() {
            return Ok(None);
        }
        let query = format!(
            "SELECT MIN(Target), Shown, COUNT(*), SUM(COUNT(*)) OVER () FROM {LINK_ENDS}
             GROUP BY Shown ORDER BY COUNT(*) DESC LIMIT 1"
        );
        let commonest: Option<(String, Value, u32, u32)> =
            crawl.connection.query_row(&query, [], |row| row.try_into()).optional()?;
        let Some((example, shown, count, of_all)) = commonest else { return Ok(None) };
        if count < MIN_ALIKE || 2 * count <= of_all {
            return Ok(None);
        }
        let mut select =
            crawl.connection.prepare(&format!("SELECT Link FROM {LINK_ENDS} WHERE Shown = ?"))?;
        let addresses = select.query_map([shown], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok(Some(Self { example, addresses, of_all }))
    }
}

/// The query for the pages that show an error with the status 200.
pub(super) fn soft_404s() -> &'static str {
    Audit::named(SOFT_404S).expect("a built-in audit").report.sql()
}

impl Facts<'_> {
    /// The addresses of all three kinds. A folder has none, since its files are what they are.
    pub(in crate::audit) fn stand_ins(&self) -> rusqlite::Result<HashSet<String>> {
        if self.site.is_of_files() {
            return Ok(HashSet::new());
        }
        let mut addresses = HashSet::from_iter(self.column("SELECT Url FROM _BehindLogin")?);
        addresses.extend(self.column(soft_404s())?);
        addresses.extend(OnePage::find(self)?.into_iter().flat_map(|page| page.addresses));
        Ok(addresses)
    }
}
