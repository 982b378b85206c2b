//! Decides which columns hold numbers, and which decimal mark the file uses.
//!
//! `1.200` alone may be 1.2 or 1200. So every column is looked at before any is converted, and
//! those that can be read in only one way settle it for the rest.

use super::number_column::{ColumnReader, Evidence, evidence};
use super::raw::{Origin, RawTable};
use super::{ColumnType, DecimalMark, ReadOptions, header};
use crate::parallel;
use crate::table::{Column, ColumnBuilder, Error, Table, Value, fold};

/// More notes than this about columns would bury the rows.
const MOST_NOTES: usize = 5;

pub(super) fn apply(
    mut raw: RawTable,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Table, Error> {
    if !options.nulls.is_empty() {
        parallel::map(&mut raw.columns, |column| *column = with_nulls(column, &options.nulls));
    }
    let wanted: Vec<_> = raw.names.iter().map(|name| wanted_type(name, options)).collect();
    let may_be_numbers = |at: usize| match (wanted[at], raw.origin) {
        (Some(wanted), _) => wanted != ColumnType::Text,
        (None, origin) => origin != Origin::Declared,
    };
    let look = |at| if may_be_numbers(at) { evidence(&raw.columns[at]) } else { Evidence::Nothing };
    let evidence = parallel::map(0..raw.columns.len(), look);
    let mut shown = [DecimalMark::Point, DecimalMark::Comma].to_vec();
    shown.retain(|&mark| evidence.contains(&Evidence::Only(mark)));

    let convert = |at: usize| {
        let column = ColumnReader { raw: &raw, at, evidence: evidence[at], shown: &shown, options };
        match wanted[at] {
            Some(ColumnType::Text) => Ok((as_text(&raw.columns[at]), None)),
            Some(wanted) => column.force(wanted),
            None if may_be_numbers(at) => Ok(column.infer()),
            None => Ok((raw.columns[at].clone(), None)),
        }
    };
    let converted: Vec<Result<_, Error>> = parallel::map(0..raw.columns.len(), convert);
    let (columns, doubts): (Vec<_>, Vec<_>) = converted.into_iter().collect::<Result<_, _>>()?;
    notes.extend(doubts.into_iter().flatten().take(MOST_NOTES));

    let len = raw.lines.len();
    let is_hand_made = matches!(raw.origin, Origin::Delimited(_) | Origin::Workbook);
    if is_hand_made
        && len > 0
        && columns.first().is_some_and(|it| header::is_total(it.get(len - 1)))
    {
        let place = raw.place(len - 1);
        notes.push(format!("{place} looks like a row of totals, and is read like any other"));
    }
    Ok(Table::from_columns(raw.names, columns, len))
}

fn wanted_type(name: &str, options: &ReadOptions) -> Option<ColumnType> {
    let given = options.types.iter().rfind(|(given, _)| fold(given.trim()) == fold(name));
    given.map(|&(_, wanted)| wanted)
}

fn as_text(column: &Column) -> Column {
    let mut texts = ColumnBuilder::default();
    for value in column.values() {
        match value {
            Value::Integer(_) | Value::Real(_) => texts.push(Value::Text(&value.to_string())),
            other => texts.push(other),
        }
    }
    texts.finish()
}

fn with_nulls(column: &Column, nulls: &[String]) -> Column {
    let mut cells = ColumnBuilder::default();
    for value in column.values() {
        let is_null = match value {
            Value::Text(text) => nulls.iter().any(|null| null == text.trim()),
            Value::Integer(whole) => nulls.iter().any(|null| null.parse() == Ok(whole)),
            Value::Real(real) => nulls.iter().any(|null| null.parse() == Ok(real)),
            _ => false,
        };
        cells.push(if is_null { Value::Null } else { value });
    }
    cells.finish()
}
