//! Where the links of a folder's Markdown lead, which is where they lead on GitHub: to a folder as
//! well as to a file, and anywhere in the repository, even above the folder that is crawled.

use std::path::Path;

use url::Url;

use super::INDEX;
use super::files::{FileKind, Files};
use crate::site::paths;

/// Markdown's links resolve against this host, which tells them from those of HTML pages.
const HOST: &str = "repository.invalid";
/// What a link to a folder shows, in order of preference.
const FRONT_PAGES: [&str; 6] =
    ["README.md", "readme.md", "Readme.md", "README.markdown", "index.md", INDEX];

/// The repository that a folder is in. Outside git, the folder is its own repository.
pub(super) struct Repository {
    /// It only tells which names exist, so it follows every symbolic link.
    top: Files,
    /// The folders from the top down to the crawled one.
    way_down: Vec<String>,
    clean_urls: bool,
}

impl Repository {
    /// A folder that is a web site is its own top too, since its links to `/` mean its own root.
    pub(super) fn new(root: &Path, is_web_root: bool, clean_urls: bool) -> Self {
        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let top = git_top(&root).filter(|_| !is_web_root).unwrap_or(&root);
        let way_down = root.strip_prefix(top).into_iter().flatten();
        let way_down = way_down.map(|it| paths::name_of_bytes(it.as_encoded_bytes())).collect();
        Self { top: Files::new(top, true), way_down, clean_urls }
    }

    /// What the links of a Markdown file resolve against.
    pub(super) fn url(&self, name: &str) -> Option<Url> {
        let mut url = Url::parse(&format!("https://{HOST}/")).ok()?;
        url.path_segments_mut().ok()?.clear().extend(&self.way_down).extend(name.split('/'));
        Some(url)
    }

    /// The name of what a Markdown file links to, or `None` if that is on a real host.
    pub(super) fn name(&self, url: &Url) -> Option<String> {
        if url.host_str() != Some(HOST) {
            return None;
        }
        let path = paths::decode(url.path());
        let segments: Vec<&str> = path.split('/').filter(|it| !it.is_empty()).collect();
        let target = self.target(segments.join("/"), path.ends_with('/'));
        let mut rest = target.as_str();
        let mut way_down = self.way_down.as_slice();
        while let [folder, further @ ..] = way_down
            && let Some(inside) = rest.strip_prefix(folder).and_then(|it| it.strip_prefix('/'))
        {
            (rest, way_down) = (inside, further);
        }
        let name = "../".repeat(way_down.len()) + rest;
        Some(if name.is_empty() { "./".to_owned() } else { name })
    }

    /// The file that a path from the top shows, or else the folder with a final slash.
    fn target(&self, path: String, ends_in_slash: bool) -> String {
        let is_file = |name: &String| self.top.kind(name) == Some(FileKind::File);
        if is_file(&path) {
            return path;
        }
        if path.is_empty() || self.top.kind(&path).is_some() {
            let folder = if path.is_empty() { path } else { path + "/" };
            let mut pages = FRONT_PAGES.iter().map(|page| format!("{folder}{page}"));
            return pages.find(is_file).unwrap_or(folder);
        }
        let clean = self.clean_urls.then(|| format!("{path}.md")).filter(is_file);
        clean.unwrap_or(if ends_in_slash { path + "/" } else { path })
    }

    /// Whether a name is that of an existing folder, or of a file above the crawled folder.
    pub(super) fn has(&self, name: &str) -> bool {
        let rest = name.trim_start_matches("../");
        let climbs = (name.len() - rest.len()) / "../".len();
        let Some(depth) = self.way_down.len().checked_sub(climbs) else { return false };
        let below = rest.split('/').filter(|it| !["", "."].contains(it));
        let path: Vec<&str> =
            self.way_down[..depth].iter().map(String::as_str).chain(below).collect();
        let wanted = if name.ends_with('/') { FileKind::Folder } else { FileKind::File };
        path.is_empty() || self.top.kind(&path.join("/")) == Some(wanted)
    }
}

/// The start page of a folder without an `index.html`.
pub(super) fn front_page(files: &Files) -> Option<&'static str> {
    FRONT_PAGES.into_iter().find(|page| files.kind(page) == Some(FileKind::File))
}

pub(super) fn git_top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}
