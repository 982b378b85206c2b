//! Which open elements each tag of the body closes, by the HTML standard's rules.

use html5ever::{LocalName, local_name};
use html5gum::State;

use super::{DoctypeKind, Stream, tags};
use crate::page::element::elements;
use crate::page::reader::Stop;
use crate::page::tokens::StartTag;

impl Stream<'_> {
    pub(super) fn start_in_body(&mut self, tag: &StartTag<'_>) -> Result<Option<State>, Stop> {
        let name = &tag.name;
        if tags::is_table_part(name) {
            self.make_room_in_table(name)?;
            return self.insert(tag);
        }
        let fits = match self.open.last() {
            Some(&(elements!("select" "optgroup" "option"))) => {
                matches!(*name, elements!("optgroup" "option"))
            }
            Some(parent) => !tags::is_table_frame(parent),
            None => false,
        };
        match *name {
            _ if !fits => return Err(Stop::NeedsTree),
            elements!("body" "frame" "frameset" "head" "html" "image" "isindex" "math" "plaintext"
                "rb" "rtc" "selectedcontent" "template" "xmp") => return Err(Stop::NeedsTree),
            elements!("a" "button" "nobr") if self.open.contains(name) => {
                return Err(Stop::NeedsTree);
            }
            // A browser drops the first line end in each.
            elements!("listing" "pre")
                if self.open.iter().any(|it| matches!(*it, elements!("listing" "pre"))) =>
            {
                return Err(Stop::NeedsTree);
            }
            elements!("rp" "rt") if !self.innermost_is(|it| *it == local_name!("ruby")) => {
                return Err(Stop::NeedsTree);
            }
            elements!("svg") => return self.start_svg(tag),
            elements!("p" "hr") => self.close_paragraph()?,
            elements!("li") => self.close_list_item(|it| it == name)?,
            elements!("dd" "dt") => {
                self.close_list_item(|it| matches!(*it, elements!("dd" "dt")))?
            }
            elements!("form") if std::mem::replace(&mut self.in_form, true) => {
                return Err(Stop::NeedsTree);
            }
            elements!("form") => self.close_paragraph()?,
            elements!("table") => match self.doctype {
                DoctypeKind::Modern => self.close_paragraph()?,
                DoctypeKind::Other if self.paragraph().is_some() => return Err(Stop::NeedsTree),
                DoctypeKind::Other | DoctypeKind::Missing => {}
            },
            elements!("option" "optgroup") => {
                self.close_innermost_if(|it| *it == local_name!("option"))?;
                if *name == local_name!("optgroup") {
                    self.close_innermost_if(|it| it == name)?;
                }
                let in_list = |it: &LocalName| match *it {
                    elements!("datalist") => *name == local_name!("option"),
                    _ => matches!(*it, elements!("select" "optgroup")),
                };
                if !self.innermost_is(in_list) {
                    return Err(Stop::NeedsTree);
                }
            }
            _ if tags::is_heading(name) => {
                self.close_paragraph()?;
                self.close_innermost_if(tags::is_heading)?;
            }
            _ if tags::is_block(name) => self.close_paragraph()?,
            _ => {}
        }
        self.insert(tag)
    }

    pub(super) fn end_in_body(&mut self, name: &LocalName) -> Result<(), Stop> {
        let is_named = |it: &LocalName| it == name;
        let level = match *name {
            elements!("body" "html") => None,
            elements!("form") => {
                self.close_innermost_if(|it| *it == local_name!("p"))?;
                if !std::mem::take(&mut self.in_form) || !self.innermost_is(is_named) {
                    return Err(Stop::NeedsTree);
                }
                return self.close();
            }
            _ if self.innermost_is(is_named) => return self.close(),
            _ if tags::is_table_part(name) || *name == local_name!("table") => {
                let level = self.find(is_named, |it| *it == local_name!("table"));
                return level.map_or(Ok(()), |level| self.close_table_parts_from(level));
            }
            _ if self.innermost_is(tags::is_table_frame) => return Err(Stop::NeedsTree),
            elements!("br" "template") => return Err(Stop::NeedsTree),
            elements!("p") if self.paragraph().is_none() => {
                self.imply(name.clone())?;
                return self.close();
            }
            elements!("p") => self.paragraph(),
            elements!("li") => self
                .find(is_named, |it| tags::bounds_scope(it) || matches!(*it, elements!("ol" "ul"))),
            elements!("applet" "button" "dd" "dt" "marquee" "object" "select") => {
                self.find(is_named, tags::bounds_scope)
            }
            _ if tags::is_block(name) => self.find(is_named, tags::bounds_scope),
            _ if tags::is_heading(name) => self.find(tags::is_heading, tags::bounds_scope),
            _ if tags::is_formatting(name) && self.open.contains(name) => {
                return Err(Stop::NeedsTree);
            }
            _ => self.find(is_named, tags::is_special),
        };
        level.map_or(Ok(()), |level| self.close_unclosed_from(level))
    }

    /// The level of the innermost `wanted` element, unless a `boundary` is open inside it.
    fn find(
        &self,
        wanted: impl Fn(&LocalName) -> bool,
        boundary: impl Fn(&LocalName) -> bool,
    ) -> Option<usize> {
        let level = self.open.iter().rposition(|it| wanted(it) || boundary(it))?;
        wanted(&self.open[level]).then_some(level)
    }

    /// The level of the `p` that a block would close.
    fn paragraph(&self) -> Option<usize> {
        let boundary = |it: &LocalName| tags::bounds_scope(it) || *it == local_name!("button");
        // Mostly none is open, which is quicker to see.
        self.open
            .contains(&local_name!("p"))
            .then(|| self.find(|it| *it == local_name!("p"), boundary))?
    }

    fn close_paragraph(&mut self) -> Result<(), Stop> {
        self.paragraph().map_or(Ok(()), |level| self.close_unclosed_from(level))
    }

    fn close_list_item(&mut self, is_item: impl Fn(&LocalName) -> bool) -> Result<(), Stop> {
        let boundary =
            |it: &LocalName| tags::is_special(it) && !matches!(*it, elements!("address" "div" "p"));
        if let Some(level) = self.find(is_item, boundary) {
            self.close_unclosed_from(level)?;
        }
        self.close_paragraph()
    }

    fn close_innermost_if(&mut self, test: impl FnOnce(&LocalName) -> bool) -> Result<(), Stop> {
        if self.innermost_is(test) { self.close() } else { Ok(()) }
    }

    /// Closes elements whose end tags are missing. A browser would open formatting ones again.
    fn close_unclosed_from(&mut self, level: usize) -> Result<(), Stop> {
        if self.open[level..].iter().any(tags::is_formatting) {
            return Err(Stop::NeedsTree);
        }
        self.close_from(level)
    }

    /// Formatting ends with its cell, unless an embedded object was left open there too.
    fn close_table_parts_from(&mut self, level: usize) -> Result<(), Stop> {
        let is_object = |it: &LocalName| matches!(*it, elements!("applet" "marquee" "object"));
        if self.open[level..].iter().any(is_object) {
            return Err(Stop::NeedsTree);
        }
        self.close_from(level)
    }

    /// Closes what stands between a part of a table and its parent, and implies missing parents.
    fn make_room_in_table(&mut self, part: &LocalName) -> Result<(), Stop> {
        let is_cell = matches!(*part, elements!("td" "th"));
        let is_in_row_group = is_cell || *part == local_name!("tr");
        let is_column = *part == local_name!("col");
        let parent = self.open.iter().rposition(|it| match *it {
            elements!("table") => true,
            elements!("tbody" "tfoot" "thead") => is_in_row_group,
            elements!("tr") => is_cell,
            elements!("colgroup") => is_column,
            _ => false,
        });
        self.close_table_parts_from(parent.ok_or(Stop::NeedsTree)? + 1)?;
        if self.innermost_is(|it| *it == local_name!("table")) {
            if is_in_row_group {
                self.imply(local_name!("tbody"))?;
            } else if is_column {
                self.imply(local_name!("colgroup"))?;
            }
        }
        if is_cell && !self.innermost_is(|it| *it == local_name!("tr")) {
            self.imply(local_name!("tr"))?;
        }
        Ok(())
    }
}
