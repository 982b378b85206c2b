//! A value as the text that people are shown.

use std::borrow::Cow;

use crate::table::Value;

pub(super) struct Cell {
    pub(super) text: String,
    pub(super) is_number: bool,
}

/// A real as somebody typed it, or six significant digits of one that was computed.
fn readable(number: f64) -> String {
    let magnitude = number.abs().log10().floor();
    let is_plain = (-9.0..15.0).contains(&magnitude);
    let exact =
        if is_plain && magnitude < 0.0 { number.to_string() } else { format!("{number:?}") };
    let digits = exact.trim_start_matches(['-', '0', '.']).bytes().take_while(|&byte| byte != b'e');
    match digits.filter(u8::is_ascii_digit).count() {
        ..=12 => exact,
        _ if is_plain => format!("{number:.*}", (5.0 - magnitude).max(2.0) as usize),
        _ => format!("{number:.5e}"),
    }
}

/// Text that cannot command a terminal: line ends and tabs become spaces, and other control
/// characters are dropped, along with those that reverse the direction of what follows.
pub(crate) fn strip_controls(text: &str) -> Cow<'_, str> {
    let is_control = |each: char| {
        each.is_control() || matches!(each, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    let replace = |each: char| match is_control(each) {
        true => each.is_whitespace().then_some(' '),
        false => Some(each),
    };
    text.chars().filter_map(replace).collect()
}

impl From<&Value<'_>> for Cell {
    fn from(value: &Value<'_>) -> Self {
        let text = match *value {
            Value::Text(text) => strip_controls(text).into_owned(),
            Value::Real(number) => readable(number),
            other => other.to_string(),
        };
        Cell { text, is_number: matches!(value, Value::Integer(_) | Value::Real(_)) }
    }
}
