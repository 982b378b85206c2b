//! Judges the fragments of links on the page where a browser would end up.

use hashbrown::{HashMap, HashSet};
use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row, ToSql};

use super::format::rows;
use super::landings::Landings;
use super::references::StoredReferences;
use super::{UrlId, Writer, links, unpack_lines};
use crate::page::fragment::{Anchors, Viewer};
use crate::page::{Kind, Mention};
use crate::resource::MAX_REDIRECTS;

/// A link whose fragment points at nothing.
pub(super) struct BrokenAnchor {
    pub(super) page: UrlId,
    /// Its position among that page's references.
    pub(super) number: usize,
    /// The page that lacks the anchor.
    pub(super) target: UrlId,
    pub(super) fragment: String,
    pub(super) mention: Mention,
}

/// Where the links to one page end up, after any forwarding stubs.
pub(super) struct Destination {
    pub(super) page: UrlId,
    /// Its anchors, one per line, and those of the stubs, whose scripts may forward each.
    names: String,
    viewer: Option<Viewer>,
}

impl Destination {
    pub(super) fn anchors(&self) -> Anchors<'_> {
        Anchors::new(&self.names, self.viewer)
    }

    /// `None` if fragments cannot be judged there: the anchors are unknown, or a stub replaces the
    /// fragment with its own, which is judged as that stub's link.
    pub(super) fn of(
        connection: &Connection,
        mut page: UrlId,
        landings: &Landings,
    ) -> rusqlite::Result<Option<Self>> {
        let mut names = String::new();
        for _ in 0..=MAX_REDIRECTS {
            let query = "SELECT names, (SELECT forwards FROM _pages WHERE id = page) IS 1, viewer
                         FROM _anchors WHERE page = ?1
                         UNION ALL
                         SELECT anchors, 0, viewer FROM _resources WHERE id = ?1 AND anchors NOT NULL";
            let read = |row: &Row<'_>| {
                names.extend([&unpack_lines(row.get_ref(0)?)?, "\n"]);
                Ok((row.get(1)?, row.get(2)?))
            };
            match connection.prepare_cached(query)?.query_row([page], read).optional()? {
                None => break,
                Some((false, viewer)) => return Ok(Some(Self { page, names, viewer })),
                Some((true, _)) => {}
            }
            let query = "SELECT link, target FROM _links
                         WHERE page = ? AND kind = ? AND target NOT NULL AND href NOT GLOB '*#*'
                         ORDER BY line NULLS LAST, col";
            let mut statement = connection.prepare_cached(query)?;
            let next = statement.query_row((page, Kind::Refresh as u8), |row| row.try_into());
            match next.optional()? {
                Some((link, target)) if landings.fragment(link).is_none() => page = target,
                _ => break,
            }
        }
        Ok(None)
    }
}

impl Writer {
    /// Those of `targets` whose stored anchors lack one that a stored link wants.
    pub(crate) fn lacking_anchors(&self, targets: &[UrlId]) -> rusqlite::Result<Vec<UrlId>> {
        let connection = self.connection();
        let mut wanted: HashMap<UrlId, HashSet<String>> =
            targets.iter().map(|&target| (target, HashSet::new())).collect();
        let (landings, mut lacking) = (Landings::load(connection)?, Vec::new());
        let query =
            "SELECT page, target FROM _hyperlink_rows WHERE fragments <> '' AND +target NOT NULL";
        let mut links: Vec<(UrlId, UrlId)> = rows(connection, query)?;
        links.retain(|(_, target)| wanted.contains_key(target));
        links.dedup_by_key(|(page, _)| *page);
        for (page, _) in links {
            for (_, link, reference) in StoredReferences::read(connection, page)?.hyperlinks() {
                if let Some(fragments) = wanted.get_mut(&landings.target(link)) {
                    fragments.extend(reference.anchor.map(str::to_owned));
                }
            }
        }
        for (target, fragments) in wanted {
            let Some(destination) = Destination::of(connection, target, &landings)? else {
                continue;
            };
            let anchors = destination.anchors();
            if !fragments.iter().all(|it| anchors.has(it)) {
                lacking.push(target);
            }
        }
        Ok(lacking)
    }
}

impl BrokenAnchor {
    pub(super) fn insert(&self, connection: &Connection) -> rusqlite::Result<()> {
        let statement =
            "INSERT INTO _broken_anchors VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?)";
        let Self { page, number, target, fragment, mention } = self;
        let Mention { place, text, href, is_in_main_text, .. } = mention;
        let (line, col) = links::line_and_col(*place);
        let values =
            (page, target, fragment, *number as i64, line, col, text, href, is_in_main_text);
        connection.prepare_cached(statement)?.execute(values).map(drop)
    }
}

impl ToSql for Viewer {
    fn to_sql(&self, assign: Assign<'_>) -> rusqlite::Result<()> {
        (if *self == Self::Pdf { "pdf" } else { "github" }).to_sql(assign)
    }
}

impl FromSql for Viewer {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(if value.as_str()? == "pdf" { Self::Pdf } else { Self::GitHub })
    }
}
