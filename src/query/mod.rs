//! Questions to a stored crawl: search, guarded SQL, reports and audits.

pub(crate) mod audit;
mod catalogue;
mod database;
pub(crate) mod diff;
mod functions;
pub(crate) mod page_name;
pub(crate) mod report;
pub(crate) mod root;
mod similar;
pub(crate) mod spark;
pub(crate) mod sql;

pub use catalogue::Report;
pub use database::Database;

/// The candidate that a mistyped name most likely means, if any is close.
pub(crate) fn nearest<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    let most_edits = (length / 4).clamp(1, 6);
    let alike =
        candidates.into_iter().filter(|it| it.chars().count().abs_diff(length) <= most_edits);
    let scored = alike.map(|it| (strsim::osa_distance(&typed, &it.to_lowercase()), it));
    scored.filter(|&(edits, _)| edits <= most_edits && edits < length).min().map(|(_, it)| it)
}
