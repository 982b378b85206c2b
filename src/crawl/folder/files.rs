//! Finds files by their exact names, so that letter case matters on every file system, and decides
//! which symbolic links are followed.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::{fs, io};

use hashbrown::HashMap;

use crate::resource::{ErrorKind, Failure};
use crate::site::paths;
use crate::sort::IndirectSort;
use crate::untrusted;

/// Linked folders multiply: with two links in each of 30 folders, one file has a billion names.
const MAX_LINKED_FOLDERS: u8 = 2;

struct Entry {
    kind: FileKind,
    is_link: bool,
    barrier: Option<Barrier>,
    /// The name as the system has it, if that is not valid Unicode.
    raw_name: Option<Box<OsString>>,
}

struct Listing {
    path: PathBuf,
    /// How many of the folders on its path are symbolic links.
    linked_folders: u8,
    entries: HashMap<Box<str>, Entry>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    File,
    Folder,
}

/// Why a symbolic link is not followed.
#[derive(Clone, Copy)]
pub(super) enum Barrier {
    LeavesFolder,
    TooManyLinks,
}

impl From<Barrier> for Failure {
    fn from(barrier: Barrier) -> Self {
        match barrier {
            Barrier::LeavesFolder => Self::new(
                ErrorKind::Symlink,
                "a symbolic link leads out of the folder, or to a hidden file; if you trust the \
                 folder, add --follow-symlinks",
            ),
            Barrier::TooManyLinks => Self::new(
                ErrorKind::Trap,
                format!("its path has more than {MAX_LINKED_FOLDERS} symbolic links to folders"),
            ),
        }
    }
}

/// What there is at a name.
pub(super) enum Lookup<T> {
    Found(T),
    Missing,
    /// It is a symbolic link that is not followed, or lies behind one.
    Barred(Barrier),
}

/// One of the things in a folder.
pub(super) struct Child {
    /// From the root.
    pub(super) name: String,
    pub(super) path: PathBuf,
    pub(super) kind: FileKind,
    pub(super) is_link: bool,
}

/// A folder's contents, each subfolder listed when first asked for. Names use `/`. Since `..` is in
/// no listing, no name leads above the root.
pub(super) struct Files {
    root: PathBuf,
    /// Whether symbolic links may lead out of the root.
    follows_symlinks: bool,
    listings: RwLock<HashMap<String, Arc<Listing>>>,
}

impl Files {
    pub(super) fn new(root: &Path, follows_symlinks: bool) -> Self {
        Self { root: root.to_owned(), follows_symlinks, listings: RwLock::default() }
    }

    pub(super) fn kind(&self, name: &str) -> Option<FileKind> {
        let (folder, last) = split(name);
        Some(self.readable_listing(folder)?.entries.get(last)?.kind)
    }

    pub(super) fn is_file(&self, name: &str) -> bool {
        self.kind(name) == Some(FileKind::File)
    }

    /// Where a file is. An error is a folder that cannot be listed.
    pub(super) fn file(&self, name: &str) -> io::Result<Lookup<PathBuf>> {
        let (folder, last) = split(name);
        Ok(match self.listing(folder)? {
            Lookup::Found(listing) => listing.path_of(last, FileKind::File),
            Lookup::Missing => Lookup::Missing,
            Lookup::Barred(barrier) => Lookup::Barred(barrier),
        })
    }

    /// Reads a small file of settings, such as `_redirects`. A device or a pipe there is an error.
    pub(super) fn read_small(&self, name: &str, max_bytes: u64) -> io::Result<Lookup<Vec<u8>>> {
        let path = self.root.join(name);
        match self.file(name)? {
            Lookup::Barred(barrier) => Ok(Lookup::Barred(barrier)),
            Lookup::Missing if !path.exists() || self.kind(name).is_some() || path.is_file() => {
                Ok(Lookup::Missing)
            }
            _ => untrusted::read_file(&path, max_bytes).map(Lookup::Found),
        }
    }

    /// What is in a folder, by name. `None` if it cannot or may not be listed.
    pub(super) fn children(&self, folder: &str) -> Option<Vec<Child>> {
        let listing = self.readable_listing(folder)?;
        let child = |(name, entry): (&str, &Entry)| Child {
            name: if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") },
            path: listing.path.join(entry.system_name(name)),
            kind: entry.kind,
            is_link: entry.is_link,
        };
        let mut children: Vec<Child> =
            listing.entries.iter().map(|(name, entry)| child((name, entry))).collect();
        children.indirect_sort_by(|a, b| a.name.cmp(&b.name));
        Some(children)
    }

    /// The file that a missing name would be if letter case did not matter.
    pub(super) fn ignoring_case(&self, name: &str) -> Option<String> {
        name.split('/').try_fold(String::new(), |folder, segment| {
            let (listing, wanted) = (self.readable_listing(&folder)?, segment.to_lowercase());
            let alike = || {
                listing
                    .entries
                    .keys()
                    .filter(|it| it.len() == segment.len() && it.to_lowercase() == wanted)
                    .min()
            };
            let real =
                listing.entries.get_key_value(segment).map(|(name, _)| name).or_else(alike)?;
            Some(if folder.is_empty() { real.to_string() } else { format!("{folder}/{real}") })
        })
    }

    fn readable_listing(&self, folder: &str) -> Option<Arc<Listing>> {
        if let Ok(Lookup::Found(listing)) = self.listing(folder) { Some(listing) } else { None }
    }

    fn listing(&self, folder: &str) -> io::Result<Lookup<Arc<Listing>>> {
        if let Some(listing) = self.cached(folder) {
            return Ok(Lookup::Found(listing));
        }
        let mut listing = self.list("", self.root.clone(), 0)?;
        let mut end = 0;
        for segment in folder.split_terminator('/') {
            let path = match listing.path_of(segment, FileKind::Folder) {
                Lookup::Found(path) => path,
                Lookup::Missing => return Ok(Lookup::Missing),
                Lookup::Barred(barrier) => return Ok(Lookup::Barred(barrier)),
            };
            let linked_folders =
                listing.linked_folders + u8::from(listing.entries[segment].is_link);
            listing = self.list(&folder[..end + segment.len()], path, linked_folders)?;
            end += segment.len() + 1;
        }
        Ok(Lookup::Found(listing))
    }

    fn cached(&self, folder: &str) -> Option<Arc<Listing>> {
        self.listings.read().unwrap_or_else(PoisonError::into_inner).get(folder).cloned()
    }

    fn list(&self, folder: &str, path: PathBuf, linked_folders: u8) -> io::Result<Arc<Listing>> {
        if let Some(listing) = self.cached(folder) {
            return Ok(listing);
        }
        let mut entries = HashMap::new();
        for entry in fs::read_dir(&path)? {
            let entry = entry?;
            let mut file_type = entry.file_type()?;
            let is_link = file_type.is_symlink();
            if is_link {
                file_type =
                    fs::metadata(entry.path()).map_or(file_type, |target| target.file_type());
            }
            // Dangling links, pipes and devices are nothing that a web server would send.
            if file_type.is_dir() || file_type.is_file() {
                let kind = if file_type.is_dir() { FileKind::Folder } else { FileKind::File };
                let barrier = is_link.then(|| self.barrier(&entry.path(), kind, linked_folders));
                let raw = entry.file_name();
                let name = paths::name_of_bytes(raw.as_encoded_bytes()).into();
                let raw_name = raw.to_str().is_none().then(|| Box::new(raw));
                entries.insert(name, Entry { kind, is_link, barrier: barrier.flatten(), raw_name });
            }
        }
        let listing = Arc::new(Listing { path, linked_folders, entries });
        let mut listings = self.listings.write().unwrap_or_else(PoisonError::into_inner);
        Ok(listings.entry_ref(folder).or_insert(listing).clone())
    }

    /// What keeps a symbolic link from being followed, when `linked_folders` lie above it.
    fn barrier(&self, link: &Path, kind: FileKind, linked_folders: u8) -> Option<Barrier> {
        let from_root = link.strip_prefix(&self.root).unwrap_or(link);
        if kind == FileKind::Folder && linked_folders >= MAX_LINKED_FOLDERS {
            Some(Barrier::TooManyLinks)
        } else if self.follows_symlinks || untrusted::stays_inside(&self.root, from_root) {
            None
        } else {
            Some(Barrier::LeavesFolder)
        }
    }
}

impl Listing {
    fn path_of(&self, name: &str, kind: FileKind) -> Lookup<PathBuf> {
        match self.entries.get(name).filter(|entry| entry.kind == kind) {
            None => Lookup::Missing,
            Some(Entry { barrier: Some(barrier), .. }) => Lookup::Barred(*barrier),
            Some(entry) => Lookup::Found(self.path.join(entry.system_name(name))),
        }
    }
}

impl Entry {
    fn system_name<'a>(&'a self, name: &'a str) -> &'a OsStr {
        self.raw_name.as_deref().map_or(name.as_ref(), OsString::as_os_str)
    }
}

fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}
