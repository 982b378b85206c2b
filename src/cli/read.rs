//! The `read` command, and how the search prompt shows a hit.

use std::io::{self, IsTerminal};

use anyhow::Result;

use super::output::{has_colour, screen_width};
use super::{Exit, Global, pager};
use crate::reading::{Excerpt, Matches};

/// Read a stored page or one of its sections; in a pipe, as Markdown
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite read guide/install.html
  crawlite read guide/install.html --outline
  crawlite read 'guide/install.html#windows'
  crawlite read https://example.org/docs/ > docs.md")]
pub(super) struct Args {
    /// The page's address, path or file name; with a #fragment, only that section
    address: String,
    /// List the sections, each with its fragment
    #[arg(long)]
    outline: bool,
    /// Which of several crawls to read, by its file's name without .db
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let excerpt =
        global.open_all()?.only(args.site.as_deref())?.excerpt(&args.address, "--site")?;
    if !args.outline {
        return show(&excerpt, &|_| Vec::new(), global).map(|()| Exit::Done);
    }
    let Excerpt { article, part, notes } = &excerpt;
    notes.iter().for_each(|note| global.note(note));
    let outline =
        if is_styled() { article.styled_outline(part) } else { article.markdown_outline(part) };
    if outline.is_empty() {
        global.note(format_args!("{} has no sections.", article.url));
    }
    pager::print(&outline)?;
    Ok(Exit::Done)
}

/// `matches` gives the stretches of a line to mark on a terminal.
pub(super) fn show(
    Excerpt { article, part, notes }: &Excerpt,
    matches: Matches<'_>,
    global: &Global,
) -> Result<()> {
    notes.iter().for_each(|note| global.note(note));
    let text = match is_styled() {
        true => article.styled_source() + &article.styled(part, screen_width(), matches),
        false => article.markdown(part),
    };
    Ok(pager::print(&text)?)
}

/// Without styles, only Markdown's signs tell code and emphasis from other text.
fn is_styled() -> bool {
    io::stdout().is_terminal() && has_colour()
}
