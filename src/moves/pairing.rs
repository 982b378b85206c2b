//! Finds the successor of an old page or section among the new ones, and decides whether it is sure.
//!
//! The likeliest successor is the one with the most alike words. That alone would pair a deleted
//! page with any new one from the same template. So a pair is sure only by the old text's *own*
//! shingles: those that its most alike neighbours on the old site do not have. The share of them that
//! a new text has gained is what it has *kept*.

use hashbrown::HashMap;

use super::index::{Index, Neighbour};
use super::sketch::Sketch;
use crate::parallel;
use crate::sort::IndirectSort;

/// A text that is less alike than this, and has kept less, is no successor at all.
const MIN_SCORE: f32 = 0.3;
/// How many of an old text's neighbours show what is template.
const TEMPLATE_NEIGHBOURS: usize = 3;
/// Every text counts as having this many more shingles, since a few can match by chance.
const CHANCE_SHINGLES: f32 = 2.0;
/// A text with more shingles than this for each of its own is little but template.
const MAX_TEMPLATE_PER_OWN: usize = 20;

/// What a sure successor has kept, if it has the old text's name or stands on its page.
const MIN_KEPT: f32 = 0.3;
/// What it has kept if nothing else speaks for it, or if it is mostly made from another text.
const MIN_KEPT_ALONE: f32 = 0.7;
/// That counts only for a text with this many own shingles: two pages may well share a sentence.
const MIN_SHINGLES_ALONE: usize = 12;
/// A text with fewer shingles, such as "Coming soon", is known only by a name of its own.
const MIN_SHINGLES: usize = 4;
/// A text that was written anew is sure only under its old heading, with this score and lead.
const MIN_REWRITTEN_SCORE: f32 = 0.65;
const MIN_LEAD: f32 = 0.14;
/// Unless it stands on the same page, it must have kept a little too.
const MIN_KEPT_IF_REWRITTEN: f32 = 0.05;

/// A text was split if other new texts have this much of it, for each part that its successor has.
const MIN_SPLIT: f32 = 0.3;
/// Another new text is the successor's twin if it has this much of what the successor has kept.
const MIN_TWIN: f32 = 0.7;
/// A heading succeeds a section in place of one below it, if its other sections add this much.
const MIN_KEPT_BY_SIBLINGS: f32 = 0.1;
/// A heading with more sections below it is too far from any one of them.
const MAX_FAMILY: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Successor {
    /// Its position among the new texts.
    pub(super) position: usize,
    pub(super) is_sure: bool,
    /// Whether most of the old text lives on, in this one or spread over several.
    pub(super) text_survives: bool,
}

/// The texts of two sites.
pub(super) struct Versions<'a> {
    pub(super) old: Vec<&'a Sketch>,
    pub(super) new: Vec<&'a Sketch>,
    /// For each new text, the position of the old one that stood at its address.
    pub(super) predecessors: Vec<Option<usize>>,
    /// For each new text, the position of the section that it lies in.
    pub(super) parents: Vec<Option<usize>>,
    /// Whether they are the sections of one page, before and after.
    pub(super) are_of_one_page: bool,
}

impl Versions<'_> {
    /// The successor of each of these old texts.
    pub(super) fn successors(&self, wanted: &[usize]) -> Vec<Option<Successor>> {
        let mut found = self.likeliest(wanted);
        let mut with_heading = HashMap::<u64, usize>::new();
        self.old.iter().for_each(|text| *with_heading.entry(text.heading_hash).or_default() += 1);
        for (&old, successor) in wanted.iter().zip(&mut found).filter(|_| !self.are_of_one_page) {
            let (text, Some(successor)) = (self.old[old], successor) else { continue };
            let has_own_name = text.has_id_of(self.new[successor.position])
                || text.heading_hash != 0 && with_heading[&text.heading_hash] == 1;
            successor.is_sure &= text.shingles.len() >= MIN_SHINGLES || has_own_name;
        }
        found
    }

    fn likeliest(&self, wanted: &[usize]) -> Vec<Option<Successor>> {
        let copies = self.sole_copies();
        if wanted.iter().all(|old| copies.contains_key(old)) {
            return wanted.iter().map(|old| copies.get(old).copied()).collect();
        }
        let [old, new] = Index::of_both([&self.old, &self.new]);
        let matcher = Matcher { old, new, texts: self };
        let find = |old: &usize| copies.get(old).copied().or_else(|| matcher.successor(*old));
        parallel::map(wanted.chunks(256), |chunk| Vec::from_iter(chunk.iter().map(find))).concat()
    }

    /// The old texts that have moved word for word, and that neither site has twice.
    fn sole_copies(&self) -> HashMap<usize, Successor> {
        let mut by_words = HashMap::<_, [Vec<usize>; 2]>::new();
        for (side, texts) in [&self.old, &self.new].into_iter().enumerate() {
            for (position, text) in texts.iter().enumerate().filter(|(_, text)| text.text_hash != 0)
            {
                by_words.entry((text.heading_hash, text.text_hash)).or_default()[side]
                    .push(position);
            }
        }
        let sole = |[old, new]: [Vec<usize>; 2]| match (&old[..], &new[..]) {
            (&[old], &[position]) => {
                Some((old, Successor { position, is_sure: true, text_survives: true }))
            }
            _ => None,
        };
        by_words.into_values().filter_map(sole).collect()
    }

    /// A new text and the sections below it, which follow it directly.
    fn family(&self, top: usize) -> Vec<usize> {
        let is_below = |&later: &usize| self.parents[later].is_some_and(|parent| parent >= top);
        [top]
            .into_iter()
            .chain((top + 1..self.new.len()).take_while(is_below).take(MAX_FAMILY))
            .collect()
    }
}

struct Matcher<'a> {
    old: Index<'a>,
    new: Index<'a>,
    texts: &'a Versions<'a>,
}

/// An old text, and the new ones that may succeed it.
struct Search {
    old: usize,
    own_shingles: Vec<u32>,
    /// The likeliest first.
    candidates: Vec<Candidate>,
}

#[derive(Clone, Copy)]
struct Candidate {
    position: usize,
    /// How alike their words and names are.
    score: f32,
    kept: f32,
}

impl Matcher<'_> {
    fn successor(&self, old: usize) -> Option<Successor> {
        let own_shingles = self.own_shingles(old);
        let weigh = |Neighbour { position, score }| {
            // A text that was there before, or a translation, is alike for another reason than a move.
            let has_stayed = self.texts.predecessors[position].is_some();
            let is_translation =
                self.old.sketches[old].is_in_other_language(self.new.sketches[position]);
            let score = if has_stayed || is_translation { score - MIN_LEAD } else { score };
            Candidate { position, score, kept: self.kept(&own_shingles, &[position]) }
        };
        let mut candidates =
            Vec::from_iter(self.new.nearest(&self.old, old).into_iter().map(weigh));
        candidates.indirect_sort_by(|a, b| (b.score + b.kept).total_cmp(&(a.score + a.kept)));
        candidates.first().filter(|best| best.score.max(best.kept) >= MIN_SCORE)?;
        let search = Search { old, own_shingles, candidates };

        let family = self.successor_with_subsections(&search);
        let everywhere =
            Vec::from_iter(search.candidates.iter().map(|it| it.position).chain(family.clone()));
        let [kept, kept_anywhere] =
            [&family, &everywhere].map(|texts| self.kept(&search.own_shingles, texts));
        let is_split = kept_anywhere - kept > MIN_SPLIT * kept.max(MIN_KEPT);
        let is_sure =
            !is_split && !self.is_lookalike(old, &family) && self.is_proven(&search, &family, kept);
        let text_survives =
            is_sure || is_split && kept_anywhere > 0.5 && !self.is_lookalike(old, &everywhere);
        Some(Successor { position: family[0], is_sure, text_survives })
    }

    /// The likeliest candidate with the sections below it. If the old text is spread over that one's
    /// siblings too, it is the heading above them.
    fn successor_with_subsections(&self, search: &Search) -> Vec<usize> {
        let best = search.candidates[0].position;
        let mut family = self.texts.family(best);
        if self.old.sketches[search.old].has_heading_of(self.new.sketches[best]) {
            return family;
        }
        let above =
            std::iter::successors(self.texts.parents[best], |&below| self.texts.parents[below]);
        for top in above.take_while(|&top| self.texts.predecessors[top].is_none()) {
            let wider = self.texts.family(top);
            let [kept, kept_by_wider] =
                [&family, &wider].map(|texts| self.kept(&search.own_shingles, texts));
            if wider.len() <= MAX_FAMILY && kept_by_wider - kept >= MIN_KEPT_BY_SIBLINGS {
                family = wider;
            }
        }
        family
    }

    /// Whether some new texts say the same as an old one, but of another thing: the first is its
    /// sibling or its translation, or they hardly use the words that it is about.
    fn is_lookalike(&self, old: usize, texts: &[usize]) -> bool {
        let (before, after) = (self.old.sketches[old], self.new.sketches[texts[0]]);
        let is_dropped = |&word: &u32| {
            let count: u32 = texts.iter().map(|&text| self.new.sketches[text].count_of(word)).sum();
            4 * count < before.count_in_body(word)
        };
        let dropped = Vec::from_iter(self.old.key_words(old).into_iter().filter(is_dropped));
        let has_other_subject = dropped.iter().any(|&word| before.has_in_heading(word))
            || dropped.len() > 1 && !self.texts.are_of_one_page && !before.has_heading_of(after);
        // An unchanged text has only moved, unless its version differs: releases often have the same notes.
        (before.text_hash != after.text_hash || before.version_hash != after.version_hash)
            && (before.is_sibling_of(after)
                || before.is_in_other_language(after)
                || has_other_subject)
    }

    /// Whether a family that has kept this much is made from the old text. No rival may be as likely,
    /// and one of three things must hold:
    ///
    /// - It has kept most of a text that is not short.
    /// - It has kept a good part, has the old name or stands on the old page, and is more like this
    ///   old text than like any other.
    /// - It was written anew under the old heading, and the two are each other's best match by far.
    fn is_proven(&self, search: &Search, family: &[usize], kept: f32) -> bool {
        let (best, before) = (search.candidates[0], self.old.sketches[search.old]);
        let is_close = |rival: &&Candidate| {
            !family.contains(&rival.position) && best.score - rival.score < MIN_LEAD
        };
        let close_rivals = || search.candidates.iter().filter(is_close);
        if close_rivals().any(|rival| rival.kept > MIN_TWIN * kept) {
            return false;
        }
        let origins = self.old.nearest(&self.new, best.position);
        let is_mutual = origins.first().is_some_and(|origin| origin.position == search.old);
        let named = [family[0], best.position].map(|position| self.new.sketches[position]);
        let is_named_alike = named.iter().any(|after| before.is_named_like(after));
        let is_rewritten = (before.has_heading_of(named[0])
            || self.texts.are_of_one_page && is_named_alike)
            && (self.texts.are_of_one_page || kept >= MIN_KEPT_IF_REWRITTEN)
            && self.texts.predecessors[best.position].is_none()
            && best.score >= MIN_REWRITTEN_SCORE
            && close_rivals().next().is_none()
            && origins.get(1).is_none_or(|second| origins[0].score - second.score >= MIN_LEAD);
        // The few shingles in which a copy of a template differs prove nothing.
        let has_evidence =
            search.own_shingles.len() * MAX_TEMPLATE_PER_OWN >= before.shingles.len();
        let kept = if has_evidence || is_rewritten { kept } else { 0.0 };
        let is_enough = kept >= MIN_KEPT && (is_named_alike || self.texts.are_of_one_page);
        let is_long = self.texts.are_of_one_page
            || is_named_alike
            || search.own_shingles.len() >= MIN_SHINGLES_ALONE;
        let is_mostly_kept = kept >= MIN_KEPT_ALONE && best.score >= MIN_SCORE && is_long;
        is_mostly_kept || is_mutual && (is_enough || is_rewritten)
    }

    fn own_shingles(&self, old: usize) -> Vec<u32> {
        let neighbours = self.old.nearest(&self.old, old).into_iter().map(|found| found.position);
        let others: Vec<usize> =
            neighbours.filter(|&at| at != old).take(TEMPLATE_NEIGHBOURS).collect();
        let is_own =
            |&shingle: &u32| !others.iter().any(|&at| self.old.sketches[at].has_shingle(shingle));
        self.old.sketches[old].shingles.iter().copied().filter(is_own).collect()
    }

    /// The share of some shingles that one of these new texts has, and did not have before.
    fn kept(&self, shingles: &[u32], texts: &[usize]) -> f32 {
        let has_gained = |shingle: u32, new: usize| {
            self.new.sketches[new].has_shingle(shingle)
                && self.texts.predecessors[new]
                    .is_none_or(|old| !self.old.sketches[old].has_shingle(shingle))
        };
        let is_gained = |&&shingle: &&u32| texts.iter().any(|&text| has_gained(shingle, text));
        shingles.iter().filter(is_gained).count() as f32 / (shingles.len() as f32 + CHANCE_SHINGLES)
    }
}
