//! Finds the old headings and terms that their page's successor lacks.

use hashbrown::{HashMap, HashSet};

use super::pages::{Fate, Pages};
use super::sections::{self, OldAnchor};
use super::{AnchorList, Bookmark, Move, Problem};
use crate::sort::IndirectSort;
use crate::{Database, Error};

/// The moves of each old page's anchors, by the page's position. Also returns how many pages'
/// anchors could not be judged.
///
/// Two kinds are not lost, and have a move without a problem so that links to them can be fixed: one
/// that a forwarding page serves, and one that a split page's likeliest successor has.
pub(super) fn find(
    [old, new]: [&Database; 2],
    pages: &Pages,
) -> Result<(HashMap<usize, Vec<Move>>, usize), Error> {
    let (mut wanted, mut problems, mut unjudged) = (Vec::new(), Vec::new(), 0);
    let mut judged = Vec::from_iter(
        pages.fates.iter().enumerate().filter(|(_, fate)| has_anchors_to_judge(fate)),
    );
    // Many pages may lead to one, whose anchors are then read once.
    judged.indirect_sort_by_key(|(_, fate)| fate.home());
    for group in judged.chunk_by(|a, b| a.1.home() == b.1.home()) {
        let list = pages.responses.anchors_of(new, group[0].1.home().unwrap_or_default())?;
        let present = list.as_ref().map(AnchorList::anchors);
        for &(page, fate) in group {
            let names = anchors_of(old, &pages.old[page].stored)?;
            let Some(present) = &present else {
                unjudged += usize::from(!names.is_empty());
                continue;
            };
            // A forwarding page's script may forward each of its own anchors.
            let mut stubs = Vec::new();
            for address in fate.landing.passed.iter().filter(|_| fate.problem.is_none()) {
                stubs.extend(pages.responses.anchors_of(new, address)?);
            }
            let stubs = Vec::from_iter(stubs.iter().map(AnchorList::anchors));
            let problem =
                if fate.problem.is_some() { "no such page or anchor" } else { "no such anchor" };
            for name in names {
                let is_lacking = !present.has(&name);
                if is_lacking || !fate.has_sure_home() {
                    let is_lost = is_lacking && !stubs.iter().any(|stub| stub.has(&name));
                    problems.push(is_lost.then(|| Problem::certain(problem)));
                    wanted.push(OldAnchor { page, name });
                }
            }
        }
    }

    let successors = sections::successors([old, new], pages, &wanted)?;
    let mut moves = HashMap::<_, Vec<_>>::new();
    for ((OldAnchor { page, name }, problem), found) in
        wanted.into_iter().zip(problems).zip(successors)
    {
        let (new, is_sure) = found.map_or((None, false), |(place, is_sure)| (Some(place), is_sure));
        if is_sure || pages.fates[page].has_sure_home() {
            let old = Bookmark::of(&pages.old[page].address, Some(&name));
            moves.entry(page).or_default().push(Move { old, problem, lands: None, new, is_sure });
        }
    }
    Ok((moves, unjudged))
}

/// A redirect that names a fragment of its own takes every visitor there, and the row of a page that
/// was deleted says it all.
fn has_anchors_to_judge(fate: &Fate) -> bool {
    match &fate.problem {
        None => {
            fate.is_page
                && !fate.is_given_up
                && fate.home().is_some()
                && fate.landing.fragment.is_none()
        }
        Some(problem) => fate.text_survives && !problem.is_uncertain,
    }
}

/// Those of a page's headings and terms, in its order and each once.
fn anchors_of(database: &Database, page: &str) -> Result<Vec<String>, Error> {
    let query = "SELECT Anchor FROM _SectionAnchors WHERE Url = ? ORDER BY Start";
    let mut names: Vec<String> = database
        .read(|it| it.prepare_cached(query)?.query_map([page], |row| row.get(0))?.collect())?;
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    Ok(names)
}
