//! Shows a hit on a terminal as an entry of a list: its title as a link, and the rest below that.

use std::io::{self, Write};

use crate::Hit;
use crate::table::{Screen, strip_controls};

/// The most lines that a title, a heading or a snippet is wrapped to.
const MOST_LINES: usize = 3;

pub(super) struct Entry<'a> {
    pub(super) number: usize,
    pub(super) hit: &'a Hit,
    /// The name of its crawl, if several were searched.
    pub(super) site: Option<&'a str>,
    /// Where the terminal can open it.
    pub(super) address: Option<&'a str>,
    pub(super) snippet: Option<&'a str>,
}

impl Entry<'_> {
    pub(super) fn write(&self, out: &mut dyn Write, screen: Screen<'_>) -> io::Result<()> {
        let Self { number, hit, site, address, snippet } = *self;
        let label = format!("{number:>2}. ");
        let indent = " ".repeat(label.len());
        let beside = Screen { width: screen.width.saturating_sub(indent.len()), ..screen };
        let wrap = |text: &str, address| beside.wrap(text, 0, address, MOST_LINES);
        let mut lines = wrap(hit.title.as_deref().unwrap_or(&hit.url), address);
        if let Some(section) = hit.other_section() {
            lines.extend(wrap(&format!("› {section}"), address));
        }
        lines.extend(snippet.iter().flat_map(|snippet| wrap(snippet, None)));
        // Left for the terminal to wrap, so that it can be copied whole.
        let site = site.map(|name| format!("[{name}] ")).unwrap_or_default();
        let link = strip_controls(&(site + &hit.link())).into_owned();
        lines.push(if screen.highlight.is_some() { format!("\x1b[2m{link}\x1b[0m") } else { link });
        for (at, line) in lines.iter().enumerate() {
            writeln!(out, "{}{line}", if at == 0 { &label } else { &indent })?;
        }
        Ok(())
    }
}
