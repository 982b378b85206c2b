//! Reads JSON and JSON Lines, with a row for each object and a column for each member's name.
//!
//! `serde_json` checks the syntax and finds where each value ends. Values are then taken from the
//! text itself, which keeps the order of members and every digit of a number.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::{Captures, Regex};
use serde::de::IgnoredAny;

use super::raw::{Origin, RawTable, check_density};
use super::records::{LineCounter, line_of, next_line};
use super::{ReadOptions, text};
use crate::table::{ColumnBuilder, Error, Value, unique_names};

/// Whether text of unknown format starts as objects or a list of them do.
pub(super) fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    let in_list = text.strip_prefix('[').map(str::trim_start);
    let members = in_list.unwrap_or(text).strip_prefix('{').map(str::trim_start);
    members.is_some_and(|it| it.starts_with(['"', '}'])) || text.trim_end() == "[]"
}

/// `is_lines` says that the file is named as JSON Lines, so that a single object is one row.
pub(super) fn read(
    text: &str,
    is_lines: bool,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<RawTable, Error> {
    let text = &*without_pythons_numbers(text);
    let mut values = top_values(text, options, notes)?;
    if let [only] = values[..]
        && !is_lines
        && let Some((name, list)) = wrapped_rows(only)
    {
        notes.push(format!("the rows are taken from its list {name}"));
        values = vec![list];
    }
    let (mut rows, mut counter) = (Rows::default(), LineCounter::new(text));
    for value in values {
        for object in if value.starts_with('[') { children(value) } else { vec![value] } {
            rows.push(object, counter.line_at(offset(text, object)))?;
        }
    }
    rows.finish()
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. They become `null` and a string.
fn without_pythons_numbers(text: &str) -> Cow<'_, str> {
    static STRING_OR_WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\\n]|\\.)*"|NaN|-?Infinity"#).expect("a valid pattern")
    });
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    STRING_OR_WORD.replace_all(text, |found: &Captures<'_>| match &found[0] {
        "NaN" => "null".to_owned(),
        string if string.starts_with('"') => string.to_owned(),
        infinity => format!("\"{infinity}\""),
    })
}

/// Where a part of `text` starts in it.
fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The value that `text` starts with, as it is written.
fn first_value(text: &str) -> Option<serde_json::Result<&str>> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    Some(values.next()?.map(|_| text[..values.byte_offset()].trim_start()))
}

/// The values that follow one another in the file.
fn top_values<'a>(
    text: &'a str,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<&'a str>, Error> {
    let mut at =
        (0..options.skip_rows.unwrap_or(0).min(text.len())).fold(0, |at, _| next_line(text, at));
    let (mut values, mut dropped, mut counter) = (Vec::new(), Vec::new(), LineCounter::new(text));
    let is_whole_object = |line: &str| line.starts_with('{') && line.trim_end().ends_with('}');
    let has_line_for_each = text[at..].trim_start().lines().take(2).any(is_whole_object)
        && !text[at..].trim_start().starts_with('[');
    let drops_lines = has_line_for_each && options.skip_malformed;
    loop {
        let start = text.len() - text[at..].trim_start().len();
        // Otherwise each unclosed line that is dropped could be read to the end of the file.
        let end = if drops_lines { next_line(text, start) } else { text.len() };
        let Some(value) = first_value(&text[start..end]) else { break };
        match value {
            Ok(value) => {
                values.push(value);
                at = offset(text, value) + value.len();
            }
            Err(_) if drops_lines => {
                dropped.push(counter.line_at(start));
                at = end;
            }
            Err(error) => return Err(syntax_error(text, start, &error, has_line_for_each)),
        }
    }
    notes.extend(text::dropped_rows(&dropped));
    Ok(values)
}

/// Quotes the text up to the fault in the value that begins at `start`.
fn syntax_error(text: &str, start: usize, error: &serde_json::Error, is_one_line: bool) -> Error {
    let (skipped, remedy) = match is_one_line {
        true => (0, "mend it, or drop such rows with --skip-malformed"),
        false if error.is_eof() => (error.line() - 1, "the file may be cut short"),
        false => (error.line() - 1, "mend it"),
    };
    let line = text[start..].lines().nth(skipped).unwrap_or_default();
    let end = if skipped + 1 == error.line() { error.column() } else { line.len() };
    let end = line.ceil_char_boundary(end.min(line.len()));
    let near = &line[line.floor_char_boundary(end.saturating_sub(30))..end];
    let problem = format!("is not valid JSON at the end of `{}`; {remedy}", near.trim());
    Error::Json { line: line_of(text, start) + skipped, problem }
}

/// The items of a valid list, or the names and values of a valid object in turn.
fn children(container: &str) -> Vec<&str> {
    let (mut rest, mut found) = (&container[1..container.len() - 1], Vec::new());
    while let Some(Ok(child)) = first_value(rest) {
        found.push(child);
        rest =
            rest[offset(rest, child) + child.len()..].trim_start().trim_start_matches([',', ':']);
    }
    found
}

/// The name and value of an object's only list of objects, as in an API's `{"rows": [...]}`.
fn wrapped_rows(value: &str) -> Option<(&str, &str)> {
    let members = value.starts_with('{').then(|| children(value))?;
    let mut lists = members.chunks_exact(2).filter(|member| {
        member[1].strip_prefix('[').is_some_and(|items| items.trim_start().starts_with('{'))
    });
    let only = lists.next().filter(|_| lists.next().is_none())?;
    Some((only[0], only[1]))
}

/// Collects objects. A column is filled out with NULLs for the rows that lack its member.
#[derive(Default)]
struct Rows {
    names: Vec<String>,
    positions: HashMap<String, usize>,
    columns: Vec<ColumnBuilder>,
    lines: Vec<u32>,
    filled_cells: usize,
}

impl Rows {
    fn push(&mut self, object: &str, line: usize) -> Result<(), Error> {
        let fault = |problem: &str| Error::Json { line, problem: problem.to_owned() };
        if !object.starts_with('{') {
            return Err(fault(
                "has a value that is no object; write each row as {\"name\": value}",
            ));
        }
        let unquote = |json| {
            serde_json::from_str::<String>(json)
                .map_err(|_| fault("has a \\u escape that is half a character; mend it"))
        };
        for member in children(object).chunks_exact(2) {
            let (row, at) = (self.lines.len(), self.position(unquote(member[0])?));
            let column = &mut self.columns[at];
            if column.len() > row {
                return Err(fault("has an object with two members of one name; rename one"));
            }
            pad(column, row);
            match member[1] {
                string if string.starts_with('"') => column.push(Value::Text(&unquote(string)?)),
                nested if nested.starts_with(['[', '{']) => {
                    column.push(Value::Text(&compact(nested)))
                }
                other => column.push(scalar(other)),
            }
            self.filled_cells += 1;
        }
        self.lines.push(line as u32);
        check_density(self.lines.len(), self.columns.len(), self.filled_cells)
    }

    fn position(&mut self, name: String) -> usize {
        *self.positions.entry(name).or_insert_with_key(|name| {
            let unnamed = || format!("Column{}", self.names.len() + 1);
            let name = if name.is_empty() { unnamed() } else { name.clone() };
            self.names.push(name);
            self.columns.push(ColumnBuilder::default());
            self.columns.len() - 1
        })
    }

    fn finish(mut self) -> Result<RawTable, Error> {
        if self.columns.is_empty() {
            return Err(Error::Empty);
        }
        self.columns.iter_mut().for_each(|column| pad(column, self.lines.len()));
        let columns = self.columns.into_iter().map(ColumnBuilder::finish).collect();
        Ok(RawTable::new(unique_names(&self.names), columns, Origin::Json, self.lines))
    }
}

fn pad(column: &mut ColumnBuilder, rows: usize) {
    (column.len()..rows).for_each(|_| column.push(Value::Null));
}

/// A literal or a number. A number too large to keep whole stays text.
fn scalar(json: &str) -> Value<'_> {
    let real = || json.parse().ok().filter(|real: &f64| real.is_finite()).map(Value::Real);
    match json {
        "null" => Value::Null,
        "true" | "false" => Value::Integer((json == "true").into()),
        _ if json.contains(['.', 'e', 'E']) => real().unwrap_or(Value::Text(json)),
        _ => json.parse().map_or(Value::Text(json), Value::Integer),
    }
}

/// Valid JSON without the white space between its tokens, so that indenting changes no cell.
fn compact(json: &str) -> String {
    let (mut in_string, mut is_escaped) = (false, false);
    let is_kept = |&each: &char| {
        in_string ^= each == '"' && !is_escaped;
        is_escaped = each == '\\' && !is_escaped;
        in_string || !each.is_ascii_whitespace()
    };
    json.chars().filter(is_kept).collect()
}
