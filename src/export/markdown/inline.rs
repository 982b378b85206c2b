//! The Markdown inside a paragraph, a heading or a cell. Whatever a page's text is, it stays text.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::Write;

use super::list;
use crate::page::content::{Block, Container, Inline, Look, Run, Style};
use crate::page::is_permalink_mark;
use crate::site::{Address, paths};
use crate::store::content::LinkAddress;
use crate::table::strip_controls;

/// The styles from the outermost in, each with its Markdown delimiter if it has one, and its tag.
const STYLES: [(Style, &str, &str); 5] = [
    (Style::Strong, "**", "strong"),
    (Style::Emphasis, "*", "em"),
    (Style::Deleted, "~~", "del"),
    (Style::Superscript, "", "sup"),
    (Style::Subscript, "", "sub"),
];

/// The other schemes whose links are kept. One such as `javascript:` would be an active element.
const SAFE_SCHEMES: [&str; 3] = ["ftp:", "mailto:", "tel:"];

/// Writes the runs of one page.
#[derive(Clone, Copy)]
pub(super) struct Inlines<'a> {
    pub(super) page: &'a str,
    pub(super) references: &'a [(LinkAddress, String)],
    /// How many more bytes of addresses may be written.
    pub(super) room: &'a Cell<usize>,
}

impl Inlines<'_> {
    pub(super) fn paragraph(self, runs: &[Run<'_>]) -> String {
        let text = self.links(self.without_permalinks(runs));
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.map(escape_line_start).collect::<Vec<_>>().join("\\\n")
    }

    /// A heading is bold as it is, and its link to itself leads nowhere new.
    pub(super) fn heading(self, blocks: &[Block<'_>]) -> String {
        let all = flatten(blocks);
        let end = all.iter().rposition(|run| run.inline != Inline::LineBreak);
        let all = self.without_permalinks(&all[..end.map_or(0, |last| last + 1)]);
        // A badge may follow the permalink. Between words, only these two signs can be text.
        let may_be_text = |runs: &[Run<'_>]| matches!(runs[0].inline, Inline::Text("§" | "#"));
        let kept = by_link(all).filter(|runs| !self.is_permalink(runs) || may_be_text(runs));
        let mut runs = Vec::from_iter(kept.flatten().copied());
        runs.dedup_by(|a, b| a.inline == Inline::Text(" ") && a.inline == b.inline);
        for Run { look, .. } in &mut runs {
            *look = look.without(Style::Strong);
            look.link.take_if(|number| self.is_to_own_page(*number));
        }
        self.one_line(&runs, " ")
    }

    pub(super) fn cell(self, blocks: &[Block<'_>]) -> String {
        self.one_line(&flatten(blocks), "<br>").replace('|', "\\|")
    }

    fn one_line(self, runs: &[Run<'_>], line_break: &str) -> String {
        let text = self.links(runs);
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.collect::<Vec<_>>().join(line_break)
    }

    /// The runs as Markdown, with a plain line end for each line break.
    fn links(self, runs: &[Run<'_>]) -> String {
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

    /// A paragraph without a permalink at its start or its end.
    fn without_permalinks<'r, 't>(self, mut runs: &'r [Run<'t>]) -> &'r [Run<'t>] {
        if let Some(last) = by_link(runs).next_back().filter(|runs| self.is_permalink(runs)) {
            runs = &runs[..runs.len() - last.len()];
        }
        let first = by_link(runs).next().filter(|runs| self.is_permalink(runs));
        let rest = &runs[first.map_or(0, <[_]>::len)..];
        // In "§ 3" the sign is text.
        match rest.iter().map(|run| run.inline).find(|&inline| inline != Inline::Text(" ")) {
            Some(Inline::Text(text)) if text.starts_with(char::is_numeric) => runs,
            _ => rest,
        }
    }

    /// Whether the runs are the sign, such as `¶`, by which a heading or a term links to itself.
    fn is_permalink(self, runs: &[Run<'_>]) -> bool {
        let is_sign = |run: &Run<'_>| matches!(run.inline, Inline::Text(text) if text.chars().all(is_permalink_mark));
        runs[0].look.link.is_some_and(|number| self.is_to_own_page(number))
            && runs.iter().all(is_sign)
    }

    fn is_to_own_page(self, number: u32) -> bool {
        let address = self.references.get(number as usize).map(|(address, _)| address);
        matches!(address, Some(LinkAddress::Crawled(address, _)) if **address == *self.page)
    }

    /// What a link or an image has between its round brackets.
    fn address(self, number: u32) -> Option<String> {
        let room = Some(self.room.get()).filter(|&room| room > 0)?;
        let address = match &self.references.get(number as usize)?.0 {
            LinkAddress::Crawled(url, fragment) if Address::of(url).is_web() => {
                [url, fragment.as_str()].concat()
            }
            LinkAddress::Crawled(file, fragment) => {
                paths::encode(file).replace(':', "%3A") + fragment
            }
            LinkAddress::Other(href) if SAFE_SCHEMES.iter().any(|it| href.starts_with(it)) => {
                href.clone()
            }
            LinkAddress::Other(_) | LinkAddress::Unparsable => return None,
        };
        self.room.set(room.saturating_sub(address.len()));
        let mut escaped = String::new();
        for (at, c) in strip_controls(&address).char_indices() {
            let _ = match c {
                '(' | ')' => write!(escaped, "\\{c}"),
                '&' if begins_entity(address.get(at..).unwrap_or("&a;")) => write!(escaped, "\\&"),
                ' ' | '<' | '>' | '\\' | '`' | '"' => write!(escaped, "%{:02X}", c as u8),
                _ => write!(escaped, "{c}"),
            };
        }
        Some(escaped)
    }

    /// Wraps the runs that have the first of `styles`, and goes on with the others inside.
    fn styled(self, runs: &[Run<'_>], styles: &[(Style, &str, &str)]) -> String {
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
    fn unstyled(self, runs: &[Run<'_>]) -> String {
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
                Inline::Image(number) => written.extend(self.image(number)),
                Inline::ListMarker(None) => written.push_str("• "),
                Inline::ListMarker(Some(number)) => written.push_str(&format!("{number}. ")),
                _ if is_code(&runs[0]) => written.push_str(&code_span(&text)),
                _ => written.push_str(&escape(&text)),
            }
        }
        written
    }

    fn image(self, number: u32) -> Option<String> {
        let (_, alt) = self.references.get(number as usize)?;
        Some(format!("![{}]({})", escape(&strip_controls(alt)), self.address(number)?))
    }
}

fn by_link<'r, 't>(runs: &'r [Run<'t>]) -> impl DoubleEndedIterator<Item = &'r [Run<'t>]> {
    runs.chunk_by(|a, b| a.look.link == b.look.link)
}

fn plain(inline: Inline<'_>) -> Run<'_> {
    Run { inline, look: Look::default() }
}

/// All the runs of some blocks, with a line break after each block and each line of code.
fn flatten<'a>(blocks: &[Block<'a>]) -> Vec<Run<'a>> {
    let mut runs = Vec::new();
    for block in blocks {
        match block {
            Block::Paragraph(own) => runs.extend_from_slice(own),
            Block::Code(code) => runs.extend(code.text.lines().flat_map(|line| {
                let look = Look::default().with(Style::Code);
                [Run { inline: Inline::Text(line), look }, plain(Inline::LineBreak)]
            })),
            Block::Container(Container::List(numbering), inner) => {
                let (lead, items) = list::items(*numbering, inner);
                runs.extend(flatten(lead));
                for item in items {
                    runs.push(plain(Inline::ListMarker(item.number)));
                    runs.extend(flatten(item.blocks));
                }
            }
            Block::Container(_, inner) => runs.extend(flatten(inner)),
            Block::Rule => {}
        }
        runs.push(plain(Inline::LineBreak));
    }
    runs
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

/// Code without what would steer a terminal. Its line ends and tabs stay.
pub(super) fn without_controls(code: &str) -> String {
    let line = |line: &str| line.split('\t').map(strip_controls).collect::<Vec<_>>().join("\t");
    code.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// Escapes what could be markup in the middle of a line, and little else, since people read it too.
fn escape(text: &str) -> String {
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
fn escape_line_start(line: &str) -> Cow<'_, str> {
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
