//! Ctrl-C for the commands that have something to finish or return to. A second one exits at once,
//! and so does SIGTERM, by which CI cancels a job. Neither leaves a temporary file behind.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Exit;
use crate::temporary;

static CAUGHT: AtomicBool = AtomicBool::new(false);
static IGNORED: AtomicBool = AtomicBool::new(false);
static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on, a signal that ends the process removes its temporary files first.
pub(super) fn exit_cleanly() {
    static INSTALLED: Once = Once::new();
    // Without a handler a signal still ends the process, which loses nothing committed.
    INSTALLED.call_once(|| {
        let _ = ctrlc::set_handler(|| {
            if IGNORED.load(Ordering::Relaxed) {
                return;
            }
            if !CAUGHT.load(Ordering::Relaxed) || REQUESTED.swap(true, Ordering::Relaxed) {
                let _held = temporary::remove();
                std::process::exit(Exit::Interrupted as i32);
            }
        });
        #[cfg(unix)]
        if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM])
        {
            std::thread::spawn(move || {
                for signal in &mut signals {
                    let _held = temporary::remove();
                    let _ = signal_hook::low_level::emulate_default_handler(signal);
                }
            });
        }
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

/// Ctrl-C does nothing while `work` runs.
pub(super) fn ignore_during<T>(work: impl FnOnce() -> T) -> T {
    IGNORED.store(true, Ordering::Relaxed);
    exit_cleanly();
    let result = work();
    IGNORED.store(false, Ordering::Relaxed);
    result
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
