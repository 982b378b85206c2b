//! Decides whether a column of text is a column of numbers.

use crate::table::{Column, ColumnBuilder, Value};

/// What a reader should be told about a column, and the row that shows it.
pub(super) enum Doubt {
    /// Most cells look like numbers, but this one keeps the column text.
    NotANumber(usize),
    /// The column was read with decimal points, but they could all be thousands marks.
    Thousands(usize),
}

/// The column as integers or reals if all its cells are, and otherwise as it is.
pub(super) fn retype(column: Column, commas_may_be_decimal: bool) -> (Column, Option<Doubt>) {
    let cells = || {
        column.values().enumerate().filter_map(|(row, value)| match value {
            Value::Text(text) => Some((row, text.trim())),
            _ => None,
        })
    };
    if let Some(integers) = convert(&column, |text| integer(text).map(Value::Integer)) {
        return (integers, None);
    }
    if let Some(reals) = convert(&column, |text| real(text).map(Value::Real)) {
        let mut marked = cells().filter(|(_, text)| integer(text).is_none()).peekable();
        let first = marked.peek().map(|&(row, _)| row).filter(|_| commas_may_be_decimal);
        let doubt = first.filter(|_| marked.all(|(_, text)| could_be_thousands(text, '.')));
        return (reals, doubt.map(Doubt::Thousands));
    }
    if let Some(reals) = convert(&column, |text| with_decimal_comma(text).map(Value::Real))
        && cells().any(|(_, text)| is_decimal_comma(text))
    {
        return (reals, None);
    }
    let figures = cells().filter(|(_, text)| is_figure(text)).count();
    let has_codes = || cells().any(|(_, text)| is_code(text));
    let doubt = (2 * figures > cells().count() && !has_codes())
        .then(|| cells().find(|(_, text)| real(text).is_none()))
        .flatten()
        .map(|(row, _)| Doubt::NotANumber(row));
    (column, doubt)
}

fn convert(column: &Column, read: impl Fn(&str) -> Option<Value<'static>>) -> Option<Column> {
    let mut numbers = ColumnBuilder::default();
    for value in column.values() {
        numbers.push(if let Value::Text(text) = value { read(text.trim())? } else { value });
    }
    Some(numbers.finish())
}

pub(super) fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite) || with_decimal_comma(text).is_some()
}

/// Whether one of the first cells can only be a number with a decimal comma.
pub(super) fn has_decimal_comma(column: &Column) -> bool {
    column
        .values()
        .take(200)
        .any(|value| matches!(value, Value::Text(text) if is_decimal_comma(text)))
}

fn is_decimal_comma(text: &str) -> bool {
    text.contains(',') && !could_be_thousands(text, ',') && with_decimal_comma(text).is_some()
}

/// A postal code, a telephone number or a long serial number, which a number would not keep whole.
fn is_code(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-']).as_bytes();
    let is_whole = || digits.iter().all(u8::is_ascii_digit);
    matches!(digits, [b'0', b'0'..=b'9', ..])
        || text.starts_with('+') && digits.len() > 9 && is_whole()
        || digits.len() > 18 && is_whole() && text.parse::<i64>().is_err()
}

fn integer(text: &str) -> Option<i64> {
    text.parse().ok().filter(|_| !is_code(text))
}

fn real(text: &str) -> Option<f64> {
    let real = text.parse().ok().filter(|real: &f64| real.is_finite() && !is_code(text))?;
    let is_rounded = text.len() > 15 && integer(text).is_some_and(|it| real as i128 != it.into());
    (!is_rounded).then_some(real)
}

fn with_decimal_comma(text: &str) -> Option<f64> {
    let is_plain = !text.contains('.') && !text.starts_with(',') && !text.ends_with(',');
    is_plain.then(|| real(&text.replace(',', ".")))?
}

/// `1,000` could be; `0,125`, `1,5` and `1234,567` could not.
fn could_be_thousands(text: &str, mark: char) -> bool {
    text.trim_start_matches(['+', '-']).split_once(mark).is_some_and(|(before, after)| {
        (1..=3).contains(&before.len()) && before != "0" && after.len() == 3
    })
}

/// A number, or one as a spreadsheet dresses it: `1,234.50`, `$5`, `12%`, `(3)`.
fn is_figure(text: &str) -> bool {
    let bare = text.trim_matches(|each| "+-−()%$€£¥ \u{a0}".contains(each));
    let is_mark = |each| ",.' \u{a0}\u{202f}".contains(each);
    let mut groups = bare.split(is_mark);
    let is_digits = |group: &str| !group.is_empty() && group.bytes().all(|it| it.is_ascii_digit());
    // Only the first and last group may be short, which leaves out versions and dates.
    let (first, last) = (groups.next(), groups.next_back());
    first.into_iter().chain(last).all(is_digits) && groups.all(|it| it.len() == 3 && is_digits(it))
}
