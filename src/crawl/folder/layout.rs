//! Tells a built site from a repository, and finds where a folder's names and addresses start.

use std::path::{Path, PathBuf};

use url::Url;

use super::files::{Files, Lookup};
use super::repository::{README_NAMES, git_top, is_markdown};
use super::{UNPUBLISHED, redirects};
use crate::crawl::{CrawlOptions, published};
use crate::page::{self, Format};
use crate::site::paths;
use crate::untrusted;

/// The files that a project has at its top, and a built site does not.
const MANIFESTS: &str =
    "package.json pyproject.toml Cargo.toml go.mod Gemfile composer.json _config.yml";

/// Whether a folder holds a project's sources, so that its HTML files are templates and fixtures.
pub(in crate::crawl) fn is_repository(root: &Path) -> bool {
    let has = |name: &str| root.join(name).is_file();
    let is_in_git = || root.canonicalize().is_ok_and(|root| git_top(&root).is_some());
    // An `index.html` beside a manifest is a bundler's or a generator's source.
    MANIFESTS.split(' ').any(has)
        || (!paths::INDEXES.into_iter().any(has)
            && (README_NAMES.into_iter().any(has) || (is_in_git() && !has(redirects::FILE_NAME))))
}

/// The folder that some files are named from. For Markdown that is the top of their repository, so
/// that a name is the same whichever files are checked.
pub(in crate::crawl) fn root_of<'a>(files: &'a [PathBuf], options: &CrawlOptions) -> &'a Path {
    let folders = files.first().into_iter().flat_map(|first| first.ancestors().skip(1));
    let common = folders.into_iter().find(|folder| files.iter().all(|it| it.starts_with(folder)));
    let common = common.unwrap_or(Path::new("."));
    let is_of_repository = options.base_url.is_none() && files.iter().all(is_markdown);
    git_top(common).filter(|_| is_of_repository).unwrap_or(common)
}

/// Where a built site says that it is published.
pub(in crate::crawl) fn published_address(root: &Path, options: &CrawlOptions) -> Option<Url> {
    let (files, unpublished) =
        (Files::new(root, options.follow_symlinks), Url::parse(UNPUBLISHED).ok()?);
    let page_at = |path: &str| {
        let name = paths::find_file(path, true, |name| files.is_file(name))?;
        let Lookup::Found(path) = files.file(&name).ok()? else { return None };
        let bytes = untrusted::read_file(&path, options.max_body).ok()?;
        page::parse_alone(&paths::below(&unpublished, &name), &bytes, Format::Html.media_type())
    };
    published::of_folder(page_at).filter(|url| url.host() != unpublished.host())
}
