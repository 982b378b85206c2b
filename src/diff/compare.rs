//! Pairs the addresses of two crawls, and compares each pair field by field.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use rusqlite::{OptionalExtension, Row};

use super::excerpt::excerpts;
use super::pairing::Keys;
use super::{Change, Difference};
use crate::site::Address;
use crate::site::urls::with_fragment;
use crate::{Database, Error};

pub(super) fn differences(old: &Database, new: &Database) -> Result<Vec<Difference>, Error> {
    let [old_keys, new_keys] = Keys::for_both([&old.root()?, &new.root()?]);
    let (old, new) = (Crawl::read(old, old_keys)?, Crawl::read(new, new_keys)?);

    let mut differences = Vec::new();
    for key in old.compared_keys().chain(new.compared_keys()).collect::<BTreeSet<_>>() {
        let (shown, changes) = match (old.addresses.get(key), new.addresses.get(key)) {
            (Some(before), Some(after)) if before.is_page && after.is_page => {
                (after, compare(Side(&old, before), Side(&new, after))?)
            }
            // A page that now redirects or fails, or that used to.
            (Some(before), Some(after)) if status(before, after).is_some() => {
                (if after.is_page { after } else { before }, Vec::from_iter(status(before, after)))
            }
            (Some(before), Some(after)) if !before.is_page && !after.is_page => {
                (after, Vec::from_iter(response(Side(&old, before), Side(&new, after))?))
            }
            (Some(before), after) if before.is_page || after.is_none() => {
                (before, vec![Change::Removed])
            }
            (_, Some(after)) => (after, vec![Change::Added]),
            (_, None) => continue,
        };
        differences.extend(
            changes.into_iter().map(|change| Difference { url: shown.url.clone(), change }),
        );
    }
    Ok(differences)
}

/// What a crawl knows of an address, but for a page's text and links.
struct Entry {
    url: String,
    /// Or the cause, if it is broken for another.
    status: Option<String>,
    is_page: bool,
    title: Option<String>,
    description: Option<String>,
    canonical: Option<String>,
    is_indexable: bool,
    is_noindex_or_forwarding: bool,
    is_listed: bool,
    /// Where its redirects end, and the last fragment that they name.
    landing: Option<String>,
    landing_fragment: Option<String>,
}

/// Of several addresses with one key, the last counts.
const ADDRESSES: &str = "
    SELECT Known.*, Url IN (SELECT Url FROM _ListedAddresses),
           (SELECT Target FROM _RedirectEnds WHERE Link = Url), (SELECT Fragment FROM _RedirectEnds WHERE Link = Url)
    FROM (
        SELECT Url, IIF(Broken AND Error NOT NULL, Error, CAST(Status AS TEXT)), 0 AS IsPage,
               NULL, NULL, NULL, 0 AS IsIndexable, 0
        FROM Resources
        WHERE Url NOT IN (SELECT Url FROM Pages)
        UNION ALL
        SELECT Url,
               (SELECT COALESCE(CAST(Status AS TEXT), Error) FROM Resources WHERE Url = Pages.Url), 1,
               Title, Description, Canonical, Url IN _IndexablePages, Noindex OR Forwards
        FROM Pages JOIN _PageFacts USING (Url)) AS Known
    ORDER BY IsPage, IsIndexable, LENGTH(Url) DESC, Url";

impl Entry {
    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            url: row.get(0)?,
            status: row.get(1)?,
            is_page: row.get(2)?,
            title: row.get(3)?,
            description: row.get(4)?,
            canonical: row.get(5)?,
            is_indexable: row.get(6)?,
            is_noindex_or_forwarding: row.get(7)?,
            is_listed: row.get(8)?,
            landing: row.get(9)?,
            landing_fragment: row.get(10)?,
        })
    }

    /// A copy on staging that names its twin in production as canonical is indexable once published.
    fn is_indexable_beside(&self, twin: &Self, twins_keys: &Keys) -> bool {
        let names_twin =
            |it: &String| Address::of(it).is_web() && twins_keys.of(it) == twins_keys.of(&twin.url);
        self.is_indexable
            || (self.canonical.as_ref().is_some_and(names_twin)
                && self.url != twin.url
                && !self.is_noindex_or_forwarding)
    }
}

struct Crawl<'a> {
    database: &'a Database,
    keys: Keys,
    /// By key.
    addresses: HashMap<String, Entry>,
}

impl<'a> Crawl<'a> {
    fn read(database: &'a Database, keys: Keys) -> Result<Self, Error> {
        let keyed = |row: &Row<'_>| Entry::from_row(row).map(|it| (keys.of(&it.url), it));
        let addresses =
            database.read(|it| it.prepare(ADDRESSES)?.query_map([], keyed)?.collect())?;
        Ok(Self { database, keys, addresses })
    }

    fn compared_keys(&self) -> impl Iterator<Item = &String> {
        self.addresses
            .iter()
            .filter(|(_, address)| address.is_page || address.is_listed)
            .map(|(key, _)| key)
    }
}

/// A page in one of the two crawls.
#[derive(Clone, Copy)]
struct Side<'a>(&'a Crawl<'a>, &'a Entry);

impl Side<'_> {
    /// Without the title, which is a field of its own.
    fn text(self) -> Result<String, Error> {
        let Self(crawl, page) = self;
        let text: Option<String> = crawl.database.read(|connection| {
            let mut select =
                connection.prepare_cached("SELECT Text FROM PageText WHERE Url = ?")?;
            select.query_row([&page.url], |row| row.get(0)).optional()
        })?;
        let text = text.unwrap_or_default();
        let title = page.title.as_deref().unwrap_or_default();
        Ok(text.strip_prefix(title).unwrap_or(&text).to_owned())
    }

    /// The status of each redirect that the address goes through.
    fn redirects(self) -> Result<Vec<String>, Error> {
        let query = "WITH RECURSIVE Hops (Status, Redirect) AS (
                         SELECT NULL, ?
                         UNION SELECT Next.Status, Next.Redirect
                         FROM Hops JOIN Resources AS Next ON Next.Url = Hops.Redirect)
                     SELECT CAST(Status AS TEXT) FROM Hops WHERE Status NOT NULL AND Redirect NOT NULL";
        self.0.database.read(|connection| {
            connection.prepare_cached(query)?.query_map([&self.1.url], |row| row.get(0))?.collect()
        })
    }

    fn links(self) -> Result<Vec<String>, Error> {
        let query = "SELECT Link FROM LinkDetails
                     WHERE Url = ? AND Kind IN ('link', 'frame', 'refresh') ORDER BY 1";
        let mut links: Vec<String> = self.0.database.read(|connection| {
            connection.prepare_cached(query)?.query_map([&self.1.url], |row| row.get(0))?.collect()
        })?;
        links.dedup();
        Ok(links)
    }
}

fn status(before: &Entry, after: &Entry) -> Option<Change> {
    let (before, after) = (before.status.as_ref()?, after.status.as_ref()?);
    (before != after).then(|| Change::Changed("Status", [before, after].map(|it| Some(it.clone()))))
}

/// How a listed address that is no page, and has kept its status, differs: in its further redirects,
/// in where it lands, or in the status that it finds there.
fn response(old: Side<'_>, new: Side<'_>) -> Result<Option<Change>, Error> {
    let outcome = |side @ Side(crawl, entry): Side<'_>| -> Result<_, Error> {
        let Some(landing) = &entry.landing else {
            return Ok((entry.status.clone().unwrap_or("not checked".to_owned()), None));
        };
        let (key, hops) = (crawl.keys.of(landing), side.redirects()?.join(" then "));
        let end = crawl.addresses.get(&key).and_then(|end| end.status.clone());
        let shown =
            with_fragment(landing.clone(), entry.landing_fragment.as_deref().unwrap_or_default());
        let text = format!("{hops} to {shown} ({})", end.as_deref().unwrap_or("not checked"));
        Ok((text, Some((hops, key, entry.landing_fragment.clone(), end))))
    };
    let ((before, old_end), (after, new_end)) = (outcome(old)?, outcome(new)?);
    Ok((old_end != new_end).then_some(Change::Changed("Status", [Some(before), Some(after)])))
}

fn compare(old: Side<'_>, new: Side<'_>) -> Result<Vec<Change>, Error> {
    let (before, after) = (old.1, new.1);
    let mut changes = Vec::from_iter(status(before, after));
    let mut add = |field, values: [Option<String>; 2]| {
        changes.extend((values[0] != values[1]).then_some(Change::Changed(field, values)));
    };
    let keys = [&old.0.keys, &new.0.keys];
    add("Title", [before, after].map(|it| it.title.clone()));
    add("Description", [before, after].map(|it| it.description.clone()));
    if unshared([before, after].map(|it| it.canonical.as_slice()), keys) != [None, None] {
        add("Canonical", [before, after].map(|it| it.canonical.clone()));
    }
    let indexable =
        [before.is_indexable_beside(after, keys[1]), after.is_indexable_beside(before, keys[0])];
    add("Indexable", indexable.map(|it| Some(u8::from(it).to_string())));
    if let Some(texts) = excerpts([&old.text()?, &new.text()?]) {
        add("Text", texts.map(Some));
    }
    add("Links", unshared([&old.links()?, &new.links()?], keys));
    Ok(changes)
}

/// The addresses of each list that the other has neither as written nor at the same place below a root.
fn unshared(lists: [&[String]; 2], keys: [&Keys; 2]) -> [Option<String>; 2] {
    if lists[0] == lists[1] {
        return [None, None];
    }
    // A preview may link to production in full, where the folder that is published there has a path.
    let keyed = [(0, 1), (1, 0)].map(|(own, other)| {
        let key = |name: &String| match keys[own].of(name) {
            key if Address::of(&key).is_web() => keys[other].of(name),
            key => key,
        };
        Vec::from_iter(lists[own].iter().map(|name| (name, key(name))))
    });
    [(0, 1), (1, 0)].map(|(own, other)| {
        let (names, keys): (HashSet<&String>, HashSet<&String>) =
            keyed[other].iter().map(|(name, key)| (*name, key)).unzip();
        let alone =
            keyed[own].iter().filter(|(name, key)| !names.contains(*name) && !keys.contains(key));
        let alone: Vec<&str> = alone.map(|(name, _)| name.as_str()).collect();
        (!alone.is_empty()).then(|| alone.join(", "))
    })
}
