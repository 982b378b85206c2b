//! The addresses that a broken relative link may be meant for.
//!
//! Besides the one that it names, there are two kinds. MkDocs leaves a link to a missing file as it
//! is, so `kiln.md` in `notes.md` names `notes/kiln.md` on the built site, and is meant for `kiln.md`.
//! And a link whose text has moved into another folder is meant from where it was.

use std::path::Path;

use super::Link;
use super::written::{Parts, Written};
use crate::audit::{loosely, route};

/// `file` has the link, and its text may have come from one of the `old_pages`.
pub(super) fn of(
    link: &Link<'_>,
    written: &Written,
    file: &Path,
    old_pages: &[&str],
) -> Vec<String> {
    let parts = Parts::of(&link.at.href);
    if !parts.is_relative()
        || parts.path.is_empty()
        || written.address != link.at.href
        || written.file.has_base
    {
        return vec![link.named.clone()];
    }
    let is_from_source = link.at.edit.is_some() && written.is_markdown;
    let mut bases = Vec::from_iter(old_pages.iter().map(|&page| page.to_owned()));
    let mut path = parts.path;
    if is_from_source {
        bases.push(route::source_address(&link.at.page, file));
        // The old source file is not known, and may have been either.
        bases.extend(old_pages.iter().map(|page| route::source_address(page, Path::new(""))));
        if parts.names_markdown() && route::is_index(Path::new(path)) {
            path = path.trim_end_matches(|character| character != '/');
        }
    }
    let own = (!(is_from_source && parts.names_markdown())).then(|| link.named.clone());
    let mut readings = Vec::from_iter(bases.iter().filter_map(|base| route::resolve(base, path)));
    if is_from_source && path.is_empty() && parts.fragment.is_empty() {
        // A bare `index.md` is not meant for the page that has it.
        readings.retain(|reading| old_pages.iter().all(|page| loosely(page) != loosely(reading)));
    }
    readings.extend(own);
    readings
}
