//! The canned reports. Each is a `.sql` file whose header comment says all about it:
//!
//! ```sql
//! -- The question that it answers?
//! -- Argument: WORD            (optional; `NAME = 3` gives it a default)
//! -- Not on Spark: why not     (optional; otherwise it has to run there too)
//! -- Counts: robots            (optional; it says how many hits have no user agent)
//! -- Looks up: history         (optional; its page may be gone, and it says when each crawl was)
//! -- Sums up: the crawl        (optional; it says what the crawl left unchecked)
//! ```
//!
//! A value may go on in lines that begin with `--` and three spaces. An `Audit` line makes the report
//! an audit, whose further lines `src/audit/header.rs` explains.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use crate::Error;
use crate::suggest::nearest;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/reports.rs"));

/// A question, and the SQL that answers it.
#[derive(Debug, Clone)]
pub struct Report {
    name: Cow<'static, str>,
    sql: Cow<'static, str>,
    header: Arc<[HeaderLine]>,
}

/// A `-- Name: value` line of a report's header.
#[derive(Debug)]
pub(crate) struct HeaderLine {
    name: String,
    /// With the lines that continue it.
    pub(crate) value: String,
    /// From 1.
    pub(crate) number: usize,
}

impl Report {
    /// The largest SQL file that is read.
    pub(crate) const MAX_BYTES: u64 = 1_000_000;

    fn new(name: Cow<'static, str>, sql: Cow<'static, str>) -> Self {
        let (mut header, mut is_open) = (Vec::<HeaderLine>::new(), false);
        for (number, line) in (1..).zip(sql.lines().map_while(|line| line.strip_prefix("--"))) {
            let named = line.trim().split_once(':');
            match header.last_mut().filter(|_| is_open && line.starts_with("   ")) {
                Some(last) => last.value.extend([" ", line.trim()]),
                None => {
                    is_open = named.is_some();
                    header.extend(named.map(|(name, value)| HeaderLine {
                        name: name.to_owned(),
                        value: value.trim().to_owned(),
                        number,
                    }));
                }
            }
        }
        Self { name, sql, header: header.into() }
    }

    /// Every built-in report, by name.
    pub fn all() -> impl Iterator<Item = Self> {
        static ALL: LazyLock<Vec<Report>> = LazyLock::new(|| {
            FILES.iter().map(|&(name, sql)| Report::new(name.into(), sql.into())).collect()
        });
        ALL.iter().cloned()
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
        Self::new(name.to_owned().into(), sql.into())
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
        self.sql.lines().next().and_then(|line| line.strip_prefix("--")).unwrap_or_default().trim()
    }

    /// What its argument stands for, such as `WORD` or `PAGE`, if it takes one.
    pub fn argument(&self) -> Option<&str> {
        self.tag("Argument")?.split('=').next().map(str::trim)
    }

    pub(crate) fn default_argument(&self) -> Option<&str> {
        self.tag("Argument")?.split_once('=').map(|(_, default)| default.trim())
    }

    pub(crate) fn line(&self, name: &str) -> Option<&HeaderLine> {
        self.header.iter().find(|line| line.name == name)
    }

    /// The value of a line of the header.
    pub(crate) fn tag(&self, name: &str) -> Option<&str> {
        self.line(name).map(|line| line.value.as_str())
    }
}
