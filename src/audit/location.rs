//! Finds the file to edit for a finding.

use std::path::{Component, Path, PathBuf};

use hashbrown::HashSet;

use super::source_dir::SourceDir;
use super::{Finding, Occurrence, Position, Verdict};
use crate::site::Site;
use crate::{Database, Error};

/// A file, and the place in it if that is known.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Location {
    /// The file.
    pub path: PathBuf,
    /// The place in it.
    pub position: Option<Position>,
}

/// The files that a crawl's pages were, and those that they were built from.
#[derive(Default)]
pub(super) struct Files {
    site: Site,
    /// The addresses that were files when the folder was crawled.
    crawled: HashSet<String>,
    source_dir: Option<SourceDir>,
}

impl Files {
    pub(super) fn read(
        database: &Database,
        site: Site,
        source_dir: Option<&Path>,
    ) -> Result<Self, Error> {
        let query = "SELECT Url FROM Resources WHERE Status = 200 AND Url NOT IN _CaughtAddresses
                     AND Url NOT IN _CaughtPages
                     UNION SELECT '_redirects' FROM _RuleEnds";
        let crawled = if site.is_of_files() { database.column(query)? } else { HashSet::new() };
        let source_dir =
            source_dir.map(|folder| SourceDir::read(folder, database, &site)).transpose()?;
        Ok(Self { site, crawled, source_dir })
    }

    /// Tells each of a finding's links where its author wrote it.
    pub(super) fn find_lines_to_edit(&self, finding: &mut Finding) {
        let Some(source_dir) = &self.source_dir else { return };
        let is_on_one_page = finding.links.chunk_by(|a, b| a.page == b.page).count() == 1;
        for links in finding.links.chunk_by_mut(|a, b| a.page == b.page) {
            source_dir.trace(links, is_on_one_page);
        }
    }
}

impl Verdict {
    /// Where the author wrote it, if the plan's `source_dir` makes that evident.
    pub fn source_line(&self, occurrence: Occurrence<'_>) -> Option<Location> {
        match occurrence.link {
            Some(link) => link.edit.clone(),
            None => {
                let path = self.source_dir()?.source_of(occurrence.page())?.to_owned();
                Some(Location { path, position: None })
            }
        }
    }

    /// `None` if the plan has none, or if there are no findings.
    pub(crate) fn source_dir(&self) -> Option<&SourceDir> {
        self.files.source_dir.as_ref()
    }

    /// Where the author wrote it, or else where it stands in the crawled folder.
    pub fn file_to_edit(&self, occurrence: Occurrence<'_>) -> Option<Location> {
        self.source_line(occurrence).or_else(|| {
            let page = self.files.crawled.get(occurrence.page())?;
            Some(Location { path: self.files.site.path_of(page)?, position: occurrence.position() })
        })
    }

    /// The same for a finding's most urgent link, where a format has room for only one file.
    pub(crate) fn first_file_to_edit(&self, finding: &Finding) -> Option<Location> {
        self.file_to_edit(finding.occurrences().min_by_key(|occurrence| occurrence.urgency())?)
    }
}

impl Location {
    /// The path as CI services want it: from the repository's root, with `/`.
    pub(crate) fn path_in_workspace(&self) -> String {
        let mut path = PathBuf::new();
        for part in std::path::absolute(&self.path).unwrap_or_default().components() {
            match part {
                Component::ParentDir => drop(path.pop()),
                _ => path.push(part),
            }
        }
        let named = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"].into_iter().filter_map(std::env::var_os);
        // A crawl knows its folder by the real path, and a workspace may lie behind a link.
        let spellings = |root: PathBuf| root.canonicalize().into_iter().chain([root]);
        let mut roots = named.map(PathBuf::from).flat_map(spellings).chain(std::env::current_dir());
        let below = roots.find_map(|root| path.strip_prefix(root).ok()).unwrap_or(&path);
        below.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}
