//! Finds where the JavaScript in MDX ends, by counting brackets outside strings and comments.

/// The length of the `{...}` that a text begins with, if it has an end.
pub(super) fn braces_length(text: &str) -> Option<usize> {
    length_until(text, b"{", b"}", |rest| rest.len() < text.len())
}

/// The length of the `import` and `export` statements that a text begins with. They end at a blank
/// line outside all brackets.
pub(super) fn statements_length(text: &str) -> Option<usize> {
    let is_blank_line = |line: &[u8]| line.trim_ascii().is_empty();
    length_until(text, b"{([", b"})]", |rest| match rest.split_first() {
        Some((b'\n', after)) => {
            after.split(|&byte| byte == b'\n').next().is_some_and(is_blank_line)
        }
        other => other.is_none(),
    })
}

/// Reads up to the first place outside all brackets whose remaining text `is_end`.
fn length_until(
    text: &str,
    opening: &[u8],
    closing: &[u8],
    is_end: impl Fn(&[u8]) -> bool,
) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0_usize);
    while depth > 0 || !is_end(&bytes[at..]) {
        // In JSX's text, a quote after a letter is an apostrophe, and `://` begins no comment.
        let follows_word =
            at > 0 && (bytes[at - 1].is_ascii_alphanumeric() || bytes[at - 1] == b':');
        at += match &bytes[at..] {
            [] => return None,
            [b'/', b'*', rest @ ..] if !follows_word => memchr::memmem::find(rest, b"*/")? + 4,
            [b'/', b'/', rest @ ..] if !follows_word => {
                memchr::memchr(b'\n', rest).unwrap_or(rest.len()) + 2
            }
            [b'`', b'<', b'/', ..] if bytes[..at].ends_with(b">") => 1,
            pattern @ [b'/', ..] if bytes[..at].ends_with(b"= ") || bytes[..at].ends_with(b"(") => {
                string_length(pattern).unwrap_or(1)
            }
            string @ [b'`', ..] => string_length(string)?,
            [b'\'', ..] if follows_word && bytes[at - 1] != b':' => 1,
            string @ [b'"' | b'\'', ..] => string_length(string).unwrap_or(1),
            [b'\\', _, ..] => 2,
            [byte, ..] => {
                depth += usize::from(opening.contains(byte));
                depth = depth.saturating_sub(closing.contains(byte).into());
                1
            }
        };
    }
    Some(at)
}

/// A string or a regular expression ends at the sign that it begins with. Only a template,
/// in backticks, can have several lines.
fn string_length(text: &[u8]) -> Option<usize> {
    let (quote, mut at) = (text[0], 1);
    loop {
        match *text.get(at)? {
            byte if byte == quote => return Some(at + 1),
            b'\n' if quote != b'`' => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}
