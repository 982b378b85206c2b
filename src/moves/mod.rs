//! What has become of each address of an older version of a site.
//!
//! [`audit::moved`](crate::audit::moved) compares two versions. It follows each old page and linked
//! file to where a visitor now ends up, and pairs those that are lost with new ones by their words.
//! It then does the same for the headings and terms that a page's successor lacks.

mod anchors;
mod arrivals;
mod files;
mod index;
mod inventory;
mod mismatch;
mod pages;
mod pairing;
mod published;
mod remarks;
mod responses;
mod sections;
mod sketch;
mod texts;

use std::fmt;

use hashbrown::HashMap;

use self::pages::Pages;
use self::published::Published;
pub(crate) use self::responses::{AnchorList, Landing, Outcome, Responses};
use crate::counts::{counted, grouped};
use crate::sort::IndirectSort;
use crate::table::{self, RowSink, Value};
use crate::{CrawlOptions, Database, Error, Observer};

/// The old addresses that the new site does not have as they stand.
#[non_exhaustive]
pub struct Moves {
    /// By address. A page's anchors follow it, in its order.
    pub rows: Vec<Move>,
    /// What was not compared, each as a sentence without capital or full stop.
    pub unchecked: Vec<String>,
    /// Advice, such as a flag that would save many addresses.
    pub hints: Vec<String>,
    /// The anchors that are not lost, and yet have a better place for links to name.
    pub(crate) kept_anchors: Vec<Move>,
    /// How many pages and linked files the old site has.
    pub(crate) compared: usize,
    pub(crate) published: Published,
    pub(crate) responses: Responses,
}

/// What has become of one old address.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// The old address, on the new site.
    pub old: Bookmark,
    /// Why a visitor no longer arrives. `None` if a redirect serves it, or if it answers 410.
    pub problem: Option<Problem>,
    /// Where its redirects end, if it has any.
    pub lands: Option<Bookmark>,
    /// Its likeliest successor.
    pub new: Option<Bookmark>,
    /// Whether the evidence for that is strong enough to rewrite a link.
    pub is_sure: bool,
}

/// A page or a file, or an anchor on a page.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Bookmark {
    /// As the new site's crawl has it.
    pub address: String,
    /// The name of the anchor.
    pub anchor: Option<String>,
}

/// Why a visitor no longer arrives.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Problem {
    /// Such as `404 Not Found`.
    pub text: String,
    /// Whether another run may find none, since the address failed for now or was not checked.
    pub is_uncertain: bool,
}

impl Problem {
    fn certain(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_uncertain: false }
    }
}

impl Bookmark {
    pub(crate) fn of(address: &str, anchor: Option<&str>) -> Self {
        Self { address: address.to_owned(), anchor: anchor.map(str::to_owned) }
    }
}

impl fmt::Display for Bookmark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.address)?;
        self.anchor.iter().try_for_each(|anchor| write!(formatter, "#{anchor}"))
    }
}

impl Move {
    /// Whether a visitor no longer arrives, and not only for now.
    pub(crate) fn is_lost_for_certain(&self) -> bool {
        self.problem.as_ref().is_some_and(|problem| !problem.is_uncertain)
    }

    /// Its successor, if that is sure.
    pub fn sure_successor(&self) -> Option<&Bookmark> {
        self.new.as_ref().filter(|_| self.is_sure)
    }
}

/// The crawl of the new site.
pub(crate) struct NewSite<'a> {
    pub(crate) database: &'a Database,
    /// Where to request the addresses that the crawl has not met, or why that must not be done.
    pub(crate) origin: Result<Origin, String>,
}

/// What a site was crawled from, and how.
pub(crate) struct Origin {
    pub(crate) sources: Vec<String>,
    pub(crate) options: CrawlOptions,
}

/// `old_name` is what messages call the old site.
pub(crate) fn compare(
    old: &Database,
    old_name: &str,
    new: &NewSite<'_>,
    observer: &mut dyn Observer,
) -> Result<Moves, Error> {
    let (sites, responses) = ([old, new.database], Responses::read(new.database)?);
    let (addresses, outside) = inventory::old_addresses(old, new.database, &responses)?;
    let arrivals = arrivals::find(&addresses, new, responses, observer)?;
    let pages = Pages::pair(old, addresses, new, arrivals)?;
    if let Some(cause) = mismatch::cause(&pages, sites)? {
        return Err(Error::Check(format!("cannot compare with {old_name}: {cause}")));
    }
    let (mut anchors, unjudged) = anchors::find(sites, &pages)?;

    let mut order: Vec<usize> = (0..pages.old.len()).collect();
    order.indirect_sort_by_key(|&position| &pages.old[position].address);
    let (mut rows, mut kept_anchors) = (Vec::new(), Vec::new());
    for position in order {
        rows.extend(pages.row(position));
        for anchor in anchors.remove(&position).unwrap_or_default() {
            (if anchor.problem.is_some() { &mut rows } else { &mut kept_anchors }).push(anchor);
        }
    }
    Ok(Moves {
        rows,
        unchecked: remarks::unchecked(&pages, sites, outside, unjudged)?,
        hints: remarks::hints(&pages),
        kept_anchors,
        compared: pages.old.len(),
        published: Published::new(new.database, pages.old)?,
        responses: pages.responses,
    })
}

impl Moves {
    /// The rows of the addresses at which a visitor no longer arrives.
    pub fn lost(&self) -> impl Iterator<Item = &Move> {
        self.rows.iter().filter(|row| row.problem.is_some())
    }

    /// What a broken link may name: each address that is lost for certain, and each of its anchors,
    /// both there and on the page that it has moved to.
    pub(crate) fn by_broken_target(&self) -> HashMap<Bookmark, &Move> {
        let (mut found, mut new_page) = (HashMap::new(), HashMap::new());
        for row in self.rows.iter().chain(&self.kept_anchors) {
            let Bookmark { address, anchor } = &row.old;
            if anchor.is_none() {
                let lands = row.lands.as_ref().filter(|_| row.problem.is_none());
                new_page.extend(lands.or(row.sure_successor()).map(|new| (address, &new.address)));
            } else if let Some(page) = new_page.get(address) {
                found.entry(Bookmark::of(page, anchor.as_deref())).or_insert(row);
            }
            if anchor.is_some() || row.is_lost_for_certain() {
                found.insert(row.old.clone(), row);
            }
        }
        found
    }

    /// One line that sums up the rows.
    pub fn summary(&self) -> String {
        let all = counted(self.compared, "old address");
        let (lost, uncertain): (Vec<&Move>, Vec<&Move>) =
            self.lost().partition(|row| row.is_lost_for_certain());
        let (anchors, pages): (Vec<&Move>, Vec<&Move>) =
            lost.iter().partition(|row| row.old.anchor.is_some());
        let mut served = match self.rows.len() - lost.len() - uncertain.len() {
            0 => String::new(),
            count => format!(" A redirect or a 410 serves {}.", grouped(count)),
        };
        if !uncertain.is_empty() {
            served +=
                &format!(" {} failed for now or could not be checked.", grouped(uncertain.len()));
        }
        let tally = |rows: &[&Move], what: String| {
            let sure = grouped(rows.iter().filter(|row| row.is_sure).count());
            (!rows.is_empty()).then(|| format!("{what} ({sure} with a sure successor)"))
        };
        let lost = [
            tally(&pages, format!("{} of {all}", grouped(pages.len()))),
            tally(&anchors, counted(anchors.len(), "anchor")),
        ];
        match Vec::from_iter(lost.into_iter().flatten()).join(" and ").as_str() {
            "" if !uncertain.is_empty() => format!("Nothing is lost for certain of {all}.{served}"),
            "" => format!("Nothing is lost of {all} and their anchors.{served}"),
            lost => format!("Lost: {lost}.{served}"),
        }
    }

    /// Writes the map: `Old`, `Problem`, `Lands`, `New` and `Sure`.
    pub fn write_rows(&self, rows: &mut dyn RowSink) -> Result<(), table::Error> {
        rows.start(&["Old", "Problem", "Lands", "New", "Sure"])?;
        for Move { old, problem, lands, new, is_sure } in &self.rows {
            let [old, lands, new] =
                [Some(old), lands.as_ref(), new.as_ref()].map(|it| it.map(Bookmark::to_string));
            let problem = problem.as_ref().map(|problem| problem.text.as_str());
            let [old, problem, lands, new] =
                [old.as_deref(), problem, lands.as_deref(), new.as_deref()].map(Value::from);
            if rows.row(&[old, problem, lands, new, Value::Integer((*is_sure).into())])?.is_break()
            {
                break;
            }
        }
        Ok(())
    }
}
