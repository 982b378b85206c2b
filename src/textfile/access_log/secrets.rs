//! Masks the secrets that a logged address may carry in its parameters.

use std::borrow::Cow;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

const MASK: &str = "***";
/// What begins a parameter, in the query or in the path.
const SEPARATORS: [char; 4] = ['?', '&', ';', '#'];

/// The names of parameters that hold a secret, once [`PLAIN_WORDS`] are taken out of them.
static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) pass | pwd | token | secret | credential | authorization
                  | (key | signature | (^|[^a-z]) (pw|auth|jwt|sig)) [^a-z]* $";
    Regex::new(pattern).expect("a valid pattern")
});

/// Words that merely have `pass` or `key` in them.
static PLAIN_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = "(?i)pass(age|enger|ive|ed)|(by|com)pass|(mon|don|tur|hoc|whis|hot|sort_?)key";
    Regex::new(pattern).expect("a valid pattern")
});

/// The address with `***` as the value of each parameter that is named like a secret.
pub(crate) fn mask(address: &str) -> Cow<'_, str> {
    let Some(start) = address.find(SEPARATORS).filter(|_| has_secret(address, 2)) else {
        return address.into();
    };
    let mut masked = address[..=start].to_owned();
    for piece in address[start + 1..].split_inclusive(SEPARATORS) {
        let parameter = piece.trim_end_matches(SEPARATORS);
        match parameter.split_once('=').filter(|_| is_secret(parameter, 2)) {
            Some((name, _)) => masked.extend([name, "=", MASK, &piece[parameter.len()..]]),
            None => masked += piece,
        }
    }
    masked.into()
}

fn has_secret(address: &str, nesting: u8) -> bool {
    address.split(SEPARATORS).skip(1).any(|parameter| is_secret(parameter, nesting))
}

/// A value such as that of `next=` may be an address with a secret of its own, up to `nesting` deep.
fn is_secret(parameter: &str, nesting: u8) -> bool {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
    parameter.split_once('=').is_some_and(|(name, value)| {
        !value.is_empty()
            && (SECRET_NAME.is_match(&PLAIN_WORDS.replace_all(&decoded(name), " "))
                || (nesting > 0 && has_secret(&decoded(value), nesting - 1)))
    })
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn a_parameter_is_masked_by_its_name() {
        let secret = "password PASSWD user%5Bpassword%5D pwd pass2 key api_key apikey accessKey \
                      access_token X-Amz-Signature client_secret adminpass pwd_new masterkey";
        for name in secret.split_whitespace() {
            assert_eq!(mask(&format!("/a?b=1&{name}=x&c=2")), format!("/a?b=1&{name}=***&c=2"));
        }
        for name in ["keyword", "keys", "monkey", "passage", "author", "design", "q"] {
            let address = format!("/token/a?{name}=password");
            assert_eq!(mask(&address), address);
        }
    }

    #[test]
    fn a_secret_is_found_in_the_path_and_in_a_nested_address() {
        assert_eq!(mask("/a;token=x?next=%2Fb%3Fkey%3Dy&c"), "/a;token=***?next=***&c");
    }
}
