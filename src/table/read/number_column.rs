//! Reads one column as numbers, and words what the user should know about it.

use foldhash::HashMap;

use super::numbers::{dressed, exact_integer, is_code, is_null_word, plain};
use super::raw::{Origin, RawTable};
use super::{ColumnType, DecimalMark, ReadOptions};
use crate::table::{Column, ColumnBuilder, Error, Type, Value};

/// What the cells of one column say about the decimal mark.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    /// They are not all numbers, or have no mark.
    Nothing,
    Only(DecimalMark),
    /// Either mark makes numbers of them all, but other numbers, first in this row.
    Either(usize),
}

/// The cells that are text, other than words for NULL, with their rows.
fn texts(column: &Column) -> impl Iterator<Item = (usize, &str)> + Clone {
    column.values().enumerate().filter_map(|(row, value)| match value {
        Value::Text(text) => Some((row, text.trim())).filter(|(_, text)| !is_null_word(text)),
        _ => None,
    })
}

pub(super) fn evidence(column: &Column) -> Evidence {
    let (mut point_fits, mut comma_fits, mut first_marked) = (true, true, None);
    for (row, text) in texts(column) {
        if text.parse::<i64>().is_ok() {
            continue;
        }
        point_fits = point_fits && dressed(text, DecimalMark::Point).is_some();
        comma_fits = comma_fits && dressed(text, DecimalMark::Comma).is_some();
        if !point_fits && !comma_fits {
            return Evidence::Nothing;
        }
        first_marked = first_marked.or_else(|| text.contains(['.', ',']).then_some(row));
    }
    match (first_marked, point_fits, comma_fits) {
        (None, ..) => Evidence::Nothing,
        (Some(row), true, true) => Evidence::Either(row),
        (_, true, false) => Evidence::Only(DecimalMark::Point),
        _ => Evidence::Only(DecimalMark::Comma),
    }
}

/// Reads one column as numbers. Its methods also give any note for the user.
pub(super) struct ColumnReader<'a> {
    pub(super) raw: &'a RawTable,
    pub(super) at: usize,
    pub(super) evidence: Evidence,
    /// The decimal marks that some column of the file is sure to use.
    pub(super) shown: &'a [DecimalMark],
    pub(super) options: &'a ReadOptions,
}

impl ColumnReader<'_> {
    /// Numbers if every cell is one and nothing is lost, and otherwise the column as it is.
    pub(super) fn infer(&self) -> (Column, Option<String>) {
        let column = &self.raw.columns[self.at];
        if let Some(row) = first_code_like_a_power(column) {
            let (name, cell, flag) =
                (&self.raw.names[self.at], self.cell(row), self.type_flag("real"));
            let note = format!(
                "{name:?} is text, since {cell} looks like a code; {flag} reads it as a number"
            );
            return (column.clone(), Some(note));
        }
        let (mark, doubt) = match self.decimal_mark() {
            Ok(found) => found,
            Err(doubt) => return (column.clone(), Some(format!("{doubt}; it is text until then"))),
        };
        match convert(column, |text| plain(text, mark)) {
            Ok(numbers) if numbers.has_only(Type::Null) => (column.clone(), None),
            Ok(numbers) if self.is_deliberate_text() => {
                let kind = if numbers.has(Type::Real) { "real" } else { "integer" };
                let (name, flag) = (&self.raw.names[self.at], self.type_flag(kind));
                let note =
                    format!("{name:?} has numbers stored as text; {flag} reads them as numbers");
                (column.clone(), Some(note))
            }
            Ok(numbers) => match of_one_type(numbers) {
                Some(numbers) => {
                    let note = doubt.or_else(|| self.merged_cells(&numbers));
                    (numbers, note)
                }
                None => (column.clone(), None),
            },
            Err(row) => (column.clone(), self.why_text(row, mark)),
        }
    }

    /// Whether the file stores the whole column as text, and seems to mean it. A program chooses
    /// JSON's strings. In a sheet text is often an accident, unless it keeps a zero, as `3.10` does.
    fn is_deliberate_text(&self) -> bool {
        let column = &self.raw.columns[self.at];
        let keeps_a_zero = |(_, text): (usize, &str)| {
            text.split_once('.').is_some_and(|(_, rest)| rest.len() == 2 && rest.ends_with('0'))
        };
        match self.raw.origin {
            Origin::Json => column.has_only(Type::Text),
            Origin::Workbook => column.has_only(Type::Text) && texts(column).any(keeps_a_zero),
            Origin::Delimited(_) | Origin::Declared => false,
        }
    }

    /// Numbers of the wanted type, or an error that names the first cell that is none.
    pub(super) fn force(&self, wanted: ColumnType) -> Result<(Column, Option<String>), Error> {
        let (mark, doubt) = self.decimal_mark().map_err(Error::Cell)?;
        let refuse = |row| {
            let kind = if wanted == ColumnType::Integer { "an integer" } else { "a number" };
            let (name, cell) = (&self.raw.names[self.at], self.cell(row));
            Error::Cell(format!(
                "in {name:?}, {cell} is not {kind}; mend it, name it with --null, or change \
                 --type or --decimal"
            ))
        };
        let numbers =
            convert(&self.raw.columns[self.at], |text| dressed(text, mark)).map_err(refuse)?;
        let mut typed = ColumnBuilder::default();
        for (row, value) in numbers.values().enumerate() {
            typed.push(match (wanted, value) {
                (ColumnType::Real, Value::Integer(whole)) => Value::Real(whole as f64),
                (ColumnType::Integer, Value::Real(real)) => {
                    Value::Integer(exact_integer(real).ok_or_else(|| refuse(row))?)
                }
                _ => value,
            });
        }
        Ok((typed.finish(), doubt))
    }

    /// The mark to read the column with, and any doubt about it. `Err` if there is no telling.
    fn decimal_mark(&self) -> Result<(DecimalMark, Option<String>), String> {
        let row = match (self.options.decimal, self.evidence) {
            (Some(mark), _) | (_, Evidence::Only(mark)) => return Ok((mark, None)),
            (_, Evidence::Nothing) => {
                return Ok((*self.shown.first().unwrap_or(&DecimalMark::Point), None));
            }
            (_, Evidence::Either(row)) => row,
        };
        let (name, cell) = (&self.raw.names[self.at], self.cell(row));
        let has_comma = texts(&self.raw.columns[self.at]).any(|(_, text)| text.contains(','));
        // Where commas separate the cells, decimal commas are rare.
        let expects_point = self.raw.origin == Origin::Delimited(b',');
        let doubt = |reading, other| {
            format!(
                "in {name:?}, {cell} is read with a {reading}; if that is wrong, add --decimal {other}"
            )
        };
        Ok(match *self.shown {
            [DecimalMark::Comma] if expects_point && !has_comma => {
                (DecimalMark::Comma, Some(doubt("thousands mark", '.')))
            }
            [only] => (only, None),
            _ if has_comma => {
                return Err(format!(
                    "in {name:?}, the comma of {cell} may mark thousands or decimals; name the \
                     decimal mark with --decimal . or --decimal ,"
                ));
            }
            [] if expects_point => (DecimalMark::Point, None),
            _ => (DecimalMark::Point, Some(doubt("decimal point", ','))),
        })
    }

    /// If most cells look like numbers, says what keeps the column text. `row` is no plain number.
    fn why_text(&self, row: usize, mark: DecimalMark) -> Option<String> {
        let (name, column) = (&self.raw.names[self.at], &self.raw.columns[self.at]);
        let typed = column.values().filter(|it| matches!(it, Value::Integer(_) | Value::Real(_)));
        let (mut figures, mut others, mut first_other) = (typed.count(), 0, None);
        let other_mark =
            if mark == DecimalMark::Point { DecimalMark::Comma } else { DecimalMark::Point };
        for (row, text) in texts(column) {
            let has_digit = text.contains(char::is_numeric);
            let fits = has_digit && dressed(text, mark).is_some();
            match fits || has_digit && dressed(text, other_mark).is_some() {
                true if is_code(text) => return None,
                true => figures += 1,
                false => others += 1,
            }
            first_other = first_other.or((!fits).then_some(row));
            // Spares a long column of words the rest of this.
            if others > figures + 1000 {
                return None;
            }
        }
        let (row, remedy) = match first_other {
            None => (row, format!("{} reads it as one", self.type_flag("real"))),
            Some(0) if others == 1 && self.raw.origin != Origin::Json => (
                0,
                "if that row is the header, choose it with --skip-rows; or use --null".to_owned(),
            ),
            Some(row) if column.get(row).to_string().contains(char::is_numeric) => {
                (row, "mend that cell".to_owned())
            }
            Some(row) => (row, "if it means no value, name it with --null".to_owned()),
        };
        let cell = self.cell(row);
        (figures > others).then(|| {
            format!(
                "{name:?} is not read as numbers, because {cell} is not a plain number; {remedy}"
            )
        })
    }

    /// Says so if two cells that differ, such as versions 3.1 and 3.10, have become one number.
    fn merged_cells(&self, numbers: &Column) -> Option<String> {
        let column = &self.raw.columns[self.at];
        let number = |row| numbers.get(row).number_order();
        // One of two such cells must have more characters than its number needs.
        let is_padded = |text: &str| {
            text.ends_with('0') && text.contains(['.', ',']) || text.contains(['e', 'E', '+'])
        };
        let mut padded = HashMap::default();
        for (row, text) in texts(column).filter(|(_, text)| is_padded(text)) {
            padded.entry(number(row)).or_insert((row, text));
        }
        if padded.is_empty() {
            return None;
        }
        let (first, second) = texts(column).find_map(|(row, text)| {
            let &(other, _) = padded.get(&number(row)).filter(|(_, other)| *other != text)?;
            Some((row.min(other), row.max(other)))
        })?;
        Some(format!(
            "{} and {} are read as the same number; {} keeps them apart",
            self.cell(first),
            self.cell(second),
            self.type_flag("text")
        ))
    }

    /// A cell and where it stands, for a message.
    fn cell(&self, row: usize) -> String {
        let text: String =
            self.raw.columns[self.at].get(row).to_string().chars().take(40).collect();
        format!("{text:?} on {}", self.raw.place(row))
    }

    /// The flag that gives this column a type, as it is typed in a shell.
    fn type_flag(&self, type_name: &str) -> String {
        match &self.raw.names[self.at] {
            name if name.chars().all(char::is_alphanumeric) => format!("--type {name}={type_name}"),
            name => format!("--type '{}={type_name}'", name.replace('\'', r"'\''")),
        }
    }
}

/// The first row with a code such as `12E3`, if the other cells are such codes or only digits. A
/// program that means a power of ten writes a sign, a fraction or a small `e`.
fn first_code_like_a_power(column: &Column) -> Option<usize> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let (row, _) = texts(column).find(|(_, text)| !is_digits(text))?;
    let is_code = |text: &str| text.splitn(2, 'E').all(is_digits);
    texts(column).all(|(_, text)| is_code(text)).then_some(row)
}

/// The column with each text read as a number or NULL, or else the first row that is neither.
fn convert(
    column: &Column,
    read: impl Fn(&str) -> Option<Value<'static>>,
) -> Result<Column, usize> {
    let mut numbers = ColumnBuilder::default();
    for (row, value) in column.values().enumerate() {
        numbers.push(match value {
            Value::Text(text) if is_null_word(text.trim()) => Value::Null,
            Value::Text(text) => read(text.trim()).ok_or(row)?,
            Value::Blob(_) => return Err(row),
            other => other,
        });
    }
    Ok(numbers.finish())
}

/// Makes reals of the integers among reals. `None` if that would round one.
fn of_one_type(numbers: Column) -> Option<Column> {
    if !numbers.has(Type::Real) || !numbers.has(Type::Integer) {
        return Some(numbers);
    }
    let mut reals = ColumnBuilder::default();
    for value in numbers.values() {
        reals.push(match value {
            Value::Integer(whole) if whole as f64 as i128 != i128::from(whole) => return None,
            Value::Integer(whole) => Value::Real(whole as f64),
            other => other,
        });
    }
    Some(reals.finish())
}
