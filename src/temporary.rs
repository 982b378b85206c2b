//! The process's temporary file and folders, which a signal handler can remove before it exits.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use tempfile::TempDir;

static IN_USE: Mutex<Temporary> = Mutex::new(Temporary { file: None, folders: Vec::new() });

pub(crate) struct Temporary {
    /// The latest. A command writes no more than one at a time.
    file: Option<PathBuf>,
    /// A comparison of two sites has one for each.
    folders: Vec<PathBuf>,
}

pub(crate) fn create_folder() -> io::Result<TempDir> {
    let mut in_use = in_use();
    in_use.folders.retain(|folder| folder.exists());
    TempDir::with_prefix("crawlite-")
        .inspect(|folder| in_use.folders.push(folder.path().to_owned()))
}

/// Creates a file that [`remove`] removes, unless it has been renamed by then.
pub(crate) fn create_file(path: &Path) -> io::Result<fs::File> {
    let mut in_use = in_use();
    fs::File::create_new(path).inspect(|_| in_use.file = Some(path.to_owned()))
}

/// The result is to be held until the process ends, so that no other file is begun.
pub(crate) fn remove() -> MutexGuard<'static, Temporary> {
    let in_use = in_use();
    let _ = in_use.file.as_ref().map(fs::remove_file);
    for folder in &in_use.folders {
        // The crawl is still running, and may make a file there while the others are removed.
        let _ = (0..3).find(|_| fs::remove_dir_all(folder).is_ok());
    }
    in_use
}

fn in_use() -> MutexGuard<'static, Temporary> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}
