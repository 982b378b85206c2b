//! A page's blocks as HTML. Every tag is written here, so nothing of the page's own markup gets through.

use std::collections::VecDeque;
use std::ops::Range;

use maud::{Markup, html};

use crate::page::content::{Block, Container, Inline, Look, Run, Style};
use crate::reading::{Article, Matches, is_letter, list, runs, table};
use crate::site::urls::with_fragment;
use crate::sort::IndirectSort;
use crate::table::strip_controls;
use crate::web::html::{Links, href};
use crate::web::visit::Visit;

pub(super) struct Prose<'a> {
    visit: &'a Visit<'a>,
    article: &'a Article,
    matches: Matches<'a>,
    /// The ids that are still to be written, each with the number of letters before its place. Code
    /// has its own white space, so bytes would not do.
    ids: VecDeque<(usize, String)>,
    written_letters: usize,
}

impl<'a> Prose<'a> {
    /// `ids` are to be written at these bytes of the page's text, besides the page's own anchors.
    pub(super) fn new(
        visit: &'a Visit<'a>,
        article: &'a Article,
        matches: Matches<'a>,
        mut ids: Vec<(usize, String)>,
    ) -> Self {
        ids.indirect_sort_by(Ord::cmp);
        let mut letters = article.letters(0..usize::MAX).enumerate().peekable();
        let locate = |(byte, id)| {
            while letters.next_if(|(_, (at, _))| *at < byte).is_some() {}
            Some((letters.peek()?.0, id))
        };
        let ids = ids.into_iter().filter_map(locate).collect();
        Self { visit, article, matches, ids, written_letters: 0 }
    }

    pub(super) fn all(mut self) -> Markup {
        self.blocks(&self.article.blocks(&self.article.whole(), |_| true))
    }

    fn blocks(&mut self, blocks: &[Block<'_>]) -> Markup {
        html! { @for block in blocks { (self.block(block)) } }
    }

    fn block(&mut self, block: &Block<'_>) -> Markup {
        html! { @match block {
            Block::Paragraph(runs) => p { (self.runs(&self.article.paragraph(runs))) },
            Block::Code(block) => @if let Some(code) = runs::code(block) {
                pre tabindex="0" dir="ltr" { code { (self.marked(&code, 0, &(self.matches)(&code))) } }
            },
            Block::Rule => hr;,
            Block::Container(Container::Heading(level), inner) => (self.heading(*level, inner)),
            Block::Container(Container::Quote, inner) => blockquote { (self.blocks(inner)) },
            Block::Container(Container::Callout, inner) => div.callout { (self.blocks(inner)) },
            Block::Container(Container::Term, inner) => div.term { (self.blocks(inner)) },
            Block::Container(Container::Description, inner) => div.description { (self.blocks(inner)) },
            Block::Container(Container::List(numbering), inner) => {
                @let (lead, items) = list::items(*numbering, inner);
                (self.blocks(lead))
                @let items = html! { @for item in items { li value=[item.number] { (self.blocks(item.blocks)) } } };
                @if numbering.is_some() { ol { (items) } } @else { ul { (items) } }
            },
            Block::Container(Container::Table, inner) if table::holds_data(inner) => (self.table(inner)),
            Block::Container(_, inner) => (self.blocks(inner)),
        } }
    }

    fn heading(&mut self, level: u8, blocks: &[Block<'_>]) -> Markup {
        let text = self.runs(&self.article.heading(blocks));
        html! { @match level {
            1 => h1 { (text) },
            2 => h2 { (text) },
            3 => h3 { (text) },
            4 => h4 { (text) },
            5 => h5 { (text) },
            _ => h6 { (text) },
        } }
    }

    fn table(&mut self, blocks: &[Block<'_>]) -> Markup {
        let span = |count: usize| Some(count).filter(|&count| count > 1);
        // The ids are placed by counting letters, so these stay on their side of the rows.
        let (before, rest) =
            blocks.split_at(blocks.iter().position(table::is_row).unwrap_or_default());
        html! {
            (self.blocks(before))
            div.scroll tabindex="0" { table { @for row in table::rows(blocks) { tr { @for cell in row {
                @let inner = self.blocks(cell.blocks);
                @if cell.is_header {
                    th colspan=[span(cell.columns)] rowspan=[span(cell.rows)] { (inner) }
                } @else {
                    td colspan=[span(cell.columns)] rowspan=[span(cell.rows)] { (inner) }
                }
            } } } } }
            @for caption in table::captions(rest) { (self.block(caption)) }
        }
    }

    /// A word or a phrase may span several runs, so matches are looked for in all of them together.
    fn runs(&mut self, all: &[Run<'_>]) -> Markup {
        let matches = (self.matches)(&String::from_iter(all.iter().map(text_of)));
        let mut start = 0;
        html! { @for runs in runs::by_link(all) {
            @let link = runs[0].look.link.and_then(|number| self.link(number));
            @let inner = html! { @for alike in runs.chunk_by(|a, b| a.look == b.look) {
                (styled(alike[0].look, html! { @for run in alike {
                    @let next = start + text_of(run).len();
                    (self.run(run, std::mem::replace(&mut start, next), &matches))
                } }))
            } };
            @if let Some(link) = link { a href=(link) { (inner) } } @else { (inner) }
        } }
    }

    fn run(&mut self, run: &Run<'_>, start: usize, matches: &[Range<usize>]) -> Markup {
        html! { @match run.inline {
            Inline::Text(text) => (self.marked(text, start, matches)),
            Inline::LineBreak => br;,
            Inline::ListMarker(number) => (runs::list_marker(number)),
            Inline::Anchor(number) => span id=[self.article.content.anchors.get(number as usize)] {},
            Inline::Image(number) => (self.image(number, run.look.link.is_some())),
        } }
    }

    /// `matches` are bytes of a longer text, in which this one begins at `start`.
    fn marked(&mut self, text: &str, start: usize, matches: &[Range<usize>]) -> Markup {
        let later = &matches[matches.partition_point(|span| span.end <= start)..];
        let own = later.iter().take_while(|span| span.start < start + text.len());
        let mut done = 0;
        html! {
            @for span in own.map(|it| it.start.saturating_sub(start)..text.len().min(it.end - start)) {
                (self.text(&text[std::mem::replace(&mut done, span.end)..span.start]))
                mark { (self.text(&text[span])) }
            }
            (self.text(&text[done..]))
        }
    }

    /// Text, with the ids that belong in it.
    fn text(&mut self, text: &str) -> Markup {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (at, _) in text.match_indices(is_letter) {
            while let Some((_, id)) =
                self.ids.pop_front_if(|(letters, _)| *letters <= self.written_letters)
            {
                pieces.push((&text[std::mem::replace(&mut done, at)..at], Some(id)));
            }
            self.written_letters += 1;
        }
        pieces.push((&text[done..], None));
        html! { @for (piece, id) in pieces {
            (runs::without_controls(piece))
            @if let Some(id) = id { span.landing id=(id) {} }
        } }
    }

    /// Nothing is loaded from another host, so an image that is not at hand is a link.
    fn image(&self, number: u32, is_in_link: bool) -> Markup {
        let (visit, alt) = (self.visit, strip_controls(self.article.alt(number)));
        let published = |url: &str, _: &str| visit.site.published(url).filter(|_| !is_in_link);
        html! {
            @if let Some(file) = self.article.address(number, &|url, _| visit.file_address(url))
                .filter(|address| address.starts_with('/'))
            {
                img src=(file) alt=(alt);
            } @else {
                a.figure href=[self.article.address(number, &published)] { "Image" @if !alt.is_empty() { ": " (alt) } }
            }
        }
    }

    /// A link to a page of the crawl stays in this view.
    fn link(&self, number: u32) -> Option<String> {
        self.article.address(number, &|url, fragment| {
            let arrival = self.visit.database.follow(url, fragment).ok()??;
            let address = match () {
                () if arrival.url == self.article.url && !arrival.fragment.is_empty() => {
                    String::new()
                }
                () if arrival.is_page => href("/read", &[("url", &arrival.url)]),
                () => self.visit.original(&arrival.url).or(Links::Served.page(&arrival.url))?,
            };
            Some(with_fragment(address, &arrival.fragment))
        })
    }
}

fn text_of<'a>(run: &Run<'a>) -> &'a str {
    match run.inline {
        Inline::Text(text) => text,
        Inline::Anchor(_) => "",
        _ => "\n",
    }
}

fn styled(look: Look, inner: Markup) -> Markup {
    use Style::*;
    let styles = [Code, Subscript, Superscript, Deleted, Emphasis, Strong];
    styles.into_iter().filter(|&style| look.has(style)).fold(inner, |inner, style| {
        html! { @match style {
            Code => code { (inner) },
            Subscript => sub { (inner) },
            Superscript => sup { (inner) },
            Deleted => del { (inner) },
            Emphasis => em { (inner) },
            Strong => strong { (inner) },
        } }
    })
}
