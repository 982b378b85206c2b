//! Tells which columns of a query hold the crawl's own words or addresses, whatever their names.

use rusqlite::Statement;

/// Where the values of a query's column come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ColumnOrigin {
    Word,
    Url,
    /// An expression, a user's table, or any other column of the crawl.
    Other,
}

impl ColumnOrigin {
    /// One for each column of the statement.
    pub(crate) fn of_columns(statement: &Statement<'_>) -> Vec<Self> {
        let columns = statement.columns_with_metadata();
        let origins = columns.map(|it| match (it.table_name(), it.origin_name()) {
            (Some("_words"), Some("word")) => Self::Word,
            (Some("_urls"), Some("url")) => Self::Url,
            _ => Self::Other,
        });
        origins.collect()
    }
}
