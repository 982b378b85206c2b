//! One request as a view sees it: the open crawl, what was asked, and what all requests share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache::Cache;
use super::findings::Findings;
use super::html::layout::Frame;
use super::html::paging::Paging;
use super::html::{Location, href};
use super::limits::{self, Deadline};
use super::overview::Overview;
use crate::audit::{self, Plan};
use crate::page::Format;
use crate::site::Site;
use crate::{Database, Ending, Error};

/// What lasts from one request to the next.
pub(super) struct Shared {
    path: PathBuf,
    settings: Option<PathBuf>,
    overview: Cache<Overview>,
    findings: Cache<Findings>,
}

impl Shared {
    pub(super) fn new(path: &Path, settings: Option<&Path>) -> Self {
        Self {
            path: path.to_owned(),
            settings: settings.map(Path::to_owned),
            overview: Cache::new(path),
            findings: Cache::new(path),
        }
    }
}

pub(super) struct Visit<'a> {
    pub(super) database: Database,
    pub(super) location: Location,
    /// False if a page of another origin may have sent the browser here.
    pub(super) is_users_own: bool,
    pub(super) site: Site,
    /// `None` if the file holds no crawl, only imported tables.
    ending: Option<Ending>,
    deadline: Deadline,
    shared: &'a Shared,
}

impl<'a> Visit<'a> {
    pub(super) fn open(
        shared: &'a Shared,
        location: Location,
        is_users_own: bool,
        deadline: Deadline,
    ) -> Result<Self, Error> {
        let mut database = Database::open(&shared.path)?;
        deadline.set(&mut database, limits::VIEW_SECONDS)?;
        let crawl = database.last_crawl()?;
        let (site, ending) =
            crawl.map(|crawl| (crawl.site, Some(crawl.ending))).unwrap_or_default();
        Ok(Self { database, location, is_users_own, site, ending, deadline, shared })
    }

    /// A parameter of the request, or nothing if it is absent.
    pub(super) fn get(&self, name: &str) -> &str {
        self.location.get(name)
    }

    pub(super) fn frame<'b>(&'b self, title: &'b str) -> Frame<'b> {
        Frame::new(title, &self.location.path, self.ending)
    }

    pub(super) fn paging(&self, parameter: &'static str, size: usize) -> Paging<'_> {
        Paging::of(&self.location, parameter, size)
    }

    /// The file in the crawled folder that `/file` serves for an address. It must be one that the
    /// crawl has found.
    pub(super) fn own_file(&self, url: &str) -> Option<PathBuf> {
        let query = "SELECT 1 FROM Resources WHERE Url = ? AND Status = 200";
        let is_found = || self.database.read(|db| db.prepare_cached(query)?.exists([url]));
        self.site.file_to_show(url).filter(|_| is_found().unwrap_or(false))
    }

    pub(super) fn file_address(&self, url: &str) -> Option<String> {
        self.own_file(url).map(|_| href("/file", &[("url", url)]))
    }

    /// Where an address itself can be opened: where it is published, or else as its file. The file of
    /// an HTML page is of no use by itself.
    pub(super) fn original(&self, url: &str) -> Option<String> {
        let is_html = matches!(Format::of_file_name(url), Some(Format::Html | Format::Xhtml));
        self.site.published(url).or_else(|| self.file_address(url).filter(|_| !is_html))
    }

    /// Puts the limits on typed SQL in force.
    pub(super) fn confine(&mut self) -> Result<(), Error> {
        self.deadline.confine(&mut self.database)
    }

    pub(super) fn overview(&self) -> Result<Arc<Overview>, Error> {
        self.shared.overview.get(&[], || Overview::of(&self.database))
    }

    /// The plan of the settings file as it is now.
    pub(super) fn plan(&self) -> Result<Plan, Error> {
        Plan::from_optional_settings(self.shared.settings.as_deref())
    }

    pub(super) fn findings(&self) -> Result<Arc<Findings>, Error> {
        let plan = self.plan()?;
        let files = self.shared.settings.iter().chain(&plan.baseline).map(PathBuf::as_path);
        let audits = plan.audits.iter().chain(&plan.warn).filter(|name| audit::is_file_name(name));
        let inputs: Vec<&Path> = files.chain(audits.map(Path::new)).collect();
        self.shared.findings.get(&inputs, || Findings::of(&self.database, &plan))
    }
}
