//! The canned reports. Each is a `.sql` file whose header comment says all about it:
//!
//! ```sql
//! -- The question that it answers?
//! -- Argument: WORD            (optional; `NAME = 3` gives it a default)
//! -- Not on Spark: why not     (optional; otherwise it has to run there too)
//! ```
//!
//! An `Audit` line makes it an audit, which `check` can run. In a template, `{Column}` stands for
//! the row's cell. `Why`, `Mend` and `Details` may go on in lines that begin with `--` and three
//! spaces.
//!
//! | Line | Says | Without it |
//! |---|---|---|
//! | `Audit` | What is wrong, as a template | |
//! | `Severity` | `error`, `warning` or `notice` | `error` |
//! | `Why`, `Mend` | Why it matters and what to do, a sentence each | |
//! | `Audit argument` | The threshold that `check` passes as the argument | The default |
//! | `Needs` | The evidence without which it cannot judge, as `audit/evidence/kinds.rs` names it, with commas | |
//! | `Uses` | The evidence without which it judges only in part, and says so | |
//! | `Reads` | `faulty links`, if a built-in one needs no more than `Detail::Faults` keeps | It may look at anything |
//! | `Only if` | A template. A row for which it is empty is no finding. | Every row is one |
//! | `Target` | A template. Rows with the same target are one finding. | The first column |
//! | `From` | A template for the page that links to the target | The fault is in the target |
//! | `Fix` | A template for the likely fix | |
//! | `Guess` | `address` or `anchor`: look for a fix that is spelt nearly like the target | |
//! | `Details` | A query for more columns than the report shows. It runs for each row, with `:Column` for a cell, and its first row counts. | |
//! | `Details by` | Columns that a built-in `Details` query begins with. It then runs once, and is joined on them. That is for a lookup that no index serves. | |
//!
//! Columns named `Line` and `Col` say where the fault stands. With `From`, `Text` is the link's
//! text, `Href` its address as written, and `Via` the address that redirects to the target.

use std::borrow::Cow;

use super::audit::Confinement;
use super::nearest;
use crate::Error;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/reports.rs"));

/// A question, and the SQL that answers it.
#[derive(Debug, Clone)]
pub struct Report {
    name: Cow<'static, str>,
    sql: Cow<'static, str>,
    /// Set if a stranger may have written it, so that as an audit it runs within limits.
    pub(crate) confinement: Option<Confinement>,
}

impl Report {
    /// Every built-in report, by name.
    pub fn all() -> impl Iterator<Item = Self> {
        FILES.iter().map(|&(name, sql)| Self {
            name: name.into(),
            sql: sql.into(),
            confinement: None,
        })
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
        Self { name: name.to_owned().into(), sql: sql.into(), confinement: None }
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

    /// The items of a `-- Name: one, two` line.
    pub(crate) fn list(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.tag(name).into_iter().flat_map(|items| items.split(',')).map(str::trim)
    }

    /// The value of a line together with the indented lines that continue it.
    pub(crate) fn paragraph(&self, name: &str) -> Option<String> {
        let mut lines = self.sql.lines().map_while(|line| line.strip_prefix("--"));
        let first = lines.find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(':'))?;
        let rest = lines.take_while(|line| line.starts_with("   "));
        Some([first].into_iter().chain(rest).map(str::trim).collect::<Vec<_>>().join(" "))
    }

    fn header(&self) -> impl Iterator<Item = &str> {
        self.sql.lines().map_while(|line| line.strip_prefix("--")).map(str::trim)
    }
}
