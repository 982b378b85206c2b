//! Follows stored redirects to their ends, and points the stored links there.

use hashbrown::HashMap;
use rusqlite::Connection;

use super::UrlId;
use crate::resource::{ErrorKind, MAX_REDIRECTS};

/// A stored redirect or a whole chain of them: where it leads, and the fragment that it names.
type Redirects = HashMap<UrlId, (UrlId, Option<String>)>;

/// Where each redirecting address leads, as `_links.target` has it.
pub(super) struct Landings(Redirects);

impl Landings {
    pub(super) fn load(connection: &Connection) -> rusqlite::Result<Self> {
        redirects(connection, "SELECT link, target, fragment FROM _landings").map(Self)
    }

    pub(super) fn target(&self, link: UrlId) -> UrlId {
        self.0.get(&link).map_or(link, |&(target, _)| target)
    }

    /// The fragment that a redirect puts in place of a link's own.
    pub(super) fn fragment(&self, link: UrlId) -> Option<&str> {
        self.0.get(&link)?.1.as_deref()
    }

    /// Works the landings out again from the stored redirects. Returns whether any has moved.
    pub(super) fn update(self, connection: &Connection) -> rusqlite::Result<bool> {
        let query =
            "SELECT id, redirect, redirect_fragment FROM _resources WHERE redirect NOT NULL";
        let redirects = redirects(connection, query)?;
        let mut landings = Self(HashMap::new());
        connection.execute("DELETE FROM _landings", [])?;
        let mut insert = connection.prepare("INSERT INTO _landings VALUES (?, ?, ?, ?)")?;
        let mut judge = connection.prepare(
            "UPDATE _resources SET error_kind = ?, error = ?, broken = ? WHERE id = ? AND status / 100 = 3",
        )?;
        for &link in redirects.keys() {
            match follow(&redirects, link) {
                Ok((target, hops, fragment)) => {
                    insert.execute((link, target, hops, fragment))?;
                    landings.0.insert(link, (target, fragment.map(str::to_owned)));
                    judge.execute((None::<&str>, None::<&str>, false, link))?
                }
                Err((kind, cause)) => {
                    judge.execute((kind.as_str(), cause, kind.is_broken(), link))?
                }
            };
        }
        let moved = self.0 != landings.0;
        if moved {
            retarget_links(connection)?;
        }
        Ok(moved)
    }
}

fn redirects(connection: &Connection, query: &str) -> rusqlite::Result<Redirects> {
    let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, (row.get(1)?, row.get(2)?)));
    connection.prepare(query)?.query_map([], read)?.collect()
}

/// The end of a chain of redirects, its number of hops, and the last fragment on the way.
fn follow(
    redirects: &Redirects,
    link: UrlId,
) -> Result<(UrlId, u8, Option<&str>), (ErrorKind, String)> {
    let mut chain = vec![link];
    let (mut at, mut fragment) = (link, None);
    for hops in 0..=MAX_REDIRECTS {
        let Some(&(next, ref named)) = redirects.get(&at) else { return Ok((at, hops, fragment)) };
        fragment = named.as_deref().or(fragment);
        if chain.contains(&next) {
            return Err((ErrorKind::RedirectLoop, "redirects in a loop".to_owned()));
        }
        chain.push(next);
        at = next;
    }
    Err((ErrorKind::Redirects, format!("more than {MAX_REDIRECTS} redirects")))
}

/// Two links of a page may now land together, or no longer do, so its hyperlinks are picked anew.
fn retarget_links(connection: &Connection) -> rusqlite::Result<()> {
    const LANDING: &str =
        "coalesce((SELECT l.target FROM _landings AS l WHERE l.link = _links.link), link)";
    connection.execute_batch(&format!(
        "CREATE TEMP TABLE moved AS SELECT DISTINCT page FROM _links WHERE target <> {LANDING};
         UPDATE _links SET target = {LANDING} WHERE page IN moved AND target <> {LANDING};
         UPDATE _links SET counted = picked.counted
         FROM (SELECT page, link, kind,
                      target <> page AND row_number() OVER (PARTITION BY page, target) = 1 AS counted
               FROM _hyperlink_rows WHERE page IN moved AND target NOT NULL) AS picked
         WHERE (_links.page, _links.link, _links.kind) = (picked.page, picked.link, picked.kind)
           AND _links.counted <> picked.counted;
         DROP TABLE moved"
    ))
}
