//! Guesses what a broken link was meant to say, in the way that the audit's `Guess` line names.

use hashbrown::HashMap;
use rusqlite::{Connection, OptionalExtension};

use super::header::Guess;
use super::{Audit, Finding};
use crate::page::fragment;
use crate::site::paths;
use crate::store;
use crate::suggest::nearest;

/// Looking for a near anchor costs as much as its page has anchors, so only so many get a guess.
const MAX_ANCHOR_GUESSES: usize = 500;

pub(super) fn guess(
    connection: &Connection,
    audit: &Audit,
    findings: &mut [Finding],
) -> rusqlite::Result<()> {
    match audit.guess.filter(|_| !findings.is_empty()) {
        Some(Guess::Address) => guess_addresses(connection, findings),
        Some(Guess::Anchor) => guess_anchors(connection, findings),
        None => Ok(()),
    }
}

fn guess_addresses(connection: &Connection, findings: &mut [Finding]) -> rusqlite::Result<()> {
    let working: HashMap<String, String> = connection
        .prepare("SELECT Url FROM Resources WHERE Status = 200 ORDER BY Url DESC")?
        .query_map([], |row| row.get(0).map(|url: String| (loosely(&url), url)))?
        .collect::<Result<_, _>>()?;
    let mut on_disk = connection
        .prepare("SELECT OtherCase FROM _MissingFiles WHERE Url = ? AND OtherCase NOT NULL")?;
    for Finding { target, fix, .. } in findings {
        let file = on_disk.query_row([&*target], |row| row.get(0)).optional()?;
        *fix = file.or_else(|| working.get(&loosely(target)).filter(|it| *it != target).cloned());
    }
    Ok(())
}

fn guess_anchors(connection: &Connection, findings: &mut [Finding]) -> rusqlite::Result<()> {
    let mut lists = connection.prepare("SELECT Names FROM _AnchorLists WHERE Url = ?")?;
    for Finding { target, fix, .. } in findings.iter_mut().take(MAX_ANCHOR_GUESSES) {
        let Some((page, fragment)) = target.split_once('#') else { continue };
        let names =
            lists.query_row([page], |row| Ok(store::unpack_lines(row.get_ref(0)?)?.into_owned()));
        let names = names.optional()?.unwrap_or_default();
        let near = near_anchor(&fragment::decode(fragment), &names);
        *fix = near.map(|anchor| format!("{page}#{anchor}"));
    }
    Ok(())
}

/// An address without what links most often get wrong: letter case, a final slash, the extension.
fn loosely(url: &str) -> String {
    let url = url.to_lowercase();
    // The root's index has no folder to be named after.
    let stem = if url == paths::INDEX { "index" } else { paths::stem(&url, true) };
    [".htm", ".md", ".rst"]
        .iter()
        .find_map(|ending| stem.strip_suffix(ending))
        .unwrap_or(stem)
        .to_owned()
}

/// The anchor that a fragment misspells. One with other digits is another section, not a misspelling.
fn near_anchor<'a>(fragment: &str, names: &'a str) -> Option<&'a str> {
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    let wanted = digits(fragment);
    nearest(fragment, names.lines().filter(|name| fragment.len() < 200 && digits(name) == wanted))
}
