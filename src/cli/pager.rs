//! Shows long text a screen at a time, with the user's pager.

use std::io::{self, IsTerminal, Write};
use std::process::{Child, Command, Stdio};

use super::interrupt;

/// Prints the text, through a pager if a person is reading and it does not fit on the screen.
pub(super) fn print(text: &str) -> io::Result<()> {
    let height = terminal_size::terminal_size().map(|(_, height)| usize::from(height.0));
    let is_long = height.is_some_and(|height| text.lines().count() >= height);
    let is_typed = io::stdin().is_terminal() && io::stdout().is_terminal();
    let Some(mut pager) = (is_long && is_typed).then(start).flatten() else {
        return io::stdout().write_all(text.as_bytes());
    };
    // Ctrl-C is the pager's, which would otherwise be left running on the terminal.
    interrupt::ignore_during(|| {
        // This fails if the reader quits before the end.
        let _ = pager.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
        pager.wait().map(drop)
    })
}

/// `None` if `PAGER` is empty, or the program is missing.
fn start() -> Option<Child> {
    let line = std::env::var("PAGER").unwrap_or_else(|_| "less".to_owned());
    let mut words = line.split_whitespace();
    // With -R, less shows styles instead of their escape sequences.
    let options = format!("-R {}", std::env::var("LESS").unwrap_or_default());
    Command::new(words.next()?).args(words).env("LESS", options).stdin(Stdio::piped()).spawn().ok()
}
