//! Notices a column of addresses that would not match the crawl's, so that a hint can say so.

use crate::Database;
use crate::cli::Global;
use crate::site::Address;
use crate::table::{Column, Value};

/// How many cells are looked at.
const SAMPLE_ROWS: usize = 1000;

pub(in crate::cli) fn has_addresses(column: &Column) -> bool {
    sample(column).any(|text| Address::of(text).is_web() || text.starts_with('/'))
}

/// An address that the crawl knows by another spelling, as `"/guide/" for "guide/index.html"`.
pub(in crate::cli) fn respelt_example(column: &Column, global: &Global) -> Option<String> {
    let index = Database::open(&global.db).and_then(|it| it.address_index()).ok()?;
    sample(column).find_map(|address| {
        let page = index.page_of(address).filter(|page| page != address)?;
        Some(format!("{address:?} for {page:?}"))
    })
}

fn sample(column: &Column) -> impl Iterator<Item = &str> {
    column.values().take(SAMPLE_ROWS).filter_map(|value| match value {
        Value::Text(text) => Some(text),
        _ => None,
    })
}
