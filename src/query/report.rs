//! Runs a report, turning what the user typed into the word or page that the tables hold.

use super::{Database, Report, sql};
use crate::Error;
use crate::page::words;
use crate::table::{RowSink, Value};

impl Report {
    /// The arguments to run with: those given, or else the default.
    pub(crate) fn arguments<'a>(
        &'a self,
        given: &[&'a str],
        wanted: usize,
    ) -> Result<Vec<&'a str>, Error> {
        let arguments =
            if given.is_empty() { Vec::from_iter(self.default_argument()) } else { given.to_vec() };
        let name = self.name();
        let is_number = |text: &&str| !matches!(sql::argument(text), Value::Text(_));
        if let [text] = &arguments[..]
            && self.default_argument().as_ref().is_some_and(is_number)
            && !is_number(text)
        {
            return Err(Error::Query(format!("{name} takes a plain number, not '{text}'")));
        }
        match self.argument() {
            _ if arguments.len() == wanted => Ok(arguments),
            Some(it) if wanted == 1 => {
                Err(Error::Query(format!("{name} takes one {it}: crawlite report {name} {it}")))
            }
            _ if wanted == 0 => {
                Err(Error::Query(format!("{name} takes no argument: crawlite report {name}")))
            }
            _ => Err(sql::wrong_count(wanted, arguments.len())),
        }
    }
}

/// The word that a `WORD` argument stands for. If it is not exactly one, a hint instead.
pub(crate) fn one_word(typed: &str) -> Result<String, String> {
    let [word] = words::split(typed).try_into().map_err(|_| {
        format!("'{typed}' is not one word, so nothing matches; `crawlite search` takes phrases and names like os.path")
    })?;
    Ok(word)
}

impl Database {
    /// Runs a report. A parameter named `:word` is lower-cased the way pages' words are, and one
    /// named `:page` may be an address, a path, or an address that redirects to the page.
    ///
    /// Returns hints for the user, such as that there is no such page.
    pub fn report(
        &self,
        report: &Report,
        arguments: &[&str],
        rows: &mut dyn RowSink,
    ) -> Result<Vec<String>, Error> {
        let mut statement = sql::prepare(self.connection(), self.path(), report.sql())?;
        let parameters = statement.parameters();
        let arguments = report.arguments(arguments, parameters.len())?;

        let mut hints = Vec::new();
        let mut looked_up = Vec::new();
        for (name, &typed) in parameters.iter().zip(&arguments) {
            let found = match name.as_deref() {
                Some(":word") => Some(one_word(typed)),
                Some(":page") => {
                    Some(self.find_page(typed)?.ok_or_else(|| self.unknown_page(typed)))
                }
                _ => None,
            };
            looked_up.push(found.map(|found| found.map_err(|hint| hints.push(hint)).ok()));
        }
        let values: Vec<Value<'_>> = looked_up
            .iter()
            .zip(&arguments)
            .map(|(found, typed)| {
                found.as_ref().map_or(sql::argument(typed), |it| it.as_deref().into())
            })
            .collect();
        statement.bind_all(&values)?;
        statement.pour(rows)?;
        Ok(hints)
    }
}
