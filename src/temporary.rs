//! The process's temporary file and folder, which a signal handler can remove before it exits.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use tempfile::TempDir;

static LATEST: Mutex<Temporary> = Mutex::new(Temporary { file: None, folder: None });

/// The latest of each. A command has no more than one at a time.
pub(crate) struct Temporary {
    file: Option<PathBuf>,
    folder: Option<PathBuf>,
}

pub(crate) fn create_folder() -> io::Result<TempDir> {
    let mut latest = latest();
    TempDir::with_prefix("crawlite-")
        .inspect(|folder| latest.folder = Some(folder.path().to_owned()))
}

/// Creates a file that [`remove`] removes, unless it has been renamed by then.
pub(crate) fn create_file(path: &Path) -> io::Result<fs::File> {
    let mut latest = latest();
    fs::File::create_new(path).inspect(|_| latest.file = Some(path.to_owned()))
}

/// The result is to be held until the process ends, so that no other file is begun.
pub(crate) fn remove() -> MutexGuard<'static, Temporary> {
    let latest = latest();
    let _ = latest.file.as_ref().map(fs::remove_file);
    if let Some(folder) = &latest.folder {
        // The crawl is still running, and may make a file there while the others are removed.
        let _ = (0..3).find(|_| fs::remove_dir_all(folder).is_ok());
    }
    latest
}

fn latest() -> MutexGuard<'static, Temporary> {
    LATEST.lock().unwrap_or_else(PoisonError::into_inner)
}
