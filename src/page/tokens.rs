//! Turns html5gum's callbacks into whole tags and runs of text, with their offsets in the source.
//! html5ever's own tokenizer follows the same standard, but is much slower and gives no offsets.

use std::mem::take;
use std::ops::Range;

use html5ever::LocalName;
use html5ever::tokenizer::Doctype;
use html5gum::{Emitter, State, Tokenizer};

use super::element::{Attributes, Offsets};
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
    let (token, names) = (Token::default(), NameTable::default());
    let assembler = Assembler { handler, source, stop: None, position: 0, token, names };
    Tokenizer::new_with_emitter(source, assembler).flatten().next().map_or(Ok(()), Err)
}

struct Assembler<'a, H> {
    handler: &'a mut H,
    source: &'a str,
    stop: Option<Stop>,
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
    attribute_ends: Vec<(usize, usize)>,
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
    /// Calls the handler, unless it has asked to stop.
    fn send<T>(&mut self, call: impl FnOnce(&mut H, &Token) -> Result<T, Stop>) -> Option<T> {
        if self.stop.is_some() {
            return None;
        }
        call(self.handler, &self.token).map_err(|stop| self.stop = Some(stop)).ok()
    }

    fn send_text(&mut self) {
        let (source, range) = (self.source, take(&mut self.token.text_in_source));
        if !range.is_empty() {
            self.send(|handler, _| handler.text(source.get(range).unwrap_or_default()));
        } else if !self.token.text.is_empty() {
            self.send(|handler, token| handler.text(as_str(&token.text)));
            self.token.text.clear();
        }
    }

    fn begin_token(&mut self, is_end_tag: bool) {
        let token = &mut self.token;
        token.name.clear();
        token.attribute_text.clear();
        token.attribute_ends.clear();
        (token.is_end_tag, token.is_self_closing, token.style_offset) = (is_end_tag, false, None);
    }
}

impl<H: TokenHandler> Emitter for Assembler<'_, H> {
    type Token = Stop;

    fn pop_token(&mut self) -> Option<Stop> {
        self.stop
    }

    fn move_position(&mut self, by: isize) {
        self.position = self.position.wrapping_add_signed(by);
    }

    fn start_open_tag(&mut self) {
        self.token.tag_offset = self.position.saturating_sub(1);
    }

    fn emit_string(&mut self, text: &[u8]) {
        let (source, token) = (self.source.as_bytes(), &mut self.token);
        let start = text.first().and_then(|first| source.element_offset(first));
        if let Some(start) =
            start.filter(|_| token.text.is_empty() && token.text_in_source.is_empty())
        {
            token.text_in_source = start..start + text.len();
        } else {
            token.text.extend_from_slice(&source[take(&mut token.text_in_source)]);
            token.text.extend_from_slice(text);
        }
    }

    fn emit_eof(&mut self) {
        self.send_text();
    }

    fn init_start_tag(&mut self) {
        self.begin_token(false);
    }

    fn init_end_tag(&mut self) {
        self.begin_token(true);
    }

    fn push_tag_name(&mut self, name: &[u8]) {
        self.token.name.extend_from_slice(name);
    }

    fn init_attribute(&mut self) {
        let end = self.token.attribute_text.len();
        self.token.attribute_ends.push((end, end));
    }

    fn push_attribute_name(&mut self, name: &[u8]) {
        let Token { attribute_text, attribute_ends, .. } = &mut self.token;
        attribute_text.extend_from_slice(name);
        if let Some(ends) = attribute_ends.last_mut() {
            *ends = (attribute_text.len(), attribute_text.len());
        }
    }

    fn init_attribute_value(&mut self) {
        let Token { attribute_text, attribute_ends, style_offset, .. } = &mut self.token;
        let start = attribute_ends.iter().nth_back(1).map_or(0, |&(_, end)| end);
        if &attribute_text[start..] == b"style" {
            style_offset.get_or_insert(self.position);
        }
    }

    fn push_attribute_value(&mut self, value: &[u8]) {
        let Token { attribute_text, attribute_ends, .. } = &mut self.token;
        attribute_text.extend_from_slice(value);
        if let Some((_, end)) = attribute_ends.last_mut() {
            *end = attribute_text.len();
        }
    }

    fn set_self_closing(&mut self) {
        self.token.is_self_closing = true;
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.send_text();
        let name = self.names.intern(&self.token.name);
        if self.token.is_end_tag {
            self.send(|handler, _| handler.end_tag(name));
            return None;
        }
        self.token.last_start_tag = name.clone();
        let end = self.position;
        self.send(|handler, token| {
            let css = token.style_offset.filter(|_| token.name != b"style").unwrap_or(end);
            handler.start_tag(&StartTag {
                name,
                attributes: Attributes {
                    text: as_str(&token.attribute_text),
                    ends: &token.attribute_ends,
                },
                is_self_closing: token.is_self_closing,
                offsets: Offsets { tag: token.tag_offset, css },
                end,
            })
        })?
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.token.is_end_tag && self.token.name == self.token.last_start_tag.as_bytes()
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.send_text();
        self.handler.allows_cdata()
    }

    fn init_doctype(&mut self) {
        self.begin_token(false);
    }

    fn push_doctype_name(&mut self, name: &[u8]) {
        self.push_tag_name(name);
    }

    fn set_force_quirks(&mut self) {
        self.token.force_quirks = true;
    }

    fn set_doctype_public_identifier(&mut self, id: &[u8]) {
        self.token.public_id = Some(id.to_vec());
    }

    fn set_doctype_system_identifier(&mut self, id: &[u8]) {
        self.token.system_id = Some(id.to_vec());
    }

    fn push_doctype_public_identifier(&mut self, id: &[u8]) {
        self.token.public_id.get_or_insert_default().extend_from_slice(id);
    }

    fn push_doctype_system_identifier(&mut self, id: &[u8]) {
        self.token.system_id.get_or_insert_default().extend_from_slice(id);
    }

    fn emit_current_doctype(&mut self) {
        self.send_text();
        let doctype = Doctype {
            name: Some(as_str(&self.token.name).into()),
            public_id: self.token.public_id.take().map(|id| as_str(&id).into()),
            system_id: self.token.system_id.take().map(|id| as_str(&id).into()),
            force_quirks: take(&mut self.token.force_quirks),
        };
        self.send(|handler, _| handler.doctype(doctype));
    }

    fn emit_current_comment(&mut self) {
        self.send_text();
        self.send(|handler, _| handler.comment());
    }

    fn emit_current_processing_instruction(&mut self) {
        self.emit_current_comment();
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    // Nothing reads errors, or what comments and processing instructions say.
    fn emit_error(&mut self, _: html5gum::Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
}
