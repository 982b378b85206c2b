//! Judges the fragments of links on the page where a browser would end up.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};
use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row, ToSql};

use super::{UrlId, Writer, links, unpack};
use crate::page::fragment::{Anchors, Viewer};
use crate::page::{Kind, Mention, Place, fragment};
use crate::resource::MAX_REDIRECTS;

/// A link whose fragment points at nothing.
pub(super) struct BrokenAnchor {
    pub(super) page: UrlId,
    /// The page that lacks the anchor.
    pub(super) target: UrlId,
    pub(super) fragment: String,
    pub(super) mention: Mention,
}

/// The key of a row of `_links`: page, link and kind.
pub(super) type LinkKey = (UrlId, UrlId, u8);

/// Where the links to one page end up, after any forwarding stubs.
pub(super) struct Destination {
    page: UrlId,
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
        judge: &Judge,
    ) -> rusqlite::Result<Option<Self>> {
        let mut names = String::new();
        for _ in 0..=MAX_REDIRECTS {
            let query = "SELECT names, (SELECT forwards FROM _pages WHERE id = page) IS 1, viewer
                         FROM _anchors WHERE page = ?1
                         UNION ALL
                         SELECT anchors, 0, viewer FROM _resources WHERE id = ?1 AND anchors NOT NULL";
            let read = |row: &Row<'_>| {
                names.extend([&unpack(row.get_ref(0)?)?, "\n"]);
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
                Some((link, target)) if !judge.redirect_fragments.contains_key::<UrlId>(&link) => {
                    page = target;
                }
                _ => break,
            }
        }
        Ok(None)
    }
}

/// Finds the broken anchors of one link after another.
pub(super) struct Judge {
    /// The fragments that redirects put in place of a link's own, by the redirecting address.
    redirect_fragments: HashMap<UrlId, String>,
}

impl Judge {
    pub(super) fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let query = "SELECT link, fragment FROM _landings WHERE fragment NOT NULL";
        let mut statement = connection.prepare(query)?;
        let rows = statement.query_map([], |row| <(UrlId, String)>::try_from(row))?;
        Ok(Self { redirect_fragments: rows.collect::<Result<_, _>>()? })
    }

    /// `fragments` are the link's, and `anchors` the destination's.
    pub(super) fn broken(
        &self,
        connection: &Connection,
        key: LinkKey,
        fragments: &str,
        destination: &Destination,
        anchors: &Anchors<'_>,
    ) -> rusqlite::Result<Vec<BrokenAnchor>> {
        let replacement = self.redirect_fragments.get(&key.1);
        let fragments = replacement.map_or(Some(fragments), |it| fragment::wanted(it));
        let numbered = fragments.unwrap_or_default().lines().enumerate();
        let missing: Vec<_> = numbered.filter(|(_, it)| !anchors.has(it)).collect();
        if missing.is_empty() {
            return Ok(Vec::new());
        }
        let query = "SELECT line, col, coalesce(written, ''), texts, coalesce(fragment_places, '')
                     FROM _link_rows WHERE page = ? AND link = ? AND kind = ?";
        connection.prepare_cached(query)?.query_row(key, |row| {
            let (href, texts) = (row.get_ref(2)?.as_str()?, row.get_ref(3)?.as_str()?);
            let texts: Vec<&str> = texts.lines().collect();
            let places =
                if replacement.is_some() { Cow::from("") } else { unpack(row.get_ref(4)?)? };
            let places: Vec<&str> = places.lines().collect();
            let (line, col): (Option<u32>, Option<u32>) = (row.get(0)?, row.get(1)?);
            let first = || Mention {
                place: line.zip(col).map(|(line, col)| Place { line, col }),
                text: texts.first().copied().unwrap_or_default().to_owned(),
                href: href.to_owned(),
            };
            let broken = missing.into_iter().map(|(number, name)| BrokenAnchor {
                page: key.0,
                target: destination.page,
                fragment: name.to_owned(),
                mention: places
                    .get(number)
                    .map_or_else(first, |place| fragment::read_mention(place, name, href, &texts)),
            });
            Ok(broken.collect())
        })
    }
}

impl Writer {
    /// Those of `targets` whose stored anchors lack one that a stored link wants.
    pub(crate) fn lacking_anchors(&self, targets: &[UrlId]) -> rusqlite::Result<Vec<UrlId>> {
        let connection = self.connection();
        let mut wanted: HashMap<UrlId, HashSet<String>> =
            targets.iter().map(|&target| (target, HashSet::new())).collect();
        let query = "SELECT target, fragments FROM _hyperlink_rows WHERE fragments <> '' AND +target NOT NULL";
        let mut statement = connection.prepare(query)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            if let Some(fragments) = wanted.get_mut(&row.get::<_, UrlId>(0)?) {
                fragments.extend(unpack(row.get_ref(1)?)?.lines().map(str::to_owned));
            }
        }
        let (judge, mut lacking) = (Judge::load(connection)?, Vec::new());
        for (target, fragments) in wanted {
            let Some(destination) = Destination::of(connection, target, &judge)? else { continue };
            let anchors = destination.anchors();
            if !fragments.iter().all(|it| anchors.has(it)) {
                lacking.push(target);
            }
        }
        Ok(lacking)
    }
}

impl BrokenAnchor {
    /// Of a page's several links to one missing anchor, the first is kept.
    pub(super) fn insert(&self, connection: &Connection) -> rusqlite::Result<()> {
        let statement = "INSERT INTO _broken_anchors VALUES (?, ?, ?, ?4, ?5, ?6, nullif(?7, ''))
                         ON CONFLICT DO UPDATE SET line = ?4, col = ?5, text = ?6, href = ?7
                         WHERE (?4, ?5) < (line, col)";
        let Self { page, target, fragment, mention: Mention { place, text, href } } = self;
        let (line, col) = links::line_and_col(*place);
        let values = (page, target, fragment, line, col, text, href);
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
