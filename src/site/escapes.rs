//! The one rule for when two ways to percent-encode an address mean the same.
//!
//! An escape equals its character (`%7E` is `~`, and `%c3%a9` is `é`), unless that character is a
//! delimiter: `/a%2Fb` is one segment, and `/a/b` is two. A slash in a query delimits nothing.

use percent_encoding::percent_encode_byte;

const DELIMITERS: &[u8] = b"/?#&=+;";
/// The punctuation that the normal form leaves unescaped, as browsers do in a path.
const PLAIN: &[u8] = b"-._~!$'()*,:@[]|";

/// One byte of an address, however it is written.
#[derive(Clone, Copy, PartialEq)]
enum Byte {
    Delimiter(u8),
    Data(u8),
}

/// Each byte of an address, with the position at which the next begins. `special` are delimiters too.
fn bytes<'a>(address: &'a str, special: &'a [u8]) -> impl Iterator<Item = (Byte, usize)> {
    let (text, mut at, mut in_query) = (address.as_bytes(), 0, false);
    std::iter::from_fn(move || {
        let digit = |offset: usize| char::from(*text.get(at + offset)?).to_digit(16);
        let (byte, length) = match (*text.get(at)?, digit(1).zip(digit(2))) {
            (b'%', Some((high, low))) => (Byte::Data((high * 16 + low) as u8), 3),
            (b'/', _) if in_query => (Byte::Data(b'/'), 1),
            (byte, _) if DELIMITERS.contains(&byte) || special.contains(&byte) => {
                (Byte::Delimiter(byte), 1)
            }
            (byte, _) => (Byte::Data(byte), 1),
        };
        in_query |= byte == Byte::Delimiter(b'?');
        at += length;
        Some((byte, at))
    })
}

/// The form that all equal addresses share. Its escapes are in upper case.
pub(crate) fn normalise(address: &str) -> String {
    normalise_pattern(address, &[])
}

/// The same for a pattern, in which the `special` characters differ from their escapes.
pub(crate) fn normalise_pattern(pattern: &str, special: &[u8]) -> String {
    let is_plain = |byte: u8| {
        byte.is_ascii_alphanumeric() || (PLAIN.contains(&byte) && !special.contains(&byte))
    };
    let mut normal = String::with_capacity(pattern.len());
    for (byte, _) in bytes(pattern, special) {
        match byte {
            Byte::Data(byte) if !is_plain(byte) => normal.push_str(percent_encode_byte(byte)),
            Byte::Data(byte) | Byte::Delimiter(byte) => normal.push(byte.into()),
        }
    }
    normal
}

/// The ways in which a site is likely to have written an address: as it is, in the normal form, and
/// in that form with escapes in lower case.
pub(crate) fn likely_forms(address: &str) -> Vec<String> {
    let upper = normalise(address);
    let mut lower = upper.clone();
    for (percent, _) in upper.match_indices('%') {
        lower[percent..percent + 3].make_ascii_lowercase();
    }
    let mut forms = vec![address.to_owned(), upper, lower];
    forms.dedup();
    forms
}

/// What follows `prefix` in a path, however either is escaped: `/%7Eann/` is `/~ann/`.
pub(crate) fn after_prefix<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    if let Some(rest) = path.strip_prefix(prefix) {
        return Some(rest);
    }
    let (mut found, mut end) = (bytes(path, &[]), 0);
    for (expected, _) in bytes(prefix, &[]) {
        end = found.next().filter(|&(byte, _)| byte == expected)?.1;
    }
    path.get(end..)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_escape_equals_its_character_unless_that_is_a_delimiter() {
        for (one, other) in [("/%7eann", "/~ann"), ("/caf%c3%a9", "/café"), ("/a%28b%29", "/a(b)")]
        {
            assert_eq!(normalise(one), normalise(other));
            assert_eq!(after_prefix(&format!("{one}/x"), other), Some("/x"));
        }
        for (one, other) in [("/a%2Fb", "/a/b"), ("/?a%3Db", "/?a=b"), ("/%2541", "/%41")] {
            assert_ne!(normalise(one), normalise(other));
            assert_eq!(after_prefix(one, other), None);
        }
        assert_eq!(likely_forms("/é%7E%"), ["/é%7E%", "/%C3%A9~%25", "/%c3%a9~%25"]);
    }
}
