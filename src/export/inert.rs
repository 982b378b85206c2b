//! Keeps crawled text from steering a terminal or a CI runner, and from breaking an XML file.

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

/// XML has no way at all to write control characters, or the last two code points of the BMP.
pub(super) fn valid_in_xml(text: &str) -> String {
    strip_controls(text).replace(['\u{fffe}', '\u{ffff}'], "")
}
