//! Lists every page of a folder, linked or not.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::Xxh3;

use super::files::spell;
use super::{INDEX, is_hidden, is_page_name, repository};
use crate::crawl::CrawlOptions;

#[derive(Default)]
pub(super) struct Survey {
    /// Sorted within each folder. A folder that cannot be listed stands here as its index page,
    /// whose request then records the error.
    pub(super) pages: Vec<String>,
    /// Symbolic links to a folder above them, each with a final slash.
    pub(super) loops: Vec<String>,
    /// A hash of the names that decide what a link without an extension means.
    pub(super) naming_hash: u64,
}

pub(super) fn survey(root: &Path, options: &CrawlOptions) -> Survey {
    let not_ignored = options.reads_markdown().then(|| repository::not_ignored(root));
    let name_of = |path: &Path| {
        let parts = path.strip_prefix(root).unwrap_or(path).iter();
        parts.map(|part| spell(part.as_encoded_bytes())).collect::<Vec<_>>().join("/")
    };
    let is_visible = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        // macOS leaves a `._name` of metadata beside each file that it copies or archives.
        let is_hidden = if entry.file_type().is_dir() {
            is_hidden(&name, options)
        } else {
            name.starts_with("._")
        };
        let is_ignored = not_ignored.as_ref().is_some_and(|it| !it.contains(entry.path()));
        entry.depth() == 0 || !(is_hidden || is_ignored)
    };
    let (mut survey, mut naming_hash) = (Survey::default(), Xxh3::new());
    for entry in WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_visible)
    {
        match entry {
            Ok(entry) => {
                let name = name_of(entry.path());
                if options.clean_urls || options.reads_markdown() || entry.file_type().is_dir() {
                    naming_hash.update(name.as_bytes());
                    naming_hash.update(&[0]);
                }
                if entry.file_type().is_file() && is_page_name(&name, &options.read) {
                    survey.pages.push(name);
                }
            }
            Err(error) => {
                match error.path().filter(|path| path.is_dir() && *path != root).map(name_of) {
                    Some(name) if error.loop_ancestor().is_some() => survey.loops.push(name + "/"),
                    Some(name) => survey.pages.push(format!("{name}/{INDEX}")),
                    None => {}
                }
            }
        }
    }
    survey.naming_hash = naming_hash.digest();
    survey
}
