//! Blanks a source's comments and code, whose links reach no page. Each byte becomes a space, so that
//! offsets stay as they are.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::pattern;

/// For a piece of raw HTML. In a whole document, `<!--` may be text or code.
pub(super) fn without_html(html: &str) -> Cow<'_, str> {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?(?:-->|\z)"));
    blank(&COMMENT, html)
}

/// For a block that CommonMark does not look into. A code span is blanked only if it has a link's
/// middle, since it may be a link's text.
pub(super) fn without_code(block: &str) -> Cow<'_, str> {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?sm)^[ \t]*```.*?(?:```|\z)|^[ \t]*~~~.*?(?:~~~|\z)|<pre\b.*?(?:</pre>|\z)|`[^`\n]*`",
        )
    });
    CODE.replace_all(block, |found: &Captures<'_>| {
        let is_link_text = found[0].matches('`').count() == 2
            && !found[0].contains("](")
            && !found[0].contains('=');
        if is_link_text { found[0].to_owned() } else { " ".repeat(found[0].len()) }
    })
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
            Some(_) => kept.extend(line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' })),
            None => kept.push_str(line),
        }
        previous = text;
    }
    kept
}

fn blank<'a>(comment: &Regex, text: &'a str) -> Cow<'a, str> {
    comment.replace_all(text, |found: &Captures<'_>| " ".repeat(found[0].len()))
}
