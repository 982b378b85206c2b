//! Cuts a long answer into pieces that leave an agent's context room for its work.

use crate::Error;

const MAX_CHARS: usize = 8000;
/// Room for the lines that say where a piece begins and how to go on.
const REMARK_CHARS: usize = 240;
/// A piece begins with the line that was asked for, but no further back than this.
const MAX_LEAD_IN_BYTES: usize = 1000;

/// A tool's whole answer.
pub(super) struct Answer {
    /// What the command line says on stderr. They come first, so that the first piece has them.
    pub(super) notes: Vec<String>,
    pub(super) text: String,
    /// The byte of the text that was asked for.
    pub(super) focus: usize,
}

impl Answer {
    pub(super) fn new(notes: Vec<String>, text: String) -> Self {
        Self { notes, text, focus: 0 }
    }

    /// The answer from its `offset`th character on, or else from where the place that was asked for is
    /// in view. If that is too long, a piece of it that ends with a line.
    pub(super) fn piece(self, offset: Option<usize>) -> Result<String, Error> {
        let notes = String::from_iter(self.notes.into_iter().map(|note| note + "\n"));
        let notes = if notes.is_empty() { notes } else { notes + "\n" };
        let lead_in = &self.text[..self.focus];
        let earliest = lead_in.floor_char_boundary(self.focus.saturating_sub(MAX_LEAD_IN_BYTES));
        let start = lead_in.rfind('\n').map_or(0, |end| end + 1).max(earliest);
        let place = notes.chars().count() + lead_in[..start].chars().count();
        let text = notes + &self.text;
        let total = text.chars().count();
        let skips =
            offset.is_none() && total > MAX_CHARS && self.focus > 0 && place > MAX_CHARS / 2;
        let offset = offset.unwrap_or(if skips { place } else { 0 });
        if offset > 0 && offset >= total {
            return Err(Error::option("offset", format!("the answer has only {total} characters")));
        }
        let header = skips.then(|| format!("[This begins at offset {offset}, where the address points. Offset 0 is the section's start.]\n"));
        let (header, rest) = (header.unwrap_or_default(), &text[first(&text, offset).len()..]);
        if header.len() + total - offset <= MAX_CHARS {
            return Ok(header + rest);
        }
        let most = first(rest, MAX_CHARS - REMARK_CHARS);
        let end = |sign| most.rfind(sign).filter(|&at| at > most.len() / 2);
        let shown = end('\n').or(end(' ')).map_or(most, |at| &most[..=at]);
        let next = offset + shown.chars().count();
        Ok(format!(
            "{header}{shown}\n[The answer goes on: call again with offset {next}. It has {total} characters.]"
        ))
    }
}

/// An error's message may quote what the agent sent.
pub(super) fn shortened(message: &str) -> String {
    first(message, MAX_CHARS).to_owned()
}

fn first(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}
