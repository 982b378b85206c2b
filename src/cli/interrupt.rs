//! Ctrl-C for the commands that have something to finish or return to. A second one exits at once,
//! and so does SIGTERM, by which CI cancels a job. Neither leaves a temporary file behind.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use tempfile::TempDir;

use super::Exit;

static CAUGHT: AtomicBool = AtomicBool::new(false);
static REQUESTED: AtomicBool = AtomicBool::new(false);
static TEMPORARY: Mutex<Temporary> = Mutex::new(Temporary { file: None, folder: None });

/// What to remove if a signal ends the process.
struct Temporary {
    file: Option<PathBuf>,
    folder: Option<PathBuf>,
}

/// From now on, a signal that ends the process removes its temporary files first.
pub(super) fn exit_cleanly() {
    static INSTALLED: Once = Once::new();
    // Without a handler a signal still ends the process, which loses nothing committed.
    INSTALLED.call_once(|| {
        let _ = ctrlc::set_handler(|| {
            if !CAUGHT.load(Ordering::Relaxed) || REQUESTED.swap(true, Ordering::Relaxed) {
                let _held = remove_temporary();
                std::process::exit(Exit::Interrupted as i32);
            }
        });
        #[cfg(unix)]
        if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM])
        {
            std::thread::spawn(move || {
                for signal in &mut signals {
                    let _held = remove_temporary();
                    let _ = signal_hook::low_level::emulate_default_handler(signal);
                }
            });
        }
    });
}

/// The result is to be held until the process ends, so that no other file is begun.
fn remove_temporary() -> MutexGuard<'static, Temporary> {
    let temporary = temporary();
    let _ = temporary.file.as_ref().map(fs::remove_file);
    if let Some(folder) = &temporary.folder {
        // The crawl is still running, and may make a file there while the others are removed.
        let _ = (0..3).find(|_| fs::remove_dir_all(folder).is_ok());
    }
    temporary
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

/// Creates the process's one temporary folder.
pub(super) fn create_temporary_folder() -> std::io::Result<TempDir> {
    exit_cleanly();
    let mut temporary = temporary();
    TempDir::with_prefix("crawlite-").inspect(|it| temporary.folder = Some(it.path().to_owned()))
}

/// Creates a temporary file that a signal removes, unless it has been renamed by then.
pub(super) fn create_unfinished(path: &Path) -> std::io::Result<fs::File> {
    exit_cleanly();
    let mut temporary = temporary();
    fs::File::create_new(path).inspect(|_| temporary.file = Some(path.to_owned()))
}

fn temporary() -> MutexGuard<'static, Temporary> {
    TEMPORARY.lock().unwrap_or_else(PoisonError::into_inner)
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
