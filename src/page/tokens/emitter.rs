//! Turns html5gum's callbacks into whole tokens.

use std::mem::take;

use html5ever::tokenizer::Doctype;
use html5gum::{Emitter, State};

use super::{Assembler, StartTag, Token, TokenHandler, as_str};
use crate::page::element::{Attributes, Offsets};
use crate::page::reader::Stop;

impl<H: TokenHandler> Assembler<'_, H> {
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
                attributes: Attributes::new(as_str(&token.attribute_text), &token.attribute_spans),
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
