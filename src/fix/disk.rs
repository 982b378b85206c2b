//! Looks for a name in the crawled folder, whatever its letter case. The crawl itself has met only
//! the files that a working link names.

use std::cell::RefCell;
use std::fs;
use std::path::PathBuf;

use hashbrown::HashMap;

/// The entries of one folder by their names in lower case, each with whether it is a folder.
type Listing = HashMap<String, Vec<(String, bool)>>;

pub(super) struct Disk {
    /// `None` for a site on a server.
    root: Option<PathBuf>,
    listings: RefCell<HashMap<String, Listing>>,
}

impl Disk {
    pub(super) fn new(root: Option<PathBuf>) -> Self {
        Self { root, listings: RefCell::default() }
    }

    /// The paths that differ from one at most in letter case or in a backslash for a slash, each with
    /// whether it is a folder. No symbolic link is followed.
    pub(super) fn spellings(&self, path: &str) -> Vec<(String, bool)> {
        let Some(root) = &self.root else { return Vec::new() };
        let (mut listings, mut found) = (self.listings.borrow_mut(), vec![(String::new(), true)]);
        for wanted in path.split(['/', '\\']) {
            let mut below = Vec::new();
            for (folder, _) in found.into_iter().filter(|(_, is_folder)| *is_folder) {
                let listing =
                    listings.entry_ref(&folder).or_insert_with(|| list(root.join(&folder)));
                for (name, is_folder) in listing.get(&wanted.to_lowercase()).into_iter().flatten() {
                    let path =
                        if folder.is_empty() { name.clone() } else { format!("{folder}/{name}") };
                    below.push((path, *is_folder));
                }
            }
            found = below;
        }
        found
    }
}

fn list(folder: PathBuf) -> Listing {
    let mut listing = Listing::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(name) = entry.file_name().into_string() else { continue };
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        listing.entry(name.to_lowercase()).or_default().push((name, is_folder));
    }
    listing
}
