//! Paths without what site generators add, drop or rewrite.

use std::path::Path;

use crate::site::paths;

pub(in crate::audit) const DOCUMENT_EXTENSIONS: [&str; 6] =
    ["html", "htm", "md", "markdown", "mdx", "rst"];
/// The names of a source file that stands for its folder.
pub(crate) const INDEX_NAMES: [&str; 3] = ["index", "_index", "readme"];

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
        let is_page = |(_, extension): &(&str, &str)| DOCUMENT_EXTENSIONS.contains(extension);
        let path = path.rsplit_once('.').filter(is_page).map_or(path.as_str(), |(stem, _)| stem);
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

/// Without the number or the date that puts a file in order: `02-install`, `2024-05-01-news`.
fn without_ordinal(segment: &str) -> &str {
    let name = segment.trim_start_matches(|it: char| it.is_ascii_digit() || "-_".contains(it));
    let ordinal = &segment[..segment.len() - name.len()];
    let is_ordinal =
        ordinal.starts_with(|it: char| it.is_ascii_digit()) && ordinal.ends_with(['-', '_']);
    if is_ordinal && !name.is_empty() { name } else { segment }
}
