//! The web's order for choosing an encoding: byte-order mark, header, `<meta>`, then a guess.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252, X_USER_DEFINED};

/// The encoding that the byte-order mark or the header fixes, whatever `<meta>` says.
pub(super) fn certain(bytes: &[u8], content_type: &str) -> Option<&'static Encoding> {
    let from_header = || {
        let mut parameters = content_type.split(';').filter_map(|part| part.split_once('='));
        let (_, label) =
            parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
        Encoding::for_label(label.trim().trim_matches(['"', '\'']).as_bytes())
    };
    Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or_else(from_header)
}

/// The encoding that a `<meta>` label stands for.
pub(super) fn from_meta(label: &str) -> Option<&'static Encoding> {
    // A `<meta>` that could be read as ASCII is not in UTF-16, whatever it says.
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())?.output_encoding();
    Some(if encoding == X_USER_DEFINED { WINDOWS_1252 } else { encoding })
}

pub(super) fn guess(bytes: &[u8]) -> &'static Encoding {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() { UTF_8 } else { WINDOWS_1252 }
}
