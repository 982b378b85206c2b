//! Finds files by their exact names, so that letter case matters on every file system.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::{fs, io};

use hashbrown::HashMap;
use percent_encoding::percent_encode_byte;

struct Entry {
    is_folder: bool,
    /// The name as the system has it, if that is not valid Unicode.
    raw_name: Option<Box<OsString>>,
}

struct Listing {
    path: PathBuf,
    entries: HashMap<Box<str>, Entry>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    File,
    Folder,
}

/// A folder's contents, each subfolder listed when first asked for. Names use `/`. Since `..` is in
/// no listing, no name leads above the root.
pub(super) struct Files {
    root: PathBuf,
    listings: RwLock<HashMap<String, Arc<Listing>>>,
}

impl Files {
    pub(super) fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), listings: RwLock::default() }
    }

    pub(super) fn kind(&self, name: &str) -> Option<FileKind> {
        let (folder, last) = split(name);
        let is_folder = self.listing(folder).ok()??.entries.get(last)?.is_folder;
        Some(if is_folder { FileKind::Folder } else { FileKind::File })
    }

    /// Where the file or folder is, if it exists. An error is a folder that cannot be listed.
    pub(super) fn path(&self, name: &str, kind: FileKind) -> io::Result<Option<PathBuf>> {
        let (folder, last) = split(name);
        Ok(self.listing(folder)?.and_then(|listing| listing.path_of(last, kind)))
    }

    /// The file that a missing name would be if letter case did not matter.
    pub(super) fn ignoring_case(&self, name: &str) -> Option<String> {
        name.split('/').try_fold(String::new(), |folder, segment| {
            let (listing, wanted) = (self.listing(&folder).ok()??, segment.to_lowercase());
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

    fn listing(&self, folder: &str) -> io::Result<Option<Arc<Listing>>> {
        if let Some(listing) = self.cached(folder) {
            return Ok(Some(listing));
        }
        let mut listing = self.list("", self.root.clone())?;
        let mut end = 0;
        for segment in folder.split_terminator('/') {
            let Some(path) = listing.path_of(segment, FileKind::Folder) else { return Ok(None) };
            listing = self.list(&folder[..end + segment.len()], path)?;
            end += segment.len() + 1;
        }
        Ok(Some(listing))
    }

    fn cached(&self, folder: &str) -> Option<Arc<Listing>> {
        self.listings.read().unwrap_or_else(PoisonError::into_inner).get(folder).cloned()
    }

    fn list(&self, folder: &str, path: PathBuf) -> io::Result<Arc<Listing>> {
        if let Some(listing) = self.cached(folder) {
            return Ok(listing);
        }
        let mut entries = HashMap::new();
        for entry in fs::read_dir(&path)? {
            let entry = entry?;
            let mut kind = entry.file_type()?;
            if kind.is_symlink() {
                kind = fs::metadata(entry.path()).map_or(kind, |target| target.file_type());
            }
            // Dangling links, pipes and devices are nothing that a web server would send.
            if kind.is_dir() || kind.is_file() {
                let raw = entry.file_name();
                let name = spell(raw.as_encoded_bytes()).into();
                let raw_name = raw.to_str().is_none().then(|| Box::new(raw));
                entries.insert(name, Entry { is_folder: kind.is_dir(), raw_name });
            }
        }
        let listing = Arc::new(Listing { path, entries });
        let mut listings = self.listings.write().unwrap_or_else(PoisonError::into_inner);
        Ok(listings.entry_ref(folder).or_insert(listing).clone())
    }
}

impl Listing {
    fn path_of(&self, name: &str, kind: FileKind) -> Option<PathBuf> {
        let entry =
            self.entries.get(name).filter(|it| it.is_folder == (kind == FileKind::Folder))?;
        Some(self.path.join(entry.raw_name.as_deref().map_or(name.as_ref(), OsString::as_os_str)))
    }
}

/// A name as text. Bytes that are not UTF-8 stay percent-encoded, so that such names stay apart.
pub(super) fn spell(name: &[u8]) -> String {
    let mut text = String::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| percent_encode_byte(byte)));
    }
    text
}

fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}
