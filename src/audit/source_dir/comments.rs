//! Blanks a source's comments and code, whose links reach no page. Each byte becomes a space, so that
//! offsets stay as they are.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::pattern;

/// A code span, which may wrap but ends with its paragraph.
const CODE_SPAN: &str = r"``.*?``|`(?:[^`\n]|\n[ \t>]*[^\s`])*`";

/// For a piece of raw HTML: its comments, and the elements in which no generator reads links. In a
/// whole document, `<!--` may be text.
pub(super) fn without_html(html: &str) -> Cow<'_, str> {
    static SKIPPED: LazyLock<Regex> = LazyLock::new(|| {
        let elements = r"<pre\b.*?(?:</pre>|\z)|(<script\b[^>]*>).*?(?:</script>|\z)";
        pattern(&format!(r"{CODE_SPAN}|(?s:<!--.*?(?:-->|\z)|{elements})"))
    });
    SKIPPED.replace_all(html, |found: &Captures<'_>| {
        // A code span may be a link's text, and a script's tag may have a `src`.
        let tag = found.get(1).map_or("", |tag| tag.as_str());
        let kept = if found[0].starts_with('`') { &found[0] } else { tag };
        kept.to_owned() + &" ".repeat(found[0].len() - kept.len())
    })
}

pub(super) fn without_code_spans(block: &str) -> Cow<'_, str> {
    static SPAN: LazyLock<Regex> = LazyLock::new(|| pattern(CODE_SPAN));
    blank(&SPAN, block)
}

/// Fenced code at any depth. CommonMark sees none in an admonition or an HTML block, and may then
/// take a closing fence for an opening one.
pub(super) fn without_fences(document: &str) -> String {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:[ \t>]|[-+*:][ \t]|[0-9]+[.)][ \t])*(?:(`{3,})[^`]*|(~{3,}).*\s*)$")
    });
    let width = |prefix: &str| prefix.len() + 3 * prefix.matches('\t').count();
    let (mut kept, mut open) = (String::with_capacity(document.len()), None::<(usize, &str)>);
    for line in document.split_inclusive('\n') {
        let text = line.trim_start_matches([' ', '\t', '>']);
        let (indent, text) = (width(&line[..line.len() - text.len()]), text.trim_end());
        // A fence that is never closed ends with the block that it stands in.
        open.take_if(|(depth, _)| !text.is_empty() && indent + 3 < *depth);
        let mut code_start = 0;
        if let Some((depth, fence)) = open {
            let is_fence = text.starts_with(fence) && text.trim_matches(['`', '~']).is_empty();
            open.take_if(|_| is_fence && indent < depth + 4);
        } else if let Some(fence) = OPENING.captures(line).and_then(|it| it.get(1).or(it.get(2))) {
            code_start = fence.start();
            open = Some((width(&line[..code_start]), fence.as_str()));
        } else {
            code_start = line.len();
        }
        kept.push_str(&line[..code_start]);
        kept.extend(blank_line(&line[code_start..]));
    }
    kept
}

/// A `{/*` that is not closed before the next `{/` is no comment. Shell patterns begin like that.
pub(super) fn without_mdx(document: &str) -> Cow<'_, str> {
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\{ */\*(?:[^{]|\{[^/])*?\*/\s*\}"));
    blank(&COMMENT, document)
}

/// A comment is a `..` that begins nothing else, with the lines below it that are indented further.
pub(super) fn without_rst(document: &str) -> String {
    // A target, a footnote, a substitution or a directive.
    static NO_COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\.\.\s+(?:[_\[|]|\S+ ?::)"));
    let mut kept = String::with_capacity(document.len());
    let (mut comment_indent, mut previous) = (None, "");
    for line in document.split_inclusive('\n') {
        let (text, indent) = (line.trim(), line.len() - line.trim_start().len());
        // A blank line ends only an empty comment.
        comment_indent
            .take_if(|outer| if text.is_empty() { previous == ".." } else { indent <= *outer });
        if text.split_whitespace().next() == Some("..") && !NO_COMMENT.is_match(text) {
            comment_indent.get_or_insert(indent);
        }
        match comment_indent {
            Some(_) => kept.extend(blank_line(line)),
            None => kept.push_str(line),
        }
        previous = text;
    }
    kept
}

fn blank<'a>(comment: &Regex, text: &'a str) -> Cow<'a, str> {
    comment.replace_all(text, |found: &Captures<'_>| " ".repeat(found[0].len()))
}

fn blank_line(line: &str) -> impl Iterator<Item = char> {
    line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' })
}
