//! Cuts a document into whole tags and runs of text, with their offsets in the source.
//!
//! html5gum does that by the HTML standard. Its state machine spends most of its time on setting out,
//! so [`plain`] tokens are read directly, and it is started only where something else begins. A
//! property test holds the two ways equal. html5ever's own tokenizer is slower still, and gives no offsets.

mod plain;

use std::mem::take;
use std::ops::Range;

use html5ever::tokenizer::Doctype;
use html5ever::{LocalName, local_name};
use html5gum::{Emitter, State, Tokenizer};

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

/// Turns html5gum's callbacks into tokens.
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
                attributes: Attributes { text: source, spans },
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

    /// Calls the handler, unless it has asked to stop.
    fn send<T>(&mut self, call: impl FnOnce(&mut H, &Token) -> Result<T, Stop>) -> Option<T> {
        if self.pause.is_some() {
            return None;
        }
        call(self.handler, &self.token).map_err(|stop| self.pause = Some(Err(stop))).ok()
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

    fn send_tag(&mut self) -> Option<State> {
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
                    spans: &token.attribute_spans,
                },
                is_self_closing: token.is_self_closing,
                offsets: Offsets { tag: token.tag_offset, css },
                end,
            })
        })?
    }

    fn begin_token(&mut self, is_end_tag: bool) {
        let token = &mut self.token;
        token.name.clear();
        token.attribute_text.clear();
        token.attribute_spans.clear();
        (token.is_end_tag, token.is_self_closing, token.style_offset) = (is_end_tag, false, None);
    }
}

impl<H: TokenHandler> Emitter for &mut Assembler<'_, H> {
    type Token = Result<(), Stop>;

    fn pop_token(&mut self) -> Option<Self::Token> {
        self.pause.take()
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
        self.token.attribute_spans.push((end..end, end..end));
    }

    fn push_attribute_name(&mut self, name: &[u8]) {
        let Token { attribute_text, attribute_spans, .. } = &mut self.token;
        attribute_text.extend_from_slice(name);
        if let Some((name, value)) = attribute_spans.last_mut() {
            (name.end, *value) = (attribute_text.len(), attribute_text.len()..attribute_text.len());
        }
    }

    fn init_attribute_value(&mut self) {
        let Token { attribute_text, attribute_spans, style_offset, .. } = &mut self.token;
        if attribute_spans.last().is_some_and(|(name, _)| &attribute_text[name.clone()] == b"style")
        {
            style_offset.get_or_insert(self.position);
        }
    }

    fn push_attribute_value(&mut self, value: &[u8]) {
        let Token { attribute_text, attribute_spans, .. } = &mut self.token;
        attribute_text.extend_from_slice(value);
        if let Some((_, value)) = attribute_spans.last_mut() {
            value.end = attribute_text.len();
        }
    }

    fn set_self_closing(&mut self) {
        self.token.is_self_closing = true;
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        let state = self.send_tag();
        if self.reads_plain && state.is_none() {
            self.pause.get_or_insert(Ok(()));
        }
        state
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// Notes all that it is told.
    impl TokenHandler for Vec<String> {
        fn start_tag(&mut self, tag: &StartTag<'_>) -> Result<Option<State>, Stop> {
            let StartTag { name, attributes, is_self_closing, offsets, end } = tag;
            let attributes = Vec::from_iter(attributes.iter());
            self.push(format!("<{name} {attributes:?} {is_self_closing} {offsets:?} {end}"));
            Ok(match &**name {
                "title" => Some(State::RcData),
                "style" => Some(State::RawText),
                _ => None,
            })
        }

        fn end_tag(&mut self, name: LocalName) -> Result<(), Stop> {
            self.text(&format!("</{name}"))
        }

        fn text(&mut self, text: &str) -> Result<(), Stop> {
            self.push(text.to_owned());
            Ok(())
        }

        fn comment(&mut self) -> Result<(), Stop> {
            self.text("<!--")
        }

        fn doctype(&mut self, _: Doctype) -> Result<(), Stop> {
            self.text("<!doctype")
        }

        fn allows_cdata(&self) -> bool {
            self.len().is_multiple_of(2)
        }
    }

    const PIECES: &str = "<p>|</p>|<a|<x-1|</a|<title>|</title>|<style|</style>| href=\"x\"| style=\"é\"|\nid=\"\"| a=\"&amp;\"\
        | b='>'| c| D=\"d\"| e=\"<\r\n\"|>|>|>|/>| >| |\n|\r\n|\r|é|text|&lt;|&|<|\"|=|/|<B>|<!--|-->|<![CDATA[|]]>|<!doctype";

    proptest! {
        #![proptest_config(Config { cases: 5000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

        #[test]
        fn plain_tokens_are_read_as_the_state_machine_reads_them(
            pieces in prop::collection::vec(prop::sample::select(Vec::from_iter(PIECES.split('|'))), 0..24),
        ) {
            let [with_plain, without] = [true, false].map(|reads_plain| {
                let mut tokens = Vec::new();
                tokenize_with(&pieces.concat(), &mut tokens, reads_plain).unwrap();
                tokens
            });
            prop_assert_eq!(with_plain, without);
        }
    }
}
