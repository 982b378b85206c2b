//! Shows a running crawl on the terminal.

use std::cell::Cell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::{Global, interrupt};
use crate::counts::{counted, grouped};
use crate::{Ending, Observer, Progress, Summary};

const TICK: Duration = Duration::from_millis(100);

pub(super) struct Display<'a> {
    global: &'a Global,
    /// It draws nothing unless stderr is a terminal.
    bar: ProgressBar,
    started: Instant,
    /// Called when the crawl has ended, and the bar is gone.
    finished: &'a dyn Fn(&Summary),
}

impl<'a> Display<'a> {
    pub(super) fn new(global: &'a Global, finished: &'a dyn Fn(&Summary)) -> Self {
        let bar = if global.quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        bar.set_message("Finding the start page");
        bar.enable_steady_tick(TICK);
        Self { global, bar, started: Instant::now(), finished }
    }

    fn set_template(&self, template: &str) {
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style.progress_chars("=> "));
        }
    }
}

/// Shows the crawls that `work` makes on its way to an answer, each with one line when it has ended.
pub(super) fn with_short_report<T>(
    global: &Global,
    work: impl FnOnce(&mut dyn Observer) -> T,
) -> T {
    let since = Cell::new(Instant::now());
    let finished = |summary: &Summary| {
        interrupt::release();
        if summary.ending != Ending::Interrupted {
            let (pages, took) =
                (counted(summary.totals.pages, "page"), since.replace(Instant::now()).elapsed());
            global.note(format_args!("Read {pages} ({:.1} s)", took.as_secs_f64()));
        }
    };
    interrupt::catch();
    work(&mut Display::new(global, &finished))
}

impl Observer for Display<'_> {
    fn started(&mut self, scope: &str) {
        // One display may show several crawls.
        if self.bar.is_finished() {
            interrupt::catch();
            self.bar.reset();
            self.bar.enable_steady_tick(TICK);
        }
        self.bar.suspend(|| self.global.note(format_args!("Crawling {scope}")));
        self.set_template("{spinner} [{bar:20}] {wide_msg}");
        self.started = Instant::now();
    }

    fn progress(&mut self, progress: &Progress) {
        let rate = progress.pages as f64 / self.started.elapsed().as_secs_f64();
        self.bar.set_length(progress.pages + progress.queued);
        self.bar.set_position(progress.pages);
        self.bar.set_message(format!(
            "{}, {} queued, {} pages/s, {}",
            counted(progress.pages, "page"),
            grouped(progress.queued),
            if rate < 10.0 { format!("{rate:.1}") } else { grouped(rate as u64) },
            counted(progress.errors, "error"),
        ));
    }

    fn warning(&mut self, message: &str) {
        self.bar.suspend(|| self.global.note(format_args!("warning: {message}")));
    }

    fn finishing(&mut self) {
        self.set_template("{spinner} {wide_msg}");
        let escape = if interrupt::requested() {
            " (Ctrl-C again to skip this; the pages are saved)"
        } else {
            ""
        };
        self.bar.set_message(format!("Indexing and ranking{escape}"));
    }

    fn finished(&mut self, summary: &Summary) {
        self.bar.finish_and_clear();
        (self.finished)(summary);
    }

    fn should_stop(&mut self) -> bool {
        interrupt::requested()
    }
}

impl Drop for Display<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
