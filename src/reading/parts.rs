//! The part of a page that a fragment or a search hit stands for.

use super::sections::Point;
use super::{Article, Matches, Part, Section};
use crate::page::content::Mark;
use crate::page::fragment::{self, Anchors};
use crate::{Error, suggest};

impl Article {
    pub(crate) fn whole(&self) -> Part {
        Point::default()..Point { text: self.content.text.len(), mark: self.content.marks.len() }
    }

    /// The sections that begin in a part and have a heading to show, each with how many of the others
    /// it lies in.
    pub(crate) fn outline(&self, part: &Part) -> impl Iterator<Item = (usize, &Section)> {
        let inside = self.sections.iter().filter(|section| part.contains(&section.part.start));
        let mut outer_depths = Vec::new();
        inside.filter(|section| !section.heading.is_empty()).map(move |section| {
            outer_depths.retain(|&depth| depth < section.depth);
            outer_depths.push(section.depth);
            (outer_depths.len() - 1, section)
        })
    }

    /// The section that a fragment leads to or into. It is the whole page if that anchor lies in no
    /// section, and an error if the page has no such anchor.
    pub(crate) fn part(&self, fragment: &str) -> Result<Part, Error> {
        let Some(wanted) = fragment::wanted(fragment) else { return Ok(self.whole()) };
        let content = &self.content;
        for name in fragment::possible_names(wanted, content.viewer) {
            let has_name = |section: &&Section| section.anchor.as_ref() == Some(&name);
            let named = self.sections.iter().skip_while(|it| !has_name(it)).take_while(has_name);
            let parts = named.map(|section| section.part.clone());
            if let Some(part) = parts.reduce(|all, next| all.start..all.end.max(next.end)) {
                return Ok(part);
            }
            if let Some(number) = content.anchors.iter().position(|anchor| *anchor == name) {
                return Ok(self.part_of_anchor(number as u32));
            }
        }
        let number = wanted.strip_prefix(':').and_then(|number| number.parse::<usize>().ok());
        if let Some(heading) = number.and_then(|it| content.headings.get(it.checked_sub(1)?)) {
            // The title of a callout has a number too, and no section of its own.
            return Ok(self.part_around_byte(heading.start));
        }
        match Anchors::new(&content.anchors.join("\n"), content.viewer).has(wanted) {
            true => Ok(self.whole()),
            false => Err(self.unknown_fragment(wanted)),
        }
    }

    /// A hit's section: the one at `fragment` if it has the snippet, or else the one that has.
    pub(super) fn part_with(&self, fragment: &str, snippet: &str) -> Part {
        let named = self.part(fragment).unwrap_or_else(|_| self.whole());
        match self.find(snippet, &named) {
            Some(byte) if fragment.is_empty() || byte >= named.end.text => {
                self.part_around_byte(byte)
            }
            _ => named,
        }
    }

    /// The byte at which to open a hit: the first match in its snippet, or else the start of its
    /// section, or else the page's first match.
    pub(crate) fn landing(
        &self,
        fragment: &str,
        snippet: &str,
        matches: Matches<'_>,
    ) -> Option<usize> {
        let first_match = |bytes| {
            self.main_text(bytes).find_map(|range| {
                Some(range.start + matches(self.content.text.get(range.clone())?).first()?.start)
            })
        };
        let section = self.part(fragment).ok().filter(|_| !fragment.is_empty());
        let found = self.find(snippet, section.as_ref().unwrap_or(&self.whole()));
        let end = |start| self.content.text.ceil_char_boundary(start + snippet.len());
        let in_snippet = found.and_then(|start| first_match(start..end(start)));
        in_snippet.or(section.map(|part| part.start.text)).or_else(|| first_match(0..usize::MAX))
    }

    /// The byte at which a snippet stands in the main text, from the start of a part on. Only letters
    /// and digits are compared, since a snippet has its own spaces and ellipses.
    fn find(&self, snippet: &str, part: &Part) -> Option<usize> {
        let wanted = Some(snippet.replace(|c| !is_letter(c), "")).filter(|it| !it.is_empty())?;
        let letters = || self.letters(part.start.text..self.content.text.len());
        let text = String::from_iter(letters().map(|(_, letter)| letter));
        let before = text[..text.find(&wanted)?].chars().count();
        letters().nth(before).map(|(byte, _)| byte)
    }

    /// The letters and digits of the main text within some bytes, each with its own byte.
    pub(crate) fn letters(
        &self,
        bytes: std::ops::Range<usize>,
    ) -> impl Iterator<Item = (usize, char)> {
        self.main_text(bytes).flat_map(|range| {
            let chars = self.content.text.get(range.clone()).unwrap_or_default().char_indices();
            chars.filter(|&(_, c)| is_letter(c)).map(move |(byte, c)| (range.start + byte, c))
        })
    }

    fn part_of_anchor(&self, number: u32) -> Part {
        let marks = &self.content.marks;
        let Some(mark) = marks.iter().position(|(_, mark)| *mark == Mark::Anchor(number)) else {
            return self.whole();
        };
        let anchor = Point { text: marks[mark].0 as usize, mark };
        let is_right_before = |end: Point| {
            self.letters(anchor.text..end.text).next().is_none()
                && !marks.iter().take(end.mark).skip(mark).any(|it| matches!(it.1, Mark::Image(_)))
        };
        let around = self.sections.iter().rfind(|section| section.part.contains(&anchor));
        let next = self.sections.iter().find(|section| section.part.start > anchor);
        let section = match (around, next) {
            (Some(around), _) if anchor < around.body => Some(around),
            (_, Some(next)) if is_right_before(next.part.start) => Some(next),
            // A PDF's named destinations are all listed at its end.
            _ if is_right_before(self.whole().end) => None,
            _ => around,
        };
        section.map_or(self.whole(), |section| section.part.clone())
    }

    fn part_around_byte(&self, byte: usize) -> Part {
        let mut parts = self.sections.iter().map(|section| section.part.clone());
        parts.rfind(|part| (part.start.text..part.end.text).contains(&byte)).unwrap_or(self.whole())
    }

    fn unknown_fragment(&self, wanted: &str) -> Error {
        let anchors = self.content.anchors.iter().map(|name| (fragment::encode(name), name));
        let headings = self.sections.iter().map(|it| (it.fragment.clone(), &it.heading));
        let named =
            Vec::from_iter(anchors.chain(headings).map(|(to, text)| (format!("#{to}"), text)));
        let candidates = named.iter().map(|(to, text)| (to.as_str(), text.as_str()));
        let remedy = suggest::alternatives(wanted, candidates).unwrap_or_else(|| {
            let first =
                self.sections.iter().take(4).map(|section| format!("#{}", section.fragment));
            match Vec::from_iter(first).join(", ") {
                none if none.is_empty() => {
                    "leave the fragment out to read the whole page".to_owned()
                }
                some => format!("its sections begin with {some}"),
            }
        });
        Error::Query(format!("{} has no section #{wanted}; {remedy}", self.url))
    }
}

/// What both a page's text and every rendering of it have alike.
pub(crate) fn is_letter(c: char) -> bool {
    c.is_alphanumeric()
}
