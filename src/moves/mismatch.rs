//! Notices that two sites are not versions of each other, so that one message can take the place of
//! a finding for every page.

use hashbrown::HashMap;

use super::pages::{Fate, Pages};
use super::responses::Outcome;
use crate::counts::counted;
use crate::{Database, Error};

/// Unrelated sites have a few addresses in common, such as `search.html`. Versions of one site share
/// more than one page in this many.
const PAGES_PER_COINCIDENCE: usize = 50;
/// A site of fewer pages may well have kept nothing but its start page.
const MIN_PAGES_WITHOUT_START: usize = 6;

/// The likely cause, if the old site has next to nothing in common with the new.
pub(super) fn cause(pages: &Pages, [old, new]: [&Database; 2]) -> Result<Option<String>, Error> {
    let all = &pages.fates;
    if all.is_empty() {
        return Ok(Some(
            "it has no page to compare: each is noindex, only forwards, or lies outside the part \
             that the new site covers; name the old site as it was published"
                .to_owned(),
        ));
    }
    let is_served = |fate: &Fate| match &fate.problem {
        Some(problem) => problem.is_uncertain,
        None if fate.landing.outcome != Outcome::Works => true,
        None => {
            all.len() < MIN_PAGES_WITHOUT_START || !pages.responses.is_start(&fate.landing.address)
        }
    };
    let is_few = |count: usize| count * PAGES_PER_COINCIDENCE < all.len();
    if !is_few(all.iter().filter(|fate| is_served(fate)).count()) {
        return Ok(None);
    }
    if is_few(all.iter().filter(|fate| is_served(fate) || fate.has_sure_successor()).count()) {
        let lost = all.iter().filter(|fate| fate.problem.is_some()).count();
        return Ok(Some(format!(
            "it has next to nothing in common with the new site, which has neither the address nor the \
             text of {}; it is probably another site, another language, or the sources and not the build",
            counted(lost, "old page")
        )));
    }
    let lacks_start = old.site()?.starts.is_empty() && !new.site()?.starts.is_empty();
    Ok(extra_folder(pages).filter(|_| lacks_start).map(|folder| {
        format!("its pages are the new site's, but inside the folder {folder}; name that folder")
    }))
}

/// The folder that most old addresses begin with, and their successors do not.
fn extra_folder(pages: &Pages) -> Option<&str> {
    let mut counts = HashMap::<&str, usize>::new();
    for (old, fate) in pages.old.iter().zip(&pages.fates) {
        let folder = fate.successor.as_ref().and_then(|(new, _)| old.address.strip_suffix(new));
        if let Some(folder) = folder.filter(|folder| folder.ends_with('/')) {
            *counts.entry(folder).or_default() += 1;
        }
    }
    counts.into_iter().find(|&(_, count)| 2 * count > pages.old.len()).map(|(folder, _)| folder)
}
