//! One request as a view sees it: the open crawl, and what was asked.

use std::sync::Arc;

use axum::http::request::Parts;
use url::form_urlencoded;

use super::limits::{self, Deadline};
use super::overview::{Findings, Overview};
use super::server::Shared;
use super::{guard, html};
use crate::{Database, Ending, Error};

pub(super) struct Visit<'a> {
    pub(super) database: Database,
    pub(super) path: &'a str,
    /// False if a page of another origin may have sent the browser here.
    pub(super) is_users_own: bool,
    /// `None` if the file holds no crawl, only imported tables.
    pub(super) ending: Option<Ending>,
    parameters: Vec<(String, String)>,
    deadline: Deadline,
    shared: &'a Shared,
}

impl<'a> Visit<'a> {
    pub(super) fn open(
        shared: &'a Shared,
        request: &'a Parts,
        deadline: Deadline,
    ) -> Result<Self, Error> {
        let mut database = Database::open(&shared.path)?;
        deadline.set(&mut database, limits::VIEW_SECONDS)?;
        let query = request.uri.query().unwrap_or_default();
        Ok(Self {
            ending: database.last_crawl()?.map(|crawl| crawl.ending),
            database,
            path: request.uri.path(),
            is_users_own: guard::is_users_own(&request.headers),
            parameters: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            deadline,
            shared,
        })
    }

    /// A parameter of the query string, or nothing if it is absent.
    pub(super) fn get(&self, name: &str) -> &str {
        self.parameters.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    /// This address with one parameter changed.
    pub(super) fn with(&self, name: &str, value: &str) -> String {
        let pairs = self.parameters.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        let others = pairs.filter(|(key, _)| *key != name);
        html::href(self.path, &others.chain([(name, value)]).collect::<Vec<_>>())
    }

    /// Puts the limits on typed SQL in force.
    pub(super) fn confine(&mut self) -> Result<(), Error> {
        self.deadline.confine(&mut self.database)
    }

    pub(super) fn overview(&self) -> Result<Arc<Overview>, Error> {
        self.shared.overview.get(|| Overview::of(&self.database))
    }

    pub(super) fn findings(&self) -> Result<Arc<Findings>, Error> {
        self.shared.findings.get(|| Findings::of(&self.database))
    }
}
