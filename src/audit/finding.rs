//! A finding: all that one audit has against one target.

use rusqlite::Connection;

use super::Location;
use super::triage::Triage;
use crate::sort::IndirectSort;
use crate::store::history::findings::FindingLink;

/// Once the problem of a linked target is this long, no more are added to it.
const MAX_PROBLEM_BYTES: usize = 200;
const MAX_EXPLANATIONS: usize = 3;

/// All that an audit has against one target.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The address, page or anchor at fault.
    pub target: String,
    /// What is wrong with it.
    pub problem: String,
    /// What else is needed to act on it, such as which pages have the same title.
    pub explanations: Vec<String>,
    /// What the links probably should say.
    pub fix: Option<String>,
    /// Every link at fault, by page and line. Empty if the fault is in the target itself.
    pub links: Vec<FaultyLink>,
    /// Where in the target itself the fault stands, if that is known.
    pub position: Option<Position>,
    pub(crate) triage: Triage,
}

/// A link to a finding's target.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FaultyLink {
    /// The page or stylesheet that has it.
    pub page: String,
    /// Its text, or empty.
    pub text: String,
    /// The address that it names, if that only redirects to the target.
    pub via: Option<String>,
    /// The address as the page writes it, or empty if that is not stored.
    pub href: String,
    /// Where it stands in the page.
    pub position: Option<Position>,
    /// Whether it stands in the page's main text, and not in a menu or the like.
    pub is_in_main_text: bool,
    /// Where the author wrote it, if the plan's `source_dir` makes that evident.
    pub edit: Option<Location>,
}

/// A place in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// From 1.
    pub line: u32,
    /// From 1, counting characters.
    pub col: Option<u32>,
}

/// One place where a finding stands.
#[derive(Debug, Clone, Copy)]
pub struct Occurrence<'a> {
    /// The finding.
    pub finding: &'a Finding,
    /// `None` if the fault is in the target itself.
    pub link: Option<&'a FaultyLink>,
}

impl<'a> Occurrence<'a> {
    /// The page on which it has to be fixed.
    pub fn page(self) -> &'a str {
        self.link.map_or(&self.finding.target, |link| &link.page)
    }

    /// Where in that page.
    pub fn position(self) -> Option<Position> {
        self.link.map_or(self.finding.position, |link| link.position)
    }

    /// Sorts the links with a line to edit first, then the others of main texts, and then the menus'.
    pub(crate) fn urgency(self) -> impl Ord + use<> {
        self.link.map(|link| (link.edit.is_none(), !link.is_in_main_text))
    }

    pub(super) fn fault(self) -> Fault<'a> {
        Fault {
            target: &self.finding.target,
            via: self.link.and_then(|link| link.via.as_deref()),
            linking_page: self.link.map(|link| link.page.as_str()),
        }
    }
}

/// What is remembered of an occurrence, in a baseline or from before a refresh.
#[derive(Clone, Copy)]
pub(super) struct Fault<'a> {
    pub(super) target: &'a str,
    pub(super) via: Option<&'a str>,
    pub(super) linking_page: Option<&'a str>,
}

impl<'a> Fault<'a> {
    /// Those of a stored finding: one for each of its links, or else one in the target itself.
    pub(super) fn all(target: &'a str, links: &'a [FindingLink]) -> impl Iterator<Item = Self> {
        let own = links.is_empty().then_some((None, None));
        let places = links.iter().map(|(page, via)| (Some(page.as_str()), via.as_deref()));
        places.chain(own).map(move |(linking_page, via)| Self { target, via, linking_page })
    }
}

impl Finding {
    /// Where it stands: at each of its links, or else in the target itself.
    pub fn occurrences(&self) -> impl Iterator<Item = Occurrence<'_>> {
        let own = self.links.is_empty().then_some(None);
        self.links.iter().map(Some).chain(own).map(move |link| Occurrence { finding: self, link })
    }

    /// The same in order of [urgency](Occurrence::urgency), for where not all can be shown.
    pub(crate) fn ranked_occurrences(&self) -> Vec<Occurrence<'_>> {
        let mut all: Vec<_> = self.occurrences().collect();
        all.indirect_sort_by_key(|occurrence| occurrence.urgency());
        all
    }

    /// Roughly the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let of_link = |FaultyLink { page, text, via, href, .. }: &FaultyLink| {
            size_of::<FaultyLink>()
                + page.len()
                + text.len()
                + href.len()
                + via.as_ref().map_or(0, String::len)
        };
        let texts =
            self.target.len() + self.problem.len() + self.fix.as_ref().map_or(0, String::len);
        let notes = self.explanations.iter().chain(&self.triage.causes).chain(&self.triage.shared);
        let texts = texts + notes.map(|note| size_of::<String>() + note.len()).sum::<usize>();
        size_of::<Self>() + texts + self.links.iter().map(of_link).sum::<usize>()
    }

    /// Adds another row about the same target.
    pub(super) fn absorb(&mut self, other: Self) {
        // An audit of one's own may word the problem anew for each of thousands of linking pages.
        let has_room = other.links.is_empty() || self.problem.len() < MAX_PROBLEM_BYTES;
        let is_said = || match other.links.is_empty() {
            true => self.problem == other.problem,
            false => self.problem.contains(&other.problem),
        };
        if has_room && !is_said() {
            self.problem.extend(["; ", &other.problem]);
        }
        let is_new = |text: &String| !self.explanations.contains(text);
        let explanation = other.explanations.into_iter().find(is_new);
        self.explanations
            .extend(explanation.filter(|_| self.explanations.len() < MAX_EXPLANATIONS));
        self.triage.absorb(other.triage);
        // One link may have two problems.
        if !self.links.ends_with(&other.links) {
            self.links.extend(other.links);
        }
    }

    /// Orders the links of all rows, and keeps one of each that several rows have named.
    pub(super) fn sort_links(&mut self) {
        // A link without a position comes last on its page.
        let place = |link: &FaultyLink| (link.position.is_none(), link.position);
        self.links.indirect_sort_by(|a, b| (&a.page, place(a)).cmp(&(&b.page, place(b))));
        self.links.dedup_by(|a, b| {
            a.position.is_some() && (&a.page, a.position, &a.href) == (&b.page, b.position, &b.href)
        });
    }
}

/// A target as an address that the crawl has met, and a fragment, which may be empty. A file's name
/// may hold `#` too, so a fragment begins only after the longest such address.
pub(crate) fn split_target<'a>(
    connection: &Connection,
    target: &'a str,
) -> rusqlite::Result<Option<(&'a str, &'a str)>> {
    let mut known = connection.prepare_cached("SELECT 1 FROM _Addresses WHERE Url = ?")?;
    let splits = target.rmatch_indices('#').map(|(at, _)| (&target[..at], &target[at + 1..]));
    for (address, fragment) in [(target, "")].into_iter().chain(splits) {
        if known.exists([address])? {
            return Ok(Some((address, fragment)));
        }
    }
    Ok(None)
}
