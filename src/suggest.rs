//! The remedies that messages suggest: the name that was meant, and the command to run.

use std::collections::HashSet;
use std::path::Path;

use crate::sort::IndirectSort;

const MAX_ALTERNATIVES: usize = 4;
/// The share of their pairs of letters that two names must have in common.
const MIN_LIKENESS: f64 = 0.6;
/// A name that is this much less alike than the best is not worth showing.
const MAX_LAG: f64 = 0.25;
/// What was typed may be a pasted page.
const MAX_COMPARED_CHARS: usize = 200;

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

/// Asks "did you mean" about the few candidates that are most like a mistyped name, if any is. Each
/// candidate is what to show, and a text to compare.
pub(crate) fn alternatives<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Option<String> {
    let typed: String = typed.to_lowercase().chars().take(MAX_COMPARED_CHARS).collect();
    let mut alike = Vec::new();
    for (shown, text) in candidates {
        let text = text.to_lowercase();
        let is_close = text.contains(&typed) || nearest(&typed, [text.as_str()]).is_some();
        let likeness = strsim::sorensen_dice(&typed, &text) + f64::from(is_close);
        alike.extend((likeness >= MIN_LIKENESS).then_some((likeness, shown)));
    }
    alike.indirect_sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.len().cmp(&b.1.len())));
    let best_likeness = alike.first()?.0;
    alike.retain(|(likeness, _)| best_likeness - likeness <= MAX_LAG);
    let mut seen = HashSet::new();
    let mut best = alike.into_iter().map(|(_, shown)| shown).filter(|shown| seen.insert(*shown));
    let question = format!("did you mean {}?", best.next()?);
    let others = Vec::from_iter(best.take(MAX_ALTERNATIVES - 1)).join(", ");
    Some(if others.is_empty() { question } else { format!("{question} Also close: {others}") })
}

/// What to tell someone who typed none of the `names`: the nearest one, or else `otherwise`.
pub(crate) fn remedy<'a>(
    typed: &str,
    names: impl IntoIterator<Item = &'a str>,
    otherwise: impl Into<String>,
) -> String {
    nearest(typed, names).map_or_else(|| otherwise.into(), |name| format!("did you mean {name}?"))
}

/// How a suggested command has to begin to reach this database.
pub(crate) fn command_for(db: &Path) -> String {
    let db = db.to_string_lossy();
    if db == std::env::var("CRAWLITE_DB").as_deref().unwrap_or("web.db") {
        "crawlite".to_owned()
    } else if db.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        format!("crawlite --db {db}")
    } else {
        format!("crawlite --db '{}'", db.replace('\'', r"'\''"))
    }
}
