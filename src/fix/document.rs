//! A file to edit: where each address stands in it, and its bytes once some are replaced.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use hashbrown::HashMap;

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
    takes_any_character: bool,
    /// What is to replace each address, by the byte of the text at which that begins.
    edits: BTreeMap<usize, (Range<usize>, String)>,
}

/// An address in a file.
#[derive(Clone)]
pub(super) struct Written {
    /// Its bytes in the text, and those bytes.
    span: Range<usize>,
    raw: String,
    /// With character references and backslash escapes undone.
    pub(super) address: String,
    /// Whether it is in Markdown's own syntax, and not in HTML or CSS.
    pub(super) is_markdown: bool,
    /// Whether its file is known to be read as UTF-8.
    pub(super) takes_any_character: bool,
}

impl Written {
    /// Whether it has a sign without any escape, so that its syntax allows that. Markdown allows
    /// parentheses only in pairs.
    pub(super) fn has_bare(&self, sign: char) -> bool {
        self.raw.contains(sign)
            && !self.raw.contains('\\')
            && !(self.is_markdown && "()".contains(sign))
    }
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
        let bytes = untrusted::read_file(path, MAX_BYTES).map_err(|_| Reason::Changed)?;
        let encoding = page::encoding_of_file(&bytes, format);
        let text = encoding.decode_with_bom_removal(&bytes).0.into_owned();
        let takes_any_character =
            encoding == UTF_8 && (format == Format::Markdown || !text.is_ascii());
        let (mut by_start, mut by_position) = (HashMap::new(), HashMap::new());
        for link in if format == Format::Markdown { links_in_markdown(&text) } else { Vec::new() } {
            let Some(span) = link.span else { continue };
            let (raw, is_markdown) = (text[span.clone()].to_owned(), link.is_markdown);
            let address = if is_markdown { link.address } else { raw.replace("&amp;", "&") };
            let written = Written { span, raw, address, is_markdown, takes_any_character };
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
            takes_any_character,
            edits,
        };
        // Bytes that are not valid in the encoding would not survive.
        (document.edited_bytes() == document.bytes).then_some(document).ok_or(Reason::NotEditable)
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
        let written = |span: Range<usize>| Written {
            raw: self.text[span.clone()].to_owned(),
            span,
            address: href.clone(),
            is_markdown: false,
            takes_any_character: self.takes_any_character,
        };
        let spans =
            if href.is_empty() { Vec::new() } else { markup::spans(&self.text, start, href) };
        spans.into_iter().map(written).collect()
    }

    /// `address` must have no sign that ends an address, unless the old one has it too.
    pub(super) fn replace(&mut self, written: &Written, address: &str) -> Result<(), Reason> {
        if address == written.address {
            return Err(Reason::StaleBuild);
        }
        let new = match written.raw.contains("&amp;")
            || self.format.is_html() && !written.raw.contains('&')
        {
            true => address.replace('&', "&amp;"),
            false => address.to_owned(),
        };
        match self.edits.entry(written.span.start).or_insert((written.span.clone(), new.clone())) {
            (_, earlier) if *earlier == new => Ok(()),
            _ => Err(Reason::SeveralFixes),
        }
    }

    pub(super) fn edit_count(&self) -> usize {
        self.edits.len()
    }

    pub(super) fn edited_bytes(&self) -> Vec<u8> {
        let (mut text, mut reached) = (String::with_capacity(self.text.len()), 0);
        for (span, new) in self.edits.values() {
            if let Some(between) = self.text.get(reached..span.start) {
                text.extend([between, new]);
                reached = span.end;
            }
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

fn place(position: Position) -> Option<Place> {
    Some(Place { line: position.line, col: position.col? })
}
