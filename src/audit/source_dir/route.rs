//! How site generators rewrite paths and links, and what stays of a path whatever they do.

use std::path::Path;

use super::links::Syntax;
use crate::audit::FaultyLink;
use crate::site::{Address, paths, urls};

const DOCUMENT_EXTENSIONS: [&str; 6] = ["html", "htm", "md", "markdown", "mdx", "rst"];
/// The names of a source file that stands for its folder.
const INDEX_NAMES: [&str; 3] = ["index", "_index", "readme"];

/// The segments that `guide/02-Install.md` and `/guide/install/index.html` have in common.
#[derive(Debug, PartialEq)]
pub(super) struct Route(Vec<String>);

impl Route {
    pub(super) fn of_file(path: &Path) -> Self {
        Self::of_path(&paths::decode(&path.to_string_lossy()))
    }

    pub(super) fn of_link(address: &str) -> Self {
        Self::of_path(&paths::decode(address.split(['#', '?']).next().unwrap_or(address)))
    }

    fn of_path(path: &str) -> Self {
        let path = path.to_lowercase().replace(' ', "-");
        let path = without_extension(&path);
        let mut segments: Vec<&str> =
            path.split(['/', '\\']).filter(|it| !matches!(*it, "" | "." | "..")).collect();
        segments.pop_if(|last| INDEX_NAMES.contains(last));
        Self(segments.into_iter().map(|it| without_ordinal(it).to_owned()).collect())
    }

    /// The last segment. The root has an empty one.
    pub(super) fn name(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// Whether they differ at most in folders above. That says nothing of the root.
    pub(super) fn ends_like(&self, other: &Self) -> bool {
        let is_root = self.0.is_empty() || other.0.is_empty();
        !is_root && (self.0.ends_with(&other.0) || other.0.ends_with(&self.0))
    }
}

/// A path without the extension of a page or of its source. Any other extension stays.
pub(in crate::audit) fn without_extension(path: &str) -> &str {
    let is_document = |(_, extension): &(&str, &str)| DOCUMENT_EXTENSIONS.contains(extension);
    path.rsplit_once('.').filter(is_document).map_or(path, |(stem, _)| stem)
}

/// Whether a source file stands for its folder.
pub(crate) fn is_index(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default();
    INDEX_NAMES.iter().any(|name| stem.eq_ignore_ascii_case(name))
}

/// The address that a page's source file would have on the site. `guide/install/` is made from
/// `guide/install.md`, or from an index file in its own folder.
pub(crate) fn source_address(page: &str, file: &Path) -> String {
    let path = Address::of(page).without_query();
    if is_index(file) { path } else { paths::stem(path, false) }.to_owned()
}

/// The address of the crawl that a relative path means on a page.
pub(crate) fn resolve(page: &str, path: &str) -> Option<String> {
    match Address::of(page) {
        Address::Web(page) => urls::web(page)?.join(&format!("./{path}")).ok().map(String::from),
        Address::File(page) => Some(paths::join(page, &paths::decode(path))),
    }
}

/// Whether a generator makes a built link of an address that is written in `file`. It may resolve the
/// address from that file, or put a folder before it. `target` is what the built link names.
pub(crate) fn is_made_into(written: &str, file: &Path, built: &FaultyLink, target: &str) -> bool {
    let path_of =
        |address: &'_ str| paths::decode(address.split(['#', '?']).next().unwrap_or(address));
    let names_source = |path: &str| Syntax::of(Path::new(path)).is_some();
    let (path, built_path) = (path_of(written), path_of(&built.href));
    if path == built_path || names_source(&built_path) || Address::of(&path).is_web() {
        // Such a link was left as it is written.
        return path == built_path;
    }
    if path.starts_with('/') {
        return Route::of_path(&built_path).0.ends_with(&Route::of_path(&path).0);
    }
    let leads_there = |base: &str| {
        let address = if path.is_empty() {
            Some(built.page.clone())
        } else {
            resolve(base, &paths::encode(&path))
        };
        address.is_some_and(|address| Route::of_link(&address) == Route::of_link(target))
    };
    leads_there(&source_address(&built.page, file))
        || !names_source(&path) && leads_there(&built.page)
}

/// Without the number or the date that puts a file in order: `02-install`, `2024-05-01-news`.
fn without_ordinal(segment: &str) -> &str {
    let name = segment.trim_start_matches(|it: char| it.is_ascii_digit() || "-_".contains(it));
    let ordinal = &segment[..segment.len() - name.len()];
    let is_ordinal =
        ordinal.starts_with(|it: char| it.is_ascii_digit()) && ordinal.ends_with(['-', '_']);
    if is_ordinal && !name.is_empty() { name } else { segment }
}
