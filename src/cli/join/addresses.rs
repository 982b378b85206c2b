//! `join --match-urls`: joins on the crawl's own `Url` for each address, and says when it is needed.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};

use crate::Database;
use crate::cli::Global;
use crate::cli::table::{Input, addresses};
use crate::counts::counted;
use crate::query::page_name::AddressIndex;
use crate::site::Address;
use crate::store::ColumnOrigin;
use crate::table::{self, Column, ColumnBuilder, RowSink, Value};

/// Starts the name of a column that exists only to be joined on. No header can hold a NUL.
const HIDDEN: &str = "\0key";

/// One column of the key, as the left and the right input name it.
pub(super) type KeyNames = [String; 2];

/// Gives both inputs a hidden column for each key that holds addresses, with the crawl's `Url` for
/// each address, and points the key at it. An address that the crawl does not know stays as it is.
pub(super) fn match_urls(
    sides: &mut [Input; 2],
    keys: &mut [KeyNames],
    global: &Global,
) -> Result<()> {
    let database = global.open()?;
    let is_crawled = database.last_crawl()?.is_some();
    ensure!(is_crawled, "--match-urls needs a crawl, and {} has none", global.db.display());
    let index = database.address_index()?;
    let is_only_key = keys.len() == 1;
    for (number, key) in keys.iter_mut().enumerate() {
        // The join itself reports a name that is missing.
        let Some(columns) = key_columns(sides, key) else { continue };
        if !is_only_key && !holds_addresses(sides, key) {
            continue;
        }
        // The crawl's own column keeps its redirecting addresses, or each would match its target too.
        let is_ours = is_crawl_url(sides, key);
        let respell = [!is_ours[0] || is_ours[1], !is_ours[1]];
        let columns = [0, 1].map(|side| match respell[side] {
            true => respelt(columns[side], &index, &database, global),
            false => columns[side].clone(),
        });
        for ((input, name), column) in sides.iter_mut().zip(key).zip(columns) {
            *name = format!("{HIDDEN}{number}");
            input.table = std::mem::take(&mut input.table).with_column(name.clone(), column);
        }
    }
    Ok(())
}

fn respelt(column: &Column, index: &AddressIndex, database: &Database, global: &Global) -> Column {
    let (mut urls, mut unknown, mut example) = (ColumnBuilder::default(), 0, None);
    for value in column.values() {
        let Value::Text(address) = value else {
            urls.push(value);
            continue;
        };
        let page = index.page_of(address);
        if page.is_none() {
            unknown += 1;
            example = example.or(Some(address));
        }
        urls.push(page.as_deref().unwrap_or(address).into());
    }
    if let Some(example) = example {
        let remedy = match Address::of(example).is_web() && is_unpublished_folder(database) {
            true => " It is of a folder; crawl that with --base-url to say where it is published.",
            false => "",
        };
        let rows = counted(unknown, "row");
        global.note(format!(
            "The crawl does not know the address in {rows}: {example:?} first.{remedy}"
        ));
    }
    urls.finish()
}

fn is_unpublished_folder(database: &Database) -> bool {
    database.site().is_ok_and(|site| site.is_of_files() && site.base_url.is_none())
}

/// What to tell someone whose join without `--match-urls` has missed addresses.
pub(super) fn hint(
    sides: &[Input; 2],
    keys: &[KeyNames],
    found_no_match: bool,
    global: &Global,
) -> Option<String> {
    let key = keys.iter().find(|key| holds_addresses(sides, key))?;
    let columns = key_columns(sides, key)?;
    let is_ours = is_crawl_url(sides, key);
    let remedy = "--match-urls joins them as the crawl spells them.";
    if found_no_match && is_ours != [true, true] && columns.iter().all(|it| it.len() > 0) {
        return Some(format!("No addresses matched. Tools spell them differently; {remedy}"));
    }
    let theirs = match is_ours {
        [false, true] => columns[0],
        [true, false] => columns[1],
        _ => return None,
    };
    let example = addresses::respelt_example(theirs, global)?;
    Some(format!("Some addresses differ from the crawl's, such as {example}; {remedy}"))
}

fn key_columns<'a>(sides: &'a [Input; 2], key: &KeyNames) -> Option<[&'a Column; 2]> {
    let column = |side: usize| {
        let table = &sides[side].table;
        table.position(&key[side]).ok().map(|at| table.column(at))
    };
    Some([column(0)?, column(1)?])
}

fn is_crawl_url(sides: &[Input; 2], key: &KeyNames) -> [bool; 2] {
    [0, 1].map(|side| sides[side].origin(&key[side]) == ColumnOrigin::Url)
}

fn holds_addresses(sides: &[Input; 2], key: &KeyNames) -> bool {
    is_crawl_url(sides, key).contains(&true)
        || key_columns(sides, key).into_iter().flatten().any(addresses::has_addresses)
}

/// Passes rows on without the columns that [`match_urls`] added.
pub(super) struct WithoutHiddenKeys<'a> {
    sink: &'a mut dyn RowSink,
    shown: Vec<usize>,
}

impl<'a> WithoutHiddenKeys<'a> {
    pub(super) fn new(sink: &'a mut dyn RowSink) -> Self {
        Self { sink, shown: Vec::new() }
    }
}

impl RowSink for WithoutHiddenKeys<'_> {
    fn start(&mut self, columns: &[&str]) -> Result<(), table::Error> {
        self.shown = (0..columns.len()).filter(|&at| !columns[at].starts_with(HIDDEN)).collect();
        self.sink.start(&self.shown.iter().map(|&at| columns[at]).collect::<Vec<_>>())
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, table::Error> {
        if self.shown.len() == row.len() {
            return self.sink.row(row);
        }
        self.sink.row(&self.shown.iter().map(|&at| row[at]).collect::<Vec<_>>())
    }
}
