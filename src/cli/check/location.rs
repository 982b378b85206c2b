//! Where a finding stands: on the site, and in a file.

use std::path::{Component, PathBuf};

use crate::query::audit::{Finding, Place, Source};

/// One place where a finding stands: a link to its target, or else the target itself.
#[derive(Clone, Copy)]
pub(super) struct Occurrence<'a> {
    pub(super) finding: &'a Finding,
    pub(super) source: Option<&'a Source>,
}

impl<'a> Occurrence<'a> {
    /// There is at least one.
    pub(super) fn all(finding: &'a Finding) -> impl Iterator<Item = Self> {
        let own = finding.sources.is_empty().then_some(None);
        finding.sources.iter().map(Some).chain(own).map(move |source| Self { finding, source })
    }

    pub(super) fn page(self) -> &'a str {
        self.source.map_or(&self.finding.target, |source| &source.page)
    }

    pub(super) fn place(self) -> Option<Place> {
        self.source.map_or(self.finding.place, |source| source.place)
    }
}

/// A file, and the place in it if that is known.
pub(super) struct Location {
    pub(super) path: PathBuf,
    pub(super) place: Option<Place>,
}

impl Location {
    /// The path as CI services want it: from the repository's root, with `/`.
    pub(super) fn path_in_workspace(&self) -> String {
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
