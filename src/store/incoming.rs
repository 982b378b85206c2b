//! What the links to each page say: the words they call it and its sections by, and the fragments
//! that it does not have.
//!
//! References are stored by the page that has them, and are needed by their target. One pass deals
//! them into a bucket for each target. Whenever the buckets are full they go into a temporary table,
//! and SQLite merges those runs, so memory does not grow with the site.

use std::fmt::Write;
use std::hash::Hash;

use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;
use rusqlite::types::{FromSqlError, Value};
use serde::{Deserialize, Serialize};

use super::anchors::{BrokenAnchor, Destination};
use super::format::rows;
use super::landings::Landings;
use super::packing::{Effort, pack_lines};
use super::references::StoredReferences;
use super::{UrlId, resources, urls};
use crate::page::{fragment, words};

/// The buckets hold about this much before they are emptied.
const RUN_BYTES: usize = if cfg!(test) { 1 << 8 } else { 1 << 24 };

/// Something that is worked out from all the links to one address.
pub(super) enum Incoming {
    /// Lines of a count, a space and the words of a link text.
    Texts(UrlId, String),
    /// Packed lines of a count, a fragment and a link text, with tabs between them.
    FragmentTexts(UrlId, Value),
    BrokenAnchor(BrokenAnchor),
}

/// One reference, as its target sees it.
#[derive(Serialize, Deserialize)]
struct Arrival<'a> {
    page: UrlId,
    /// Its position among that page's references.
    number: usize,
    /// Either may be empty.
    anchor: &'a str,
    text: &'a str,
}

/// A reference to an anchor that is not there: its page and number, the page that lacks the anchor,
/// and the anchor.
type Miss = (UrlId, usize, UrlId, String);

/// Calls `found` with everything that is worked out.
pub(super) fn for_each(
    connection: &Connection,
    with_texts: bool,
    mut found: impl FnMut(Incoming),
) -> rusqlite::Result<()> {
    let landings = Landings::load(connection)?;
    write_runs(connection, &landings, with_texts)?;
    let mut statement = connection.prepare("SELECT * FROM temp.runs ORDER BY target, rowid")?;
    let (mut runs, mut misses, mut bucket) = (statement.query([])?, Vec::new(), Vec::new());
    let mut run = runs.next()?;
    while let Some(first) = run {
        let target: UrlId = first.get(0)?;
        bucket.clear();
        while let Some(part) = run
            && part.get::<_, UrlId>(0)? == target
        {
            bucket.extend_from_slice(part.get_ref(1)?.as_blob()?);
            run = runs.next()?;
        }
        let arrivals = read_bucket(&bucket)?;
        find_misses(connection, &landings, target, &arrivals, &mut misses)?;
        count_texts(target, &arrivals).for_each(&mut found);
    }

    // In this order, each page's references are read again at most once.
    misses.sort_unstable();
    for of_page in misses.chunk_by_mut(|a, b| a.0 == b.0) {
        let references = StoredReferences::read(connection, of_page[0].0)?;
        for &mut (page, number, target, ref mut fragment) in of_page {
            let mention = references.mention(references.get(number), |id| {
                Ok(urls::address_of(connection, id)?.into())
            })?;
            let fragment = std::mem::take(fragment);
            found(Incoming::BrokenAnchor(BrokenAnchor { page, number, target, fragment, mention }));
        }
    }
    Ok(())
}

/// Fills `temp.runs` with the references to pages, and to other addresses whose anchors are known.
fn write_runs(
    connection: &Connection,
    landings: &Landings,
    with_texts: bool,
) -> rusqlite::Result<()> {
    connection.execute_batch("CREATE TEMP TABLE runs (target, arrivals)")?;
    let mut insert = connection.prepare("INSERT INTO temp.runs VALUES (?, ?)")?;
    let mut write = |buckets: &mut HashMap<UrlId, Vec<u8>>| {
        buckets.drain().try_for_each(|bucket| insert.execute(bucket).map(drop))
    };
    let ids = |query| rows::<(UrlId,)>(connection, query).map(|ids| ids.into_iter().map(|id| id.0));
    let is_page: HashSet<UrlId> = ids("SELECT id FROM _pages")?.collect();
    let others = resources::with_anchors(connection)?;

    let (mut buckets, mut bytes) = (HashMap::<UrlId, Vec<u8>>::new(), 0);
    let linking_pages = ids(match with_texts {
        true => "SELECT id FROM _pages ORDER BY id",
        false => {
            "SELECT DISTINCT page FROM _hyperlink_rows
             WHERE link <> +target OR (fragments <> '' AND +target IN (
                 SELECT id FROM _pages UNION ALL SELECT id FROM _resources WHERE anchors NOT NULL))"
        }
    })?;
    for page in linking_pages {
        let references = StoredReferences::read(connection, page)?;
        // A page often repeats a link word for word, which says nothing new.
        let mut last_texts = vec![""; references.ids().len()];
        for (number, link, reference) in references.hyperlinks() {
            let target = landings.target(link);
            let anchor = landings.fragment(link).map_or(reference.anchor, fragment::wanted);
            let has_text = with_texts && target != page && is_page.contains(&target);
            let text = if has_text { reference.text } else { "" };
            let last_text = &mut last_texts[reference.link.unwrap_or_default() as usize];
            let is_news = std::mem::replace(last_text, text) != text && !text.is_empty();
            if is_news
                || (anchor.is_some() && (is_page.contains(&target) || others.contains(&target)))
            {
                let arrival = Arrival { page, number, anchor: anchor.unwrap_or_default(), text };
                bytes += size_of_val(&arrival) + arrival.anchor.len() + text.len();
                postcard::to_io(&arrival, buckets.entry(target).or_default())
                    .map_err(FromSqlError::other)?;
            }
        }
        if bytes > RUN_BYTES {
            write(&mut buckets)?;
            bytes = 0;
        }
    }
    write(&mut buckets)
}

fn read_bucket(mut bucket: &[u8]) -> rusqlite::Result<Vec<Arrival<'_>>> {
    let mut arrivals = Vec::new();
    while !bucket.is_empty() {
        let (arrival, rest) = postcard::take_from_bytes(bucket).map_err(FromSqlError::other)?;
        arrivals.push(arrival);
        bucket = rest;
    }
    Ok(arrivals)
}

fn find_misses(
    connection: &Connection,
    landings: &Landings,
    target: UrlId,
    arrivals: &[Arrival<'_>],
    misses: &mut Vec<Miss>,
) -> rusqlite::Result<()> {
    let mut with_anchor = arrivals.iter().filter(|arrival| !arrival.anchor.is_empty()).peekable();
    if with_anchor.peek().is_some()
        && let Some(destination) = Destination::of(connection, target, landings)?
    {
        let anchors = destination.anchors();
        let missing = with_anchor.filter(|arrival| !anchors.has(arrival.anchor));
        misses
            .extend(missing.map(|it| (it.page, it.number, destination.page, it.anchor.to_owned())));
    }
    Ok(())
}

fn count_texts(target: UrlId, arrivals: &[Arrival<'_>]) -> impl Iterator<Item = Incoming> {
    let with_text = || arrivals.iter().filter(|arrival| !arrival.text.is_empty());
    let (mut texts, mut fragment_texts) = (String::new(), String::new());
    for (text, count) in count_pages(with_text().map(|it| (it.page, it.text))) {
        let _ = write!(texts, "{count}");
        words::for_each(text, |word, _| texts.extend([" ", word]));
        texts.push('\n');
    }
    let with_both = with_text().filter(|arrival| !arrival.anchor.is_empty());
    for ((anchor, text), count) in count_pages(with_both.map(|it| (it.page, (it.anchor, it.text))))
    {
        fragment_texts.extend([itoa::Buffer::new().format(count), "\t", anchor, "\t", text, "\n"]);
    }
    let fragment_texts = Some(fragment_texts).filter(|lines| !lines.is_empty());
    let fragment_texts = fragment_texts
        .map(|lines| Incoming::FragmentTexts(target, pack_lines(&lines, Effort::Normal)));
    (!texts.is_empty()).then_some(Incoming::Texts(target, texts)).into_iter().chain(fragment_texts)
}

/// Each different key in order, with the number of pages that have it. A page's keys stand together.
fn count_pages<K: Hash + Ord>(keys: impl Iterator<Item = (UrlId, K)>) -> Vec<(K, u32)> {
    let mut counts = HashMap::new();
    for (page, key) in keys {
        let (last_page, count) = counts.entry(key).or_insert((page, 1));
        *count += u32::from(std::mem::replace(last_page, page) != page);
    }
    let mut counts: Vec<_> = counts.into_iter().map(|(key, (_, count))| (key, count)).collect();
    counts.sort_unstable();
    counts
}
