//! The lateral join's own steps: lists are taken apart into items, and put together again.
//!
//! Between the two, the items are matched like the rows of any semi join.

use std::ops::Range;

use serde_json::Value as Json;

use super::Error;
use super::key::Rule;
use crate::table::{Column, ColumnBuilder, Value, write_json};

/// The items of every list in a column, in order.
pub(super) struct Items {
    pub(super) values: Column,
    /// Which items each row's list has.
    pub(super) lists: Vec<Range<usize>>,
}

impl Items {
    pub(super) fn of(column: &Column) -> Result<Self, Error> {
        let (mut values, mut lists) = (ColumnBuilder::default(), Vec::new());
        for row in 0..column.len() {
            let start = values.len();
            match column.get(row) {
                Value::Text(text) if text.trim_start().starts_with('[') => {
                    push_json(text, &mut values).ok_or_else(|| Error::List {
                        row: row + 1,
                        text: text.chars().take(40).collect(),
                    })?;
                }
                Value::Text(text) => {
                    let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
                    items.for_each(|item| values.push(item.into()));
                }
                single => values.push(single),
            }
            lists.push(start..values.len());
        }
        Ok(Self { values: values.finish(), lists })
    }

    pub(super) fn len(&self) -> usize {
        self.values.len()
    }

    /// Each row's kept items, sorted as keys are, as a JSON list.
    pub(super) fn lists(&self, rule: Rule, is_kept: impl Fn(usize) -> bool) -> Column {
        let mut column = ColumnBuilder::default();
        let (mut keys, mut json) = (Vec::new(), Vec::new());
        for list in &self.lists {
            keys.clear();
            let locate = |item| {
                let start = keys.len();
                rule.encode(self.values.get(item), &mut keys);
                (start..keys.len(), item)
            };
            let mut kept: Vec<_> = list.clone().filter(|&item| is_kept(item)).map(locate).collect();
            kept.sort_by_key(|(key, _)| &keys[key.clone()]);
            json.clear();
            for &(_, item) in &kept {
                json.push(if json.is_empty() { b'[' } else { b',' });
                self.write_item(rule, item, &mut json);
            }
            json.extend(if kept.is_empty() { &b"[]"[..] } else { b"]" });
            column.push(Value::Text(&String::from_utf8_lossy(&json)));
        }
        column.finish()
    }

    pub(super) fn write_item(&self, rule: Rule, item: usize, json: &mut Vec<u8>) {
        // Writing to a `Vec` cannot fail.
        let _ = write_json(json, rule.convert(self.values.get(item)));
    }
}

fn push_json(text: &str, values: &mut ColumnBuilder) -> Option<()> {
    for item in serde_json::from_str::<Vec<Json>>(text).ok()? {
        values.push(match &item {
            Json::Null => Value::Null,
            Json::String(text) => Value::Text(text),
            Json::Number(number) => number.as_i64().map_or(number.as_f64().into(), Value::Integer),
            Json::Bool(_) | Json::Array(_) | Json::Object(_) => return None,
        });
    }
    Some(())
}
