//! Reads the map that `moved` writes as a list of addresses.

use super::columns::{cell, is_address};
use crate::page::Format;
use crate::site::paths;
use crate::table::LooseRow;

const HEADER: [&str; 5] = ["Old", "Problem", "Lands", "New", "Sure"];

/// Turns a map into rows of an old address and what is expected of it. Any other list stays as it is.
/// `folder` is the path at which a folder's files are published.
pub(super) fn to_list(rows: &mut [LooseRow], folder: &str, clean_urls: bool) {
    let [header, body @ ..] = rows else { return };
    if !header.cells.starts_with(&HEADER.map(String::from)) {
        return;
    }
    header.cells = vec!["Old".to_owned(), "New".to_owned()];
    let address = |name: &str| {
        // A spreadsheet would run a name such as `-a.html` as a formula, so CSV has a ' before it.
        let name = name
            .strip_prefix('\'')
            .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
            .unwrap_or(name);
        if name.is_empty() || is_address(name) {
            return name.to_owned();
        }
        // A file's name may have a `#` of its own.
        let anchor = name
            .match_indices('#')
            .map(|(at, _)| at)
            .find(|&at| Format::of_file_name(&name[..at]).is_some());
        let (file, fragment) = name.split_at(anchor.unwrap_or(name.len()));
        format!("{folder}{}{fragment}", paths::encode(paths::visitor_path(file, clean_urls)))
    };
    for row in body {
        let [old, problem, lands, new, sure] = [0, 1, 2, 3, 4].map(|column| cell(row, column));
        let expected = match (problem, lands) {
            ("", "") => "410".to_owned(),
            ("", _) => address(lands),
            _ if sure == "1" => address(new),
            _ => String::new(),
        };
        row.cells = vec![address(old), expected];
    }
}
