//! The canned reports. Each is a `.sql` file whose header comment describes it:
//!
//! ```sql
//! -- The question that it answers?
//! -- Argument: WORD            (optional; `NAME = 3` gives it a default)
//! -- Audit: what a row means   (optional; lets `check` run it; `{Column}` stands for a cell)
//! -- Audit argument: 1000      (optional; what `check` passes)
//! -- Not on Spark: why not     (optional; otherwise it has to run there too)
//! ```

use std::borrow::Cow;

use super::nearest;
use crate::Error;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/reports.rs"));

/// A question, and the SQL that answers it.
#[derive(Debug, Clone)]
pub struct Report {
    name: Cow<'static, str>,
    sql: Cow<'static, str>,
}

impl Report {
    /// Every built-in report, by name.
    pub fn all() -> impl Iterator<Item = Self> {
        FILES.iter().map(|&(name, sql)| Self { name: name.into(), sql: sql.into() })
    }

    /// The built-in report of this name. The error suggests a near one.
    pub fn named(name: &str) -> Result<Self, Error> {
        Self::all().find(|report| report.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = FILES.iter().map(|&(name, _)| name);
            let near = nearest(name, names.clone())
                .or(names.clone().find(|it| name.len() > 2 && it.contains(name)));
            let remedy = near.map_or("`crawlite report` lists them".to_owned(), |it| {
                format!("did you mean {it}?")
            });
            Error::Query(format!("there is no report named '{name}'; {remedy}"))
        })
    }

    /// A report of the user's own.
    pub(crate) fn from_sql(name: &str, sql: String) -> Self {
        Self { name: name.to_owned().into(), sql: sql.into() }
    }

    pub(crate) fn is_built_in(&self) -> bool {
        matches!(self.sql, Cow::Borrowed(_))
    }

    /// The name that `crawlite report` knows it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole file, comments included.
    pub fn sql(&self) -> &str {
        &self.sql
    }

    /// The question that it answers.
    pub fn question(&self) -> &str {
        self.header().next().unwrap_or_default()
    }

    /// What its argument stands for, such as `WORD` or `PAGE`, if it takes one.
    pub fn argument(&self) -> Option<&str> {
        self.tag("Argument")?.split('=').next().map(str::trim)
    }

    pub(crate) fn default_argument(&self) -> Option<&str> {
        self.tag("Argument")?.split_once('=').map(|(_, default)| default.trim())
    }

    /// The value of a `-- Name: value` line of the header.
    pub(crate) fn tag(&self, name: &str) -> Option<&str> {
        self.header().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).map(str::trim)
    }

    fn header(&self) -> impl Iterator<Item = &str> {
        self.sql.lines().map_while(|line| line.strip_prefix("--")).map(str::trim)
    }
}
