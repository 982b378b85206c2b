//! One request as a view sees it: the open crawl, what was asked, and what all requests share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache::Cache;
use super::findings::Findings;
use super::html::Location;
use super::html::layout::Frame;
use super::html::paging::Paging;
use super::limits::{self, Deadline};
use super::overview::Overview;
use crate::audit::{self, Plan};
use crate::site::urls::with_fragment;
use crate::site::{Site, paths};
use crate::{Database, Ending, Error};

/// What lasts from one request to the next.
pub(super) struct Shared {
    path: PathBuf,
    settings: Option<PathBuf>,
    /// The path under which the crawled files are served, with a final slash.
    files_root: String,
    overview: Cache<Overview>,
    findings: Cache<Findings>,
}

impl Shared {
    pub(super) fn new(path: &Path, settings: Option<&Path>, files_root: &str) -> Self {
        Self {
            path: path.to_owned(),
            settings: settings.map(Path::to_owned),
            files_root: files_root.to_owned(),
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

    pub(super) fn files_root(&self) -> &str {
        &self.shared.files_root
    }

    /// Where a page itself can be opened, at `fragment` unless that is empty: its published
    /// address, or else its file as this server shows it.
    pub(super) fn original(&self, url: &str, fragment: &str) -> Option<String> {
        let served = || {
            self.site.file_to_show(url).map(|_| [self.files_root(), &paths::encode(url)].concat())
        };
        Some(with_fragment(self.site.published(url).or_else(served)?, fragment))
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
        self.shared.settings.as_ref().map_or_else(|| Ok(Plan::default()), Plan::from_settings)
    }

    pub(super) fn findings(&self) -> Result<Arc<Findings>, Error> {
        let plan = self.plan()?;
        let files = self.shared.settings.iter().chain(&plan.baseline).map(PathBuf::as_path);
        let audits = plan.audits.iter().chain(&plan.warn).filter(|name| audit::is_file_name(name));
        let inputs: Vec<&Path> = files.chain(audits.map(Path::new)).collect();
        self.shared.findings.get(&inputs, || Findings::of(&self.database, &plan))
    }
}
