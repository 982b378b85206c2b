//! Several crawls that are searched and read together, each under the name of its site.

use std::path::{Path, PathBuf};

use super::Database;
use crate::{Error, suggest};

/// One or more crawls, in the order in which they were named.
pub(crate) struct Crawls(Vec<Crawl>);

pub(crate) struct Crawl {
    /// What the column `Site` and the flag `--site` call it.
    pub(crate) name: String,
    pub(crate) database: Database,
}

impl Crawls {
    /// `paths` is not empty. A file that it names twice is opened once.
    pub(crate) fn open(paths: &[PathBuf]) -> Result<Self, Error> {
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let mut distinct: Vec<&PathBuf> = Vec::new();
        for path in paths {
            if distinct.iter().all(|earlier| real(earlier) != real(path)) {
                distinct.push(path);
            }
        }
        let open = |path: &&PathBuf| {
            // Two folders may each have a `web.db`, and then only the whole path tells them apart.
            let namesakes = distinct.iter().filter(|other| other.file_stem() == path.file_stem());
            let stem = path.file_stem().filter(|_| namesakes.count() == 1);
            let name = stem.map_or(path.as_path(), Path::new).to_string_lossy().into_owned();
            Ok(Crawl { name, database: Database::open(path)? })
        };
        distinct.iter().map(open).collect::<Result<_, _>>().map(Self)
    }

    /// Keeps only the crawl of this name, if a name is given.
    pub(crate) fn only(mut self, site: Option<&str>) -> Result<Self, Error> {
        let Some(site) = site else { return Ok(self) };
        if self.0.iter().all(|crawl| crawl.name != site) {
            let all = format!("the sites are {}", self.names().collect::<Vec<_>>().join(", "));
            let remedy = suggest::remedy(site, self.names(), all);
            return Err(Error::Query(format!("there is no site '{site}'; {remedy}")));
        }
        self.0.retain(|crawl| crawl.name == site);
        Ok(self)
    }

    /// The one crawl. If there are several, the error asks for the `option` that names one.
    pub(crate) fn into_only(mut self, option: &str) -> Result<Database, Error> {
        if self.0.len() > 1 {
            let names = self.names().collect::<Vec<_>>().join(", ");
            return Err(Error::option(option, format!("name one of the sites: {names}")));
        }
        Ok(self.0.remove(0).database)
    }

    /// At least one.
    pub(crate) fn all(&self) -> &[Crawl] {
        &self.0
    }

    /// A sentence for each crawl that is not complete.
    pub(crate) fn why_partial(&self) -> Result<Vec<String>, Error> {
        let why = |Crawl { name, database }: &Crawl| match self.0.len() {
            1 => database.why_partial("the crawl"),
            _ => database.why_partial(&format!("the crawl of {name}")),
        };
        self.0.iter().map(why).filter_map(Result::transpose).collect()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|crawl| crawl.name.as_str())
    }
}
