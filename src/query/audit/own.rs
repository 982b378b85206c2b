//! Users' own audits. A mistake in one is told with its file and line.

use super::{Severity, evidence};
use crate::query::nearest;
use crate::{Database, Error, Report};

impl Report {
    /// A user's report as an audit, if its header's lines have values that mean something.
    pub(crate) fn into_audit(self) -> Result<Self, Error> {
        let wrong = |name: &str, value: &str, possible: &[&str]| {
            let is_it =
                |line: &str| line.trim_start_matches(['-', ' ']).starts_with(&format!("{name}:"));
            let line = 1 + self.sql().lines().position(is_it).unwrap_or_default();
            let near =
                nearest(value, possible.iter().copied()).map(|it| format!("did you mean {it}?"));
            let remedy = near.unwrap_or_else(|| format!("write one of: {}", possible.join(", ")));
            Err(Error::Query(format!(
                "{}:{line}: {name} cannot be '{value}'; {remedy}",
                self.name()
            )))
        };
        if let Some(value) = self.tag("Severity").filter(|it| Severity::named(it).is_none()) {
            return wrong("Severity", value, &Severity::ALL.map(Severity::as_str));
        }
        let kinds: Vec<&str> = evidence::names().collect();
        for name in ["Needs", "Uses"] {
            if let Some(value) = self.list(name).find(|it| !kinds.contains(it)) {
                return wrong(name, value, &kinds);
            }
        }
        Ok(self)
    }
}

impl Database {
    /// The error of a user's query, with the line that SQLite blames, or else the query's first.
    pub(super) fn place_error(&self, audit: &Report, error: Error) -> Error {
        let Error::Query(message) = &error else { return error };
        if audit.is_built_in() {
            return error;
        }
        let sql = audit.sql();
        let line = match self.connection().prepare(sql) {
            Err(rusqlite::Error::SqlInputError { offset, .. }) if offset >= 0 => {
                sql.bytes().take(offset as usize).filter(|&byte| byte == b'\n').count()
            }
            _ => {
                let is_sql = |line: &str| !line.trim().is_empty() && !line.trim().starts_with("--");
                sql.lines().position(is_sql).unwrap_or_default()
            }
        };
        Error::Query(format!("{}:{}: {message}", audit.name(), line + 1))
    }
}
