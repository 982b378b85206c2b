//! Hands html5gum's tokens to html5ever's tree builder. html5ever's own tokenizer follows the same
//! standard, but reads tags a character at a time and took two fifths of a page's parsing.

use std::mem::take;

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::{Attribute, LocalName, QualName, ns};
use html5gum::{Emitter, State, Tokenizer};

/// Tokens and attributes between one [`Pause::Routine`] and the next.
const STEPS_PER_PAUSE: u32 = 1024;

/// Why tokenizing has returned to its caller.
pub(super) enum Pause {
    /// To let it look at the clock and the tree.
    Routine,
    /// A `<meta>` has named an encoding.
    Encoding(StrTendril),
}

/// Feeds `text` to `sink` as the pauses are taken. Only selectors read `class` and `style`, the
/// commonest attributes, so without `keeps_styling` they are left out.
pub(super) fn feed<'a>(
    text: &'a str,
    sink: &'a impl TokenSink,
    keeps_styling: bool,
) -> impl Iterator<Item = Pause> {
    let has_nul = text.contains('\0');
    let relay =
        Relay { sink, keeps_styling, has_nul, steps: 0, pause: None, parts: Parts::default() };
    Tokenizer::new_with_emitter(text, relay).flatten()
}

struct Relay<'a, S> {
    sink: &'a S,
    keeps_styling: bool,
    /// Whether texts need searching for one.
    has_nul: bool,
    steps: u32,
    pause: Option<Pause>,
    parts: Parts,
}

/// The token that is being read, and the text before it.
#[derive(Default)]
struct Parts {
    text: Vec<u8>,
    name: Vec<u8>,
    is_end_tag: bool,
    self_closing: bool,
    attributes: Vec<Attribute>,
    attribute_name: Vec<u8>,
    attribute_value: Vec<u8>,
    force_quirks: bool,
    public_id: Option<Vec<u8>>,
    system_id: Option<Vec<u8>>,
    last_start_tag: LocalName,
}

/// The input is text, and tokens end at ASCII characters, so nothing is ever invalid.
fn as_str(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

impl<S: TokenSink> Relay<'_, S> {
    fn step(&mut self) {
        self.steps += 1;
        if self.steps.is_multiple_of(STEPS_PER_PAUSE) {
            self.pause.get_or_insert(Pause::Routine);
        }
    }

    /// Returns the state that the tree builder wants the tokenizer in.
    fn send(&mut self, token: Token) -> Option<State> {
        self.send_text();
        self.step();
        match self.sink.process_token(token, 1) {
            TokenSinkResult::Continue | TokenSinkResult::Script(_) => None,
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            TokenSinkResult::EncodingIndicator(label) => {
                self.pause = Some(Pause::Encoding(label));
                None
            }
        }
    }

    fn send_text(&mut self) {
        if self.parts.text.is_empty() {
            return;
        }
        // To the tree builder, a NUL is a token of its own.
        let runs = as_str(&self.parts.text).splitn(if self.has_nul { usize::MAX } else { 1 }, '\0');
        for (nuls_before, run) in runs.enumerate() {
            if nuls_before > 0 {
                let _ = self.sink.process_token(Token::NullCharacterToken, 1);
            }
            let _ = self.sink.process_token(Token::CharacterTokens(run.into()), 1);
        }
        self.parts.text.clear();
    }

    fn end_attribute(&mut self) {
        let Parts { attributes, attribute_name, attribute_value, .. } = &mut self.parts;
        let is_styling = matches!(&attribute_name[..], b"class" | b"style");
        if !attribute_name.is_empty() && (self.keeps_styling || !is_styling) {
            let name = QualName::new(None, ns!(), as_str(attribute_name).into());
            if attributes.iter().all(|earlier| earlier.name.local != name.local) {
                attributes.push(Attribute { name, value: as_str(attribute_value).into() });
            }
        }
        attribute_name.clear();
        attribute_value.clear();
    }

    fn start_token(&mut self, is_end_tag: bool) {
        self.parts.name.clear();
        (self.parts.is_end_tag, self.parts.self_closing) = (is_end_tag, false);
    }
}

impl<S: TokenSink> Emitter for Relay<'_, S> {
    type Token = Pause;

    fn pop_token(&mut self) -> Option<Pause> {
        self.pause.take()
    }

    fn emit_string(&mut self, text: &[u8]) {
        self.parts.text.extend_from_slice(text);
    }

    fn emit_eof(&mut self) {
        self.send(Token::EOFToken);
        self.sink.end();
    }

    fn init_start_tag(&mut self) {
        self.start_token(false);
    }

    fn init_end_tag(&mut self) {
        self.start_token(true);
    }

    fn push_tag_name(&mut self, name: &[u8]) {
        self.parts.name.extend_from_slice(name);
    }

    fn init_attribute(&mut self) {
        self.end_attribute();
        self.step();
    }

    fn push_attribute_name(&mut self, name: &[u8]) {
        self.parts.attribute_name.extend_from_slice(name);
    }

    fn push_attribute_value(&mut self, value: &[u8]) {
        self.parts.attribute_value.extend_from_slice(value);
    }

    fn set_self_closing(&mut self) {
        self.parts.self_closing = true;
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.end_attribute();
        let tag = Tag {
            kind: if self.parts.is_end_tag { TagKind::EndTag } else { TagKind::StartTag },
            name: as_str(&self.parts.name).into(),
            self_closing: self.parts.self_closing,
            attrs: take(&mut self.parts.attributes),
            had_duplicate_attributes: false,
        };
        if tag.kind == TagKind::StartTag {
            self.parts.last_start_tag = tag.name.clone();
        }
        self.send(Token::TagToken(tag))
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.parts.is_end_tag && self.parts.name == self.parts.last_start_tag.as_bytes()
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.send_text();
        self.sink.adjusted_current_node_present_but_not_in_html_namespace()
    }

    fn init_doctype(&mut self) {
        self.start_token(false);
    }

    fn push_doctype_name(&mut self, name: &[u8]) {
        self.push_tag_name(name);
    }

    fn set_force_quirks(&mut self) {
        self.parts.force_quirks = true;
    }

    fn set_doctype_public_identifier(&mut self, id: &[u8]) {
        self.parts.public_id = Some(id.to_vec());
    }

    fn set_doctype_system_identifier(&mut self, id: &[u8]) {
        self.parts.system_id = Some(id.to_vec());
    }

    fn push_doctype_public_identifier(&mut self, id: &[u8]) {
        self.parts.public_id.get_or_insert_default().extend_from_slice(id);
    }

    fn push_doctype_system_identifier(&mut self, id: &[u8]) {
        self.parts.system_id.get_or_insert_default().extend_from_slice(id);
    }

    fn emit_current_doctype(&mut self) {
        let doctype = Doctype {
            name: Some(as_str(&self.parts.name).into()),
            public_id: self.parts.public_id.take().map(|id| as_str(&id).into()),
            system_id: self.parts.system_id.take().map(|id| as_str(&id).into()),
            force_quirks: take(&mut self.parts.force_quirks),
        };
        self.send(Token::DoctypeToken(doctype));
    }

    fn emit_current_comment(&mut self) {
        self.send(Token::CommentToken(StrTendril::new()));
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
    use html5ever::tree_builder::{TreeBuilder, TreeSink};
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use scraper::{Html, HtmlTreeSink, Node};

    const SOUP: &str = "(</?(a|b|P|div|table|td|title|script|style|textarea|pre|svg|math|template|select|plaintext)|\
        >|/>| (id|ID|class|href)=?|['\"<&/= \n\r\0-]|é|x|&(amp|not|#x41|#0);?|<!--|-->|<!\\[CDATA\\[|\\]\\]>|\
        <!DOCTYPE html( PUBLIC '-//W3C//DTD HTML 4.01 Transitional//')?>){0,40}";

    fn markup(mut html: Html) -> String {
        for node in html.tree.values_mut() {
            if let Node::Comment(comment) = node {
                comment.comment.clear();
            }
        }
        format!("{:?} {}", html.quirks_mode, html.html())
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_tag_soup_gives_the_tree_that_scraper_builds_alone(soup in SOUP) {
            let builder = TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), Default::default());
            super::feed(&soup, &builder, true).for_each(drop);
            prop_assert_eq!(markup(builder.sink.finish()), markup(Html::parse_document(&soup)));
        }
    }
}
