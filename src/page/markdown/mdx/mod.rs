//! Rewrites MDX as the Markdown that says the same, so that one parser reads both.
//!
//! In MDX, indentation makes no code, and what is inside a tag is still Markdown. So lines lose the
//! indentation that no list needs, and tags become inline HTML. JavaScript is dropped.

mod javascript;
mod jsx;

use std::sync::LazyLock;

use regex::Regex;

use self::jsx::Tag;
use super::offsets::OffsetMap;
use crate::page::flaw::{Flaw, FlawKind};

/// How far to look for the end of a code span or of a link's address.
const MAX_SPAN_BYTES: usize = 10_000;

/// Deeper lists are flattened, since every line in them would be padded to their depth.
const MAX_LIST_DEPTH: usize = 10;

static INDENTED_QUOTE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^((?:> ?)*>) {5,}"));
static LIST_MARKER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[-+*]|\d{1,9}[.)])[ \t]"));
static FENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:> ?)*(?:(```+)[^`]*|(~~~+).*|(\$\$)\s*)$"));
/// `{#id}` at the end of a heading, and the forms of it that strict MDX accepts.
static HEADING_ID: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\\?\{|\{/\* *|\[)#([^\s{}\[\]\\*]+) *(?:\\?\}|\*/\}|\])\s*$"));
/// What Markdown itself must get as written: a link's address, and an address in angle brackets.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:\][(:] *(?:<[^<>]*>|[^\s()]*)|<(?:[a-z]+://|mailto:)[^\s<>]*>)")
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// The Markdown for an MDX document.
#[derive(Default)]
pub(super) struct Rewritten {
    pub(super) markdown: String,
    pub(super) offsets: OffsetMap,
    /// The first thing that is malformed. It is read as text.
    pub(super) flaw: Option<Flaw<usize>>,
}

/// `start` is the offset after the front matter.
pub(super) fn rewrite(source: &str, start: usize) -> Rewritten {
    let mut rewriter = Rewriter { source, at: start, follows_blank: true, ..Rewriter::default() };
    while rewriter.at < source.len() {
        rewriter.line();
    }
    if let Some(&(name, offset)) = rewriter.open_tags.last() {
        rewriter.note_flaw(&format!("<{name}> is never closed"), offset);
    }
    rewriter.out
}

#[derive(Default)]
struct Rewriter<'a> {
    source: &'a str,
    /// How much of the source has been read.
    at: usize,
    /// Where the line that `at` is in ends, after its line break.
    line_end: usize,
    out: Rewritten,
    /// For each open list item, the column of its content in the source and in the Markdown.
    items: Vec<(usize, usize)>,
    /// The marks that opened the current code block, and their column in the source.
    fence: Option<(&'a str, usize)>,
    open_tags: Vec<(&'a str, usize)>,
    follows_blank: bool,
    /// After JavaScript without an end, no more is looked for. Each search would read to the end.
    has_endless_script: bool,
}

impl<'a> Rewriter<'a> {
    fn line(&mut self) {
        let line = self.rest_of_line();
        let text = line.trim_start_matches([' ', '\t']);
        let indentation = &line[..line.len() - text.len()];
        let column = indentation.len() + 3 * indentation.matches('\t').count();
        let follows_blank = std::mem::replace(&mut self.follows_blank, text.trim().is_empty());
        self.at += indentation.len();
        if self.follows_blank {
            return self.copy(text.len());
        }
        if let Some((marks, fence_column)) = self.fence {
            let bare = text.trim_start_matches(['>', ' ']).trim_end();
            let ends = bare.starts_with(marks) && bare.trim_start_matches(&marks[..1]).is_empty();
            self.fence.take_if(|_| ends);
            self.indent(if ends { 0 } else { column.saturating_sub(fence_column) });
            return self.copy(text.len());
        }
        let is_script = ["import ", "export "].iter().any(|word| line.starts_with(word));
        if follows_blank && is_script && self.skip_script(javascript::statements_length) {
            return;
        }

        while self.items.pop_if(|item| item.0 > column).is_some() {}
        let markdown_column = self.indent(0);
        let marker = LIST_MARKER.find(text).map_or(0, |found| found.len());
        if marker > 0 {
            let item = (column + marker, markdown_column + marker);
            self.items.extend((self.items.len() < MAX_LIST_DEPTH).then_some(item));
            self.copy(marker);
        }
        if let Some(quote) = INDENTED_QUOTE.captures(&text[marker..]) {
            self.replace(quote[0].len(), &format!("{} ", &quote[1]));
        }
        let text = self.rest_of_line();
        match FENCE.captures(text.trim_end()).map(|found| found.extract()) {
            Some((_, [marks])) => {
                self.fence = Some((marks, column + marker));
                self.copy(text.len());
            }
            None => self.inline(text.starts_with('#')),
        }
    }

    /// Rewrites the rest of a line. A tag or an expression may carry it on to a later one.
    fn inline(&mut self, is_heading: bool) {
        let (mut has_tag, mut has_text) = (false, false);
        loop {
            let line = self.rest_of_line();
            let plain = line.find(['\\', '`', '<', '{', '[', ']', '\n']).unwrap_or(line.len());
            has_text |= !line[..plain].trim().is_empty();
            self.copy(plain);
            let rest = &line[plain..];
            let near = &rest[..rest.floor_char_boundary(MAX_SPAN_BYTES)];
            if matches!(rest, "" | "\n") {
                self.copy(rest.len());
                break;
            } else if let Some(id) = is_heading.then(|| HEADING_ID.captures(near)).flatten() {
                self.replace(near.trim_end().len(), &format!("{{#{}}}", &id[1]));
            } else if let Some(address) = ADDRESS.find(near) {
                has_text = true;
                self.copy(address.len());
            } else if self.tag() {
                has_tag = true;
            } else if !self.skip_expression_or_comment() {
                has_text = true;
                self.literal(rest);
            }
        }
        // A tag on a line of its own is a block, and what follows it begins another.
        if has_tag && !has_text {
            self.replace(0, "\n");
        }
    }

    /// Takes a sign that stands for itself, an escape, or a whole code span.
    fn literal(&mut self, rest: &str) {
        match rest.as_bytes() {
            // As they are, these could end a heading with attributes, or begin HTML.
            [b'\\', b'}', ..] => self.replace(2, "&#125;"),
            [b'<', ..] => self.replace(1, "&lt;"),
            [b'\\', next, ..] if next.is_ascii_punctuation() => self.copy(2),
            [b'`', ..] => self.copy(code_span_length(&self.source[self.at..])),
            _ => self.copy(1),
        }
    }

    fn skip_expression_or_comment(&mut self) -> bool {
        match &self.source[self.at..] {
            rest if rest.starts_with('{') => self.skip_script(javascript::braces_length),
            // Docusaurus allows HTML's comments.
            rest if rest.starts_with("<!--") => {
                self.skip_script(|text| Some(text.find("-->")? + 3))
            }
            _ => false,
        }
    }

    /// Skips as much as `length` finds. Returns false if that has no end.
    fn skip_script(&mut self, length: impl Fn(&str) -> Option<usize>) -> bool {
        let rest = &self.source[self.at..];
        let length = self.script_length(rest, length);
        if length.is_none() && self.out.flaw.is_none() {
            let start = rest.lines().next().unwrap_or(rest).chars().take(20);
            self.note_flaw(&format!("'{}' is never closed", String::from_iter(start)), self.at);
        }
        self.at += length.unwrap_or(0);
        length.is_some()
    }

    /// Measures the JavaScript that a text begins with. `None` if it, or any before it, has no end.
    fn script_length(
        &mut self,
        text: &str,
        length: impl Fn(&str) -> Option<usize>,
    ) -> Option<usize> {
        let length = if self.has_endless_script { None } else { length(text) };
        self.has_endless_script = length.is_none();
        length
    }

    /// Rewrites a tag, if one begins here.
    fn tag(&mut self) -> bool {
        let (rest, offset) = (&self.source[self.at..], self.at);
        if !jsx::begins_tag(rest) {
            return false;
        }
        let mut script_length = |text: &str| self.script_length(text, javascript::braces_length);
        let Some(tag) = Tag::parse(rest, &mut script_length) else {
            self.note_flaw("a tag is malformed", offset);
            return false;
        };
        if tag.is_end {
            match self.open_tags.pop() {
                Some((name, _)) if name == tag.name => {}
                Some((name, start)) => self.note_flaw(&format!("<{name}> is never closed"), start),
                None => self.note_flaw(&format!("</{}> closes nothing", tag.name), offset),
            }
        } else if !tag.is_self_closing {
            self.open_tags.push((tag.name, offset));
        }
        // After this empty element, no tag can begin an HTML block, in which Markdown is not read.
        self.replace(tag.length, &format!("<wbr>{}", tag.as_html()));
        true
    }

    fn note_flaw(&mut self, problem: &str, offset: usize) {
        self.out
            .flaw
            .get_or_insert_with(|| Flaw::new(FlawKind::MalformedMdx, problem, Some(offset)));
    }

    fn rest_of_line(&mut self) -> &'a str {
        if self.line_end <= self.at {
            let rest = &self.source[self.at..];
            self.line_end = self.at + rest.find('\n').map_or(rest.len(), |end| end + 1);
        }
        &self.source[self.at..self.line_end]
    }

    /// Indents to the content of the open list item and `more`, and returns that column.
    fn indent(&mut self, more: usize) -> usize {
        let column = self.items.last().map_or(0, |item| item.1) + more;
        self.replace(0, &" ".repeat(column));
        column
    }

    fn copy(&mut self, length: usize) {
        self.write(length, &self.source[self.at..self.at + length], true);
    }

    /// Writes `text` in place of the next `length` bytes.
    fn replace(&mut self, length: usize, text: &str) {
        self.write(length, text, false);
    }

    fn write(&mut self, length: usize, text: &str, is_copy: bool) {
        if !text.is_empty() {
            self.out.offsets.add(self.out.markdown.len(), self.at, is_copy);
            self.out.markdown.push_str(text);
        }
        self.at += length;
    }
}

/// The length of the code span that a text begins with, or of its backticks if nothing closes them
/// within the paragraph.
fn code_span_length(text: &str) -> usize {
    let run_at = |at: usize| text[at..].bytes().take_while(|&byte| byte == b'`').count();
    let (opening, mut line_is_blank) = (run_at(0), false);
    let mut at = opening;
    while let Some(&byte) = text.as_bytes().get(at).filter(|_| at < MAX_SPAN_BYTES) {
        let run = if byte == b'`' { run_at(at) } else { 0 };
        if run == opening {
            return at + run;
        } else if byte == b'\n' && line_is_blank {
            break;
        }
        line_is_blank = byte == b'\n' || (line_is_blank && byte.is_ascii_whitespace());
        at += run.max(1);
    }
    opening
}
