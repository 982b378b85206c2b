//! Hides the values that a server or a build makes up anew each time, so that they are no change.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Parts of the names of `<meta>` elements and query parameters that differ with every request.
const PER_REQUEST_NAMES: [&str; 9] =
    ["csrf", "xsrf", "token", "nonce", "request-id", "trace", "baggage", "sectok", "sessid"];

/// Base64 or hexadecimal of some length, or a UUID.
static RANDOM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("^([0-9A-Za-z+=_-]*[0-9A-Za-z]{16}[0-9A-Za-z+/=_-]*|[0-9a-fA-F-]{36})$")
        .expect("a valid pattern")
});
static LONG_WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[0-9A-Za-z]{8,}").expect("a valid pattern"));

pub(super) fn is_per_request_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    PER_REQUEST_NAMES.iter().any(|part| name.contains(part))
}

/// Whether a whole `<meta>` value looks like a token, and not like a date, a path or a title.
pub(super) fn is_random(value: &str) -> bool {
    RANDOM.is_match(value) && value.bytes().any(|byte| byte.is_ascii_digit())
}

/// An anchor or a fragment with `*` for each generated word, as in `modal-65a8f3c2b1e4d`.
pub(super) fn masked_anchor(anchor: &str) -> String {
    let mask = |word: &Captures<'_>| {
        let digits = word[0].bytes().filter(u8::is_ascii_digit).count();
        let is_hex = word[0].bytes().all(|byte| byte.is_ascii_hexdigit());
        // Digits alone are a date or a comment's number, unless they are as many as a Unix time's.
        let is_generated = match digits == word[0].len() {
            true => digits >= 10,
            false => digits >= 6 || (is_hex && digits > 0),
        };
        if is_generated { "*".to_owned() } else { word[0].to_owned() }
    };
    LONG_WORD.replace_all(anchor, mask).into_owned()
}

/// An address without the parameters that are named like a token.
pub(super) fn masked_address(address: &str) -> String {
    let Some((path, query)) = address.split_once('?') else { return address.to_owned() };
    let is_lasting = |pair: &&str| !is_per_request_name(pair.split('=').next().unwrap_or(pair));
    format!("{path}?{}", query.split('&').filter(is_lasting).collect::<Vec<_>>().join("&"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_words_are_masked_and_names_are_not() {
        for generated in ["modal-65a8f3c2b1e4d", "idm45678901234", "x_deadbee1"] {
            assert!(masked_anchor(generated).ends_with('*'), "{generated}");
        }
        for name in
            ["sha256sum", "post-1234", "installation", "rfc8446section4", "release-20240101"]
        {
            assert_eq!(masked_anchor(name), name);
        }
        assert!(
            is_random("9f86d081884c7d659a2feaa0")
                && is_random("123e4567-e89b-12d3-a456-426614174000")
        );
        assert!(!is_random("/media/images/12345") && !is_random("Summer-sale-2024-now"));
        assert_eq!(masked_address("/cart?add=7&_wpnonce=ab12"), "/cart?add=7");
    }
}
