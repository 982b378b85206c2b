//! Ctrl-C for the commands that have something to finish or return to. A second one exits at once.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Exit;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on, Ctrl-C sets [`requested`] instead of ending the process.
pub(super) fn catch() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        // Without a handler Ctrl-C still ends the process, which loses nothing committed.
        let _ = ctrlc::set_handler(|| {
            if REQUESTED.swap(true, Ordering::Relaxed) {
                std::process::exit(Exit::Interrupted as i32);
            }
        });
    });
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
