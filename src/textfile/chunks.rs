//! Cuts a file into pieces that can be mapped apart, so one large file keeps every core busy.

use std::fs::File;
use std::io::{self, Read};
use std::mem;
use std::ops::Range;
use std::path::Path;

use encoding_rs::{Decoder, Encoding};

use super::{SourceId, sentences};
use crate::page::words::{SOFT_HYPHEN, is_word_char};
use crate::unpack::Unpacker;

/// Small enough to stay in a core's cache while it is decoded and mapped.
const BLOCK_BYTES: u64 = 128 * 1024;
const LONGEST_UNIT_MB: usize = 256;

/// The apostrophes and hyphens that may stand inside a name.
pub(crate) const NAME_JOINERS: [char; 5] = ['\'', '’', '-', '\u{2010}', '\u{2011}'];

/// A page's text, or a stretch of a file.
pub(crate) struct Chunk {
    pub(crate) source: SourceId,
    pub(crate) first_line: i64,
    pub(crate) text: String,
}

impl Chunk {
    /// Each line with its number.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (i64, &str)> {
        (self.first_line..).zip(self.text.lines())
    }
}

/// What a job needs to see whole.
#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Word,
    /// Words with the apostrophes and hyphens between them.
    Name,
    Line,
    Sentence,
}

impl Unit {
    /// The last place where `text` may be cut, looking no further back than the byte `from`.
    fn last_end(self, text: &str, from: usize) -> Option<usize> {
        let after_last = |is_gap: fn(char) -> bool| {
            text[from..].rmatch_indices(is_gap).next().map(|(at, gap)| from + at + gap.len())
        };
        match self {
            // A hole in a sparse file can be of any length.
            _ if text.ends_with('\0') => Some(text.len()),
            Self::Word => after_last(is_between_words),
            Self::Name => after_last(|c| is_between_words(c) && !NAME_JOINERS.contains(&c)),
            Self::Line => after_last(|c| c == '\n'),
            Self::Sentence => sentences::ends(text, from).next_back(),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Word | Self::Name => "word",
            Self::Line => "line",
            Self::Sentence => "sentence",
        }
    }
}

/// A file of text, compressed or not, being read from start to end.
pub(crate) struct Chunks {
    reader: Unpacker<Box<dyn Read + Send>>,
    /// `None` once the file has ended.
    decoder: Option<Decoder>,
    block: Vec<u8>,
    /// What was read past the last cut.
    rest: String,
    line: i64,
    source: SourceId,
    unit: Unit,
    /// The first line whose bytes were not all text, and the encoding that they should have had.
    bad_bytes: Option<(i64, &'static Encoding)>,
}

impl Chunks {
    /// Opens a file, or standard input for `-`. A byte-order mark overrules `encoding`.
    pub(crate) fn open(
        path: &Path,
        source: SourceId,
        unit: Unit,
        encoding: &'static Encoding,
    ) -> io::Result<Self> {
        let file: Box<dyn Read + Send> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        Ok(Self {
            reader: Unpacker::bounded(file)?,
            decoder: Some(encoding.new_decoder()),
            block: Vec::with_capacity(BLOCK_BYTES as usize),
            rest: String::new(),
            line: 1,
            source,
            unit,
            bad_bytes: None,
        })
    }

    /// The next piece, or `None` at the end.
    pub(crate) fn read(&mut self) -> io::Result<Option<Chunk>> {
        let mut text = mem::take(&mut self.rest);
        while let Some(decoder) = &mut self.decoder {
            self.block.clear();
            let length = self.reader.by_ref().take(BLOCK_BYTES).read_to_end(&mut self.block)?;
            let (searched, is_last) = (text.len(), (length as u64) < BLOCK_BYTES);
            text.reserve(decoder.max_utf8_buffer_length(length).unwrap_or_default());
            let (_, _, has_bad_bytes) = decoder.decode_to_string(&self.block, &mut text, is_last);
            // A CR that ends the block may be half of a CRLF, so it waits for the next.
            let searched = searched - usize::from(text[..searched].ends_with('\r'));
            let settled = text.len() - usize::from(!is_last && text.ends_with('\r'));
            replace_lone_returns(&mut text, searched..settled);
            if has_bad_bytes && self.bad_bytes.is_none() {
                let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
                self.bad_bytes = Some((self.line + count_lines(before), decoder.encoding()));
            }
            if is_last {
                self.decoder = None;
            } else if let Some(end) = self.unit.last_end(&text[..settled], searched) {
                self.rest = text.split_off(end);
                break;
            } else if text.len() > LONGEST_UNIT_MB * 1_000_000 {
                let unit = self.unit.name();
                return Err(io::Error::other(format!(
                    "a {unit} is over {LONGEST_UNIT_MB} MB long"
                )));
            }
        }
        let first_line = self.line;
        self.line += count_lines(&text);
        Ok((!text.is_empty()).then_some(Chunk { source: self.source, first_line, text }))
    }

    /// The number of the line that the next piece starts in.
    pub(crate) fn line(&self) -> i64 {
        self.line
    }

    /// What to tell the user if any bytes so far were not text, and so became U+FFFD.
    pub(crate) fn bad_bytes_warning(&self, name: &str) -> Option<String> {
        self.bad_bytes.map(|(line, encoding)| {
            format!(
                "line {line} of {name} is not {}, so letters were lost; name the file's encoding, \
                 as in --encoding windows-1252",
                encoding.name()
            )
        })
    }
}

fn is_between_words(c: char) -> bool {
    !is_word_char(c) && c != SOFT_HYPHEN
}

fn count_lines(text: &str) -> i64 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as i64
}

/// A CR alone ends a line too, which `str::lines` does not know.
fn replace_lone_returns(text: &mut String, mut range: Range<usize>) {
    while let Some(found) = memchr::memchr(b'\r', &text.as_bytes()[range.clone()]) {
        range.start += found + 1;
        if !text[range.start..].starts_with('\n') {
            text.replace_range(range.start - 1..range.start, "\n");
        }
    }
}
