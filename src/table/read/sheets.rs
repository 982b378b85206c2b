//! Chooses which sheet of a workbook, or which file of a zip archive, to read.

use super::raw::RawTable;
use super::{ReadOptions, loose};
use crate::table::{Error, fold};

/// The limits on size hold for each sheet, so a list is looked for in only this many.
const MOST_SEARCHED: usize = 20;

/// The one of `names` that `wanted` gives by name or by number.
pub(super) fn named(names: &[String], wanted: &str) -> Result<String, Error> {
    let by_name = names.iter().find(|name| fold(name.trim()) == fold(wanted.trim()));
    let by_number = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let missing = || Error::NoSheet { name: Some(wanted.into()), names: names.to_vec() };
    by_name.or_else(by_number).cloned().ok_or_else(missing)
}

/// Reads the first sheet that holds something. A list has no `--sheet`, so it prefers the first
/// sheet that is made of its items. `read` fails with [`Error::Empty`] for an empty sheet.
pub(super) fn read_first(
    names: &[String],
    options: &ReadOptions,
    notes: &mut Vec<String>,
    mut read: impl FnMut(&str, &mut Vec<String>) -> Result<RawTable, Error>,
) -> Result<RawTable, Error> {
    let mut chosen = None;
    for (at, name) in names.iter().enumerate() {
        let mut own_notes = Vec::new();
        let table = match read(name, &mut own_notes) {
            Err(Error::Empty) => continue,
            other => other?,
        };
        let is_wanted = options.list_item.is_none_or(|is_item| loose::is_list_of(&table, is_item));
        if is_wanted || chosen.is_none() {
            chosen = Some((name, table, own_notes));
        }
        if is_wanted || at + 1 >= MOST_SEARCHED {
            break;
        }
    }
    let (name, table, own_notes) = chosen.ok_or(Error::Empty)?;
    if names.len() > 1 {
        let choice = if options.list_item.is_some() { ", of" } else { "; --sheet chooses among" };
        notes.push(format!("the sheet {name:?} is read{choice} {names:?}"));
    }
    notes.extend(own_notes);
    Ok(table)
}
