//! An address as a file has it, and how another is escaped to stand in its place.

use std::ops::Range;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::page::Format;

#[derive(Clone)]
pub(super) struct Written {
    /// Its bytes in the file's text.
    pub(super) span: Range<usize>,
    /// Those bytes.
    pub(super) raw: String,
    /// With character references and backslash escapes undone.
    pub(super) address: String,
    /// Whether it is in Markdown's own syntax, and not in HTML or CSS.
    pub(super) is_markdown: bool,
    /// Whether a parenthesis cannot end it.
    pub(super) is_quoted: bool,
    /// Whether it stands where Markdown may have a code sample.
    pub(super) may_be_code: bool,
    pub(super) file: FileTraits,
}

/// What bears on every address in a file.
#[derive(Clone, Copy)]
pub(super) struct FileTraits {
    pub(super) is_html: bool,
    /// Whether the file is known to be read as UTF-8.
    pub(super) takes_any_character: bool,
    /// Whether a `<base>` says where its relative addresses start.
    pub(super) has_base: bool,
}

/// An address in its parts. The query and the fragment have their `?` and `#`.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    /// Up to the end of the host, or empty.
    pub(super) host: &'a str,
    pub(super) path: &'a str,
    pub(super) query: &'a str,
    pub(super) fragment: &'a str,
}

impl<'a> Parts<'a> {
    /// The `#` of a character reference, such as `&#39;`, begins no fragment.
    pub(super) fn of(address: &'a str) -> Self {
        let is_reference = |at: usize| address[..at].ends_with('&') && address[at..].contains(';');
        let hash = address.match_indices('#').map(|(at, _)| at).find(|&at| !is_reference(at));
        let (rest, fragment) = address.split_at(hash.unwrap_or(address.len()));
        let split = |text: &'a str, mark| text.split_at(text.find(mark).unwrap_or(text.len()));
        let (rest, query) = split(rest, '?');
        let host_start =
            rest.find("//").filter(|&at| at == 0 || rest[..at].ends_with(':')).map(|at| at + 2);
        let host_end = host_start.map_or(0, |start| start + split(&rest[start..], '/').0.len());
        Self { host: &rest[..host_end], path: &rest[host_end..], query, fragment }
    }

    pub(super) fn is_relative(self) -> bool {
        self.host.is_empty() && !self.path.starts_with('/')
    }

    pub(super) fn names_markdown(self) -> bool {
        self.host.is_empty() && Format::of_file_name(self.path) == Some(Format::Markdown)
    }
}

impl Written {
    /// Its parts as the file has them. `None` if a character reference stands for a `?` or a `#`.
    pub(super) fn raw_parts(&self) -> Option<Parts<'_>> {
        let (raw, plain) = (Parts::of(&self.raw), Parts::of(&self.address));
        let shape = |parts: Parts<'_>| [parts.query, parts.fragment].map(str::is_empty);
        (shape(raw) == shape(plain)).then_some(raw)
    }

    /// A percent-encoded text for this place. A character is bare in it only if that is safe wherever
    /// an address can stand, or if this address has it bare too.
    pub(super) fn escape(&self, encoded: &str) -> String {
        let escapes_letters = self.address.is_ascii()
            && percent_decode_str(&self.address).any(|byte| !byte.is_ascii());
        let may_be_bare = |character: char| match character {
            '(' | ')' if !self.is_quoted => false,
            ' ' | '(' | ')' | '\'' | '[' | ']' => {
                self.raw.contains(character) && !self.raw.contains('\\')
            }
            _ if character.is_ascii() => false,
            _ => character.is_alphanumeric() && self.file.takes_any_character && !escapes_letters,
        };
        let escapes_ampersand =
            self.raw.contains("&amp;") || self.file.is_html && !self.raw.contains('&');
        let (mut text, mut rest) = (String::new(), encoded);
        while let Some(first) = rest.chars().next() {
            // An escaped character is one to four escapes.
            let decoded = (1..=4).filter(|_| first == '%').find_map(|count| {
                let character = percent_decode_str(rest.get(..3 * count)?).decode_utf8().ok()?;
                Some((character.parse().ok()?, 3 * count))
            });
            let (character, length) = decoded.unwrap_or((first, first.len_utf8()));
            let is_safe = first.is_ascii_alphanumeric() || "-._~/%?=&+,;:@!$*".contains(first);
            match &rest[..length] {
                _ if may_be_bare(character) => text.push(character),
                "&" if escapes_ampersand => text.push_str("&amp;"),
                piece if is_safe => text.push_str(piece),
                piece => text.extend(utf8_percent_encode(piece, NON_ALPHANUMERIC)),
            }
            rest = &rest[length..];
        }
        text
    }
}
