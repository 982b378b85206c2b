//! What Poppler's tools print about a PDF, as HTML for the one page reader.

use std::fmt::Write;
use std::sync::LazyLock;

use hashbrown::{HashMap, HashSet};
use regex::Regex;

use super::syntax::escape;

/// Poppler's XML is often not well formed, so it is read tag by tag. Its text is escaped already.
static TAG_AND_TEXT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<(/?[a-z]+)([^<>]*)>([^<]*)").expect("a valid pattern"));
/// Only a page's first lines and bookmarks are compared, which keeps the work linear.
const MAX_COMPARED: usize = 300;
const LIGATURES: [(char, &str); 5] =
    [('ﬀ', "ff"), ('ﬁ', "fi"), ('ﬂ', "fl"), ('ﬃ', "ffi"), ('ﬄ', "ffl")];

/// The output of Poppler's tools for one file.
#[derive(Default)]
pub(crate) struct PdfContents {
    /// Of `pdfinfo`.
    pub(crate) info: String,
    /// Of `pdfinfo -dests`: the names that a link's fragment can have.
    pub(crate) destinations: String,
    /// Of `pdfinfo -url`, which also has the links that cover no text.
    pub(crate) addresses: String,
    /// Of `pdftohtml -xml`.
    pub(crate) xml: String,
}

impl PdfContents {
    /// The output name to give `pdftohtml`, which it puts before links within the document.
    pub(crate) const OWN_NAME: &str = "crawlite-this-document";
}

/// A line of a page.
#[derive(Default)]
struct Line {
    html: String,
    /// Its letters and digits, to compare with a bookmark's.
    letters: String,
    /// Its level, if a bookmark names it.
    heading: Option<usize>,
}

struct Bookmark<'a> {
    level: usize,
    title: &'a str,
}

/// Where a run of text stands on its page.
#[derive(Clone, Copy, Default)]
struct Bounds {
    top: i64,
    left: i64,
    width: i64,
    height: i64,
}

pub(super) fn convert(pdf: &PdfContents) -> String {
    let mut html = String::from("<!doctype html>");
    // Writing to a string cannot fail.
    let field = |name| pdf.info.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
    if let Some(title) = field("Title:") {
        let _ = write!(html, "<title>{}</title>", escape(title));
    }
    for (label, name) in [("Subject:", "description"), ("Author:", "author")] {
        if let Some(value) = field(label).filter(|it| !it.is_empty()) {
            let _ = write!(html, "<meta name={name} content=\"{}\">", escape(value));
        }
    }
    let Layout { pages, mut bookmarks, linked } = Layout::read(&pdf.xml);
    for (number, lines) in (1..).zip(pages) {
        write_page(&mut html, number, lines, bookmarks.remove(&number).unwrap_or_default());
    }
    for line in pdf.destinations.lines() {
        if let Some(name) = line.split_once("] \"").and_then(|it| it.1.strip_suffix('"')) {
            let _ = write!(html, "<b id=\"{}\"></b>", escape(name));
        }
    }
    for line in pdf.addresses.lines() {
        let address = line.split_once("Annotation").map(|it| escape(it.1.trim()));
        if let Some(address) = address.filter(|it| !linked.contains(it.as_str())) {
            let _ = write!(html, "<a href=\"{address}\"></a>");
        }
    }
    html
}

/// The text of `pdftohtml -xml` in pages and lines.
#[derive(Default)]
struct Layout<'a> {
    pages: Vec<Vec<Line>>,
    /// By page number.
    bookmarks: HashMap<usize, Vec<Bookmark<'a>>>,
    /// The addresses that have a text, still escaped.
    linked: HashSet<&'a str>,
}

impl<'a> Layout<'a> {
    fn read(xml: &'a str) -> Self {
        let mut layout = Self::default();
        let (mut level, mut previous) = (0_usize, None);
        for (_, [tag, attributes, text]) in TAG_AND_TEXT.captures_iter(xml).map(|it| it.extract()) {
            let number = |name| attribute(attributes, name).and_then(|it| it.parse::<i32>().ok());
            match tag {
                "page" => {
                    layout.pages.push(Vec::new());
                    previous = None;
                }
                "outline" => level += 1,
                "/outline" => level = level.saturating_sub(1),
                "item" => {
                    let page = number("page").unwrap_or_default() as usize;
                    let bookmark = Bookmark { level: level.clamp(1, 6), title: text };
                    layout.bookmarks.entry(page).or_default().push(bookmark);
                }
                "text" => {
                    let [top, left, width, height] = ["top", "left", "width", "height"]
                        .map(|name| number(name).unwrap_or_default().into());
                    let bounds = Bounds { top, left, width, height };
                    layout.begin_run(previous.replace(bounds), bounds);
                    layout.add("", text);
                }
                "a" => {
                    let href = attribute(attributes, "href");
                    let href = href.filter(|it| !it.starts_with(PdfContents::OWN_NAME));
                    layout.linked.extend(href);
                    layout.add(
                        &href.map(|it| format!("<a href=\"{it}\">")).unwrap_or_default(),
                        text,
                    );
                }
                "/a" => {
                    let is_open = layout.line().is_some_and(|line| {
                        line.html.rsplit_once('<').is_some_and(|it| it.1.starts_with("a "))
                    });
                    layout.add(if is_open { "</a>" } else { "" }, text);
                }
                "b" | "/b" | "i" | "/i" => layout.add("", text),
                _ => {}
            }
        }
        layout
    }

    fn line(&mut self) -> Option<&mut Line> {
        self.pages.last_mut()?.last_mut()
    }

    /// A run ends wherever the font changes, which may be within a word.
    fn begin_run(&mut self, previous: Option<Bounds>, next: Bounds) {
        match previous.filter(|it| (it.top - next.top).abs() * 2 < it.height.max(next.height)) {
            Some(it) if (next.left - it.left - it.width).abs() * 8 <= it.height => {}
            Some(_) => self.add("", " "),
            None => self.pages.last_mut().into_iter().for_each(|it| it.push(Line::default())),
        }
    }

    fn add(&mut self, tag: &str, text: &str) {
        let Some(line) = self.line() else { return };
        line.html.push_str(tag);
        line.letters.extend(letters(text));
        line.html.extend(spelt_out(text));
    }
}

fn attribute<'a>(attributes: &'a str, name: &str) -> Option<&'a str> {
    attributes.split_once(&format!(" {name}=\""))?.1.split('"').next()
}

fn spelt_out(text: &str) -> impl Iterator<Item = &str> {
    text.char_indices().map(|(at, c)| {
        LIGATURES.iter().find(|it| it.0 == c).map_or(&text[at..at + c.len_utf8()], |it| it.1)
    })
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    let all = spelt_out(text).flat_map(str::chars);
    all.filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// A bookmark makes a heading of the line that it names, or else stands at the top of its page.
fn write_page(
    html: &mut String,
    number: usize,
    mut lines: Vec<Line>,
    bookmarks: Vec<Bookmark<'_>>,
) {
    let heading = |level, text: &str| format!("<h{level} id=\"page={number}\">{text}</h{level}>");
    let _ = write!(html, "<div id=\"page={number}\">");
    for (at, Bookmark { level, title }) in bookmarks.into_iter().enumerate() {
        let wanted: String = letters(title).collect();
        // A printed heading often has a number before it that the bookmark lacks.
        let is_named = |line: &&mut Line| {
            let before = line.letters.strip_suffix(&wanted).filter(|_| line.heading.is_none());
            before.is_some_and(|it| it.chars().filter(|c| !c.is_numeric()).count() <= 1)
        };
        let compared = if at < MAX_COMPARED && !wanted.is_empty() { MAX_COMPARED } else { 0 };
        match lines.iter_mut().take(compared).find(is_named) {
            Some(line) => line.heading = Some(level),
            None => html.push_str(&heading(level, title)),
        }
    }
    let mut lines = lines.iter().peekable();
    while let Some(line) = lines.next() {
        let goes_on = |it: &&Line| it.heading.is_none() && it.html.starts_with(char::is_lowercase);
        let unbroken = line.html.strip_suffix(['-', '\u{ad}', '‐']).filter(|start| {
            start.ends_with(char::is_alphabetic) && lines.peek().is_some_and(goes_on)
        });
        match (line.heading, unbroken) {
            (Some(level), _) => html.push_str(&heading(level, &line.html)),
            (None, Some(start)) => html.push_str(start),
            (None, None) => html.extend([&line.html, "\n"]),
        }
    }
    html.push_str("</div>");
}
