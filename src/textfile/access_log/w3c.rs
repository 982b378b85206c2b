//! W3C extended logs, as IIS writes them with spaces and CloudFront with tabs:
//!
//! ```text
//! #Fields: date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status
//! 2026-02-02 02:40:00 GET /one.html - 192.0.2.1 curl/8.5 200
//! ```

use std::sync::Arc;

use super::fields::{Field, Fields, Meaning, meaning};

/// The directive that names the columns. IIS writes it again at each restart.
pub(super) const FIELDS: &str = "#Fields:";
const OTHER_DIRECTIVES: [&str; 6] =
    ["#Version:", "#Software:", "#Date:", "#Start-Date:", "#End-Date:", "#Remark:"];

pub(super) fn is_directive(line: &str) -> bool {
    line.starts_with('#') && OTHER_DIRECTIVES.iter().chain([&FIELDS]).any(|it| line.starts_with(it))
}

/// What each column means, if anything.
#[derive(Clone)]
pub(super) struct Columns(Arc<[Option<Meaning>]>);

impl Columns {
    /// `None` if the names lack a target or a status, and so are not an access log's.
    pub(super) fn named(names: &str) -> Option<Self> {
        let columns: Arc<[_]> = names.split_whitespace().map(meaning).collect();
        let has = |field| columns.iter().flatten().any(|(it, _)| *it == field);
        (has(Field::Target) && has(Field::Status)).then_some(Self(columns))
    }

    /// `None` unless the line has one value for each column.
    pub(super) fn fields<'a>(&self, line: &'a str) -> Option<Fields<'a>> {
        let separator = if line.contains('\t') { '\t' } else { ' ' };
        let (mut fields, mut values) =
            (Fields::default(), line.trim_end_matches(' ').split(separator));
        for column in self.0.iter() {
            let value = values.next()?;
            if let Some(meaning) = column {
                fields.set(*meaning, value.into());
            }
        }
        values.next().is_none().then_some(fields)
    }
}
