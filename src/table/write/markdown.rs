//! A GitHub-flavoured Markdown table in which no cell can become markup.

use std::io::{BufWriter, Write};
use std::ops::ControlFlow;

use super::RowWriter;
use crate::table::{Error, RowSink, Value};

/// Writes a Markdown table. A column whose first value is a number is aligned to the right.
#[derive(Debug)]
pub(crate) struct MarkdownWriter<W: Write> {
    out: BufWriter<W>,
    /// The header waits for the first row, which decides the alignments.
    header: Vec<String>,
}

impl<W: Write> MarkdownWriter<W> {
    /// Writes to `out`.
    pub(crate) fn new(out: W) -> Self {
        Self { out: BufWriter::new(out), header: Vec::new() }
    }

    fn write_header(&mut self, first_row: &[Value<'_>]) -> Result<(), Error> {
        let header = std::mem::take(&mut self.header);
        if !header.is_empty() {
            let rule = |column| match first_row.get(column) {
                Some(Value::Integer(_) | Value::Real(_)) => " ---: |",
                _ => " --- |",
            };
            let rules: String = (0..header.len()).map(rule).collect();
            writeln!(self.out, "| {} |\n|{rules}", header.join(" | "))?;
        }
        Ok(())
    }
}

/// Text as it can stand in a Markdown table or paragraph.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let inside_word = || {
            text[..at].ends_with(char::is_alphanumeric)
                && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '\n' => escaped.push_str("<br>"),
            '\t' => escaped.push(' '),
            '_' if inside_word() => escaped.push('_'),
            '\\' | '|' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => {
                escaped.extend(['\\', character]);
            }
            _ if character.is_control() => {}
            _ => escaped.push(character),
        }
    }
    escaped
}

impl<W: Write> RowSink for MarkdownWriter<W> {
    fn start(&mut self, columns: &[&str]) -> Result<(), Error> {
        self.header = columns.iter().map(|name| escape(name)).collect();
        Ok(())
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, Error> {
        self.write_header(row)?;
        for value in row {
            match value {
                Value::Text(text) => write!(self.out, "| {} ", escape(text))?,
                other => write!(self.out, "| {other} ")?,
            }
        }
        self.out.write_all(b"|\n")?;
        Ok(ControlFlow::Continue(()))
    }
}

impl<W: Write> RowWriter for MarkdownWriter<W> {
    fn finish(&mut self) -> Result<(), Error> {
        self.write_header(&[])?;
        Ok(self.out.flush()?)
    }
}
