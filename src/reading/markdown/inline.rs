//! The Markdown inside a paragraph, a heading or a cell. Whatever a page's text is, it stays text.

use std::borrow::Cow;
use std::fmt::Write;

use super::Markdown;
use crate::page::content::{Inline, Run, Style};
use crate::reading::runs::{by_link, list_marker};
use crate::table::strip_controls;

/// The styles from the outermost in, each with its Markdown delimiter if it has one, and its tag.
const STYLES: [(Style, &str, &str); 5] = [
    (Style::Strong, "**", "strong"),
    (Style::Emphasis, "*", "em"),
    (Style::Deleted, "~~", "del"),
    (Style::Superscript, "", "sup"),
    (Style::Subscript, "", "sub"),
];

impl Markdown<'_> {
    /// Each line of the runs that is not blank.
    pub(super) fn lines(&self, runs: &[Run<'_>]) -> Vec<String> {
        let text = self.with_links(runs);
        text.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
    }

    /// The runs as Markdown, with a plain line end for each line break.
    fn with_links(&self, runs: &[Run<'_>]) -> String {
        let mut text = String::new();
        // No link or style goes across a line break, so that each line stands on its own.
        for line in runs.split(|run| run.inline == Inline::LineBreak) {
            let (mut follows_link, mut unlinked) = (false, Vec::new());
            for runs in by_link(line) {
                let Some(address) = runs[0].look.link.and_then(|number| self.address(number))
                else {
                    unlinked.extend_from_slice(runs);
                    continue;
                };
                let before = self.styled(&std::mem::take(&mut unlinked), &STYLES);
                let label = self.styled(runs, &STYLES);
                // Links that touch are mostly parted by the page's styles.
                text.push_str(if before.is_empty() && follows_link { " " } else { &before });
                if text.ends_with('!') {
                    text.insert(text.len() - 1, '\\');
                }
                let _ = write!(text, "[{label}]({address})");
                follows_link = true;
            }
            text.extend([&self.styled(&unlinked, &STYLES), "\n"]);
        }
        text
    }

    /// What a link or an image has between its round brackets.
    fn address(&self, number: u32) -> Option<String> {
        self.article.address(number, self.linking.address).as_deref().map(escape_address)
    }

    /// Wraps the runs that have the first of `styles`, and goes on with the others inside.
    fn styled(&self, runs: &[Run<'_>], styles: &[(Style, &str, &str)]) -> String {
        let [(style, delimiter, tag), inner @ ..] = styles else { return self.unstyled(runs) };
        let groups = runs.chunk_by(|a, b| a.look.has(*style) == b.look.has(*style));
        let parts: Vec<_> =
            groups.map(|runs| (runs[0].look.has(*style), self.styled(runs, inner))).collect();
        let mut text = String::new();
        for (position, (is_styled, part)) in parts.iter().enumerate() {
            let core = part.trim();
            if !is_styled || core.is_empty() {
                text.push_str(part);
                continue;
            }
            let (before, after) = part.split_once(core).unwrap_or_default();
            text.push_str(before);
            let next = after
                .chars()
                .chain(parts.get(position + 1).iter().flat_map(|it| it.1.chars()))
                .next();
            let (previous, first) = (text.chars().next_back(), core.chars().next());
            // Between two signs, a delimiter would close an outer style instead.
            let opens = can_delimit(previous, first)
                && (previous.is_none_or(char::is_whitespace)
                    || first.is_some_and(char::is_alphanumeric));
            let _ =
                match !delimiter.is_empty() && opens && can_delimit(next, core.chars().next_back())
                {
                    true => write!(text, "{delimiter}{core}{delimiter}{after}"),
                    false => write!(text, "<{tag}>{core}</{tag}>{after}"),
                };
        }
        text
    }

    /// Runs that differ at most in being code.
    fn unstyled(&self, runs: &[Run<'_>]) -> String {
        let is_code =
            |run: &Run<'_>| run.look.has(Style::Code) && matches!(run.inline, Inline::Text(_));
        let are_alike = |a: &Run<'_>, b: &Run<'_>| {
            matches!((a.inline, b.inline), (Inline::Text(_), Inline::Text(_)))
                && is_code(a) == is_code(b)
        };
        let mut written = String::new();
        for runs in runs.chunk_by(are_alike) {
            let pieces =
                runs.iter().map(|run| if let Inline::Text(text) = run.inline { text } else { "" });
            let text: String = pieces.map(strip_controls).collect();
            match runs[0].inline {
                Inline::Image(number) => written.push_str(&self.image(number)),
                Inline::ListMarker(number) => written.push_str(&list_marker(number)),
                Inline::Anchor(number) => {
                    written.extend(
                        self.linking.ids.get(&number).into_iter().flatten().map(|id| anchor(id)),
                    );
                }
                _ if is_code(&runs[0]) => written.push_str(&code_span(&text)),
                _ => written.push_str(&escape(&text)),
            }
        }
        written
    }

    /// An image that has no address leaves its description.
    fn image(&self, number: u32) -> String {
        let alt = escape(self.article.alt(number));
        self.address(number).map_or(alt.clone(), |address| format!("![{alt}]({address})"))
    }
}

pub(crate) fn escape_address(address: &str) -> String {
    let (address, mut escaped) = (strip_controls(address), String::new());
    for (at, c) in address.char_indices() {
        let _ = match c {
            '(' | ')' => write!(escaped, "\\{c}"),
            '&' if begins_entity(&address[at..]) => write!(escaped, "\\&"),
            ' ' | '<' | '>' | '\\' | '`' | '"' => write!(escaped, "%{:02X}", c as u8),
            _ => write!(escaped, "{c}"),
        };
    }
    escaped
}

/// An empty element that a fragment can point at. Markdown has no way of its own to write one.
pub(crate) fn anchor(id: &str) -> String {
    let mut element = String::from("<a id=\"");
    for c in id.chars() {
        let is_plain = c.is_alphanumeric() || "-_.:/".contains(c);
        let _ = if is_plain { write!(element, "{c}") } else { write!(element, "&#{};", c as u32) };
    }
    element + "\"></a>"
}

/// Whether `*` and its like count as a delimiter between the character `outside` a styled text and
/// the one `inside`. This asks a little more than Markdown's own rule, to be sure.
fn can_delimit(outside: Option<char>, inside: Option<char>) -> bool {
    match outside {
        None => true,
        Some('*' | '~') => false,
        Some('“' | '”' | '‘' | '’') => true,
        Some(c) if c.is_whitespace() => true,
        Some(c) => {
            c.is_ascii_punctuation() && (c != '\\' || inside.is_some_and(char::is_alphanumeric))
        }
    }
}

fn code_span(code: &str) -> String {
    if code.trim().is_empty() {
        return code.to_owned();
    }
    // A single space at either end reads better outside. More are a line's indentation.
    let inner = code.strip_prefix(' ').filter(|rest| !rest.starts_with(' ')).unwrap_or(code);
    let (before, inner) = (&code[..code.len() - inner.len()], inner.trim_end());
    let after = if code.ends_with(char::is_whitespace) { " " } else { "" };
    let fence = "`".repeat(longest_backticks(inner) + 1);
    // A viewer takes one space off each end, if both have one.
    let pad = if inner.starts_with('`') || inner.ends_with('`') { " " } else { "" };
    format!("{before}{fence}{pad}{inner}{pad}{fence}{after}")
}

pub(super) fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

/// Escapes what could be markup in the middle of a line, and little else, since people read it too.
pub(crate) fn escape(text: &str) -> String {
    let text = strip_controls(text);
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_markup = match c {
            '\\' | '*' | '`' | '[' | ']' | '~' | '$' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '<' => !after.starts_with(' '),
            '&' => begins_entity(&text[at..]),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    escaped
}

/// Whether a text begins like `&amp;` or `&#38;`.
fn begins_entity(text: &str) -> bool {
    let mut name = text.bytes().skip(1).take(34);
    name.find(|&byte| !byte.is_ascii_alphanumeric() && byte != b'#') == Some(b';')
}

/// Escapes what would begin a heading, a quote, a list, a rule or a table.
pub(super) fn escape_line_start(line: &str) -> Cow<'_, str> {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let (number, rest) = line.split_at(digits);
    let is_markup = match digits {
        0 => rest.starts_with(['#', '>', '-', '+', '=', '|', ':']),
        _ => rest
            .strip_prefix(['.', ')'])
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')),
    };
    if is_markup { format!("{number}\\{rest}").into() } else { line.into() }
}
