//! The edits that fix a site's links, and the links that are left.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::document::Document;
use super::{Link, unified};
use crate::audit::{Gap, Position, Verdict};
use crate::counts::counted;
use crate::{Error, untrusted, whole_file};

/// The edits to each file, and what has none.
#[derive(Default)]
#[non_exhaustive]
pub struct Patch {
    /// The links at fault that it does not fix.
    pub left: Vec<Left>,
    /// What was not checked, and so cannot have been fixed.
    pub gaps: Vec<Gap>,
    /// What each ignore rule has dropped, and advice.
    pub notes: Vec<String>,
    files: Vec<EditedFile>,
}

struct EditedFile {
    path: PathBuf,
    before: Vec<u8>,
    after: Vec<u8>,
    links: usize,
}

/// A link at fault that stays as it is.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Left {
    /// The file that has it, or else its page.
    pub file: String,
    /// Where it stands in that.
    pub position: Option<Position>,
    /// Its address as the page writes it.
    pub href: String,
    /// Why it stays.
    pub reason: Reason,
    /// False if it only redirects.
    pub is_broken: bool,
}

/// Why a link stays as it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reason {
    /// Its file has changed since the crawl read it.
    Changed,
    /// Nothing says what it was meant to be.
    NoSureFix,
    /// It leads to an old address that was deleted or split.
    NoSureSuccessor,
    /// It may mean several addresses.
    SeveralFixes,
    /// A redirect on its way is temporary.
    TemporaryRedirect,
    /// It redirects to a page that stands in for any other.
    RedirectToStart,
    /// A redirect on its way depends on the visitor, or adds a query.
    ConditionalRedirect,
    /// No line of the source folder is known to have made it.
    NotInSources,
    /// The source has it in a code sample too, and either line may have made it.
    MayBeSample,
    /// It names a source file, and its new target has none.
    NoSourceFile,
    /// The source no longer says what the built page does.
    StaleBuild,
    /// It is not written as a plain address in HTML, CSS or Markdown.
    NotEditable,
    /// Its file has bytes that are not valid in its encoding.
    BadEncoding,
    /// Its file cannot be read.
    Unreadable,
    /// Its file is outside the source, or behind a symbolic link.
    Outside,
}

impl Reason {
    /// The reason and what to do, as the end of a sentence about some links.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Changed => "the file has changed since it was read; run the command again",
            Self::NoSureFix => {
                "there is no sure fix; `crawlite check` shows the likely ones, and --since OLD finds what moved"
            }
            Self::NoSureSuccessor => {
                "the page was deleted or split; `crawlite moved` shows its likeliest successor"
            }
            Self::SeveralFixes => "more than one address may be meant",
            Self::TemporaryRedirect => "the redirect is temporary",
            Self::RedirectToStart => {
                "the redirect leads to a start page, a login form or a catch-all"
            }
            Self::ConditionalRedirect => "the redirect depends on the visitor, or adds a query",
            Self::BadEncoding => {
                "the file has bytes that are not valid in its encoding; save it as UTF-8"
            }
            Self::Unreadable => "the file cannot be read; check its permissions",
            Self::NotInSources => {
                "no line under --source-dir was found for it; look in the theme, the site's settings and included files"
            }
            Self::MayBeSample => {
                "a code sample on the page has the same address; edit the link by hand"
            }
            Self::NoSourceFile => "its new target has no file under --source-dir",
            Self::StaleBuild => "the source says something else already; build the site again",
            Self::NotEditable => "it is no plain address in HTML, CSS or Markdown",
            Self::Outside => "the file is outside the source, or behind a symbolic link",
        }
    }
}

impl Patch {
    pub(super) fn new(verdict: &Verdict) -> Self {
        let notes = verdict.exceptions.iter().chain(&verdict.hints).cloned().collect();
        Self { gaps: verdict.gaps.clone(), notes, ..Self::default() }
    }

    pub(super) fn leave(&mut self, link: &Link<'_>, file: Option<&Path>, reason: Reason) {
        let file =
            file.map_or(link.at.page.clone(), |path| shown(path).to_string_lossy().into_owned());
        let (position, href) = (link.position(), link.at.href.clone());
        self.left.push(Left { file, position, href, reason, is_broken: link.is_broken });
    }

    pub(super) fn add(&mut self, document: Document) {
        let links = document.edit_count();
        if links > 0 {
            let after = document.edited_bytes();
            self.files.push(EditedFile {
                path: document.path,
                before: document.bytes,
                after,
                links,
            });
        }
    }

    /// Whether it changes no file.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// How much it changes, such as `3 links in 2 files`.
    pub fn summary(&self) -> String {
        let links: usize = self.files.iter().map(|file| file.links).sum();
        format!("{} in {}", counted(links, "link"), counted(self.files.len(), "file"))
    }

    /// How many files it leaves alone because they have changed since the crawl read them.
    pub fn refused_files(&self) -> usize {
        let changed = self.left.iter().filter(|left| left.reason == Reason::Changed);
        BTreeSet::from_iter(changed.map(|left| &left.file)).len()
    }

    /// The links that are left, by their reason.
    pub fn left_by_reason(&self) -> BTreeMap<Reason, Vec<&Left>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        self.left.iter().for_each(|left| groups.entry(left.reason).or_default().push(left));
        groups
    }

    /// Whether all its files are in the current folder, without which `git apply` refuses it.
    pub fn is_within_current_folder(&self) -> bool {
        self.files.iter().all(|file| shown(&file.path).is_relative())
    }

    /// Prints it as a unified diff, which `git apply` takes in the current folder.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.files
            .iter()
            .try_for_each(|file| unified::write(&shown(&file.path), &file.before, &file.after, out))
    }

    /// Changes each file whole or not at all. A file that cannot be written, or that has changed
    /// since it was read, is dropped from the patch, and gives one of the errors that are returned.
    pub fn apply(&mut self) -> Vec<Error> {
        let mut errors = Vec::new();
        self.files.retain(|file| file.apply().map_err(|error| errors.push(error)).is_ok());
        errors
    }
}

impl EditedFile {
    fn apply(&self) -> Result<(), Error> {
        let path = &*shown(&self.path);
        if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
            return Err(Error::write(path, "it is read-only"));
        }
        whole_file::write(path, Path::new(""), |file| {
            file.write_all(&self.after).map_err(|error| Error::write(path, error))?;
            // As late as can be, since the new file takes its place next.
            let now = untrusted::read_file(path, self.before.len() as u64).ok();
            match now.as_ref() == Some(&self.before) && !path.is_symlink() {
                true => Ok(()),
                false => Err(Error::write(path, Reason::Changed.explanation())),
            }
        })
    }
}

/// From the current folder, if it is in that.
fn shown(path: &Path) -> PathBuf {
    let real = path.parent().and_then(|folder| Path::new(".").join(folder).canonicalize().ok());
    let real =
        real.zip(path.file_name()).map_or(path.to_owned(), |(folder, name)| folder.join(name));
    let here = Path::new(".").canonicalize().unwrap_or_default();
    real.strip_prefix(here).map_or(real.clone(), Path::to_owned)
}
