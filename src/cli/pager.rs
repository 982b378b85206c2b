//! Shows long text a screen at a time, with the user's pager.

use std::io::{self, IsTerminal, Write};
use std::process::{Child, Command, Stdio};

use super::interrupt;

/// Prints the text, through a pager if a person is reading and it does not fit on the screen. `less`
/// opens it so that what follows the first `lines_before` lines is in view.
pub(super) fn print(text: &str, lines_before: usize) -> io::Result<()> {
    let height = terminal_size::terminal_size().map_or(usize::MAX, |(_, height)| height.0.into());
    let is_typed = io::stdin().is_terminal() && io::stdout().is_terminal();
    let first_line = lines_before.saturating_sub(height / 3);
    if is_typed
        && text.lines().count() >= height
        && let Some(mut pager) = start(first_line)
    {
        // Ctrl-C is the pager's, which would otherwise be left running on the terminal.
        let status = interrupt::ignore_during(|| {
            // This fails if the reader quits before the end.
            let _ = pager.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
            pager.wait()
        })?;
        // With these, the pager or the shell says that it could not run.
        if !matches!(status.code(), Some(1 | 126 | 127)) {
            return Ok(());
        }
    }
    io::stdout().write_all(text.as_bytes())
}

/// `None` if `PAGER` is empty, or the program is missing.
fn start(first_line: usize) -> Option<Child> {
    let line = std::env::var("PAGER").ok();
    let mut command = Command::new(if line.is_some() { "sh" } else { "less" });
    if let Some(line) = line {
        command.args(["-c", Some(line.trim()).filter(|line| !line.is_empty())?]);
    }
    // With -R, less shows styles instead of their escape sequences. A `$` ends a command.
    let jump = if first_line > 0 { format!("+{first_line}g$ ") } else { String::new() };
    let options = format!("-R {jump}{}", std::env::var("LESS").unwrap_or_default());
    command.env("LESS", options).stdin(Stdio::piped()).spawn().ok()
}
