//! The remedies that messages suggest: the name that was meant, and the command to run.

use std::path::Path;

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
