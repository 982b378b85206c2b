//! Ctrl-C for the commands that have something to finish or return to. A second one exits at once.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, OnceLock, PoisonError};

use tempfile::TempDir;

use super::Exit;

static CAUGHT: AtomicBool = AtomicBool::new(false);
static REQUESTED: AtomicBool = AtomicBool::new(false);
static UNFINISHED: Mutex<Option<PathBuf>> = Mutex::new(None);
static TEMPORARY_FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// From now on, a Ctrl-C that ends the process removes the unfinished file and exits with 130.
pub(super) fn exit_cleanly() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        // Without a handler Ctrl-C still ends the process, which loses nothing committed.
        let _ = ctrlc::set_handler(|| {
            if !CAUGHT.load(Ordering::Relaxed) || REQUESTED.swap(true, Ordering::Relaxed) {
                // Held to the end, so that no other file is begun.
                let unfinished = unfinished();
                let _ = unfinished.as_ref().map(std::fs::remove_file);
                let _ = TEMPORARY_FOLDER.get().map(std::fs::remove_dir_all);
                std::process::exit(Exit::Interrupted as i32);
            }
        });
    });
}

/// From now on, Ctrl-C sets [`requested`] instead of ending the process.
pub(super) fn catch() {
    CAUGHT.store(true, Ordering::Relaxed);
    exit_cleanly();
}

/// Undoes [`catch`], so that Ctrl-C ends the process again.
pub(super) fn release() {
    CAUGHT.store(false, Ordering::Relaxed);
}

/// Creates the process's one temporary folder, which Ctrl-C removes too.
pub(super) fn create_temporary_folder() -> std::io::Result<TempDir> {
    exit_cleanly();
    let folder = TempDir::with_prefix("crawlite-")?;
    let _ = TEMPORARY_FOLDER.set(folder.path().to_owned());
    Ok(folder)
}

/// Creates a temporary file that Ctrl-C removes, unless it has been renamed by then.
pub(super) fn create_unfinished(path: &Path) -> std::io::Result<std::fs::File> {
    exit_cleanly();
    let mut unfinished = unfinished();
    std::fs::File::create_new(path).inspect(|_| *unfinished = Some(path.to_owned()))
}

fn unfinished() -> MutexGuard<'static, Option<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Forgets a Ctrl-C that has been dealt with.
pub(super) fn clear() {
    REQUESTED.store(false, Ordering::Relaxed);
}

/// Lets Ctrl-C stop the statements of a connection.
pub(super) fn stop_queries_of(connection: &mut rusqlite::Connection) -> rusqlite::Result<()> {
    catch();
    connection.progress_handler(10_000, Some(requested))
}
