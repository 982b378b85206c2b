//! Reads one cell as a number, in the ways that people and spreadsheets write them.

use super::DecimalMark;
use crate::table::Value;

/// Those with `#` are a spreadsheet's `#N/A` in several languages.
const NULL_WORDS: [&str; 8] = ["nan", "na", "n/a", "null", "#n/a", "#n/b", "#n/d", "#nv"];
/// These can only group thousands, whatever the decimal mark.
const GROUP_MARKS: [char; 5] = ['\'', '’', '\u{a0}', '\u{202f}', '\u{2009}'];
const UNITS: &str = "%$€£¥₹₩₽₺₪₫₴₦₱฿¢";

/// Whether this stands for a missing value in a column of numbers.
pub(super) fn is_null_word(text: &str) -> bool {
    text.is_empty()
        || NULL_WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
        || is_formula_error(text)
}

/// Such as `#DIV/0!`, `#NAME?` or LibreOffice's `Err:502`. It goes by their shape, since
/// spreadsheets translate the names.
fn is_formula_error(text: &str) -> bool {
    let name = text.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?']));
    name.is_some_and(|name| !name.contains(char::is_lowercase))
        || text.strip_prefix("Err:").is_some_and(|code| code.parse::<u16>().is_ok())
}

pub(super) fn is_number(text: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma].into_iter().any(|mark| parse(text, mark).is_some())
}

/// A number that can stand for its text with nothing lost: no code, and no unit.
pub(super) fn plain(text: &str, mark: DecimalMark) -> Option<Value<'static>> {
    parse(text, mark).filter(|_| !is_code(text))
}

/// A number however a spreadsheet dresses it: `12.5%`, `-$4.99`, `(3)`, `3-`, `１２`, `1 200 €`, `007`.
pub(super) fn dressed(text: &str, mark: DecimalMark) -> Option<Value<'static>> {
    if let Some(number) = parse(text, mark) {
        return Some(number);
    }
    fn undress(text: &str) -> &str {
        text.trim_matches(|each: char| each.is_whitespace() || UNITS.contains(each))
    }
    // Full-width forms lie at a fixed distance from ASCII.
    let narrow = |each| match each {
        '！'..='～' => char::from((u32::from(each) - 0xFEE0) as u8),
        other => other,
    };
    let text: String = text.chars().map(narrow).collect();
    let text = undress(&text);
    let in_brackets = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negative =
        in_brackets.or_else(|| text.strip_prefix(['-', '−'])).or_else(|| text.strip_suffix('-'));
    let digits = undress(negative.or_else(|| text.strip_prefix('+')).unwrap_or(text));
    let sign = if negative.is_some() { "-" } else { "" };
    // Plain spaces count only here, since they also group the digits of telephone numbers.
    parse(&format!("{sign}{}", digits.replace(' ', "\u{a0}")), mark)
}

fn parse(text: &str, mark: DecimalMark) -> Option<Value<'static>> {
    if let Ok(whole) = text.parse() {
        return Some(Value::Integer(whole));
    }
    let (decimal, group) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let real = |text: &str| text.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::Real);
    if decimal == '.'
        && let Some(real) = real(text)
    {
        return Some(real);
    }
    let negative = text.strip_prefix(['-', '−']);
    let unsigned = negative.or_else(|| text.strip_prefix('+')).unwrap_or(text);
    let (whole, fraction) =
        unsigned.split_once(decimal).map_or((unsigned, None), |(a, b)| (a, Some(b)));
    let mut bare = String::from(if negative.is_some() { "-" } else { "" });
    bare.extend(digit_groups(whole, group)?);
    match fraction {
        None => bare.parse().ok().map(Value::Integer),
        Some(fraction) if fraction.starts_with(|each: char| each.is_ascii_digit()) => {
            real(&format!("{bare}.{fraction}"))
        }
        Some(_) => None,
    }
}

/// The digits of a whole number, if any marks in it stand where thousands marks do.
fn digit_groups(whole: &str, mark: char) -> Option<Vec<&str>> {
    let groups: Vec<_> = whole.split(|each| each == mark || GROUP_MARKS.contains(&each)).collect();
    let is_digits = |group: &&str| !group.is_empty() && group.bytes().all(|it| it.is_ascii_digit());
    let is_grouped = match groups[..] {
        [first, ref middle @ .., last] => {
            let all_have = |digits| middle.iter().all(|group| group.len() == digits);
            // India writes 12,34,567.
            let is_indian = mark == ',' && first.len() <= 2 && all_have(2);
            first.len() <= 3
                && !first.starts_with('0')
                && last.len() == 3
                && (all_have(3) || is_indian)
        }
        _ => true,
    };
    let is_ip_address = whole.parse::<std::net::Ipv4Addr>().is_ok();
    (is_grouped && groups.iter().all(is_digits) && !is_ip_address).then_some(groups)
}

/// A postal code, a telephone number or a long serial number, which a number would not keep whole.
pub(super) fn is_code(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-']).as_bytes();
    let is_whole = || digits.iter().all(u8::is_ascii_digit);
    matches!(digits, [b'0', b'0'..=b'9', ..])
        || text.starts_with('+') && digits.len() > 9 && is_whole()
        || digits.len() > 18 && is_whole() && text.parse::<i64>().is_err()
}

/// The integer that a real stands for. Past 2^53 it may stand for several.
pub(super) fn exact_integer(real: f64) -> Option<i64> {
    (real.fract() == 0.0 && real.abs() < (1u64 << 53) as f64).then_some(real as i64)
}
