//! Where the links of a folder's Markdown lead, which is where they lead on GitHub: to a folder as
//! well as to a file, and anywhere in the repository, even above the folder that is crawled.
//!
//! MDX is written for a site generator, so its links may also be addresses on the built site. One
//! that names no file gets a name that begins with `/`, and is not judged.

use std::path::{Path, PathBuf};

use url::Url;

use super::files::{FileKind, Files};
use crate::page::{Format, is_mdx};
use crate::site::paths;

/// Markdown's links resolve against this host, which tells them from those of HTML pages.
const HOST: &str = "repository.invalid";
/// MDX's links resolve against this one. The top is the folder [`MDX_TOP`] there, so that a link
/// from the site's root can be told from a relative one.
const MDX_HOST: &str = "mdx.invalid";
const MDX_TOP: &str = "~top";

pub(super) const README_NAMES: [&str; 5] =
    ["README.md", "readme.md", "Readme.md", "README.markdown", "README.mdx"];
const MARKDOWN_INDEXES: [&str; 2] = ["index.md", "index.mdx"];

/// The repository that a folder is in. Outside git, the folder is its own repository.
pub(super) struct Repository {
    top_path: PathBuf,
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
        Self { top_path: top.to_owned(), top: Files::new(top, true), way_down, clean_urls }
    }

    /// What the links of a Markdown file resolve against.
    pub(super) fn url(&self, name: &str) -> Option<Url> {
        let path = self.path_from_top(name)?;
        let path = self.real_path(&path).unwrap_or(path);
        let top = if is_mdx(&path) { format!("{MDX_HOST}/{MDX_TOP}") } else { HOST.to_owned() };
        Some(paths::below(&Url::parse(&format!("https://{top}/")).ok()?, &path))
    }

    /// The name of what a Markdown file links to, or `None` if that is on a real host.
    pub(super) fn name(&self, url: &Url) -> Option<String> {
        let path = || paths::requested_name(url.path());
        match url.host_str()? {
            HOST => Some(self.name_of(self.target(&path(), self.clean_urls).unwrap_or_else(path))),
            MDX_HOST => Some(self.name_in_mdx(&path())),
            _ => None,
        }
    }

    fn name_in_mdx(&self, path: &str) -> String {
        let relative = path.strip_prefix(MDX_TOP).map(|rest| rest.trim_start_matches('/'));
        let path = relative.unwrap_or(path);
        // A site's root is more often the crawled folder than the repository's top.
        let in_folder = self.path_from_top(path).filter(|_| relative.is_none());
        let mut candidates = in_folder.iter().map(String::as_str).chain([path]);
        let names_file = !path.ends_with('/')
            && (is_markdown(path)
                || mime_guess::from_path(path).first_raw().is_some_and(|it| it != "text/html"));
        // Bundlers resolve `@site/` and `~/` by their own settings.
        let has_alias = path.split('/').any(|segment| segment.starts_with(['@', '~']));
        let must_be_file = relative.is_some() && names_file && !has_alias;
        // A site's `/` or `/examples` is not the README that the repository has there.
        let may_be_meant = |target: &String| {
            let is_readme = README_NAMES.iter().any(|name| target.ends_with(name));
            relative.is_some()
                || (names_file && target.ends_with(path))
                || (is_markdown(target) && !is_readme)
        };
        match candidates.find_map(|path| self.target(path, true).filter(may_be_meant)) {
            Some(target) => self.name_of(target),
            None if must_be_file || (self.clean_urls && self.target(path, true).is_none()) => {
                self.name_of(path.to_owned())
            }
            None => format!("/{path}"),
        }
    }

    /// The name of the document that a file is, which differs if symbolic links lead to it.
    pub(super) fn real_name(&self, name: String) -> String {
        self.path_from_top(&name).map_or(name, |path| self.name_of(path))
    }

    /// The name in the crawled folder of a path from the top.
    fn name_of(&self, path: String) -> String {
        let lexical = |path: &str| {
            let (mut rest, mut way_down) = (path, self.way_down.as_slice());
            while let [folder, further @ ..] = way_down
                && let Some(inside) = rest.strip_prefix(folder).and_then(|it| it.strip_prefix('/'))
            {
                (rest, way_down) = (inside, further);
            }
            "../".repeat(way_down.len()) + rest
        };
        // A link that leads above the folder or to a hidden file keeps its name, and is barred there.
        let real = self.real_path(&path).map(|real| lexical(&real));
        let real = real
            .filter(|real| !real.split('/').any(|part| part.starts_with('.') && part != ".github"));
        let name = real.unwrap_or_else(|| lexical(&path));
        if name.is_empty() { "./".to_owned() } else { name }
    }

    /// Where a Markdown document really is, if that is in the repository. Its author wrote its links
    /// for that place.
    fn real_path(&self, path: &str) -> Option<String> {
        let real = self.top_path.join(is_markdown(path).then_some(path)?).canonicalize().ok()?;
        let real = real.strip_prefix(&self.top_path).ok()?.to_str()?;
        // Where letter case does not matter, a misspelt path has a real one too.
        (is_markdown(real) && self.top.is_file(path))
            .then(|| real.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// The file that a path from the top shows, or else the folder with a final slash.
    fn target(&self, path: &str, may_lack_extension: bool) -> Option<String> {
        let path = path.trim_end_matches('/');
        let folder = if path.is_empty() { String::new() } else { format!("{path}/") };
        let extensions = ["md", "mdx"].into_iter().filter(|_| may_lack_extension);
        let mut files = [path.to_owned()]
            .into_iter()
            .chain(front_pages().chain(paths::INDEXES).map(|page| format!("{folder}{page}")))
            .chain(extensions.map(|extension| format!("{path}.{extension}")));
        let is_folder = path.is_empty() || self.top.kind(path).is_some();
        files.find(|file| self.top.is_file(file)).or(is_folder.then(|| folder.clone()))
    }

    /// `None` if the name climbs above the top.
    fn path_from_top(&self, name: &str) -> Option<String> {
        let rest = name.trim_start_matches("../");
        let depth = self.way_down.len().checked_sub((name.len() - rest.len()) / "../".len())?;
        let below = rest.split('/').filter(|it| !["", "."].contains(it));
        Some(
            self.way_down[..depth]
                .iter()
                .map(String::as_str)
                .chain(below)
                .collect::<Vec<_>>()
                .join("/"),
        )
    }

    /// Whether a name is that of an existing folder, or of a file above the crawled folder.
    pub(super) fn has(&self, name: &str) -> bool {
        let wanted = if name.ends_with('/') { FileKind::Folder } else { FileKind::File };
        let exists = |path: String| path.is_empty() || self.top.kind(&path) == Some(wanted);
        self.path_from_top(name).is_some_and(exists)
    }
}

/// The documents that a link to a folder shows, in order of preference.
pub(super) fn front_pages() -> impl Iterator<Item = &'static str> {
    README_NAMES.into_iter().chain(MARKDOWN_INDEXES)
}

pub(in crate::crawl) fn is_markdown(path: impl AsRef<Path>) -> bool {
    Format::of_file_name(&path.as_ref().to_string_lossy()) == Some(Format::Markdown)
}

pub(super) fn git_top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}
