//! What a paragraph, a heading or a cell shows, in any notation.

use super::{Article, list};
use crate::page::content::{Block, CodeBlock, Container, Inline, Look, Run, Style};
use crate::page::is_permalink_mark;
use crate::store::content::LinkAddress;
use crate::table::strip_controls;

impl Article {
    /// A paragraph without a permalink at its start or its end.
    pub(crate) fn paragraph<'t>(&self, runs: &[Run<'t>]) -> Vec<Run<'t>> {
        let is_anchor = |run: &&Run<'_>| matches!(run.inline, Inline::Anchor(_));
        let (anchors, mut runs) = runs.split_at(runs.iter().take_while(is_anchor).count());
        if let Some(last) = by_link(runs).next_back().filter(|runs| self.is_permalink(runs)) {
            runs = &runs[..runs.len() - last.len()];
        }
        let first = by_link(runs).next().filter(|runs| self.is_permalink(runs));
        let rest = &runs[first.map_or(0, <[_]>::len)..];
        // In "§ 3" the sign is text.
        match rest.iter().map(|run| run.inline).find(|&inline| inline != Inline::Text(" ")) {
            Some(Inline::Text(text)) if text.starts_with(char::is_numeric) => {
                [anchors, runs].concat()
            }
            _ => [anchors, rest].concat(),
        }
    }

    /// A heading is bold as it is, and its link to itself leads nowhere new.
    pub(crate) fn heading<'t>(&self, blocks: &[Block<'t>]) -> Vec<Run<'t>> {
        let all = flatten(blocks);
        let end = all.iter().rposition(|run| run.inline != Inline::LineBreak);
        let all = self.paragraph(&all[..end.map_or(0, |last| last + 1)]);
        // A badge may follow the permalink. Between words, only these two signs can be text.
        let may_be_text = |runs: &[Run<'_>]| matches!(runs[0].inline, Inline::Text("§" | "#"));
        let kept = by_link(&all).filter(|runs| !self.is_permalink(runs) || may_be_text(runs));
        let mut runs = Vec::from_iter(kept.flatten().copied());
        runs.dedup_by(|a, b| a.inline == Inline::Text(" ") && a.inline == b.inline);
        for Run { look, .. } in &mut runs {
            *look = look.without(Style::Strong);
            look.link.take_if(|number| self.is_to_own_page(*number));
        }
        runs
    }

    /// Whether the runs are the sign, such as `¶`, by which a heading or a term links to itself.
    fn is_permalink(&self, runs: &[Run<'_>]) -> bool {
        let is_sign = |run: &Run<'_>| matches!(run.inline, Inline::Text(text) if text.chars().all(is_permalink_mark));
        runs[0].look.link.is_some_and(|number| self.is_to_own_page(number))
            && runs.iter().all(is_sign)
    }

    fn is_to_own_page(&self, number: u32) -> bool {
        let address = self.content.references.get(number as usize).map(|(address, _)| address);
        matches!(address, Some(LinkAddress::Crawled(address, _)) if **address == *self.url)
    }
}

pub(crate) fn by_link<'r, 't>(
    runs: &'r [Run<'t>],
) -> impl DoubleEndedIterator<Item = &'r [Run<'t>]> {
    runs.chunk_by(|a, b| a.look.link == b.look.link)
}

/// All the runs of some blocks, with a line break after each block and each line of code.
pub(super) fn flatten<'a>(blocks: &[Block<'a>]) -> Vec<Run<'a>> {
    let plain = |inline| Run { inline, look: Look::default() };
    let mut runs = Vec::new();
    for block in blocks {
        match block {
            Block::Paragraph(own) => runs.extend_from_slice(own),
            Block::Code(code) => runs.extend(code.text.lines().flat_map(|line| {
                let look = Look::default().with(Style::Code);
                [Run { inline: Inline::Text(line), look }, plain(Inline::LineBreak)]
            })),
            Block::Container(Container::List(numbering), inner) => {
                let (lead, items) = list::items(*numbering, inner);
                runs.extend(flatten(lead));
                for item in items {
                    runs.push(plain(Inline::ListMarker(item.number)));
                    runs.extend(flatten(item.blocks));
                }
            }
            Block::Container(_, inner) => runs.extend(flatten(inner)),
            Block::Rule => {}
        }
        runs.push(plain(Inline::LineBreak));
    }
    runs
}

/// What an [`Inline::ListMarker`] shows.
pub(crate) fn list_marker(number: Option<usize>) -> String {
    number.map_or("• ".to_owned(), |number| format!("{number}. "))
}

/// A code block's text, unless it is blank.
pub(crate) fn code(block: &CodeBlock) -> Option<String> {
    Some(without_controls(&block.text)).filter(|text| !text.trim().is_empty())
}

/// Text without what would steer a terminal. Its line ends and tabs stay.
pub(crate) fn without_controls(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for part in text.split_inclusive(['\n', '\t']) {
        let words = part.trim_end_matches(['\n', '\t']);
        kept.extend([&strip_controls(words), &part[words.len()..]]);
    }
    kept
}
