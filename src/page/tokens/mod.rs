//! Cuts a document into whole tags and runs of text, with their offsets in the source.
//!
//! html5gum does that by the HTML standard. Its state machine spends most of its time on setting out,
//! so [`plain`] tokens are read directly, and it is started only where something else begins. A
//! property test holds the two ways equal. html5ever's own tokenizer is slower still, and gives no offsets.

mod emitter;
mod plain;

use std::ops::Range;

use html5ever::tokenizer::Doctype;
use html5ever::{LocalName, local_name};
use html5gum::{State, Tokenizer};

use super::element::{AttributeSpans, Attributes, Offsets};
use super::reader::Stop;

/// A start tag as it is written.
pub(super) struct StartTag<'a> {
    pub(super) name: LocalName,
    pub(super) attributes: Attributes<'a>,
    pub(super) is_self_closing: bool,
    pub(super) offsets: Offsets,
    /// The byte after its `>`.
    pub(super) end: usize,
}

/// Takes a document's tokens in order.
pub(super) trait TokenHandler {
    /// Returns how the element's content is to be tokenized, if not as markup.
    fn start_tag(&mut self, tag: &StartTag<'_>) -> Result<Option<State>, Stop>;
    fn end_tag(&mut self, name: LocalName) -> Result<(), Stop>;
    fn text(&mut self, text: &str) -> Result<(), Stop>;
    fn comment(&mut self) -> Result<(), Stop>;
    fn doctype(&mut self, doctype: Doctype) -> Result<(), Stop>;
    /// Whether `<![CDATA[` would begin text here. In HTML it begins a comment.
    fn allows_cdata(&self) -> bool;
}

/// Hands all of `source` to the handler, unless that stops it.
pub(super) fn tokenize(source: &str, handler: &mut impl TokenHandler) -> Result<(), Stop> {
    tokenize_with(source, handler, plain::can_read(source.as_bytes()))
}

fn tokenize_with(
    source: &str,
    handler: &mut impl TokenHandler,
    reads_plain: bool,
) -> Result<(), Stop> {
    let (token, names) = (Token::default(), NameTable::default());
    let mut assembler =
        Assembler { handler, source, pause: None, reads_plain, position: 0, token, names };
    loop {
        let state = if reads_plain { assembler.read_plain()? } else { State::Data };
        let mut machine =
            Tokenizer::new_with_emitter(&source[assembler.position..], &mut assembler);
        machine.set_state(state);
        match machine.flatten().next() {
            Some(result) => result?,
            None => return Ok(()),
        }
    }
}

/// Puts tokens together, and hands them to the handler.
struct Assembler<'a, H> {
    handler: &'a mut H,
    source: &'a str,
    /// Set when the state machine is to stop: for good, or since plain tokens may follow.
    pause: Option<Result<(), Stop>>,
    reads_plain: bool,
    /// How many bytes of the source the tokenizer has taken.
    position: usize,
    token: Token,
    names: NameTable,
}

/// The tag names that were met last. A page has few, and interning one takes longer than reading it.
#[derive(Default)]
struct NameTable([(u64, LocalName); 32]);

impl NameTable {
    fn intern(&mut self, name: &[u8]) -> LocalName {
        if name.len() > size_of::<u64>() {
            return as_str(name).into();
        }
        // No name holds a zero byte, so its bytes make a number of its own.
        let key = name.iter().fold(0, |key, &byte| key << 8 | u64::from(byte));
        let slot = &mut self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59) as usize];
        if slot.0 != key {
            *slot = (key, as_str(name).into());
        }
        slot.1.clone()
    }
}

/// The token that is being read, and the text before it.
#[derive(Default)]
struct Token {
    /// The text as bytes of the source, as long as it stands there as it is. Otherwise it is copied.
    text_in_source: Range<usize>,
    text: Vec<u8>,
    name: Vec<u8>,
    is_end_tag: bool,
    is_self_closing: bool,
    /// What becomes [`Attributes`].
    attribute_text: Vec<u8>,
    attribute_spans: Vec<AttributeSpans>,
    tag_offset: usize,
    style_offset: Option<usize>,
    force_quirks: bool,
    public_id: Option<Vec<u8>>,
    system_id: Option<Vec<u8>>,
    last_start_tag: LocalName,
}

/// The input is text, and tokens end at ASCII characters, so nothing is ever invalid.
fn as_str(bytes: &[u8]) -> &str {
    if bytes.is_empty() { "" } else { simdutf8::basic::from_utf8(bytes).unwrap_or_default() }
}

impl<H: TokenHandler> Assembler<'_, H> {
    /// Hands over plain tokens for as long as there are any. Returns the state in which the machine
    /// is to go on.
    fn read_plain(&mut self) -> Result<State, Stop> {
        let (source, bytes) = (self.source, self.source.as_bytes());
        let spans = &mut self.token.attribute_spans;
        while let Some(start) = plain::text_end(bytes, self.position)
            && let Some(tag) = plain::tag(bytes, start, spans)
        {
            if start > self.position {
                self.handler.text(&source[self.position..start])?;
            }
            self.position = tag.end;
            let name = self.names.intern(&bytes[tag.name]);
            if tag.is_end_tag {
                self.handler.end_tag(name)?;
                continue;
            }
            let style = spans.iter().find(|(name, _)| &bytes[name.clone()] == b"style");
            let style = style.filter(|_| name != local_name!("style"));
            let tag = StartTag {
                name,
                attributes: Attributes::new(source, spans),
                is_self_closing: tag.is_self_closing,
                offsets: Offsets {
                    tag: start,
                    css: style.map_or(tag.end, |(_, value)| value.start),
                },
                end: tag.end,
            };
            if let Some(state) = self.handler.start_tag(&tag)? {
                self.token.last_start_tag = tag.name;
                return Ok(state);
            }
        }
        Ok(State::Data)
    }
}

#[cfg(test)]
mod tests;
