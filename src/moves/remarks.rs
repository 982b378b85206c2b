//! What a comparison has to say besides its rows: what it did not check, and what the rows suggest.

use super::inventory::FAILED_PAGES;
use super::pages::{Fate, Pages};
use super::responses::Outcome;
use crate::counts::counted;
use crate::{Database, Error};

/// `outside` counts the old pages that the new site cannot have, and `unjudged` those whose anchors
/// were not compared.
pub(super) fn unchecked(
    pages: &Pages,
    [old, new]: [&Database; 2],
    outside: usize,
    unjudged: usize,
) -> Result<Vec<String>, Error> {
    let count = |outcome| pages.fates.iter().filter(|fate| fate.landing.outcome == outcome).count();
    let failed = old.column::<Vec<_>>(FAILED_PAGES)?.len();
    let mut lines = sentences([
        (outside, "old page", "outside the folder of the new site; check the published site"),
        (
            failed,
            "old page",
            "that the old site failed to send, whose text and anchors are unknown; try again later",
        ),
        (count(Outcome::Excluded), "old address", "that --include or --exclude leaves out"),
        (count(Outcome::Unasked), "redirect", "to other hosts; add --check-external"),
        (
            unjudged,
            "old page",
            "whose anchors lead to a page that was not read, or that needs --render",
        ),
    ]);
    if let (Some(old), Some(new)) = (old.root()?.url, new.root()?.url)
        && old.authority() == new.authority()
        && old.path() != new.path()
    {
        lines.push(format!(
            "whether {old} leads to {new}, since addresses were paired by their paths below those"
        ));
    }
    Ok(lines)
}

pub(super) fn hints(pages: &Pages) -> Vec<String> {
    let only_lacks_extension = |(old, fate): &(&String, &Fate)| {
        let new = fate.successor.as_ref().filter(|_| fate.problem.is_some());
        new.is_some_and(|(new, _)| new.strip_suffix(".html") == Some(old))
    };
    let all = pages.old.iter().map(|old| &old.address).zip(&pages.fates);
    let leads_astray = |fate: &&Fate| {
        let is_elsewhere =
            fate.successor.as_ref().is_some_and(|(new, _)| *new != fate.landing.address);
        fate.problem.is_none() && fate.has_sure_successor() && is_elsewhere
    };
    let lines = sentences([
        (
            all.filter(only_lacks_extension).count(),
            "lost page",
            "with only .html to add; if the host adds that, give --clean-urls",
        ),
        (
            pages.fates.iter().filter(leads_astray).count(),
            "redirect",
            "to another page than the sure successor; `crawlite moved` shows both",
        ),
    ]);
    lines.into_iter().map(|line| format!("Hint: {line}")).collect()
}

/// A count, a noun and the rest of a sentence, for each count that is not 0.
fn sentences<const N: usize>(parts: [(usize, &str, &str); N]) -> Vec<String> {
    let parts = parts.into_iter().filter(|&(count, ..)| count > 0);
    parts.map(|(count, noun, rest)| format!("{} {rest}", counted(count, noun))).collect()
}
