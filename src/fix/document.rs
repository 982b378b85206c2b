//! A file to edit: where each address stands in it, and its bytes once some are replaced.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use hashbrown::HashMap;

use super::written::{FileTraits, Written};
use super::{Link, Reason, markup};
use crate::audit::{Position, links_in_markdown};
use crate::page::{self, Format, Place};
use crate::untrusted;

/// The most that `--max-body` can let a crawl read.
const MAX_BYTES: u64 = 1_000_000_000;

pub(super) struct Document {
    pub(super) path: PathBuf,
    pub(super) bytes: Vec<u8>,
    pub(super) format: Format,
    encoding: &'static Encoding,
    /// Without a byte-order mark.
    text: String,
    /// The byte of the text at which each link at fault stands.
    offsets: HashMap<Place, usize>,
    /// Markdown's addresses, by the byte at which their link begins, and by where to edit them.
    by_start: HashMap<usize, Written>,
    by_position: HashMap<Position, Written>,
    traits: FileTraits,
    /// What is to replace each address, by the byte of the text at which that begins.
    edits: BTreeMap<usize, (Range<usize>, String)>,
}

impl Document {
    /// Reads the file of `folder` that has these links.
    pub(super) fn read(path: &Path, folder: &Path, links: &[Link<'_>]) -> Result<Self, Reason> {
        let inside = path.strip_prefix(folder).map_err(|_| Reason::Outside)?;
        let goes_down = inside.components().all(|part| matches!(part, Component::Normal(_)));
        let is_linked =
            inside.ancestors().any(|above| above != "" && folder.join(above).is_symlink());
        if !goes_down || is_linked {
            return Err(Reason::Outside);
        }
        let format =
            Format::of_file_name(&path.to_string_lossy()).filter(|&format| format != Format::Pdf);
        let format = format.ok_or(Reason::NotEditable)?;
        let bytes = untrusted::read_file(path, MAX_BYTES).map_err(|_| Reason::Unreadable)?;
        let encoding = page::encoding_of_file(&bytes, format);
        let text = encoding.decode_with_bom_removal(&bytes).0.into_owned();
        let traits = FileTraits {
            is_html: format.is_html(),
            takes_any_character: encoding == UTF_8
                && (format == Format::Markdown || !text.is_ascii()),
            has_base: format.is_html() && markup::has_base(&text),
        };
        let (mut by_start, mut by_position) = (HashMap::new(), HashMap::new());
        for link in if format == Format::Markdown { links_in_markdown(&text) } else { Vec::new() } {
            let Some(span) = link.span else { continue };
            let address = if link.is_markdown {
                link.address
            } else {
                markup::without_references(&link.address)
            };
            let mut written = written(&text, span, address, link.is_markdown, traits);
            written.may_be_code = link.may_be_code;
            by_start.insert(link.start, written.clone());
            by_position.insert(link.position, written);
        }
        let offsets = page::offsets_of(
            &text,
            links.iter().filter_map(|link| place(link.position()?)).collect(),
        );
        let (path, edits) = (path.to_owned(), BTreeMap::new());
        let document = Self {
            path,
            bytes,
            format,
            encoding,
            text,
            offsets,
            by_start,
            by_position,
            traits,
            edits,
        };
        // Bytes that are not valid in the encoding would not survive.
        (document.edited_bytes() == document.bytes).then_some(document).ok_or(Reason::BadEncoding)
    }

    /// Where the file has a link's address. One tag may have it several times.
    pub(super) fn addresses_of(&self, link: &Link<'_>) -> Vec<Written> {
        let (Some(position), href) = (link.position(), &link.at.href) else { return Vec::new() };
        if self.format == Format::Markdown && link.at.edit.is_some() {
            return Vec::from_iter(self.by_position.get(&position).cloned());
        }
        let Some(&start) = place(position).and_then(|place| self.offsets.get(&place)) else {
            return Vec::new();
        };
        if let Some(written) = self.by_start.get(&start) {
            return Vec::from_iter((written.address == *href).then(|| written.clone()));
        }
        let spans =
            if href.is_empty() { Vec::new() } else { markup::spans(&self.text, start, href) };
        spans
            .into_iter()
            .map(|span| written(&self.text, span, href.clone(), false, self.traits))
            .collect()
    }

    /// Several links may share an address, as those to one reference definition do.
    pub(super) fn replace(&mut self, written: &Written, new: String) -> Result<(), Reason> {
        let span = &written.span;
        match self.edits.range(..span.end).next_back().map(|(_, edit)| edit) {
            _ if new == written.raw => Err(Reason::StaleBuild),
            Some((earlier, text))
                if earlier.end > span.start && (earlier, text) != (span, &new) =>
            {
                Err(Reason::SeveralFixes)
            }
            _ => {
                self.edits.insert(span.start, (span.clone(), new));
                Ok(())
            }
        }
    }

    pub(super) fn edit_count(&self) -> usize {
        self.edits.len()
    }

    pub(super) fn edited_bytes(&self) -> Vec<u8> {
        let (mut text, mut reached) = (String::with_capacity(self.text.len()), 0);
        for (span, new) in self.edits.values() {
            text.extend([&self.text[reached..span.start], new]);
            reached = span.end;
        }
        text.push_str(&self.text[reached..]);
        let mark_length = Encoding::for_bom(&self.bytes).map_or(0, |(_, length)| length);
        let body: Vec<u8> = match self.encoding {
            // The web reads UTF-16, but never writes it.
            encoding if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            encoding if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            encoding => encoding.encode(&text).0.into_owned(),
        };
        [&self.bytes[..mark_length], &body].concat()
    }
}

fn written(
    text: &str,
    span: Range<usize>,
    address: String,
    is_markdown: bool,
    file: FileTraits,
) -> Written {
    let is_quoted = text[..span.start].ends_with(['"', '\'', '<']);
    let raw = text[span.clone()].to_owned();
    Written { raw, span, address, is_markdown, is_quoted, may_be_code: false, file }
}

fn place(position: Position) -> Option<Place> {
    Some(Place { line: position.line, col: position.col? })
}
