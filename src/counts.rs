//! Numbers as messages and pages show them.

use std::fmt;

/// `1,234,567`.
pub(crate) fn grouped(count: impl fmt::Display) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// `1 page`, `1,234 pages`, `2 addresses`.
pub(crate) fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = grouped(count);
    let ending = match count.as_str() {
        "1" => "",
        _ if noun.ends_with("ss") => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}
