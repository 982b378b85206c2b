//! Defines the tables of `views.sql` as statements come to need them. Some take a pass over all
//! links to define, which a question about words should not pay for.

use std::ops::ControlFlow;

use serde_json::Value as Json;

use super::data::Exported;
use super::session::Session;
use super::statement::tokens;
use crate::Error;
use crate::table::{RowSink, TableBuilder};

enum Definition {
    Files(Exported),
    Sql(&'static str),
}

pub(super) struct Views {
    session: Session,
    pending: Vec<(String, Definition)>,
}

impl Views {
    pub(super) fn new(session: Session, tables: &[Exported]) -> Self {
        let files = tables
            .iter()
            .map(|table| (format!("_Exported{}", table.name), Definition::Files(table.clone())));
        let statements = include_str!("views.sql").split(';').filter_map(|sql| {
            // `CACHE TABLE name` or `CREATE TEMP VIEW name`.
            let name = tokens(sql).skip_while(|it| !["TABLE", "VIEW"].contains(it)).nth(1)?;
            Some((name.to_owned(), Definition::Sql(sql)))
        });
        Self { session, pending: files.chain(statements).collect() }
    }

    /// As [`Session::query`], after defining whatever the SQL names.
    pub(super) fn query(
        &mut self,
        sql: &str,
        bound: &[(&str, Json)],
        limit: Option<u64>,
        sink: &mut dyn RowSink,
    ) -> Result<ControlFlow<()>, Error> {
        for token in tokens(sql).map(|token| token.trim_matches(['"', '`'])) {
            let named = self.pending.iter().position(|(name, _)| name.eq_ignore_ascii_case(token));
            match named.map(|at| self.pending.swap_remove(at)) {
                Some((name, Definition::Files(table))) => self.session.read(&name, &table)?,
                Some((_, Definition::Sql(sql))) => drop(self.texts(sql, &[])?),
                None => {}
            }
        }
        self.session.query(sql, bound, limit, sink)
    }

    /// The first column of a statement's rows.
    pub(super) fn texts(
        &mut self,
        sql: &str,
        bound: &[(&str, Json)],
    ) -> Result<Vec<String>, Error> {
        let mut rows = TableBuilder::default();
        let _ = self.query(sql, bound, None, &mut rows)?;
        let rows = rows.finish();
        Ok((0..rows.len()).map(|row| rows.value(row, 0).to_string()).collect())
    }
}
