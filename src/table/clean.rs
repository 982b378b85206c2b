//! Describing a table, and finding and dropping its duplicates.

use std::cmp::{Ordering, Reverse};
use std::hash::{Hash, Hasher};

use foldhash::{HashMap, HashSet};

use super::{Column, ColumnBuilder, Error, Table, Type, Value, number_in};

impl Table {
    /// `Column, Type, Nulls, Distinct`, a row for each column. NULL is not a distinct value.
    pub fn describe(&self) -> Table {
        let rows = self.columns().iter().enumerate().map(|(at, name)| {
            let column = self.column(at);
            let nulls = column.values().filter(|&value| value == Value::Null).count();
            let distinct: HashSet<_> = column.values().filter_map(Known::new).collect();
            let [nulls, distinct] = [nulls, distinct.len()].map(|it| Value::Integer(it as i64));
            [Value::Text(name), type_name(column).into(), nulls, distinct]
        });
        table_of(["Column", "Type", "Nulls", "Distinct"], rows)
    }

    /// `Value, Count` for each value that a column has more than once, commonest first.
    /// NULL is not a value.
    pub fn duplicates(&self, column: &str) -> Result<Table, Error> {
        let mut counts = HashMap::<_, i64>::default();
        for value in self.column(self.position(column)?).values().filter_map(Known::new) {
            *counts.entry(value).or_default() += 1;
        }
        let mut repeats: Vec<_> = counts.into_iter().filter(|&(_, count)| count > 1).collect();
        repeats.sort_unstable_by_key(|&(value, count)| (Reverse(count), value));
        let rows = repeats.into_iter().map(|(value, count)| [value.0, count.into()]);
        Ok(table_of(["Value", "Count"], rows))
    }

    /// Keeps one row for each value of `column`: the one that is largest in `keep_max`, or the
    /// first. Rows stay in order, and those where `column` is NULL all stay.
    ///
    /// ```
    /// use crawlite::table::{ReadOptions, Table};
    ///
    /// let csv = "App;Reviews\nMaps;9\nMaps;10\n";
    /// let apps = Table::from_csv(csv.as_bytes(), &ReadOptions::default())?;
    /// let clean = apps.dedupe("app", Some("reviews"))?;
    /// assert_eq!((clean.len(), clean.value(0, 1)), (1, 10.into()));
    /// # Ok::<(), crawlite::table::Error>(())
    /// ```
    pub fn dedupe(&self, column: &str, keep_max: Option<&str>) -> Result<Table, Error> {
        let keys = self.column(self.position(column)?);
        let ranks = keep_max.map(|name| self.ranks(name)).transpose()?;
        let (mut best, mut kept) = (HashMap::default(), Vec::new());
        for (row, value) in keys.values().enumerate() {
            let Some(value) = Known::new(value) else {
                kept.push(row);
                continue;
            };
            let best = best.entry(value).or_insert(row);
            if ranks.as_ref().is_some_and(|ranks| ranks[row] > ranks[*best]) {
                *best = row;
            }
        }
        kept.extend(best.into_values());
        kept.sort_unstable();
        Ok(self.take(kept.into_iter()))
    }

    /// A column's values for ranking. One `none` makes a column of numbers text, where 9 would
    /// beat 10, so here numbers count as numbers and such words as nothing.
    fn ranks(&self, name: &str) -> Result<Vec<Option<Known<'_>>>, Error> {
        let values = self.column(self.position(name)?).values().map(|value| match value {
            Value::Text(text) => number_in(text).unwrap_or(value),
            other => other,
        });
        let has_numbers = values.clone().any(|it| matches!(it, Value::Integer(_) | Value::Real(_)));
        let rank = |value| match value {
            Value::Text(text) if has_numbers && text.contains(char::is_numeric) => {
                Err(Error::Unrankable { column: name.into(), text: text.into() })
            }
            Value::Text(_) if has_numbers => Ok(None),
            other => Ok(Known::new(other)),
        };
        values.map(rank).collect()
    }
}

fn type_name(column: &Column) -> &'static str {
    match [Type::Integer, Type::Real, Type::Text, Type::Blob].map(|each| column.has(each)) {
        [false, false, false, false] => "null",
        [true, false, false, false] => "integer",
        [_, true, false, false] => "real",
        [false, false, true, false] => "text",
        [false, false, false, true] => "blob",
        _ => "mixed",
    }
}

fn table_of<'a, const N: usize>(
    names: [&str; N],
    rows: impl ExactSizeIterator<Item = [Value<'a>; N]>,
) -> Table {
    let (mut columns, len) = (names.map(|_| ColumnBuilder::default()), rows.len());
    for row in rows {
        columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
    }
    let columns = columns.map(ColumnBuilder::finish);
    Table::from_columns(names.map(String::from).into(), columns.into(), len)
}

/// A value other than NULL or NaN, ordered as SQLite does: numbers, text, blobs; 1 equals 1.0.
#[derive(Clone, Copy)]
struct Known<'a>(Value<'a>);

impl<'a> Known<'a> {
    fn new(value: Value<'a>) -> Option<Self> {
        match value {
            Value::Null => None,
            Value::Real(real) if real.is_nan() => None,
            _ => Some(Self(value)),
        }
    }

    fn key(self) -> (u8, u128, &'a [u8]) {
        match self.0 {
            Value::Text(text) => (1, 0, text.as_bytes()),
            Value::Blob(bytes) => (2, 0, bytes),
            number => (0, number.number_order().unwrap_or_default(), &[]),
        }
    }
}

impl PartialEq for Known<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Known<'_> {}

impl PartialOrd for Known<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Known<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl Hash for Known<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
