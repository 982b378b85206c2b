//! Guesses what a broken link was meant to say, in the way that the audit's `Guess` line names. What
//! is known to have moved beats any guess.

use std::path::Path;

use hashbrown::HashMap;
use rusqlite::{Connection, OptionalExtension};

use super::header::Guess;
use super::source_dir::route::{is_index, without_extension};
use super::{Audit, FaultyLink, Finding, split_target};
use crate::moves::{Bookmark, Moves};
use crate::page::{Format, fragment};
use crate::store;
use crate::suggest::nearest;

/// Looking for a near anchor costs as much as its page has anchors, so only so many get a guess.
const MAX_ANCHOR_GUESSES: usize = 500;

pub(super) fn guess(
    connection: &Connection,
    audit: &Audit,
    moves: Option<&Moves>,
    findings: &mut [Finding],
) -> rusqlite::Result<()> {
    match audit.guess.filter(|_| !findings.is_empty()) {
        Some(Guess::Address) => guess_addresses(connection, findings)?,
        Some(Guess::Anchor) => guess_anchors(connection, findings)?,
        None => return Ok(()),
    }
    let lost = moves.map(Moves::by_broken_target).unwrap_or_default();
    for Finding { target, fix, .. } in findings.iter_mut().filter(|_| !lost.is_empty()) {
        let Some((address, fragment)) = split_target(connection, target)? else { continue };
        let anchor = Some(fragment::decode(fragment)).filter(|anchor| !anchor.is_empty());
        let row = lost.get(&Bookmark::of(address, anchor.as_deref()));
        *fix = row.and_then(|row| row.sure_successor()).map(Bookmark::to_string).or(fix.take());
    }
    Ok(())
}

fn guess_addresses(connection: &Connection, findings: &mut [Finding]) -> rusqlite::Result<()> {
    let working: HashMap<String, String> = connection
        .prepare("SELECT Url FROM Resources WHERE Status = 200 ORDER BY Url DESC")?
        .query_map([], |row| row.get(0).map(|url: String| (loosely(&url), url)))?
        .collect::<Result<_, _>>()?;
    let mut on_disk = connection
        .prepare("SELECT OtherCase FROM _MissingFiles WHERE Url = ? AND OtherCase NOT NULL")?;
    for Finding { target, fix, links, .. } in findings {
        let file = on_disk.query_row([&*target], |row| row.get(0)).optional()?;
        let is_plausible =
            |guess: &&String| *guess != target && !is_unresolved_index(target, links, guess);
        *fix = file.or_else(|| working.get(&loosely(target)).filter(is_plausible).cloned());
    }
    Ok(())
}

/// Whether the links lead to an `index.md`, with no fragment, from the guessed page itself. MkDocs leaves a link to a
/// missing file as it is, so on `kiln/` it names `kiln/index.md`, but it is meant for another page.
fn is_unresolved_index(target: &str, links: &[FaultyLink], guess: &str) -> bool {
    Format::of_file_name(target) == Some(Format::Markdown)
        && is_index(Path::new(target))
        && links.iter().all(|link| link.page == guess && !link.href.contains('#'))
}

fn guess_anchors(connection: &Connection, findings: &mut [Finding]) -> rusqlite::Result<()> {
    let wanted = |target: &str| Some(fragment::decode(target.split_once('#')?.1));
    let pages_with = pages_with(connection, findings.iter().filter_map(|it| wanted(&it.target)))?;
    let mut lists = connection.prepare("SELECT Names FROM _AnchorLists WHERE Url = ?")?;
    for (number, Finding { target, fix, .. }) in findings.iter_mut().enumerate() {
        let Some(((page, _), anchor)) = target.split_once('#').zip(wanted(target)) else {
            continue;
        };
        if let [other_page] = &pages_with[&anchor][..] {
            *fix = Some(format!("{other_page}#{anchor}"));
        } else if number < MAX_ANCHOR_GUESSES {
            let names = lists
                .query_row([page], |row| Ok(store::unpack_lines(row.get_ref(0)?)?.into_owned()));
            let names = names.optional()?.unwrap_or_default();
            *fix = near_anchor(&anchor, &names).map(|near| format!("{page}#{near}"));
        }
    }
    Ok(())
}

/// Up to two of the indexable pages that have each anchor. A page for printing has them all, and is
/// not indexable.
fn pages_with(
    connection: &Connection,
    anchors: impl Iterator<Item = String>,
) -> rusqlite::Result<HashMap<String, Vec<String>>> {
    let mut found: HashMap<_, Vec<String>> = anchors.map(|anchor| (anchor, Vec::new())).collect();
    let mut lists =
        connection.prepare("SELECT Url, Names FROM _AnchorLists WHERE Url IN _IndexablePages")?;
    let mut rows = lists.raw_query();
    while let Some(row) = rows.next()? {
        let page = row.get_ref(0)?.as_str()?;
        for name in store::unpack_lines(row.get_ref(1)?)?.lines() {
            let is_news = |pages: &&mut Vec<String>| {
                pages.len() < 2 && pages.last().is_none_or(|last| last != page)
            };
            if let Some(pages) = found.get_mut(name).filter(is_news) {
                pages.push(page.to_owned());
            }
        }
    }
    Ok(found)
}

/// An address without what links most often get wrong: letter case, a final slash, the extension.
pub(crate) fn loosely(url: &str) -> String {
    let url = url.to_lowercase();
    let stem = without_extension(&url);
    let folder = stem.strip_suffix("index").filter(|rest| rest.is_empty() || rest.ends_with('/'));
    without_extension(folder.unwrap_or(stem).trim_end_matches('/')).to_owned()
}

/// The anchor that a fragment misspells. One with other digits is another section, not a misspelling.
fn near_anchor<'a>(fragment: &str, names: &'a str) -> Option<&'a str> {
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    let wanted = digits(fragment);
    nearest(fragment, names.lines().filter(|name| fragment.len() < 200 && digits(name) == wanted))
}
