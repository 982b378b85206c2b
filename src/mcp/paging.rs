//! Cuts a long answer into pieces that leave an agent's context room for its work.

use crate::Error;

const MAX_CHARS: usize = 8000;
/// Room for the line that says how to go on.
const FOOTER_CHARS: usize = 120;

/// The text from its `offset`th character on. If that is too long, a piece of it that ends with a line.
pub(super) fn piece(text: &str, offset: usize) -> Result<String, Error> {
    let total = text.chars().count();
    if offset > 0 && offset >= total {
        return Err(Error::option("offset", format!("the answer has only {total} characters")));
    }
    let rest = &text[first(text, offset).len()..];
    if total - offset <= MAX_CHARS {
        return Ok(rest.to_owned());
    }
    let most = first(rest, MAX_CHARS - FOOTER_CHARS);
    let end = |sign| most.rfind(sign).filter(|&at| at > most.len() / 2);
    let shown = end('\n').or(end(' ')).map_or(most, |at| &most[..=at]);
    let next = offset + shown.chars().count();
    Ok(format!(
        "{shown}\n[The answer goes on: call again with offset {next}. It has {total} characters.]"
    ))
}

/// An error's message may quote what the agent sent.
pub(super) fn shortened(message: &str) -> String {
    first(message, MAX_CHARS).to_owned()
}

fn first(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}
