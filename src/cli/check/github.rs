//! Findings as GitHub Actions annotations, one for each.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Audited, text};
use crate::page::address;

const SHOWN_SOURCES: usize = 10;

pub(super) fn write(
    results: &[Audited],
    sources: &[String],
    out: &mut dyn Write,
) -> io::Result<()> {
    let root = folder(sources);
    for Audited { audit, findings } in results {
        for finding in findings {
            let page = finding.sources.first().map_or(&finding.target, |source| &source.page);
            let file =
                root.as_ref().filter(|_| !address::is_absolute(page)).map(|root| root.join(page));
            let file = file.map(|path| format!("file={},", property(&path.to_string_lossy())));
            let message =
                [vec![text::headline(finding)], text::details(finding, SHOWN_SOURCES)].concat();
            writeln!(
                out,
                "::error {}title={}::{}",
                file.unwrap_or_default(),
                audit.name(),
                data(&message.join("\n"))
            )?;
        }
    }
    Ok(())
}

/// A folder crawl's root, from the current folder if it is below it, as annotations want.
fn folder(sources: &[String]) -> Option<PathBuf> {
    let source = Path::new(sources.first().filter(|source| !address::is_absolute(source))?);
    let root = if source.is_dir() { source } else { source.parent()? };
    Some(root.strip_prefix(std::env::current_dir().ok()?).unwrap_or(root).to_owned())
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
