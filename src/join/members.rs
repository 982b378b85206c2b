//! Lists which rows each partition got, so that a small join can be followed by hand.

use super::key;
use super::partition::Split;
use super::resolve::Resolved;
use crate::table::Value;

/// With more rows than this on a side, nobody would read the list.
const MOST_ROWS: usize = 40;
const NAME_LENGTH: usize = 24;

/// A heading for each partition and a line for each of its sides, or nothing for a large input.
pub(super) fn list<K: Copy + Send>(job: &Resolved<'_>, split: &Split<K>) -> Vec<String> {
    let left_rows = job.items.as_ref().map_or(job.left.len(), |items| items.len());
    if left_rows.max(job.right.len()) > MOST_ROWS {
        return Vec::new();
    }
    let mut lines = Vec::new();
    for (partition, label) in split.labels.iter().enumerate() {
        lines.push(format!("{label}:"));
        for (side, name, rows) in [(0, "left: ", &split.left), (1, "right:", &split.right)] {
            let rows = rows.take(partition).into_iter();
            let members: Vec<_> = rows.map(|entry| member(job, side, entry.row as usize)).collect();
            let members = if members.is_empty() { "none".into() } else { members.join(", ") };
            lines.push(format!("  {name} {members}"));
        }
    }
    lines
}

/// A row as its key and its first other cell, such as `8 (Adele)`.
fn member(job: &Resolved<'_>, side: usize, row: usize) -> String {
    let key = key::spell(&job.key_columns()[side], row);
    // The left "rows" of a lateral join are the items of lists, and have no other cells.
    if side == 0 && job.items.is_some() {
        return key;
    }
    let table = [job.left, job.right][side];
    let is_key = |at: usize| job.on.iter().any(|&(left, right)| [left, right][side] == at);
    let other = (0..table.columns().len()).find(|&at| !is_key(at)).map(|at| table.value(row, at));
    let name: String = other.unwrap_or(Value::Null).to_string().chars().take(NAME_LENGTH).collect();
    match (key.is_empty(), name.is_empty()) {
        (false, false) => format!("{key} ({name})"),
        _ => key + &name,
    }
}
