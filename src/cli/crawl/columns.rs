//! Finds the columns of a list: the addresses to request, and where they should land.

use crate::table::LooseRow;

/// The words by which a header names the addresses to request.
const OLD_WORDS: [&str; 3] = ["old", "original", "legacy"];
/// These name them only beside an expected column. Elsewhere they name the page that has the link.
const FROM_WORDS: [&str; 2] = ["from", "source"];
/// The words by which it names where they should land.
const EXPECTED_WORDS: [&str; 7] =
    ["new", "to", "target", "destination", "expected", "redirect", "final"];
/// The words by which it names the status that they should have.
const STATUS_WORDS: [&str; 4] = ["status", "code", "type", "action"];

pub(super) struct Columns {
    pub(super) address: usize,
    pub(super) expected: Option<usize>,
    /// The column that says which addresses should be gone, if the expected one does not.
    pub(super) status: Option<usize>,
    /// What to say if a column may have been meant as the expected one, and is not taken for it.
    pub(super) unused: Option<String>,
}

impl Columns {
    /// A header's names decide. Without them, the expected addresses stand next to the others, or
    /// after a redirect's status. A column further off may be anything, such as a referrer.
    pub(super) fn of(header: Option<&LooseRow>, body: &[LooseRow]) -> Self {
        let any = |column, is_it: fn(&str) -> bool| body.iter().any(|row| is_it(cell(row, column)));
        let width = body.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let columns: Vec<usize> = (0..width).filter(|&column| any(column, is_address)).collect();
        let is_named = |column: usize, words: &[&str]| {
            let name = header.map_or("", |header| cell(header, column)).to_lowercase();
            let mut parts = name.split(|sign: char| !sign.is_alphabetic());
            parts.any(|part| words.contains(&part.strip_suffix("url").unwrap_or(part)))
        };
        let named = |words| columns.iter().find(|&&column| is_named(column, words));
        let address = named(&OLD_WORDS)
            .or(named(&FROM_WORDS).filter(|_| named(&EXPECTED_WORDS).is_some()))
            .or(columns.iter().find(|&&column| !is_named(column, &EXPECTED_WORDS)))
            .or(columns.first());
        let address = address.copied().unwrap_or(0);
        let others = || columns.iter().copied().filter(|&column| column != address);
        let is_next = |&column: &usize| {
            column == address + 1 || (column == address + 2 && any(address + 1, is_redirect_status))
        };
        let expected = others()
            .find(|&column| is_named(column, &EXPECTED_WORDS))
            .or_else(|| others().find(is_next).filter(|&next| !is_named(next, &FROM_WORDS)));
        // A count may be 410 too.
        let has_statuses = |&column: &usize| match header {
            Some(_) => is_named(column, &STATUS_WORDS) || is_named(column, &EXPECTED_WORDS),
            None => body.iter().map(|row| cell(row, column)).all(|text| {
                text.is_empty() || says_gone(text) || is_redirect_status(text) || is_address(text)
            }),
        };
        let status = (0..width).filter(|&column| any(column, says_gone)).find(has_statuses);
        let unused = match others().next() {
            _ if expected.is_some() => None,
            None if status.is_some() => None,
            Some(column) => Some(format!(
                "column {} is not used; if the addresses should land there, head it New",
                column + 1
            )),
            None => any(address + 1, |text| !text.is_empty())
                .then(|| format!("column {} has no addresses and is not used", address + 2)),
        };
        Self { address, expected, status, unused }
    }
}

pub(super) fn says_gone(cell: &str) -> bool {
    ["410", "410 gone"].iter().any(|gone| cell.trim_end_matches('!').eq_ignore_ascii_case(gone))
}

fn is_redirect_status(cell: &str) -> bool {
    matches!(cell.trim_end_matches('!'), "301" | "302" | "303" | "307" | "308")
}

pub(super) fn cell(row: &LooseRow, column: usize) -> &str {
    row.cells.get(column).map_or("", String::as_str)
}

/// Whether a cell is meant as a whole address or as a path.
pub(super) fn is_address(cell: &str) -> bool {
    let begins_with =
        |it: &str| cell.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it));
    ["/", "http://", "https://"].into_iter().any(begins_with)
}

/// One cell alone may as well be junk, unless it says what a header would.
pub(super) fn is_header(row: &LooseRow) -> bool {
    let first = cell(row, 0).to_lowercase();
    let names = ["url", "uri", "address", "page", "path", "link", "loc", "old", "from", "source"];
    !row.cells.iter().any(|cell| cell.contains('/'))
        && (row.cells.len() > 1
            || (!first.contains('.') && names.iter().any(|it| first.contains(it))))
}
