//! Keeps crawled text from steering a terminal or a CI runner.

use crate::table::strip_controls;

/// Text as one line that steers neither a terminal nor a CI runner.
pub(crate) fn inert_line(text: &str) -> String {
    without_ci_commands(&strip_controls(text))
}

/// A CI runner obeys the lines of its log that begin with `::` or hold `##[` or `##vso[`.
pub(crate) fn without_ci_commands(line: &str) -> String {
    let line = line.replace("##[", "## [").replace("##vso[", "## vso[");
    if line.trim_start().starts_with("::") { format!("./{line}") } else { line }
}
