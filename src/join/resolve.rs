//! A join's settings checked against two tables: which columns are the key, and which come out.

use std::collections::HashSet;

use super::key::{KeyColumn, Rule};
use super::lateral::Items;
use super::{Algorithm, Error, Join, Kind};
use crate::table::{Table, unique_names};

/// A join ready to run, by hand or in SQLite.
pub(super) struct Resolved<'a> {
    pub(super) join: &'a Join,
    pub(super) left: &'a Table,
    pub(super) right: &'a Table,
    /// The positions of each key column, left and right.
    pub(super) on: Vec<(usize, usize)>,
    pub(super) rules: Vec<Rule>,
    /// A lateral join matches these in place of the left rows.
    pub(super) items: Option<Items>,
    /// The right columns that follow the left ones in the result.
    pub(super) kept: Vec<usize>,
    pub(super) names: Vec<String>,
    pub(super) max_rows: u64,
}

impl<'a> Resolved<'a> {
    pub(super) fn new(
        join: &'a Join,
        left: &'a Table,
        right: &'a Table,
        max_rows: u64,
    ) -> Result<Self, Error> {
        check_settings(join)?;
        let find = |side, table: &Table, name| {
            table.position(name).map_err(|cause| Error::Column { side, cause })
        };
        let mut on = Vec::new();
        for key in &join.on {
            on.push((find("left", left, &key.left)?, find("right", right, &key.right)?));
        }
        let items = match join.kind {
            Kind::Lateral => Some(Items::of(left.column(on[0].0))?),
            _ => None,
        };
        // Row numbers are 32 bits wide.
        let rows = left.len().max(right.len()).max(items.as_ref().map_or(0, Items::len)) as u64;
        if rows >= u32::MAX.into() {
            return Err(Error::TooLarge { rows, limit: (u32::MAX - 1).into() });
        }
        let rule = |(&(l, r), key): (_, &super::plan::On)| {
            let left = items.as_ref().map_or(left.column(l), |items| &items.values);
            Rule::between(left, right.column(r), key.ignore_case)
        };
        let rules = on.iter().zip(&join.on).map(rule).collect();
        let pairs_rows = matches!(join.kind, Kind::Inner | Kind::Left | Kind::Cross);
        let is_kept = |&column: &usize| pairs_rows && on.iter().all(|&(_, key)| key != column);
        let kept: Vec<_> = (0..right.columns().len()).filter(is_kept).collect();
        let right_names: Vec<_> = kept.iter().map(|&at| right.columns()[at].clone()).collect();
        let names = result_names([left.columns(), &right_names], join.suffixes.as_ref());
        Ok(Self { join, left, right, on, rules, items, kept, names, max_rows })
    }

    /// The key's columns on the left and on the right.
    pub(super) fn key_columns(&self) -> [Vec<KeyColumn<'_>>; 2] {
        let pairs = self.on.iter().zip(&self.rules).map(|(&(left, right), &rule)| {
            let left = self.items.as_ref().map_or(self.left.column(left), |items| &items.values);
            (KeyColumn { cells: left, rule }, KeyColumn { cells: self.right.column(right), rule })
        });
        let (left, right) = pairs.unzip();
        [left, right]
    }

    pub(super) fn check_size(&self, rows: u64) -> Result<(), Error> {
        match rows > self.max_rows {
            true => Err(Error::TooLarge { rows, limit: self.max_rows }),
            false => Ok(()),
        }
    }
}

fn check_settings(join: &Join) -> Result<(), Error> {
    Err(Error::Settings(match (join.kind, join.on.len()) {
        (Kind::Cross, 1..) => "a cross join pairs every row with every row; leave out --on",
        (Kind::Cross, _) if !join.bounds.is_empty() => {
            "a cross join has no key to cut; leave out --bounds"
        }
        (kind, 0) if kind != Kind::Cross => "a join needs a key; name its column with --on",
        (Kind::Lateral, 2..) => "a lateral join looks up one list; give --on once",
        _ if join.algorithm == Algorithm::Sqlite && join.partitioning.is_some() => {
            "SQLite joins on one thread; choose another --algo to run in parallel"
        }
        _ => return Ok(()),
    }))
}

fn result_names(sides: [&[String]; 2], suffixes: Option<&[String; 2]>) -> Vec<String> {
    let suffixes = suffixes.map_or(["", "_right"], |[left, right]| [left, right]);
    let mut names = Vec::new();
    for side in 0..2 {
        let other: HashSet<_> = sides[1 - side].iter().map(|name| name.to_lowercase()).collect();
        names.extend(sides[side].iter().map(|name| {
            let clashes = other.contains(&name.to_lowercase());
            format!("{name}{}", if clashes { suffixes[side] } else { "" })
        }));
    }
    unique_names(&names)
}
