//! Tells a link from a code sample of one, which must stay as it is.
//!
//! An indented block is a sample to one generator and an admonition's body to another. The built page
//! settles it, since it shows a sample's address as text.

use std::sync::LazyLock;

use hashbrown::{HashMap, HashSet};
use regex::Regex;
use rusqlite::OptionalExtension;

use crate::{Database, Error};

const ADDRESS_ENDS: [char; 7] = [' ', '(', ')', '<', '>', '"', '\''];

/// The addresses that each page shows as part of a link's source.
#[derive(Default)]
pub(super) struct Samples(HashMap<String, HashSet<String>>);

impl Samples {
    pub(super) fn shows(
        &mut self,
        database: &Database,
        page: &str,
        address: &str,
    ) -> Result<bool, Error> {
        static IN_SOURCE: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r#"(?:\] ?[(:]|(?:href|src|to) ?=)[\s"'<]*([^\s()<>"']+)"#;
            Regex::new(pattern).expect("a constant pattern")
        });
        if !self.0.contains_key(page) {
            let query = "SELECT Text FROM PageText WHERE Url = ?";
            let text: Option<String> = database.read(|it| {
                it.prepare_cached(query)?.query_row([page], |row| row.get(0)).optional()
            })?;
            let text = text.unwrap_or_default();
            let shown = IN_SOURCE.captures_iter(&text).map(|found| found[1].to_owned());
            self.0.insert(page.to_owned(), shown.collect());
        }
        Ok(self.0[page].contains(address.split(ADDRESS_ENDS).next().unwrap_or(address)))
    }
}
