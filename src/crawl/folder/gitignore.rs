//! The `.gitignore` files that hold in a folder.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::files::{FileKind, Files, Lookup};
use super::repository::git_top;
use crate::Error;

const FILE_NAME: &str = ".gitignore";
const MAX_BYTES: u64 = 1_000_000;

/// The rules of one folder and of those above it.
#[derive(Clone)]
pub(super) struct IgnoreRules {
    /// The real path of the crawled folder, which names start from.
    root: PathBuf,
    /// From the outermost to the innermost.
    files: Vec<Rc<Gitignore>>,
}

impl IgnoreRules {
    /// The rules that a repository gives to a folder inside it. Outside git there are none.
    pub(super) fn above(root: &Path) -> Result<Self, Error> {
        let root = root.canonicalize().map_err(|error| Error::file(root, error))?;
        let mut rules = Self { root: root.clone(), files: Vec::new() };
        let Some(top) = git_top(&root) else { return Ok(rules) };
        let mut folders: Vec<&Path> =
            root.ancestors().skip(1).take_while(|folder| folder.starts_with(top)).collect();
        folders.reverse();
        let in_folders = folders.into_iter().map(|folder| (folder, FILE_NAME));
        for (folder, name) in [(top, ".git/info/exclude")].into_iter().chain(in_folders) {
            let text = Files::new(folder, false).read_small(name, MAX_BYTES);
            rules.add(folder, name, text)?;
        }
        Ok(rules)
    }

    /// These rules and those of a folder's own file.
    pub(super) fn within(&self, files: &Files, folder: &str) -> Result<Self, Error> {
        let name = format!("{folder}/{FILE_NAME}");
        let text = files.read_small(name.trim_start_matches('/'), MAX_BYTES);
        let mut rules = self.clone();
        rules.add(&self.root.join(folder), FILE_NAME, text)?;
        Ok(rules)
    }

    pub(super) fn ignore(&self, name: &str, kind: FileKind) -> bool {
        let path = self.root.join(name);
        let mut verdicts =
            self.files.iter().rev().map(|it| it.matched(&path, kind == FileKind::Folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|it| it.is_ignore())
    }

    fn add(
        &mut self,
        folder: &Path,
        name: &str,
        text: io::Result<Lookup<Vec<u8>>>,
    ) -> Result<(), Error> {
        let path = folder.join(name);
        let Lookup::Found(bytes) = text.map_err(|error| Error::file(&path, error))? else {
            return Ok(());
        };
        let mut builder = GitignoreBuilder::new(folder);
        for line in encoding_rs::UTF_8.decode(&bytes).0.lines() {
            // Git passes over a malformed pattern too.
            let _ = builder.add_line(None, line);
        }
        let too_complex = |_| Error::file(&path, "its patterns are too complex; shorten them");
        self.files.push(Rc::new(builder.build().map_err(too_complex)?));
        Ok(())
    }
}
