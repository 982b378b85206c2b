//! Reads the sketches of a crawl's pages and sections.

use std::ops::Range;

use super::sketch::Sketch;
use crate::site::{Address, paths};
use crate::store::search::outline::{Heading, Outline};
use crate::{Database, Error, parallel};

/// Opening another connection takes about as long as reading this many pages.
const MIN_PAGES_PER_THREAD: usize = 100;

/// A heading or a defined term, with the text up to the next one.
pub(super) struct SectionSketch {
    pub(super) anchor: Option<String>,
    /// The position of the section that it lies in.
    pub(super) parent: Option<usize>,
    /// Whether it is the heading of its whole page.
    pub(super) is_title: bool,
    pub(super) sketch: Sketch,
}

/// Each is empty if the page has none.
struct PageLabels {
    title: String,
    language: String,
}

pub(super) fn of_pages(database: &Database, pages: &[&str]) -> Result<Vec<Sketch>, Error> {
    read_each(database, pages, |page, PageLabels { title, language }, outline| {
        let path = paths::decode(Address::of(page).path());
        let name = paths::stem(&path, true).rsplit('/').next().unwrap_or_default();
        let id = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        // A title holds the site's name too, which changes when the page does not.
        if let Some(h1) = outline.headings.first().filter(|heading| heading.level == 1) {
            let after = (h1.start + h1.text.len()).min(outline.text.len());
            let body = main_text(outline, 0..h1.start).chain(main_text(outline, after..usize::MAX));
            return Sketch::new(id, &h1.text, language, body);
        }
        Sketch::new(id, title, language, outline.main_parts())
    })
}

pub(super) fn of_sections(
    database: &Database,
    pages: &[&str],
) -> Result<Vec<Vec<SectionSketch>>, Error> {
    read_each(database, pages, |_, PageLabels { language, .. }, outline| {
        let (headings, parents) = (&outline.headings, parents(&outline.headings));
        let mut subheadings = vec![Vec::new(); headings.len()];
        for (heading, parent) in headings.iter().zip(&parents) {
            parent.inspect(|&parent| subheadings[parent].push(heading.text.as_str()));
        }
        let section = |(position, heading): (usize, &Heading)| {
            let end = headings.get(position + 1).map_or(usize::MAX, |next| next.start);
            let mut body =
                Vec::from_iter(main_text(outline, heading.start + heading.text.len()..end));
            // One that only gathers others is known by their headings.
            if !body.iter().any(|piece| piece.contains(char::is_alphanumeric)) {
                body.clone_from(&subheadings[position]);
            }
            let id = heading.anchor.as_deref().unwrap_or_default();
            SectionSketch {
                anchor: heading.anchor.clone(),
                parent: parents[position],
                is_title: position == 0 && heading.level == 1,
                sketch: Sketch::new(id, &heading.text, language, body.into_iter()),
            }
        };
        headings.iter().enumerate().map(section).collect()
    })
}

/// For each heading or term, the position of the nearest heading before it of a higher level.
fn parents(headings: &[Heading]) -> Vec<Option<usize>> {
    let mut open = Vec::<usize>::new();
    let parent = |(position, heading): (usize, &Heading)| {
        let is_term = heading.level == 0;
        while open.pop_if(|above| !is_term && headings[*above].level >= heading.level).is_some() {}
        let parent = open.last().copied();
        open.extend((!is_term).then_some(position));
        parent
    };
    headings.iter().enumerate().map(parent).collect()
}

/// The pieces of the main text within these bytes of the page's text.
fn main_text(outline: &Outline, within: Range<usize>) -> impl Iterator<Item = &str> {
    let ranges = outline.main_text.as_deref().unwrap_or_default();
    let first = ranges.partition_point(|range| range.end <= within.start);
    let overlapping = ranges[first..].iter().take_while(move |range| range.start < within.end);
    overlapping.filter_map(move |range| {
        let start = outline.text.ceil_char_boundary(range.start.max(within.start));
        outline.text.get(start..range.end.min(within.end))
    })
}

/// What `read` makes of each page, on all cores. A page without a stored text gives the default.
fn read_each<T: Default + Send>(
    database: &Database,
    pages: &[&str],
    read: impl Fn(&str, &PageLabels, &Outline) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let share = pages.len().div_ceil(4 * rayon::current_num_threads()).max(MIN_PAGES_PER_THREAD);
    let path = database.path();
    let parts = parallel::map(pages.chunks(share), |pages| {
        Database::open(path)?.read(|connection| {
            let one = |page: &&str| match Outline::with_headings(connection, page)? {
                Some(outline) => {
                    let query =
                        "SELECT coalesce(Title, ''), coalesce(Lang, '') FROM Pages WHERE Url = ?";
                    let (title, language) = connection
                        .prepare_cached(query)?
                        .query_row([page], |row| row.try_into())?;
                    Ok(read(page, &PageLabels { title, language }, &outline))
                }
                None => Ok(T::default()),
            };
            pages.iter().map(one).collect::<Result<Vec<T>, _>>()
        })
    });
    Ok(parts.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}
