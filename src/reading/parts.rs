//! The part of a page that a fragment or a search hit stands for.

use super::{Article, Matches, Part, Section};
use crate::page::content::Mark;
use crate::page::fragment::{self, Anchors};
use crate::store::sections::{Nesting, Point, numbered_fragment};
use crate::{Error, Hit, suggest};

/// This much of a snippet tells where it stands. Its end may run on into a menu.
const SNIPPET_CHARS: usize = 64;
/// No snippet is longer.
const SNIPPET_BYTES: usize = 250;

/// What a fragment asks for.
pub(crate) struct Selection {
    pub(crate) part: Part,
    /// The byte of the page's text that it points at, which may lie deep inside the part.
    pub(super) focus: usize,
}

/// The fragment that selects a hit. It names its section, its term if that has no anchor, and the first
/// words of the snippet, which may be empty.
pub(crate) fn hit_fragment(hit: &Hit, snippet: &str) -> String {
    let numbered = || hit.passage.heading_index.map(numbered_fragment);
    let term = hit.passage.term_start.map(|byte| ("term", byte.to_string()));
    let words = String::from_iter(snippet.trim_matches(['…', ' ']).chars().take(SNIPPET_CHARS));
    let text = (!words.is_empty()).then_some(("text", words));
    let section = hit.fragment.clone().or_else(numbered).unwrap_or_default();
    fragment::with_directives(&section, term.into_iter().chain(text))
}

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
    ///
    /// Directives narrow that down: `term` to the definition at a byte of the page's text, and `text` to
    /// some words. If the section does not have those, the one that does is taken.
    pub(crate) fn select(&self, fragment: &str) -> Result<Selection, Error> {
        let name = fragment::without_directives(fragment);
        let mut named = self.select_anchor(name)?;
        let term = fragment::directive(fragment, "term").and_then(|byte| byte.parse().ok());
        if let Some(byte) =
            term.filter(|byte| (named.part.start.text..named.part.end.text).contains(byte))
        {
            let part = Nesting::new(&self.content.marks, self.content.text.len())
                .definition_at(byte)
                .unwrap_or(named.part);
            named = Selection { part, focus: byte };
        }
        let text = fragment::directive(fragment, "text").unwrap_or_default();
        let Some(focus) = self.find(&text, named.focus) else { return Ok(named) };
        let is_inside = !name.is_empty() && focus < named.part.end.text;
        Ok(Selection { part: if is_inside { named.part } else { self.part_around(focus) }, focus })
    }

    /// The byte at which to open a hit: the match in its snippet, or else the start of its section.
    /// Without either, it is the page's first match.
    pub(crate) fn landing(&self, fragment: &str, matches: Matches<'_>) -> Option<usize> {
        let first_match = |bytes| {
            self.main_text(bytes).find_map(|range| {
                Some(range.start + matches(self.content.text.get(range.clone())?).first()?.start)
            })
        };
        // A snippet from a menu selects nothing.
        let selected = self
            .select(fragment)
            .ok()
            .filter(|found| found.part != self.whole() || found.focus > 0);
        let Some(Selection { part, focus }) = selected else { return first_match(0..usize::MAX) };
        let end = self.content.text.ceil_char_boundary(focus + SNIPPET_BYTES);
        Some(first_match(focus..end).unwrap_or(part.start.text))
    }

    fn select_anchor(&self, wanted: &str) -> Result<Selection, Error> {
        let from_start = |part: Part| Ok(Selection { focus: part.start.text, part });
        let content = &self.content;
        for name in fragment::possible_names(wanted, content.viewer) {
            let has_name = |section: &&Section| section.anchor.as_ref() == Some(&name);
            let named = self.sections.iter().skip_while(|it| !has_name(it)).take_while(has_name);
            let parts = named.map(|section| section.part.clone());
            if let Some(part) = parts.reduce(|all, next| all.start..all.end.max(next.end)) {
                return from_start(part);
            }
            let number = content.anchors.iter().position(|anchor| *anchor == name);
            if let Some(selection) = number.and_then(|number| self.around_anchor(number as u32)) {
                return Ok(selection);
            }
        }
        let number = wanted.strip_prefix(':').and_then(|number| number.parse::<usize>().ok());
        if let Some(heading) = number.and_then(|it| content.headings.get(it.checked_sub(1)?)) {
            // The title of a callout has a number too, and no section of its own.
            return Ok(Selection { part: self.part_around(heading.start), focus: heading.start });
        }
        let is_known = |name| Anchors::new(&content.anchors.join("\n"), content.viewer).has(name);
        match fragment::wanted(wanted).is_none_or(is_known) {
            true => from_start(self.whole()),
            false => Err(self.unknown_fragment(wanted)),
        }
    }

    /// The byte at which a snippet stands in the main text, from the byte `from` on. Only letters
    /// and digits are compared, since a snippet has its own spaces and ellipses.
    fn find(&self, snippet: &str, from: usize) -> Option<usize> {
        let wanted = Some(snippet.replace(|c| !is_letter(c), "")).filter(|it| !it.is_empty())?;
        let letters = || self.letters(from..usize::MAX);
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

    /// For an anchor that is no heading's or term's own. `None` if it is not in the main text.
    fn around_anchor(&self, number: u32) -> Option<Selection> {
        let marks = &self.content.marks;
        let point_of = |wanted: Mark| {
            let mark = marks.iter().position(|(_, mark)| *mark == wanted)?;
            Some(Point { text: marks[mark].0 as usize, mark })
        };
        let anchor = point_of(Mark::Anchor(number))?;
        let is_right_before = |end: Point| {
            self.letters(anchor.text..end.text).next().is_none()
                && !marks
                    .iter()
                    .take(end.mark)
                    .skip(anchor.mark)
                    .any(|(_, mark)| matches!(mark, Mark::Image(_)))
        };
        let around = self.sections.iter().rfind(|section| section.part.contains(&anchor));
        let next = self.sections.iter().find(|section| section.part.start > anchor);
        let part = match (around, next, point_of(Mark::WrapperEnd(number))) {
            (Some(around), ..) if anchor < around.body => around.part.clone(),
            // The wrapper may hold little more than the heading of its section.
            (_, Some(first), Some(end)) if first.part.start < end => {
                anchor..end.max(first.part.end)
            }
            (_, Some(next), _) if is_right_before(next.part.start) => next.part.clone(),
            // A PDF's named destinations are all listed at its end.
            _ if is_right_before(self.whole().end) => return None,
            _ => around.map_or(self.whole(), |section| section.part.clone()),
        };
        Some(Selection { focus: anchor.text.max(part.start.text), part })
    }

    /// The innermost section that has this byte of the text.
    fn part_around(&self, byte: usize) -> Part {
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
