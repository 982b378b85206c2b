//! Splits a name such as `setSocketTimeout` or `HTTPServer` where its capitals begin a new part.

use std::ops::Range;

/// Calls `visit` with the bytes of each part of a name, and of each run of parts but the whole.
/// An ordinary word has no parts.
pub(super) fn for_each_run(name: &[u8], mut visit: impl FnMut(Range<usize>)) {
    let Some(first_capital) = name.iter().skip(1).position(u8::is_ascii_uppercase) else { return };
    if !name.is_ascii() {
        return;
    }
    // Where each part so far begins. A word has at most 64 letters.
    let (mut starts, mut count) = ([0_u8; 64], 1);
    for at in first_capital + 1..name.len().min(starts.len()) {
        if name[at].is_ascii_uppercase() && begins_part(name, at) {
            starts[..count].iter().for_each(|&start| visit(start.into()..at));
            starts[count] = at as u8;
            count += 1;
        }
    }
    starts[1..count].iter().for_each(|&start| visit(start.into()..name.len()));
}

/// Of several capitals in a row, the first begins a part. So does the last if a word goes on from
/// it, as in `HTTPServer`, but not if only a plural's `s` does, as in `URLs`.
fn begins_part(name: &[u8], capital: usize) -> bool {
    !name[capital - 1].is_ascii_uppercase()
        || match name[capital + 1..] {
            [] | [b's'] | [b's', b'A'..=b'Z', ..] => false,
            [next, ..] => next.is_ascii_lowercase(),
        }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_has_parts_and_runs_of_them() {
        for (name, expected) in [
            ("setSocketTimeout", "set setSocket Socket SocketTimeout Timeout"),
            ("HTTPServer", "HTTP Server"),
            ("getURLs", "get URLs"),
            ("Base64Encoder", "Base64 Encoder"),
            ("Concatenate", ""),
            ("SELECT", ""),
        ] {
            let mut runs = Vec::new();
            super::for_each_run(name.as_bytes(), |run| runs.push(&name[run]));
            assert_eq!(runs.join(" "), expected);
        }
    }
}
