//! Writes the unified diff of a file in which only parts of lines have changed.
//!
//! The lines pair one to one, so no search for the differences is needed. It works on bytes, since
//! the file may be in any encoding.

use std::io::{self, Write};
use std::path::Path;

const CONTEXT_LINES: usize = 3;

pub(super) fn write(
    path: &Path,
    before: &[u8],
    after: &[u8],
    out: &mut dyn Write,
) -> io::Result<()> {
    let [old, new] =
        [before, after].map(|bytes| Vec::from_iter(bytes.split_inclusive(|&byte| byte == b'\n')));
    writeln!(out, "--- {}\n+++ {}", file_name("a", path), file_name("b", path))?;
    if old.len() != new.len() {
        // In UTF-16, a byte of an address can look like a line's end.
        writeln!(out, "@@ -1,{} +1,{} @@", old.len(), new.len())?;
        return write_lines(b'-', &old, out).and_then(|()| write_lines(b'+', &new, out));
    }
    let changed = Vec::from_iter((0..old.len()).filter(|&line| old[line] != new[line]));
    for hunk in changed.chunk_by(|a, b| b - a <= 2 * CONTEXT_LINES + 1) {
        let start = hunk[0].saturating_sub(CONTEXT_LINES);
        let end = old.len().min(hunk[hunk.len() - 1] + CONTEXT_LINES + 1);
        writeln!(out, "@@ -{0},{1} +{0},{1} @@", start + 1, end - start)?;
        let mut reached = start;
        for run in hunk.chunk_by(|a, b| a + 1 == *b) {
            let lines = run[0]..run[0] + run.len();
            write_lines(b' ', &old[reached..lines.start], out)?;
            write_lines(b'-', &old[lines.clone()], out)?;
            write_lines(b'+', &new[lines.clone()], out)?;
            reached = lines.end;
        }
        write_lines(b' ', &old[reached..end], out)?;
    }
    Ok(())
}

fn write_lines(mark: u8, lines: &[&[u8]], out: &mut dyn Write) -> io::Result<()> {
    for line in lines {
        let end: &[u8] =
            if line.ends_with(b"\n") { b"" } else { b"\n\\ No newline at end of file\n" };
        out.write_all(&[&[mark], *line, end].concat())?;
    }
    Ok(())
}

/// As git writes it: in quotes if it has an unusual byte, and else with a tab after it if it has a space.
fn file_name(side: &str, path: &Path) -> String {
    let mut name = side.as_bytes().to_vec();
    for part in path.iter().filter(|part| *part != "/") {
        name.extend([b"/", part.as_encoded_bytes()].concat());
    }
    let is_plain = |byte: u8| (b' '..0x7f).contains(&byte) && !b"\"\\".contains(&byte);
    let escape = |&byte: &u8| {
        if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") }
    };
    let text: String = name.iter().map(escape).collect();
    match text.len() == name.len() {
        true if text.contains(' ') => text + "\t",
        true => text,
        false => format!("\"{text}\""),
    }
}
