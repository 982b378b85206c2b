//! Lists every page of a folder, linked or not.

use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

use super::files::{Child, FileKind, Files};
use super::gitignore::IgnoreRules;
use super::{is_hidden, is_page_name};
use crate::Error;
use crate::counts::grouped;
use crate::crawl::CrawlOptions;
use crate::page::Format;
use crate::site::paths;

/// A hundred links to a folder of a hundred links give each file ten thousand names.
const MAX_NAMES_BEHIND_TWO_LINKS: usize = 100_000;

#[derive(Default)]
pub(super) struct Survey {
    /// Sorted within each folder. A folder that cannot or may not be listed stands here as its
    /// index page, whose request then records why.
    pub(super) pages: Vec<String>,
    /// The documents that are no pages.
    pub(super) other_documents: Vec<String>,
    /// Symbolic links to a folder above them, each with a final slash.
    pub(super) loops: Vec<String>,
    /// A hash of the names that decide what a link without an extension means.
    pub(super) naming_hash: u64,
}

pub(super) fn survey(root: &Path, files: &Files, options: &CrawlOptions) -> Result<Survey, Error> {
    let rules = options.reads_markdown().then(|| IgnoreRules::above(root)).transpose()?;
    let (survey, names) = (Survey::default(), Xxh3::new());
    let mut surveyor = Surveyor { root, files, options, survey, names, behind_two_links: 0 };
    surveyor.visit("", 0, rules.as_ref())?;
    Ok(Survey { naming_hash: surveyor.names.digest(), ..surveyor.survey })
}

/// What users call a document with links to check. `None` for any other file.
pub(super) fn kind_of(name: &str) -> Option<&'static str> {
    match Format::of_file_name(name) {
        Some(Format::Html | Format::Xhtml) => Some("HTML"),
        Some(Format::Markdown) => Some("Markdown"),
        Some(Format::Css | Format::Pdf) => None,
        None => match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "rst" => Some("reStructuredText"),
            "adoc" | "asciidoc" => Some("AsciiDoc"),
            "ipynb" => Some("Jupyter"),
            _ => None,
        },
    }
}

struct Surveyor<'a> {
    root: &'a Path,
    files: &'a Files,
    options: &'a CrawlOptions,
    survey: Survey,
    names: Xxh3,
    behind_two_links: usize,
}

impl Surveyor<'_> {
    /// `links` of the folders on its path are symbolic links.
    fn visit(&mut self, folder: &str, links: u8, rules: Option<&IgnoreRules>) -> Result<(), Error> {
        let Some(children) = self.files.children(folder) else {
            self.survey.pages.push(paths::index_of(folder));
            return Ok(());
        };
        self.behind_two_links += if links > 1 { 1 + children.len() } else { 0 };
        if self.behind_two_links > MAX_NAMES_BEHIND_TWO_LINKS {
            let limit = grouped(MAX_NAMES_BEHIND_TWO_LINKS);
            let problem = format!(
                "symbolic links to linked folders give it over {limit} more names, as in {folder}; \
                 remove some of those links"
            );
            return Err(Error::source(self.root.display(), problem));
        }
        let rules = rules.map(|rules| rules.within(self.files, folder)).transpose()?;
        let options = self.options;
        for child in children {
            let Child { name, kind, .. } = &child;
            let own_name = name.rsplit('/').next().unwrap_or(name);
            let is_left_out = match kind {
                FileKind::Folder => is_hidden(own_name, options),
                // macOS leaves a `._name` of metadata beside each file that it copies or archives.
                FileKind::File => own_name.starts_with("._"),
            };
            if is_left_out || rules.as_ref().is_some_and(|rules| rules.ignore(name, *kind)) {
                continue;
            }
            let is_index = paths::INDEXES.contains(&own_name);
            if options.clean_urls
                || options.reads_markdown()
                || *kind == FileKind::Folder
                || is_index
            {
                self.names.update(name.as_bytes());
                self.names.update(&[0]);
            }
            match kind {
                FileKind::Folder if self.is_loop(&child) => {
                    self.survey.loops.push(child.name + "/")
                }
                FileKind::Folder => {
                    self.visit(name, links + u8::from(child.is_link), rules.as_ref())?
                }
                FileKind::File if is_page_name(name, &options.read) => {
                    self.survey.pages.push(child.name);
                }
                FileKind::File if kind_of(name).is_some() => {
                    self.survey.other_documents.push(child.name)
                }
                FileKind::File => {}
            }
        }
        Ok(())
    }

    /// Whether a folder is a link to one of those between the root and itself.
    fn is_loop(&self, Child { name, path, is_link, .. }: &Child) -> bool {
        let target = is_link.then(|| path.canonicalize().ok()).flatten();
        let mut above = path.ancestors().skip(1).take(name.split('/').count());
        target.is_some() && above.any(|folder| folder.canonicalize().ok() == target)
    }
}
