//! Reads a line of a graph: one link (`a,b`), or a page's adjacency list (`a: b c`, `a,["b","c"]`).

use std::borrow::Cow;

use serde_json::Value as Json;

use crate::table::delimiter;

/// Column names of a file with one link on each line, and of one with a list on each.
const PAIR_HEADERS: [(&str, &str); 4] =
    [("url", "link"), ("source", "target"), ("source", "destination"), ("from", "to")];
const LIST_HEADERS: [&str; 7] =
    ["links", "targets", "outlinks", "outgoing", "incoming", "neighbors", "neighbours"];

type Name<'a> = Cow<'a, str>;

/// What a line holds.
pub(super) enum Line<'a> {
    /// A page and the addresses that it links to, which may be none.
    Links(Name<'a>, Vec<Name<'a>>),
    /// A header, a comment, a rule or a blank line.
    NoData,
    Unreadable,
}

/// How a file's lines are read when they have no mark of a list. `a,b,c` may be two links, a link
/// and its label, or prose.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// One link each, and then any other of the header's columns.
    Pairs { columns: usize },
    /// A page and any number of targets each.
    Lists,
    /// The file does not say, so a line is a list only if its names are all of one kind.
    Unstated,
}

impl Form {
    /// The form that the start of a file shows: by its header, or by lists of differing lengths.
    pub(super) fn of(start: &str) -> Self {
        let mut lines = start.lines().map(str::trim).filter(|line| has_data(line)).map(cells);
        let Some(first) = lines.next() else { return Self::Unstated };
        if let Some(form) = Self::of_header(&first) {
            return form;
        }
        let (mut fewest, mut most) = (usize::MAX, 0);
        for cells in [first].into_iter().chain(lines) {
            if shared_kind(&cells).is_none() {
                return Self::Unstated;
            }
            (fewest, most) = (fewest.min(cells.len()), most.max(cells.len()));
        }
        if most > 2 && fewest < most { Self::Lists } else { Self::Unstated }
    }

    fn of_header(cells: &[Name<'_>]) -> Option<Self> {
        match cells {
            [from, to, ..] if is_pair_header(from, to) => {
                Some(Self::Pairs { columns: cells.len() })
            }
            [_, to] if LIST_HEADERS.iter().any(|it| to.eq_ignore_ascii_case(it)) => {
                let is_name = |it: &&str| cells[0].eq_ignore_ascii_case(it);
                ["url", "page", "source", "from", "node"].iter().any(is_name).then_some(Self::Lists)
            }
            _ => None,
        }
    }

    pub(super) fn read(self, line: &str) -> Line<'_> {
        let line = line.trim();
        if !has_data(line) {
            return Line::NoData;
        }
        if line.starts_with('{') {
            return json_row(line).unwrap_or(Line::Unreadable);
        }
        if let Some(list) = bracketed_list(line).or_else(|| marked_list(line)) {
            return list;
        }
        let mut targets = cells(line);
        if Self::of_header(&targets).is_some() {
            return Line::NoData;
        }
        // Columns in the wrong order would turn every link round, so the user is told.
        if targets.is_empty() || matches!(&targets[..], [a, b] if is_pair_header(b, a)) {
            return Line::Unreadable;
        }
        let from = targets.remove(0);
        match (self, &targets[..]) {
            (Self::Pairs { columns }, all) if (1..columns).contains(&all.len()) => {
                targets.truncate(1);
            }
            (Self::Lists, [list]) => targets = owned(split_list(list)),
            (Self::Lists, _) => {}
            (Self::Unstated, [cell]) => {
                if cell.contains(is_list_separator) && shared_kind(&split_list(cell)).is_some() {
                    targets = owned(split_list(cell));
                }
            }
            // Three numbers are as likely a link and its weight.
            (Self::Unstated, [_, _, ..])
                if kind(&from).is_some_and(|it| it != Kind::Number)
                    && kind(&from) == shared_kind(&targets) => {}
            _ => return Line::Unreadable,
        }
        Line::Links(from, targets)
    }
}

/// False for a comment, a table's rule, and the brackets round the rows of a JSON file.
fn has_data(line: &str) -> bool {
    !line.starts_with('#') && !line.chars().all(|c| "-| []".contains(c))
}

fn is_pair_header(from: &str, to: &str) -> bool {
    PAIR_HEADERS.iter().any(|it| from.eq_ignore_ascii_case(it.0) && to.eq_ignore_ascii_case(it.1))
}

/// The cells of a line that are not empty.
fn cells(line: &str) -> Vec<Name<'_>> {
    // Most lines hold only one candidate, and guessing would scan each of them once more.
    let mut present = delimiter::CANDIDATES.into_iter().filter(|&c| line.contains(c));
    let delimiter = match (present.next(), present.next()) {
        (only, None) => only.map(|c| c as u8),
        _ => delimiter::of_lines(&[line], |_| false, false),
    };
    let cleaned = |name| match name {
        Name::Borrowed(name) => cell(name).map(Name::from),
        Name::Owned(name) => cell(&name).map(|name| name.to_owned().into()),
    };
    delimiter::split(line, delimiter.unwrap_or(b' ')).into_iter().filter_map(cleaned).collect()
}

/// A cell without its padding, or the `'` that our CSV puts before what looks like a formula.
fn cell(text: &str) -> Option<&str> {
    let text = text.trim();
    let unguarded = text.strip_prefix('\'').filter(|it| it.starts_with(['=', '+', '-', '@']));
    Some(unguarded.unwrap_or(text)).filter(|it| !it.is_empty())
}

fn is_list_separator(c: char) -> bool {
    delimiter::CANDIDATES.contains(&c)
}

/// The names of `b c` or `b, c`, without any quotes round them.
fn split_list(list: &str) -> Vec<Name<'_>> {
    let unquote = |name| match name {
        Name::Borrowed(name) => name.trim_matches('\'').into(),
        quoted => quoted,
    };
    cells(list).into_iter().map(unquote).collect()
}

fn owned<'a>(names: Vec<Name<'_>>) -> Vec<Name<'a>> {
    names.into_iter().map(|name| name.into_owned().into()).collect()
}

/// `a: b c` or `a -> b, c`. The colon of an address has no space after it.
fn marked_list(line: &str) -> Option<Line<'_>> {
    let (from, rest) = line.split_at(line.find(is_list_separator).unwrap_or(line.len()));
    let rest = rest.trim_start();
    let after_mark = || ["->", "→", ":"].into_iter().find_map(|mark| rest.strip_prefix(mark));
    let (from, list) =
        from.strip_suffix(':').zip(Some(rest)).or_else(|| Some((from, after_mark()?)))?;
    Some(Line::Links(from.into(), split_list(list)))
}

/// A name and then a list in brackets, as `report live-links` writes it in CSV, TSV, a plain table
/// or Markdown.
fn bracketed_list(line: &str) -> Option<Line<'static>> {
    if let Some(row) = line.strip_prefix("| ").and_then(|row| row.strip_suffix("\\] |")) {
        let (from, list) = row.split_once(" | \\[")?;
        let targets = names_in(&format!("[{}]", without_backslashes(list)))?;
        return Some(Line::Links(without_backslashes(from).into(), targets));
    }
    let line = line.strip_suffix("],").map_or(line, |rest| &line[..=rest.len()]);
    let is_quoted = line.ends_with("]\"");
    if !is_quoted && !line.ends_with(']') {
        return None;
    }
    let starts = line.match_indices(if is_quoted { "\"[" } else { "[" }).map(|(at, _)| at);
    // The name may have brackets of its own, but not many.
    starts.filter(|&at| line[..at].ends_with(is_list_separator)).take(4).find_map(|at| {
        let from = line[..at].trim_end_matches(is_list_separator).trim_end_matches([':', '→']);
        let from = unquoted(from.trim_end_matches("->").trim_end());
        Some(Line::Links(cell(&from)?.to_owned().into(), names_in(&unquoted(&line[at..]))?))
    })
}

fn without_backslashes(markdown: &str) -> String {
    let mut chars = markdown.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) }))
        .collect()
}

fn unquoted(text: &str) -> Name<'_> {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    match inside('"') {
        Some(inside) => inside.replace("\"\"", "\"").into(),
        None => inside('\'').unwrap_or(text).into(),
    }
}

/// The names of a JSON array, or of `[b, c]` or `['b', 'c']`.
fn names_in(list: &str) -> Option<Vec<Name<'static>>> {
    if let Ok(names) = serde_json::from_str::<Vec<String>>(list) {
        return Some(names.into_iter().map(Name::from).collect());
    }
    let inside = list.strip_prefix('[')?.strip_suffix(']')?;
    (!inside.contains(['[', '"'])).then(|| owned(split_list(inside)))
}

/// `{"Url": "a", "Links": ["b", "c"]}`, or `{"Url": "a", "Link": "b"}`.
fn json_row(line: &str) -> Option<Line<'static>> {
    let row: serde_json::Map<_, _> = serde_json::from_str(line.trim_end_matches(',')).ok()?;
    let mut orders = row.iter().flat_map(|from| row.iter().take(8).map(move |to| (from, to)));
    orders.find_map(|((from_key, from), (to_key, to))| {
        let targets = match (Form::of_header(&[from_key.into(), to_key.into()])?, to) {
            (Form::Lists, Json::String(list)) => names_in(list)?,
            (Form::Lists, list) => names_in(&list.to_string())?,
            (_, to) => vec![to.as_str()?.to_owned().into()],
        };
        Some(Line::Links(from.as_str()?.to_owned().into(), targets))
    })
}

/// The kinds of name that are plainly a node's, and not a word of prose or of a label.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// `17`
    Number,
    /// `a`, `n17`
    Letter,
    /// `one.html`, `/guide/`, `https://example.org`
    Address,
}

fn kind(name: &str) -> Option<Kind> {
    let has_extension = || {
        name.rsplit_once('.')
            .is_some_and(|(_, extension)| extension.starts_with(char::is_alphabetic))
    };
    let mut before_digits = name.trim_end_matches(|c: char| c.is_ascii_digit()).chars();
    match (before_digits.next(), before_digits.next()) {
        (None, _) => Some(Kind::Number),
        (Some(letter), None) if letter.is_alphabetic() => Some(Kind::Letter),
        _ => (!name.contains(' ') && (name.contains('/') || has_extension()))
            .then_some(Kind::Address),
    }
}

fn shared_kind(names: &[Name<'_>]) -> Option<Kind> {
    kind(names.first()?).filter(|&first| names.iter().all(|name| kind(name) == Some(first)))
}
